/* A store driver that wraps another, counts its calls from 1 over all threads, and fails one.
 * It is all in this header because unit tests and a test program of different layers share it. */
#ifndef WALBERG_TESTS_SUPPORT_FAULTY_STORE_H
#define WALBERG_TESTS_SUPPORT_FAULTY_STORE_H

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/text.h"
#include "store/driver.h"

typedef enum {
    FAULT_NONE,
    FAULT_FAIL, /* the call fails, with nothing done */
    FAULT_LOST, /* the call is done, then reported as failed */
    FAULT_FULL, /* the call and all later writes fail as on a full disk */
    FAULT_KILL, /* SIGKILL just after the call */
} FaultMode;

typedef struct {
    uint64_t number;
    const char *name; /* store_NAME */
    const char *location;
    bool writes;
} StoreCall;

/* Change the settings only while no call is under way. */
typedef struct {
    Store store;
    Store *inner;
    _Atomic uint64_t call_count;

    FaultMode mode;
    uint64_t fault_at;
    void (*before_call)(void *context, const StoreCall *call); /* may be NULL */
    void *context;
} FaultyStore;

typedef struct {
    StoreUpload upload;
    StoreUpload *inner;
    char *location;
} FaultyUpload;

/* Returns whether to make the call. */
static inline bool faulty_begin(FaultyStore *self, StoreCall *call, Error *err)
{
    call->number = ++self->call_count;
    if (self->before_call != NULL)
        self->before_call(self->context, call);
    bool is_chosen = call->number == self->fault_at;
    bool needs_space = call->writes && !text_equal(call->name, "delete");

    if (self->mode == FAULT_FAIL && is_chosen)
        return error_set(err, ERROR_FATAL, "injected fault in %s of %s", call->name,
                         call->location);
    if (self->mode == FAULT_FULL && (is_chosen || (call->number > self->fault_at && needs_space)))
        return error_system(err, ENOSPC, "cannot write %s", call->location);
    return true;
}

static inline bool faulty_end(FaultyStore *self, const StoreCall *call, bool ok, Error *err)
{
    if (call->number != self->fault_at)
        return ok;
    if (self->mode == FAULT_KILL)
        raise(SIGKILL);
    if (self->mode != FAULT_LOST)
        return ok;
    return error_set(err, call->writes ? ERROR_UNKNOWN : ERROR_RETRY,
                     "injected loss of the reply to %s of %s", call->name, call->location);
}

static inline bool faulty_get(Store *store, const char *location, size_t size_max, Buffer *out,
                              Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "get", .location = location};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_get(self->inner, location, size_max, out, err), err);
}

static inline bool faulty_read(Store *store, const char *location, uint64_t offset, void *out,
                               size_t size, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "read", .location = location};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_read(self->inner, location, offset, out, size, err), err);
}

static inline bool faulty_put(Store *store, const char *location, Slice bytes, StorePut how,
                              Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "put", .location = location, .writes = true};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_put(self->inner, location, bytes, how, err), err);
}

static inline void faulty_upload_abort(StoreUpload *upload)
{
    FaultyUpload *self = (FaultyUpload *)upload;

    store_upload_abort(self->inner);
    free(self->location);
    free(self);
}

static inline bool faulty_upload_open(Store *store, const char *location, StoreUpload **out,
                                      Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "upload_open", .location = location, .writes = true};
    FaultyUpload *upload = NEW(FaultyUpload);

    *upload = (FaultyUpload){.upload = {store}, .location = text_copy(location)};
    if (!faulty_begin(self, &call, err) ||
        !faulty_end(self, &call, store_upload_open(self->inner, location, &upload->inner, err),
                    err)) {
        faulty_upload_abort(&upload->upload);
        return false;
    }
    *out = &upload->upload;
    return true;
}

static inline bool faulty_upload_write(StoreUpload *upload, Slice bytes, Error *err)
{
    FaultyUpload *self = (FaultyUpload *)upload;
    FaultyStore *store = (FaultyStore *)upload->store;
    StoreCall call = {.name = "upload_write", .location = self->location, .writes = true};

    return faulty_begin(store, &call, err) &&
           faulty_end(store, &call, store_upload_write(self->inner, bytes, err), err);
}

static inline bool faulty_upload_finish(StoreUpload *upload, Error *err)
{
    FaultyUpload *self = (FaultyUpload *)upload;
    FaultyStore *store = (FaultyStore *)upload->store;
    StoreCall call = {.name = "upload_finish", .location = self->location, .writes = true};
    bool ok = faulty_begin(store, &call, err);

    if (ok) {
        ok = faulty_end(store, &call, store_upload_finish(self->inner, err), err);
        self->inner = NULL;
    }
    faulty_upload_abort(upload);
    return ok;
}

/* Each location counts as a read, which is what it takes in a folder. */
static inline bool faulty_await(Store *store, TextList locations, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;

    for (size_t i = 0; i < locations.count; i++) {
        StoreCall call = {.name = "read", .location = locations.items[i]};
        TextList one = {&locations.items[i], 1};

        if (!faulty_begin(self, &call, err) ||
            !faulty_end(self, &call, store_await(self->inner, one, err), err))
            return false;
    }
    return true;
}

static inline bool faulty_sync(Store *store, const char *location, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "sync", .location = location};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_sync(self->inner, location, err), err);
}

static inline bool faulty_remove(Store *store, const char *location, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "delete", .location = location, .writes = true};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_delete(self->inner, location, err), err);
}

static inline bool faulty_list_folders(Store *store, const char *folder, StoreVisit *visit,
                                       void *context, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "list", .location = folder};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_list_folders(self->inner, folder, visit, context, err),
                      err);
}

static inline bool faulty_list(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                               void *context, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "list", .location = folder};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call,
                      store_list_range(self->inner, folder, range, visit, context, err), err);
}

static inline bool faulty_survey(Store *store, const char *folder, StoreEntryVisit *visit,
                                 void *context, Error *err)
{
    FaultyStore *self = (FaultyStore *)store;
    StoreCall call = {.name = "list", .location = folder};

    return faulty_begin(self, &call, err) &&
           faulty_end(self, &call, store_survey(self->inner, folder, visit, context, err), err);
}

/* These are passed on, and not counted. */
static inline bool faulty_probe(Store *store, Error *err)
{
    return store_probe(((FaultyStore *)store)->inner, err);
}

static inline bool faulty_grant(Store *store, const StoreGrant *grant, Error *err)
{
    return store_grant(((FaultyStore *)store)->inner, grant, err);
}

static inline void faulty_revoke_grants(Store *store)
{
    store_revoke_grants(((FaultyStore *)store)->inner);
}

static inline bool faulty_same_location(const Store *store, const char *a, const char *b)
{
    return store_same_location(((const FaultyStore *)store)->inner, a, b);
}

static inline void faulty_close(Store *store)
{
    store_close(((FaultyStore *)store)->inner);
    free(store);
}

/* Takes over `inner`. Use and close the result as `&result->store`. It has no put_many or
 * remove_many, so that each object is a call of its own. */
static inline FaultyStore *faulty_store_wrap(Store *inner)
{
    static const StoreDriver driver = {
        .close = faulty_close,
        .same_location = faulty_same_location,
        .get = faulty_get,
        .read = faulty_read,
        .put = faulty_put,
        .upload_open = faulty_upload_open,
        .upload_write = faulty_upload_write,
        .upload_finish = faulty_upload_finish,
        .upload_abort = faulty_upload_abort,
        .sync = faulty_sync,
        .remove = faulty_remove,
        .list = faulty_list,
        .list_folders = faulty_list_folders,
        .survey = faulty_survey,
        .await = faulty_await,
        .probe = faulty_probe,
        .grant = faulty_grant,
        .revoke_grants = faulty_revoke_grants,
    };
    FaultyStore *self = NEW(FaultyStore);

    self->store = (Store){.driver = &driver, .root = store_root(inner), .pool = inner->pool};
    self->inner = inner;
    return self;
}

/* Counts from 1 again. */
static inline void faulty_store_arm(FaultyStore *self, FaultMode mode, uint64_t fault_at)
{
    self->call_count = 0;
    self->mode = mode;
    self->fault_at = fault_at;
}

#endif
