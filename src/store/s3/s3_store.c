/* An object is durable once S3 has acknowledged it. Only uploads outlast their calls, so whatever
 * reads or removes an object first waits for any upload to its location. */
#include "store/s3/s3_store.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/random.h"
#include "base/text.h"
#include "store/driver.h"
#include "store/s3/deletion.h"
#include "store/s3/listing.h"
#include "store/s3/object.h"
#include "store/s3/refusal.h"
#include "store/s3/upload.h"

enum {
    THREADS_MAX = 256
};

typedef struct {
    Store store;
    Arena arena;
    Patience endless; /* for when the options give none */
    S3Client client;
    S3Uploader uploader;
    atomic_bool has_passed_probe;
} S3Store;

typedef struct {
    S3Store *self;
    const StoreObject *objects;
    const char *const *locations;
} Items;

static bool s3_store_sync(Store *store, const char *location, Error *err)
{
    return s3_outcomes_wait(((S3Store *)store)->uploader.outcomes, location, NULL, err);
}

static bool s3_store_get(Store *store, const char *location, size_t size_max, Buffer *out,
                         Error *err)
{
    return s3_store_sync(store, location, err) &&
           s3_object_get(&((S3Store *)store)->client, location, size_max, out, err);
}

static bool s3_store_holds(Store *store, const char *location, size_t size_max, StoreDigest digest,
                           bool *holds, Error *err)
{
    return s3_store_sync(store, location, err) &&
           s3_object_holds(&((S3Store *)store)->client, location, size_max, digest, holds, err);
}

static bool s3_store_read(Store *store, const char *location, uint64_t offset, void *out,
                          size_t size, Error *err)
{
    return s3_store_sync(store, location, err) &&
           s3_object_read(&((S3Store *)store)->client, location, offset, out, size, err);
}

static bool s3_store_put(Store *store, const char *location, Slice bytes, StorePut how, Error *err)
{
    S3Store *self = (S3Store *)store;

    s3_outcomes_forget(self->uploader.outcomes, location);
    return s3_object_put(&self->client, location, bytes, how, err);
}

static bool put_item(void *context, size_t item, Error *err)
{
    const Items *items = context;
    const StoreObject *object = &items->objects[item];

    return s3_store_put(&items->self->store, object->location, object->bytes, STORE_PUT_UNIQUE,
                        err);
}

static bool s3_store_put_many(Store *store, const StoreObject *objects, size_t count, Error *err)
{
    Items items = {.self = (S3Store *)store, .objects = objects};

    return pool_for_each(store->pool, count, put_item, &items, err);
}

static bool s3_store_upload_open(Store *store, const char *location, StoreUpload **out, Error *err)
{
    return s3_upload_open(&((S3Store *)store)->uploader, store, location, out, err);
}

static bool find_item(void *context, size_t item, Error *err)
{
    const Items *items = context;

    return s3_object_read(&items->self->client, items->locations[item], 0, NULL, 0, err);
}

static bool s3_store_await(Store *store, TextList locations, Error *err)
{
    S3Store *self = (S3Store *)store;
    LIST(const char *) doubtful = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < locations.count; i++) {
        bool is_fresh;

        ok = s3_outcomes_wait(self->uploader.outcomes, locations.items[i], &is_fresh, err);
        if (!is_fresh)
            LIST_PUSH(&doubtful, locations.items[i]);
    }
    Items items = {.self = self, .locations = doubtful.items};

    ok = ok && pool_for_each(store->pool, doubtful.count, find_item, &items, err);
    free(doubtful.items);
    return ok;
}

static bool s3_store_remove(Store *store, const char *location, Error *err)
{
    S3Store *self = (S3Store *)store;

    s3_outcomes_forget(self->uploader.outcomes, location);
    return s3_delete(&self->client, location, err);
}

static bool s3_store_remove_many(Store *store, TextList locations, Error *err)
{
    S3Store *self = (S3Store *)store;

    for (size_t i = 0; i < locations.count; i++)
        s3_outcomes_forget(self->uploader.outcomes, locations.items[i]);
    return s3_delete_many(&self->client, store->pool, locations, err);
}

static bool s3_store_list(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                          void *context, Error *err)
{
    return s3_list(&((S3Store *)store)->client, folder, range, visit, context, err);
}

static bool s3_store_list_folders(Store *store, const char *folder, StoreVisit *visit,
                                  void *context, Error *err)
{
    return s3_list_folders(&((S3Store *)store)->client, folder, visit, context, err);
}

static bool s3_store_survey(Store *store, const char *folder, StoreEntryVisit *visit, void *context,
                            Error *err)
{
    return s3_survey(&((S3Store *)store)->client, folder, visit, context, err);
}

static bool check_second_put(const S3Store *self, const char *location, Error *err)
{
    if (!s3_object_put(&self->client, location, slice_of_text("second"), STORE_PUT_IF_ABSENT, err))
        return err->kind == ERROR_CONFLICT;
    error_set(err, ERROR_FATAL,
              "the store of %s ignores the condition of a write, so one commit could overwrite "
              "another",
              self->store.root);
    return error_hint(err, S3_CONDITION_HINT);
}

static bool s3_store_probe(Store *store, Error *err)
{
    S3Store *self = (S3Store *)store;

    if (store->root == NULL || self->has_passed_probe)
        return true;
    char *location = text_format("%s/walberg-%016" PRIx64 ".tmp", store->root, random_u64());
    bool ok =
        s3_object_put(&self->client, location, slice_of_text("first"), STORE_PUT_IF_ABSENT, err);
    bool may_exist = ok || err->kind == ERROR_UNKNOWN;
    Error later;

    ok = ok && check_second_put(self, location, err);
    if (may_exist && !s3_delete(&self->client, location, ok ? err : &later))
        ok = false;
    free(location);
    self->has_passed_probe = ok;
    return ok;
}

static bool s3_store_grant(Store *store, const StoreGrant *grant, Error *err)
{
    return s3_access_grant(((S3Store *)store)->client.accesses, grant, err);
}

static void s3_store_revoke_grants(Store *store)
{
    S3Store *self = (S3Store *)store;

    pool_drain(self->uploader.senders);
    s3_access_revoke_grants(self->client.accesses);
}

static bool s3_store_same_location(const Store *store, const char *a, const char *b)
{
    (void)store;
    return s3_location_path(a) != NULL && s3_location_path(b) != NULL &&
           slice_equal(s3_location_trimmed(a), s3_location_trimmed(b));
}

static void s3_store_close(Store *store)
{
    S3Store *self = (S3Store *)store;

    pool_free(store->pool);
    s3_uploader_destroy(&self->uploader);
    if (self->client.accesses != NULL)
        s3_access_table_free(self->client.accesses);
    service_free(self->client.service);
    arena_free(&self->arena);
    free(self);
}

static const StoreDriver s3_driver = {
    .close = s3_store_close,
    .same_location = s3_store_same_location,
    .get = s3_store_get,
    .read = s3_store_read,
    .put = s3_store_put,
    .upload_open = s3_store_upload_open,
    .upload_write = s3_upload_write,
    .upload_finish = s3_upload_finish,
    .upload_abort = s3_upload_abort,
    .sync = s3_store_sync,
    .remove = s3_store_remove,
    .list = s3_store_list,
    .list_folders = s3_store_list_folders,
    .survey = s3_store_survey,
    .holds = s3_store_holds,
    .put_many = s3_store_put_many,
    .remove_many = s3_store_remove_many,
    .await = s3_store_await,
    .probe = s3_store_probe,
    .grant = s3_store_grant,
    .revoke_grants = s3_store_revoke_grants,
};

/* A bad endpoint or region in AWS's variables is reported at once, like one in the options. */
static bool open_warehouse(S3Store *self, const char *warehouse, Error *err)
{
    S3Location location;
    S3Access *access = NULL;
    bool ok = s3_location_of_warehouse(warehouse, &self->arena, &self->store.root, err) &&
              s3_location_parse(self->store.root, &self->arena, &location, err) &&
              s3_access_hold(self->client.accesses, location, &access, err);

    s3_access_release(access);
    return ok;
}

bool s3_store_open(const StoreOptions *options, Store **out, Error *err)
{
    S3Store *self = NEW(S3Store);
    Patience *patience = options->patience != NULL ? options->patience : &self->endless;

    self->store = (Store){.driver = &s3_driver, .pool = pool_create("store", THREADS_MAX)};
    self->client.service = service_create(
        "S3", "check that the store is up, and --s3-endpoint and --region", patience);
    s3_uploader_init(&self->uploader, &self->client, options);
    if (!s3_access_table_create(options, patience, &self->client.accesses, err) ||
        (options->warehouse != NULL && !open_warehouse(self, options->warehouse, err))) {
        s3_store_close(&self->store);
        return false;
    }
    *out = &self->store;
    return true;
}
