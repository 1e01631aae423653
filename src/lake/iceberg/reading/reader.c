#include "lake/iceberg/reading/reader.h"

#include "base/text.h"
#include "lake/iceberg/reading/heir.h"
#include "lake/iceberg/reading/planner.h"
#include "lake/iceberg/reading/row_search.h"
#include "lake/iceberg/reading/version.h"

static bool open_reader(const LakeReaderOptions *options, LakeReader **out, Error *err)
{
    IcebergReader *reader = NEW(IcebergReader);

    reader->options = *options;
    if (!catalog_open(&reader->options.catalog, options->store, options->patience, &reader->catalog,
                      err)) {
        free(reader);
        return false;
    }
    *out = &reader->base;
    return true;
}

static void close_reader(LakeReader *reader)
{
    catalog_close(((IcebergReader *)reader)->catalog);
    free(reader);
}

static bool list(LakeReader *reader, TableNames *out, Error *err)
{
    return catalog_list(((IcebergReader *)reader)->catalog, out, err);
}

static bool refresh(IcebergReader *reader, TableName name, const char *key,
                    const TableVersion *known, const TableVersion **out, Error *err)
{
    TableMetadata *metadata;

    if (!catalog_peek(reader->catalog, name, known != NULL ? version_metadata(known) : NULL,
                      &metadata, err)) {
        if (err->kind == ERROR_USAGE)
            err->kind = ERROR_NOT_FOUND; /* the catalog can have no table of that name */
        return false;
    }
    if (metadata == NULL) {
        cached_hold(known);
        *out = known;
        return true;
    }
    if (!version_create(metadata, out, err))
        return false;
    cache_put(reader->options.cache, key, *out);
    return true;
}

static bool load(LakeReader *base, TableName name, const TableVersion **out, Error *err)
{
    IcebergReader *reader = (IcebergReader *)base;
    char *key = text_format("table %zu %s%s", strlen(name.space), name.space, name.name);
    const TableVersion *known = cache_get(reader->options.cache, key);
    bool ok = refresh(reader, name, key, known, out, err);

    cached_release(known);
    free(key);
    return ok;
}

const ReadFormat iceberg_read_format = {
    .open = open_reader,
    .close = close_reader,
    .list = list,
    .load = load,
    .snapshot_at = version_find_at,
    .note = version_read_note,
    .source_columns = version_read_source_columns,
    .stamp = version_read_stamp,
    .columns = version_read_columns,
    .find_heir = heir_find,
    .plan = planner_plan,
    .search = row_search_run,
};
