#include "lake/system_schema.h"

#include "base/text.h"

bool system_schema_bind(Schema *schema, TableColumns columns, Error *err)
{
    for (size_t i = 0; i < schema->count; i++) {
        Field *field = &schema->fields[i];

        if (i >= columns.count || !text_equal(columns.items[i].name, field->name) ||
            columns.items[i].shape != SHAPE_PLAIN ||
            !type_equal(columns.items[i].type, field->type)) {
            error_set(err, ERROR_FATAL, "the table is not as walberg makes it");
            return error_hint(err, "undo the change to its columns, or check --system-namespace");
        }
        field->id = columns.items[i].id;
    }
    return true;
}
