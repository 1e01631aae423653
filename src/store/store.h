/* The store seam: where the lake's objects live. An object is named by its location, a full URI.
 *
 * Any thread may call. What a call reports as written is durable, and so is its name. A missing
 * object gives ERROR_NOT_FOUND. A write that fails with ERROR_UNKNOWN may have been made. A call
 * waits out an outage for as long as patience allows. */
#ifndef WALBERG_STORE_STORE_H
#define WALBERG_STORE_STORE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/patience.h"
#include "base/pool.h"
#include "base/property.h"
#include "store/digest.h"

typedef struct Store Store;
typedef struct StoreUpload StoreUpload;

/* All that it points to must outlive the store. What is NULL or 0 takes its default. */
typedef struct {
    const char *warehouse; /* NULL where a catalog places the tables */
    bool is_roaming; /* a catalog may name locations of any scheme, not just the warehouse's */
    const char *s3_endpoint;
    const char *region;
    Properties properties; /* under Iceberg's usual names, as s3.endpoint; they may hold secrets */
    size_t upload_bytes;   /* the most that uploads may hold in memory together */
    const char *scratch_folder; /* for what they hold beyond that */
    Patience *patience;
} StoreOptions;

/* It changes nothing in the store. */
MUST_CHECK bool store_open(const StoreOptions *options, Store **out, Error *err);
void store_close(Store *store);

/* The warehouse's location, with no slash at the end; NULL if there is none. */
const char *store_root(const Store *store);

/* Fails unless the warehouse can be written, and honours STORE_PUT_IF_ABSENT. It leaves nothing. */
MUST_CHECK bool store_probe(Store *store, Error *err);

/* As pool_for_each, for tasks that wait for the store. They run side by side where that pays. */
MUST_CHECK bool store_for_each(Store *store, size_t count, PoolTask *task, void *context,
                               Error *err);

/* Access that a catalog vends, to the locations that start with `prefix`. */
typedef struct {
    const char *prefix;
    Properties properties; /* under Iceberg's usual names, as s3.access-key-id */
    /* Gives newer ones in `arena`. The store calls it from any thread, and it must not grant.
     * `context` must last until the grants are revoked, even if this one is replaced. */
    bool (*renew)(void *context, Arena *arena, Properties *out, Error *err);
    void *context;
} StoreGrant;

/* Copies the grant, in place of any with that prefix. The longest prefix that fits is used. */
MUST_CHECK bool store_grant(Store *store, const StoreGrant *grant, Error *err);

/* Ends all grants, once the uploads that use them have ended. No other call may be under way. */
void store_revoke_grants(Store *store);

/* Whether two locations name one object or folder. Engines spell them in several ways. */
bool store_same_location(const Store *store, const char *a, const char *b);

/* Appends the whole object to `out`. Fails past `size_max` bytes. */
MUST_CHECK bool store_get(Store *store, const char *location, size_t size_max, Buffer *out,
                          Error *err);

/* Tells whether store_get would give bytes of that digest. A remote store need not send them. */
MUST_CHECK bool store_holds(Store *store, const char *location, size_t size_max, StoreDigest digest,
                            bool *holds, Error *err);

/* Reads exactly `size` bytes. With a size of 0 it only tells whether the object exists. */
MUST_CHECK bool store_read(Store *store, const char *location, uint64_t offset, void *out,
                           size_t size, Error *err);

typedef enum {
    STORE_PUT_UNIQUE,    /* nobody else knows this name yet, so it need not appear all at once */
    STORE_PUT_IF_ABSENT, /* all at once, or ERROR_CONFLICT if the object exists */
    STORE_PUT_ADVISORY,  /* all at once, over whatever is there, which a power cut may bring back */
} StorePut;

MUST_CHECK bool store_put(Store *store, const char *location, Slice bytes, StorePut how,
                          Error *err);

typedef struct {
    const char *location;
    Slice bytes;
} StoreObject;

/* Like STORE_PUT_UNIQUE for each, but cheaper than one by one. A failure may leave some of them. */
MUST_CHECK bool store_put_many(Store *store, const StoreObject *objects, size_t count, Error *err);

/* Like STORE_PUT_UNIQUE, in parts. Finishing releases the upload, whatever the result, but may
 * leave its bytes on their way: follow it with store_await or store_delete. Reading the object
 * waits for them too. Aborting releases the upload and leaves no object; it takes NULL. */
MUST_CHECK bool store_upload_open(Store *store, const char *location, StoreUpload **out,
                                  Error *err);
MUST_CHECK bool store_upload_write(StoreUpload *upload, Slice bytes, Error *err);
MUST_CHECK bool store_upload_finish(StoreUpload *upload, Error *err);
void store_upload_abort(StoreUpload *upload);

/* Waits until these finished uploads are durable, and reports one that has failed. ERROR_NOT_FOUND
 * if someone has removed one, though an object that was stored moments ago is not looked for. */
MUST_CHECK bool store_await(Store *store, TextList locations, Error *err);

/* Makes an object durable, and its name. One that can be read need not be: its writer may have
 * failed or died too soon, or be another engine. It need not notice that the object is missing. */
MUST_CHECK bool store_sync(Store *store, const char *location, Error *err);

/* A missing object is no error. */
MUST_CHECK bool store_delete(Store *store, const char *location, Error *err);

/* The same for each, but cheaper than one by one. A failure may leave some of them. */
MUST_CHECK bool store_delete_many(Store *store, TextList locations, Error *err);

/* Visits the names of the objects right under `folder`, in any order. A missing folder has none. */
typedef void StoreVisit(void *context, const char *name);
MUST_CHECK bool store_list(Store *store, const char *folder, StoreVisit *visit, void *context,
                           Error *err);

/* The names above `after` and below `before`, in the order of their bytes. NULL is no bound. */
typedef struct {
    const char *after;
    const char *before;
} NameRange;

/* The same for a range of names. A remote store does not pay for the others. */
MUST_CHECK bool store_list_range(Store *store, const char *folder, NameRange range,
                                 StoreVisit *visit, void *context, Error *err);

/* Visits the names of the folders right under `folder`, in any order. */
MUST_CHECK bool store_list_folders(Store *store, const char *folder, StoreVisit *visit,
                                   void *context, Error *err);

typedef struct {
    const char *path; /* below the folder */
    uint64_t bytes;
    int64_t written_ms; /* by the store's clock, and never too early; INT64_MAX if unknown */
} StoreEntry;

/* Visits all that takes room under `folder`, at any depth and in any order: also drafts and hidden
 * files, which are no objects to store_list. Links are left out, and not followed. */
typedef void StoreEntryVisit(void *context, const StoreEntry *entry);
MUST_CHECK bool store_survey(Store *store, const char *folder, StoreEntryVisit *visit,
                             void *context, Error *err);

#endif
