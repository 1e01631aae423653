#include "query/tables/table_relation.h"

#include "base/text.h"
#include "lake/log_layout.h"
#include "lake/source_columns.h"
#include "row/decimal.h"

enum {
    ENUM_LENGTH = 4
};

static const uint32_t oids_by_kind[] = {
    [TYPE_BOOLEAN] = OID_BOOL,        [TYPE_INT] = OID_INT4,
    [TYPE_LONG] = OID_INT8,           [TYPE_FLOAT] = OID_FLOAT4,
    [TYPE_DOUBLE] = OID_FLOAT8,       [TYPE_DECIMAL] = OID_NUMERIC,
    [TYPE_DATE] = OID_DATE,           [TYPE_TIME] = OID_TIME,
    [TYPE_TIMESTAMP] = OID_TIMESTAMP, [TYPE_TIMESTAMPTZ] = OID_TIMESTAMPTZ,
    [TYPE_UUID] = OID_UUID,           [TYPE_STRING] = OID_TEXT,
    [TYPE_BINARY] = OID_BYTEA,
};

bool table_column_is_json(const TableColumn *column)
{
    return column->shape != SHAPE_PLAIN &&
           (column->shape != SHAPE_LIST || column->members[0].shape != SHAPE_PLAIN);
}

uint32_t table_kind_oid(TypeKind kind)
{
    return oids_by_kind[kind];
}

static RelationColumn column_of_lake(const TableColumn *column)
{
    RelationColumn out = {.name = column->name,
                          .type = sql_type(OID_JSONB),
                          .stored = {.kind = TYPE_STRING},
                          .not_null = column->required,
                          .key_place = column->key_place};

    if (table_column_is_json(column))
        return out;
    out.stored = column->shape == SHAPE_LIST ? column->members[0].type : column->type;
    out.stored.is_list = column->shape == SHAPE_LIST;
    out.type = sql_type(table_kind_oid(out.stored.kind));
    out.type.is_array = out.stored.is_list;
    if (out.stored.kind == TYPE_DECIMAL)
        out.type.modifier =
            decimal_modifier((DecimalDigits){out.stored.precision, out.stored.scale});
    return out;
}

/* The lake holds a regclass or a vector as it is printed, which cannot be turned back. */
static const BaseType *find_builtin(const char *name)
{
    const BaseType *type = base_type_named(name);

    if (type == NULL || type->form == FORM_VECTOR || type->form == FORM_RECORD ||
        type->array_oid == 0 || (type->form == FORM_OID && type->oid != OID_OID))
        return NULL;
    return type;
}

static const BaseType *make_user_type(const SourceColumn *source, OidRegistry *oids, Arena *arena)
{
    BaseType *type = ARENA_NEW(arena, BaseType);

    *type = (BaseType){
        .oid = oid_registry_get(oids, OID_OF_TYPE, source->type_schema, source->type_name),
        .array_oid = oid_registry_get(oids, OID_OF_ARRAY, source->type_schema, source->type_name),
        .schema = source->type_schema,
        .name = source->type_name,
        .sql_name = source->type_name,
        .length = source->category == 'E' ? ENUM_LENGTH : -1,
        .category = source->category,
        .form = FORM_TEXT,
        .labels = source->labels.items,
        .label_count = source->labels.count,
    };
    return type;
}

static void adopt_type(const SourceColumn *source, OidRegistry *oids, Arena *arena,
                       RelationColumn *column)
{
    const BaseType *base = text_equal(source->type_schema, "pg_catalog")
                               ? find_builtin(source->type_name)
                               : make_user_type(source, oids, arena);

    /* An array that is kept as one string is text. */
    if (base != NULL && source->is_array == column->stored.is_list)
        column->type =
            (SqlType){.base = base, .is_array = source->is_array, .modifier = source->modifier};
}

bool table_relation_build(MomentTable *table, TableName name, OidRegistry *oids, Arena *arena,
                          Error *err)
{
    const char *note = version_source_columns(table->version, table->snapshot);
    RelationColumn *columns = ARENA_ARRAY(arena, RelationColumn, table->columns.count);
    bool is_log = version_note(table->version, NULL, NOTE_LOG) != NULL;
    SourceColumns sources = {0};

    if (note != NULL && !source_columns_parse(note, arena, &sources, err))
        return false;
    for (size_t i = 0; i < table->columns.count; i++) {
        const TableColumn *column = &table->columns.items[i];
        const SourceColumn *source = source_columns_find(sources, column->name, i);

        columns[i] = column_of_lake(column);
        if (source == NULL || table_column_is_json(column) || (is_log && i < LOG_OWN_COLUMNS))
            continue;
        adopt_type(source, oids, arena, &columns[i]);
        /* A log has a key many times, and NULL wherever a change gave no value. */
        columns[i].not_null = source->not_null && !is_log;
        columns[i].key_place = is_log ? 0 : source->key_place;
    }
    table->relation = (Relation){
        .oid = oid_registry_get(oids, OID_OF_TABLE, name.space, name.name),
        .schema = name.space,
        .name = name.name,
        .columns = columns,
        .column_count = table->columns.count,
    };
    return true;
}
