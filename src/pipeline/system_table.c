#include "pipeline/system_table.h"

bool system_table_open(Lake *lake, TableName name, const Schema *schema, Table **out, Error *err)
{
    if (!lake_open_table(lake, name, TABLE_SHARED, out, err)) {
        *out = NULL;
        return err->kind == ERROR_NOT_FOUND ||
               error_wrap(err, "opening %s.%s", name.space, name.name);
    }
    if (schema_match(schema, table_schema(*out), err))
        return true;
    error_wrap(err, "%s.%s is not as walberg makes it", name.space, name.name);
    return error_hint(err, "undo the change to that table, or choose another --system-namespace");
}

bool system_table_require(Lake *lake, TableName name, const Schema *schema, Table **table,
                          Error *err)
{
    if (*table != NULL ||
        lake_create_table(lake, name, TABLE_SHARED, schema, (Properties){0}, table, err))
        return true;
    *table = NULL;
    if (err->kind != ERROR_CONFLICT)
        return error_wrap(err, "making %s.%s", name.space, name.name);
    return system_table_open(lake, name, schema, table, err) &&
           (*table != NULL ||
            error_set(err, ERROR_RETRY, "%s.%s was made and dropped again", name.space, name.name));
}

const char *system_table_position(const Table *table, const Source *source)
{
    Stamp stamp = table ? table_stamp(table) : (Stamp){0};
    bool is_usable = stamp.position != NULL && stamp.source != NULL &&
                     source_is_position(source, stamp.position) &&
                     source_continues(source, stamp.source, stamp.position);

    return is_usable ? stamp.position : NULL;
}

char *system_table_own_position(const Table *table, const Source *source)
{
    const char *position = system_table_position(table, source);

    return position != NULL ? source_part(source, NULL, position) : NULL;
}

char *system_table_merge(const Table *table, const Source *source, const char *position)
{
    const char *stored = system_table_position(table, source);

    if (stored == NULL && position == NULL)
        return NULL;
    return source_merge(source, stored ? stored : position, position ? position : stored);
}

bool system_table_check_reach(const Table *table, const Source *source, const char *reach,
                              Error *err)
{
    char *own = system_table_own_position(table, source);
    bool ok = own == NULL || (reach != NULL && source_covers(source, reach, own));

    free(own);
    return ok || error_set(err, ERROR_RETRY, "another process has read on in this one's share");
}

bool system_table_append(Table *table, const Batch *rows, Error *err)
{
    if (rows->count == 0)
        return true;
    TableLoad *load = table_load_create(table, table_schema(table), table_arrangement(table));

    if (table_load_append(load, rows, err) && table_load_finish(load, err))
        return table_adopt(table, load, err);
    table_load_discard(load);
    return false;
}

void system_append_text(Column *column, const char *text)
{
    if (text != NULL)
        column_append_bytes(column, slice_of_text(text));
    else
        column_append_absent(column, VALUE_NULL);
}
