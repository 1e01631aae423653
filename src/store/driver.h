/* What a store driver provides. Each call means what the one of its name in store.h means. */
#ifndef WALBERG_STORE_DRIVER_H
#define WALBERG_STORE_DRIVER_H

#include "store/store.h"

typedef struct {
    void (*close)(Store *store);
    bool (*same_location)(const Store *store, const char *a, const char *b);
    bool (*get)(Store *store, const char *location, size_t size_max, Buffer *out, Error *err);
    bool (*read)(Store *store, const char *location, uint64_t offset, void *out, size_t size,
                 Error *err);
    bool (*put)(Store *store, const char *location, Slice bytes, StorePut how, Error *err);
    bool (*upload_open)(Store *store, const char *location, StoreUpload **out, Error *err);
    /* These three are those of the driver that the upload names. */
    bool (*upload_write)(StoreUpload *upload, Slice bytes, Error *err);
    bool (*upload_finish)(StoreUpload *upload, Error *err);
    void (*upload_abort)(StoreUpload *upload);
    bool (*sync)(Store *store, const char *location, Error *err);
    bool (*remove)(Store *store, const char *location, Error *err);
    /* It may visit names outside the range. */
    bool (*list)(Store *store, const char *folder, NameRange range, StoreVisit *visit,
                 void *context, Error *err);
    bool (*list_folders)(Store *store, const char *folder, StoreVisit *visit, void *context,
                         Error *err);
    bool (*survey)(Store *store, const char *folder, StoreEntryVisit *visit, void *context,
                   Error *err);

    /* These may be NULL: where the calls above do as well, or there is nothing to do. */
    bool (*holds)(Store *store, const char *location, size_t size_max, StoreDigest digest,
                  bool *holds, Error *err);
    bool (*put_many)(Store *store, const StoreObject *objects, size_t count, Error *err);
    bool (*remove_many)(Store *store, TextList locations, Error *err);
    bool (*await)(Store *store, TextList locations, Error *err);
    bool (*probe)(Store *store, Error *err);
    bool (*grant)(Store *store, const StoreGrant *grant, Error *err);
    void (*revoke_grants)(Store *store);
} StoreDriver;

/* A driver's own structures start with these. */
struct Store {
    const StoreDriver *driver;
    const char *root;
    Pool *pool; /* for store_for_each; NULL where calls are best made in turn */
};

struct StoreUpload {
    Store *store;
};

#endif
