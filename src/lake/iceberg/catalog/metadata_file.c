#include "lake/iceberg/catalog/metadata_file.h"

#include <xxhash.h>

#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/metadata/metadata_update.h"

static uint64_t hash_of(const Buffer *bytes)
{
    return XXH3_64bits(bytes->data, bytes->size);
}

static void record_file(TableMetadata *metadata, const char *file, const Buffer *bytes)
{
    text_replace(&metadata->file, file);
    metadata->file_hash = hash_of(bytes);
}

static bool is_known(const TableMetadata *known, const char *file, const Buffer *bytes)
{
    return known != NULL && text_equal(known->file, file) && known->file_hash == hash_of(bytes);
}

static bool parse_file(const char *file, const Buffer *bytes, const char *cure, TableMetadata **out,
                       Error *err)
{
    if (!metadata_parse(buffer_slice(bytes), out, err)) {
        error_wrap(err, "%s is corrupt", file);
        return error_hint(err, "%s", cure);
    }
    record_file(*out, file, bytes);
    return true;
}

bool metadata_file_read(Store *store, const char *file, LoadManner manner, const char *cure,
                        TableMetadata **out, Error *err)
{
    Buffer bytes = {0};
    bool ok = (manner.is_peek || store_sync(store, file, err)) &&
              store_get(store, file, METADATA_BYTES_MAX, &bytes, err) &&
              (is_known(manner.known, file, &bytes) || parse_file(file, &bytes, cure, out, err));

    buffer_free(&bytes);
    return ok;
}

bool metadata_file_write(Store *store, TableMetadata *metadata, const char *file, StorePut how,
                         Error *err)
{
    Buffer bytes = {0};
    size_t size = metadata_serialize(metadata, &bytes);

    record_file(metadata, file, &bytes);
    bool ok = metadata_check_size(metadata, size, err) &&
              store_put(store, file, buffer_slice(&bytes), how, err);

    buffer_free(&bytes);
    return ok;
}

bool metadata_file_is_intact(Store *store, const TableMetadata *metadata, bool *is_intact,
                             Error *err)
{
    Buffer bytes = {0};
    bool found = store_get(store, metadata->file, METADATA_BYTES_MAX, &bytes, err);

    *is_intact = found && hash_of(&bytes) == metadata->file_hash;
    buffer_free(&bytes);
    return found || err->kind == ERROR_NOT_FOUND;
}

void metadata_file_remove_unlogged(Store *store, const TableMetadata *base,
                                   const TableMetadata *next, MetadataIsEarlier *is_earlier)
{
    if (!metadata_removes_old_files(base))
        return;
    size_t dropped = metadata_log_count(base) + 1 - metadata_log_count(next);
    Arena arena = {0};
    const char **files = ARENA_ARRAY(&arena, const char *, dropped);
    size_t count = 0;
    Error err;

    /* Anyone may have written the log, so it cannot lead out of the table's folder. */
    for (size_t i = 0; i < dropped; i++) {
        const char *logged = metadata_log_file(base, i);
        const char *slash = logged != NULL ? strrchr(logged, '/') : NULL;

        if (slash == NULL || !is_earlier(slash + 1, base))
            continue;
        const char *file = metadata_file_location(base, slash + 1, &arena);

        if (store_same_location(store, logged, file))
            files[count++] = file;
    }
    if (count > 0 && !store_delete_many(store, (TextList){files, count}, &err))
        log_error(LOG_DEBUG, &err);
    arena_free(&arena);
}

const char *metadata_file_location(const TableMetadata *metadata, const char *name, Arena *arena)
{
    size_t size = strlen(metadata->location);

    while (size > 0 && metadata->location[size - 1] == '/')
        size--;
    return arena_printf(arena, "%.*s/metadata/%s", (int)size, metadata->location, name);
}
