#include "lake/format.h"
#include "lake/iceberg/driver.h"
#include "lake/iceberg/reading/reader.h"

bool lake_open(const LakeOptions *options, Lake **out, Error *err)
{
    const Format *format = &iceberg_format;

    CHECK(options->background != NULL);
    if (!format->open(options, out, err))
        return false;
    (*out)->format = format;
    (*out)->has_peers = options->has_peers;
    return true;
}

bool lake_reader_open(const LakeReaderOptions *options, LakeReader **out, Error *err)
{
    const ReadFormat *format = &iceberg_read_format;

    if (!format->open(options, out, err))
        return false;
    (*out)->format = format;
    return true;
}

void lake_close(Lake *lake)
{
    if (lake != NULL)
        lake->format->close(lake);
}

void lake_set_cancel(Lake *lake, const Flag *cancel)
{
    lake->cancel = cancel;
}

bool lake_probe(Lake *lake, Error *err)
{
    return lake->format->probe(lake, err);
}

bool lake_try_table(Lake *lake, TableName name, TableSharing sharing, Error *err)
{
    return lake->format->try_table(lake, name, sharing, err);
}

bool lake_is_atomic(const Lake *lake)
{
    return lake->format->is_atomic(lake);
}

static void init_table(const Lake *lake, Table *table, TableSharing sharing)
{
    *table = (Table){.format = lake->format,
                     .sharing = sharing,
                     .is_joint = lake->has_peers && sharing == TABLE_SHARED};
    table->column_count = table_schema(table)->count;
}

bool lake_open_table(Lake *lake, TableName name, TableSharing sharing, Table **out, Error *err)
{
    if (!lake->format->open_table(lake, name, sharing, out, err))
        return false;
    init_table(lake, *out, sharing);
    return true;
}

bool lake_create_table(Lake *lake, TableName name, TableSharing sharing, const Schema *schema,
                       Properties notes, Table **out, Error *err)
{
    if (!lake->format->create_table(lake, name, sharing, schema, notes, out, err))
        return false;
    init_table(lake, *out, sharing);
    return true;
}
