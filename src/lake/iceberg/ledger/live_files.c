#include "lake/iceberg/ledger/live_files.h"

#include <xxhash.h>

#include "base/text.h"
#include "base/thread.h"

#define WINDOW_BYTES_MAX (2 * MIB)
#define HELD_BYTES_MAX (8 * MIB)
#define MANIFEST_BYTES_MIN (4 * KIB) /* what one counts as, whatever its list says */

typedef struct {
    Cached cached;
    Slice bytes;
} KeptManifest;

/* One of the two has its bytes. */
typedef struct {
    const KeptManifest *kept;
    Buffer fresh;
} Fetched;

/* Manifests that are fetched side by side. */
typedef struct {
    ManifestSource source;
    const ManifestTaker *taker;
    LIST(const Manifest *) manifests;
    Fetched *contents;
    size_t bytes;
} Window;

/* Any number of tables may be listed at once, so all their windows share one limit. A manifest that
 * is larger than that is held alone. */
static struct {
    Mutex mutex;
    Condition has_shrunk;
    size_t bytes;
} held = {MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

void files_digest_add(FilesDigest *digest, const LiveFile *file)
{
    uint64_t numbers[] = {(uint64_t)file->sequence_number, file->vector.offset};
    XXH128_hash_t hash = XXH3_128bits_withSeed(file->location, strlen(file->location),
                                               XXH3_64bits(numbers, sizeof numbers));

    digest->sum += (Uint128)hash.high64 << 64 | hash.low64;
}

bool live_files_report_unreadable(const char *file, const char *table_location, Error *err)
{
    if (err->kind == ERROR_DECISION) {
        error_wrap(err, "cannot follow %s", file);
        return error_hint(err, CURE_MOVE_AWAY, table_location);
    }
    error_wrap(err, "%s is corrupt", file);
    return error_hint(err, CURE_RESTORE, table_location);
}

static bool check_total(const Snapshot *snapshot, const char *key, int64_t listed, Error *err)
{
    const char *text = json_string_value(json_object_get(snapshot->summary, key));
    const char *engine = json_string_value(json_object_get(snapshot->summary, "engine-name"));
    int64_t total;

    if (text == NULL || !text_to_int64(text, &total) || total == listed)
        return true;

    /* Other engines carry their totals forward from commit to commit, and these can drift. */
    return !text_equal(engine, ENGINE_NAME) ||
           error_set(err, ERROR_FATAL, "it does not list as many files as its snapshot says");
}

bool live_files_check_list(const Snapshot *snapshot, const ManifestList *list, Error *err)
{
    int64_t data_files = 0;
    int64_t delete_files = 0;

    for (size_t i = 0; i < list->manifests.count; i++) {
        const Manifest *manifest = &list->manifests.items[i];

        *(manifest->holds_deletes ? &delete_files : &data_files) += manifest_live_files(manifest);
    }
    return check_total(snapshot, "total-data-files", data_files, err) &&
           check_total(snapshot, "total-delete-files", delete_files, err);
}

bool live_files_read_list(Store *store, const TableMetadata *metadata, ManifestList *out,
                          Error *err)
{
    const Snapshot *snapshot = &metadata->current;

    if (snapshot->id == 0)
        return true;
    Buffer bytes = {0};
    bool ok = store_get(store, snapshot->manifest_list, METADATA_BYTES_MAX, &bytes, err) &&
              ((manifest_list_decode(buffer_slice(&bytes), out, err) &&
                live_files_check_list(snapshot, out, err)) ||
               live_files_report_unreadable(snapshot->manifest_list, metadata->location, err));

    buffer_free(&bytes);
    return ok;
}

static void hold(size_t bytes)
{
    mutex_lock(&held.mutex);
    while (held.bytes + bytes > HELD_BYTES_MAX)
        condition_wait(&held.has_shrunk, &held.mutex);
    held.bytes += bytes;
    mutex_unlock(&held.mutex);
}

static void release(size_t bytes)
{
    mutex_lock(&held.mutex);
    held.bytes -= bytes;
    condition_broadcast(&held.has_shrunk);
    mutex_unlock(&held.mutex);
}

/* Takes manifests from number `next` on, and returns the number of the first that it left. */
static size_t choose_window(Window *window, const ManifestList *list, size_t next)
{
    for (; next < list->manifests.count; next++) {
        const Manifest *manifest = &list->manifests.items[next];
        size_t bytes =
            MIN_OF(MAX_OF((uint64_t)manifest->file_bytes, MANIFEST_BYTES_MIN), HELD_BYTES_MAX);

        if (!manifest_has_live_files(manifest) ||
            !window->taker->wants(window->taker->context, manifest))
            continue;
        if (window->bytes > 0 && window->bytes + bytes > WINDOW_BYTES_MAX)
            break;
        LIST_PUSH(&window->manifests, manifest);
        window->bytes += bytes;
    }
    return next;
}

static bool fetch_manifest(void *context, size_t item, Error *err)
{
    const Window *window = context;
    const char *location = window->manifests.items[item]->location;
    Fetched *fetched = &window->contents[item];

    if (window->source.cache != NULL)
        fetched->kept = cache_get(window->source.cache, location);
    return fetched->kept != NULL ||
           store_get(window->source.store, location, METADATA_BYTES_MAX, &fetched->fresh, err);
}

static bool take_manifest(const Window *window, size_t item, Error *err)
{
    const Manifest *manifest = window->manifests.items[item];
    const Fetched *fetched = &window->contents[item];
    Slice bytes = fetched->kept != NULL ? fetched->kept->bytes : buffer_slice(&fetched->fresh);

    if (!window->taker->take(window->taker->context, manifest, bytes, err))
        return false;
    if (fetched->kept == NULL && window->source.cache != NULL && bytes.size <= WINDOW_BYTES_MAX) {
        KeptManifest *kept = CACHED_NEW(KeptManifest);

        kept->bytes = arena_slice(&kept->cached.arena, bytes);
        cache_put(window->source.cache, manifest->location, kept);
        cached_release(kept);
    }
    return true;
}

static bool take_window(Window *window, Error *err)
{
    const ManifestTaker *taker = window->taker;
    size_t count = window->manifests.count;

    hold(window->bytes);
    window->contents = NEW_ARRAY(Fetched, count);
    bool ok = store_for_each(window->source.store, count, fetch_manifest, window, err);

    for (size_t i = 0; i < count; i++) {
        if (ok && taker->wants(taker->context, window->manifests.items[i]))
            ok = take_manifest(window, i, err);
        cached_release(window->contents[i].kept);
        buffer_free(&window->contents[i].fresh);
    }
    free(window->contents);
    release(window->bytes);
    return ok;
}

bool live_files_fetch(ManifestSource source, const ManifestList *list, const ManifestTaker *taker,
                      Error *err)
{
    bool ok = true;

    for (size_t next = 0; ok && next < list->manifests.count;) {
        Window window = {.source = source, .taker = taker};

        next = choose_window(&window, list, next);
        ok = window.manifests.count == 0 || take_window(&window, err);
        free(window.manifests.items);
    }
    return ok;
}

typedef struct {
    const char *table_location;
    const TableShape *shape;
    ManifestVisit *visit;
    void *context;
} Visitor;

static bool wants_all(void *context, const Manifest *manifest)
{
    (void)context;
    (void)manifest;
    return true;
}

static bool visit_manifest(void *context, const Manifest *manifest, Slice bytes, Error *err)
{
    const Visitor *self = context;

    return manifest_decode_in(self->shape, bytes, manifest, self->visit, self->context, err) ||
           live_files_report_unreadable(manifest->location, self->table_location, err);
}

bool live_files_visit(ManifestSource source, const char *table_location, const TableShape *shape,
                      const ManifestList *list, ManifestVisit *visit, void *context, Error *err)
{
    Visitor visitor = {table_location, shape, visit, context};

    return live_files_fetch(source, list, &(ManifestTaker){wants_all, visit_manifest, &visitor},
                            err);
}

static void digest_entry(void *digest, const ManifestEntry *entry)
{
    files_digest_add(digest, &entry->file);
}

bool live_files_digest(Store *store, const char *table_location, const ManifestList *list,
                       FilesDigest *out, Error *err)
{
    *out = (FilesDigest){0};
    return live_files_visit((ManifestSource){.store = store}, table_location, NULL, list,
                            digest_entry, out, err);
}
