/* A store that passes for remote, over a folder. It counts calls, and can make them wait for each
 * other, which shows that they overlap. It is all in this header because the tests of two layers
 * share it. */
#ifndef WALBERG_TESTS_SUPPORT_SLOW_STORE_H
#define WALBERG_TESTS_SUPPORT_SLOW_STORE_H

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "store/driver.h"

enum {
    SLOW_STORE_THREADS = 32,
    SLOW_STORE_GIVE_UP_MS = 60000, /* only a test that fails waits this long */
};

/* Read the counts only while no call is under way. */
typedef struct {
    Store store;
    Store *inner;
    Mutex mutex;
    Condition has_arrived;

    const char *pattern; /* only reads and removals of such locations count */
    size_t call_count;
    uint64_t read_bytes; /* by store_read */
    size_t meeting_size; /* calls wait until there have been this many */
    bool has_given_up;
} SlowStore;

static inline Store *slow_inner(const Store *store)
{
    return ((const SlowStore *)store)->inner;
}

/* Counts from nothing again. */
static inline void slow_store_watch(SlowStore *self, const char *pattern, size_t meeting_size)
{
    mutex_lock(&self->mutex);
    self->pattern = pattern;
    self->call_count = 0;
    self->read_bytes = 0;
    self->meeting_size = meeting_size;
    mutex_unlock(&self->mutex);
}

/* Lets the calls that wait go on. */
static inline void slow_store_release(SlowStore *self)
{
    mutex_lock(&self->mutex);
    self->meeting_size = 0;
    condition_broadcast(&self->has_arrived);
    mutex_unlock(&self->mutex);
}

static inline Store *slow_arrive(Store *store, const char *location, size_t read_bytes)
{
    SlowStore *self = (SlowStore *)store;
    int64_t deadline = clock_monotonic_ms() + SLOW_STORE_GIVE_UP_MS;

    mutex_lock(&self->mutex);
    if (text_matches(self->pattern, location)) {
        self->call_count++;
        self->read_bytes += read_bytes;
        condition_broadcast(&self->has_arrived);
        while (self->call_count < self->meeting_size && !self->has_given_up) {
            condition_wait_ms(&self->has_arrived, &self->mutex, SLOW_STORE_GIVE_UP_MS);
            self->has_given_up |= clock_monotonic_ms() >= deadline;
        }
    }
    mutex_unlock(&self->mutex);
    return self->inner;
}

static inline bool slow_get(Store *store, const char *location, size_t size_max, Buffer *out,
                            Error *err)
{
    return store_get(slow_arrive(store, location, 0), location, size_max, out, err);
}

static inline bool slow_read(Store *store, const char *location, uint64_t offset, void *out,
                             size_t size, Error *err)
{
    return store_read(slow_arrive(store, location, size), location, offset, out, size, err);
}

static inline bool slow_remove(Store *store, const char *location, Error *err)
{
    return store_delete(slow_arrive(store, location, 0), location, err);
}

static inline bool slow_remove_many(Store *store, TextList locations, Error *err)
{
    return locations.count == 0 ||
           store_delete_many(slow_arrive(store, locations.items[0], 0), locations, err);
}

static inline bool slow_put(Store *store, const char *location, Slice bytes, StorePut how,
                            Error *err)
{
    return store_put(slow_inner(store), location, bytes, how, err);
}

static inline bool slow_upload_open(Store *store, const char *location, StoreUpload **out,
                                    Error *err)
{
    return store_upload_open(slow_inner(store), location, out, err);
}

static inline bool slow_await(Store *store, TextList locations, Error *err)
{
    return store_await(slow_inner(store), locations, err);
}

static inline bool slow_sync(Store *store, const char *location, Error *err)
{
    return store_sync(slow_inner(store), location, err);
}

static inline bool slow_list_folders(Store *store, const char *folder, StoreVisit *visit,
                                     void *context, Error *err)
{
    return store_list_folders(slow_inner(store), folder, visit, context, err);
}

static inline bool slow_list(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                             void *context, Error *err)
{
    return store_list_range(slow_inner(store), folder, range, visit, context, err);
}

static inline bool slow_survey(Store *store, const char *folder, StoreEntryVisit *visit,
                               void *context, Error *err)
{
    return store_survey(slow_inner(store), folder, visit, context, err);
}

static inline bool slow_same_location(const Store *store, const char *a, const char *b)
{
    return store_same_location(slow_inner(store), a, b);
}

static inline void slow_close(Store *store)
{
    SlowStore *self = (SlowStore *)store;

    pool_free(store->pool);
    store_close(self->inner);
    condition_destroy(&self->has_arrived);
    mutex_destroy(&self->mutex);
    free(self);
}

/* Takes over `inner`. Use and close the result as `&result->store`. */
static inline SlowStore *slow_store_wrap(Store *inner)
{
    static const StoreDriver driver = {
        .close = slow_close,
        .same_location = slow_same_location,
        .get = slow_get,
        .read = slow_read,
        .put = slow_put,
        .upload_open = slow_upload_open,
        .await = slow_await,
        .sync = slow_sync,
        .remove = slow_remove,
        .remove_many = slow_remove_many,
        .list = slow_list,
        .list_folders = slow_list_folders,
        .survey = slow_survey,
    };
    SlowStore *self = NEW(SlowStore);

    self->store = (Store){.driver = &driver,
                          .root = store_root(inner),
                          .pool = pool_create("store", SLOW_STORE_THREADS)};
    self->inner = inner;
    self->pattern = "*";
    mutex_init(&self->mutex);
    condition_init(&self->has_arrived);
    return self;
}

#endif
