#include "store/store.h"

#include <strings.h>

#include "store/driver.h"
#include "store/file_location.h"
#include "store/file_store.h"
#include "store/roaming_store.h"
#include "store/s3/location.h"
#include "store/s3/s3_store.h"

typedef struct {
    NameRange range;
    StoreVisit *visit;
    void *context;
} RangeFilter;

static bool check_scheme(const char *warehouse, Error *err)
{
    /* With one slash it would pass for a relative path. */
    if (strncasecmp(warehouse, "s3:", strlen("s3:")) == 0 && s3_location_path(warehouse) == NULL) {
        error_set(err, ERROR_USAGE, "the warehouse lacks the two slashes after s3:");
        return error_hint(err, "write s3://bucket/prefix");
    }
    if (file_location_is_local(warehouse) || s3_location_path(warehouse) != NULL)
        return true;

    /* The rest of a URL may hold a secret. */
    error_set(err, ERROR_USAGE, "the warehouse's scheme, %.*s://, is not supported",
              (int)strcspn(warehouse, ":"), warehouse);
    return error_hint(err, "give --warehouse a folder or s3://bucket/prefix; the address of a "
                           "store that speaks S3 goes in --s3-endpoint");
}

bool store_open(const StoreOptions *options, Store **out, Error *err)
{
    const char *warehouse = options->warehouse;

    if (warehouse != NULL && !check_scheme(warehouse, err))
        return false;
    if (warehouse == NULL || options->is_roaming)
        return roaming_store_open(options, out, err);
    if (file_location_is_local(warehouse))
        return file_store_open(warehouse, out, err);
    return s3_store_open(options, out, err);
}

void store_close(Store *store)
{
    if (store != NULL)
        store->driver->close(store);
}

const char *store_root(const Store *store)
{
    return store->root;
}

bool store_probe(Store *store, Error *err)
{
    return store->driver->probe == NULL || store->driver->probe(store, err);
}

bool store_for_each(Store *store, size_t count, PoolTask *task, void *context, Error *err)
{
    return pool_for_each(store->pool, count, task, context, err);
}

bool store_grant(Store *store, const StoreGrant *grant, Error *err)
{
    return store->driver->grant == NULL || store->driver->grant(store, grant, err);
}

void store_revoke_grants(Store *store)
{
    if (store->driver->revoke_grants != NULL)
        store->driver->revoke_grants(store);
}

bool store_same_location(const Store *store, const char *a, const char *b)
{
    return strcmp(a, b) == 0 || store->driver->same_location(store, a, b);
}

bool store_get(Store *store, const char *location, size_t size_max, Buffer *out, Error *err)
{
    size_t size_before = out->size;

    if (store->driver->get(store, location, size_max, out, err))
        return true;
    out->size = size_before;
    return false;
}

bool store_holds(Store *store, const char *location, size_t size_max, StoreDigest digest,
                 bool *holds, Error *err)
{
    if (store->driver->holds != NULL)
        return store->driver->holds(store, location, size_max, digest, holds, err);
    Buffer bytes = {0};
    bool ok = store_get(store, location, size_max, &bytes, err);

    *holds = ok && store_digest_matches(digest, buffer_slice(&bytes));
    buffer_free(&bytes);
    return ok;
}

bool store_read(Store *store, const char *location, uint64_t offset, void *out, size_t size,
                Error *err)
{
    if (offset > INT64_MAX || size > INT64_MAX - offset)
        return error_set(err, ERROR_FATAL, "%s is shorter than it should be", location);
    return store->driver->read(store, location, offset, out, size, err);
}

bool store_put(Store *store, const char *location, Slice bytes, StorePut how, Error *err)
{
    return store->driver->put(store, location, bytes, how, err);
}

bool store_put_many(Store *store, const StoreObject *objects, size_t count, Error *err)
{
    if (store->driver->put_many != NULL)
        return store->driver->put_many(store, objects, count, err);
    for (size_t i = 0; i < count; i++)
        if (!store_put(store, objects[i].location, objects[i].bytes, STORE_PUT_UNIQUE, err))
            return false;
    return true;
}

bool store_upload_open(Store *store, const char *location, StoreUpload **out, Error *err)
{
    *out = NULL;
    return store->driver->upload_open(store, location, out, err);
}

bool store_upload_write(StoreUpload *upload, Slice bytes, Error *err)
{
    return upload->store->driver->upload_write(upload, bytes, err);
}

bool store_upload_finish(StoreUpload *upload, Error *err)
{
    return upload->store->driver->upload_finish(upload, err);
}

void store_upload_abort(StoreUpload *upload)
{
    if (upload != NULL)
        upload->store->driver->upload_abort(upload);
}

bool store_await(Store *store, TextList locations, Error *err)
{
    if (store->driver->await != NULL)
        return store->driver->await(store, locations, err);
    for (size_t i = 0; i < locations.count; i++)
        if (!store_read(store, locations.items[i], 0, NULL, 0, err))
            return false;
    return true;
}

bool store_sync(Store *store, const char *location, Error *err)
{
    return store->driver->sync(store, location, err);
}

bool store_delete(Store *store, const char *location, Error *err)
{
    return store->driver->remove(store, location, err) || err->kind == ERROR_NOT_FOUND;
}

bool store_delete_many(Store *store, TextList locations, Error *err)
{
    if (store->driver->remove_many != NULL)
        return store->driver->remove_many(store, locations, err);
    for (size_t i = 0; i < locations.count; i++)
        if (!store_delete(store, locations.items[i], err))
            return false;
    return true;
}

bool store_list(Store *store, const char *folder, StoreVisit *visit, void *context, Error *err)
{
    return store_list_range(store, folder, (NameRange){0}, visit, context, err);
}

static void visit_in_range(void *context, const char *name)
{
    const RangeFilter *filter = context;

    if ((filter->range.after == NULL || strcmp(name, filter->range.after) > 0) &&
        (filter->range.before == NULL || strcmp(name, filter->range.before) < 0))
        filter->visit(filter->context, name);
}

bool store_list_range(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                      void *context, Error *err)
{
    RangeFilter filter = {range, visit, context};

    return store->driver->list(store, folder, range, visit_in_range, &filter, err) ||
           err->kind == ERROR_NOT_FOUND;
}

bool store_list_folders(Store *store, const char *folder, StoreVisit *visit, void *context,
                        Error *err)
{
    return store->driver->list_folders(store, folder, visit, context, err) ||
           err->kind == ERROR_NOT_FOUND;
}

bool store_survey(Store *store, const char *folder, StoreEntryVisit *visit, void *context,
                  Error *err)
{
    return store->driver->survey(store, folder, visit, context, err) ||
           err->kind == ERROR_NOT_FOUND;
}
