#include "store/roaming_store.h"

#include "store/driver.h"
#include "store/file_location.h"
#include "store/file_store.h"
#include "store/s3/location.h"
#include "store/s3/s3_store.h"

typedef struct {
    Store store;
    Store *files;
    Store *s3;
    Store *home; /* the one with the warehouse, if there is one */
} RoamingStore;

typedef bool ListCall(Store *store, TextList locations, Error *err);

static bool route(const Store *store, const char *location, Store **out, Error *err)
{
    const RoamingStore *self = (const RoamingStore *)store;

    *out = s3_location_path(location) != NULL ? self->s3 : self->files;
    if (*out == self->s3 || file_location_is_local(location))
        return true;

    /* The rest of a URL may hold a secret. */
    error_set(err, ERROR_FATAL, "a table's files are at %.*s://, a scheme that is not supported",
              (int)strcspn(location, ":"), location);
    return error_hint(err, "keep the tables in S3 or in a folder: give --warehouse, or change "
                           "where the catalog puts them");
}

static bool roaming_same_location(const Store *store, const char *a, const char *b)
{
    const RoamingStore *self = (const RoamingStore *)store;

    return store_same_location(self->s3, a, b) || store_same_location(self->files, a, b);
}

static bool roaming_get(Store *store, const char *location, size_t size_max, Buffer *out,
                        Error *err)
{
    return route(store, location, &store, err) && store_get(store, location, size_max, out, err);
}

static bool roaming_holds(Store *store, const char *location, size_t size_max, StoreDigest digest,
                          bool *holds, Error *err)
{
    return route(store, location, &store, err) &&
           store_holds(store, location, size_max, digest, holds, err);
}

static bool roaming_read(Store *store, const char *location, uint64_t offset, void *out,
                         size_t size, Error *err)
{
    return route(store, location, &store, err) &&
           store_read(store, location, offset, out, size, err);
}

static bool roaming_put(Store *store, const char *location, Slice bytes, StorePut how, Error *err)
{
    return route(store, location, &store, err) && store_put(store, location, bytes, how, err);
}

/* The upload belongs to the other driver, so its calls do not come here. */
static bool roaming_upload_open(Store *store, const char *location, StoreUpload **out, Error *err)
{
    return route(store, location, &store, err) && store_upload_open(store, location, out, err);
}

static bool roaming_sync(Store *store, const char *location, Error *err)
{
    return route(store, location, &store, err) && store_sync(store, location, err);
}

static bool roaming_remove(Store *store, const char *location, Error *err)
{
    return route(store, location, &store, err) && store_delete(store, location, err);
}

static bool roaming_list(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                         void *context, Error *err)
{
    return route(store, folder, &store, err) &&
           store_list_range(store, folder, range, visit, context, err);
}

static bool roaming_list_folders(Store *store, const char *folder, StoreVisit *visit, void *context,
                                 Error *err)
{
    return route(store, folder, &store, err) &&
           store_list_folders(store, folder, visit, context, err);
}

static bool roaming_survey(Store *store, const char *folder, StoreEntryVisit *visit, void *context,
                           Error *err)
{
    return route(store, folder, &store, err) && store_survey(store, folder, visit, context, err);
}

static bool put_share(Store *store, Store *taker, const StoreObject *objects, size_t count,
                      Error *err)
{
    LIST(StoreObject) share = {0};
    Store *routed;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        ok = route(store, objects[i].location, &routed, err);
        if (routed == taker)
            LIST_PUSH(&share, objects[i]);
    }
    ok = ok && store_put_many(taker, share.items, share.count, err);
    free(share.items);
    return ok;
}

static bool roaming_put_many(Store *store, const StoreObject *objects, size_t count, Error *err)
{
    RoamingStore *self = (RoamingStore *)store;

    return put_share(store, self->files, objects, count, err) &&
           put_share(store, self->s3, objects, count, err);
}

static bool call_with_share(Store *store, Store *taker, ListCall *call, TextList locations,
                            Error *err)
{
    LIST(const char *) share = {0};
    Store *routed;
    bool ok = true;

    for (size_t i = 0; ok && i < locations.count; i++) {
        ok = route(store, locations.items[i], &routed, err);
        if (routed == taker)
            LIST_PUSH(&share, locations.items[i]);
    }
    ok = ok && call(taker, (TextList){share.items, share.count}, err);
    free(share.items);
    return ok;
}

static bool call_both(Store *store, ListCall *call, TextList locations, Error *err)
{
    RoamingStore *self = (RoamingStore *)store;

    return call_with_share(store, self->files, call, locations, err) &&
           call_with_share(store, self->s3, call, locations, err);
}

static bool roaming_remove_many(Store *store, TextList locations, Error *err)
{
    return call_both(store, store_delete_many, locations, err);
}

static bool roaming_await(Store *store, TextList locations, Error *err)
{
    return call_both(store, store_await, locations, err);
}

static bool roaming_probe(Store *store, Error *err)
{
    return store_probe(((RoamingStore *)store)->home, err);
}

static bool roaming_grant(Store *store, const StoreGrant *grant, Error *err)
{
    return store_grant(((RoamingStore *)store)->s3, grant, err);
}

static void roaming_revoke_grants(Store *store)
{
    store_revoke_grants(((RoamingStore *)store)->s3);
}

static void roaming_close(Store *store)
{
    RoamingStore *self = (RoamingStore *)store;

    store_close(self->s3);
    store_close(self->files);
    free(self);
}

static const StoreDriver roaming_driver = {
    .close = roaming_close,
    .same_location = roaming_same_location,
    .get = roaming_get,
    .read = roaming_read,
    .put = roaming_put,
    .upload_open = roaming_upload_open,
    .sync = roaming_sync,
    .remove = roaming_remove,
    .list = roaming_list,
    .list_folders = roaming_list_folders,
    .survey = roaming_survey,
    .holds = roaming_holds,
    .put_many = roaming_put_many,
    .remove_many = roaming_remove_many,
    .await = roaming_await,
    .probe = roaming_probe,
    .grant = roaming_grant,
    .revoke_grants = roaming_revoke_grants,
};

bool roaming_store_open(const StoreOptions *options, Store **out, Error *err)
{
    bool is_in_s3 = options->warehouse != NULL && s3_location_path(options->warehouse) != NULL;
    StoreOptions s3_options = *options;
    RoamingStore *self = NEW(RoamingStore);

    s3_options.warehouse = is_in_s3 ? options->warehouse : NULL;
    if (!file_store_open(is_in_s3 ? NULL : options->warehouse, &self->files, err) ||
        !s3_store_open(&s3_options, &self->s3, err)) {
        roaming_close(&self->store);
        return false;
    }
    self->home = is_in_s3 ? self->s3 : self->files;

    /* Tasks wait for the catalog too, so they run side by side wherever the files are. */
    self->store =
        (Store){.driver = &roaming_driver, .root = store_root(self->home), .pool = self->s3->pool};
    *out = &self->store;
    return true;
}
