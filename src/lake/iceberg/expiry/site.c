#include "lake/iceberg/expiry/site.h"

#include "base/errand.h"
#include "base/text.h"

enum {
    BIN_FILES_MAX = 1000 /* what S3 takes in one request */
};

bool site_load(const Site *site, TableMetadata **out, Error *err)
{
    if (!catalog_load(site->catalog, site->name, out, err))
        return false;
    if (text_equal((*out)->uuid, site->uuid) &&
        store_same_location(site->store, (*out)->location, site->location))
        return true;
    metadata_free(*out);
    return error_set(err, ERROR_DECISION, "the table in %s was replaced or moved", site->location);
}

static const char *next_folder(const char *path)
{
    const char *data = strstr(path, "/" SITE_DATA);
    const char *metadata = strstr(path, "/" SITE_METADATA);

    return data == NULL || (metadata != NULL && metadata < data) ? metadata : data;
}

static bool is_root(const Site *site, const char *location, size_t size)
{
    char *root = text_format("%.*s", (int)size, location);
    bool same = store_same_location(site->store, root, site->location);

    free(root);
    return same;
}

bool site_contains(const Site *site, const char *location)
{
    const char *last = NULL;

    for (const char *at = next_folder(location); at != NULL; at = next_folder(at + 1))
        last = at;
    return last != NULL && strstr(last, "/../") == NULL &&
           is_root(site, location, (size_t)(last - location));
}

bool bin_add(Bin *bin, const char *location, uint64_t bytes, Error *err)
{
    LIST_PUSH(&bin->locations, arena_text(&bin->arena, location));
    bin->bytes += bytes;
    return bin->locations.count < BIN_FILES_MAX || bin_empty(bin, err);
}

bool bin_empty(Bin *bin, Error *err)
{
    TextList locations = {bin->locations.items, bin->locations.count};

    if (!errand_check(err) || (!bin->is_dry_run && locations.count > 0 &&
                               !store_delete_many(bin->site->store, locations, err)))
        return false;
    bin->total->files += locations.count;
    bin->total->bytes += bin->bytes;
    bin->locations.count = 0;
    bin->bytes = 0;
    arena_reset(&bin->arena);
    return true;
}

void bin_free(Bin *bin)
{
    free(bin->locations.items);
    arena_free(&bin->arena);
}
