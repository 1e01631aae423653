#include "source/reject.h"

#include "base/text.h"

const char *reject_key(const Schema *schema, RejectCellText *text_of, void *row, Buffer *out)
{
    out->size = 0;
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        Slice text;

        if (!field->is_key)
            continue;
        buffer_append_byte(out, out->size == 0 ? '{' : ',');
        text_append_json(out, slice_of_text(field->name));
        buffer_append_byte(out, ':');
        if (text_of(row, i, &text))
            text_append_json(out, text);
        else
            buffer_append_text(out, "null");
    }
    if (out->size == 0)
        return NULL;
    buffer_append_byte(out, '}');
    return buffer_text(out);
}

bool reject_refuse_key(const SourceTable *table, const Field *field, const char *reason,
                       const char *cure, Error *err)
{
    char type[TYPE_TEXT_SIZE];

    error_set(err, ERROR_DECISION,
              "%s has a value in its key column \"%s\" that %s cannot hold (%s), which could merge "
              "two rows",
              table->label, field->name, type_format(field->type, type), reason);
    return error_hint(err, "set types: {%s: %s} for it under table-options", field->name, cure);
}

bool reject_hint_types(unsigned kinds, Error *err)
{
    Buffer names = {0};

    for (TypeKind kind = 0; kind <= TYPE_BINARY; kind++) {
        char name[TYPE_TEXT_SIZE];

        if ((kinds >> kind & 1) != 0)
            buffer_printf(&names, "%s%s", names.size > 0 ? ", " : "",
                          kind == TYPE_DECIMAL ? "decimal(P,S)"
                                               : type_format((Type){.kind = kind}, name));
    }
    error_hint(err, "take the column out of `types`, or choose one of: %s", buffer_text(&names));
    buffer_free(&names);
    return false;
}
