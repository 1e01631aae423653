#include "lake/iceberg/reading/fetch.h"

#include <inttypes.h>

#include "base/errand.h"
#include "base/text.h"
#include "lake/iceberg/reading/reader.h"

/* One kind of file. `subject` is what the caller knows of one. */
typedef struct {
    void (*append_key)(const void *subject, Buffer *out);
    bool (*read)(Store *store, const void *subject, const void **out, Error *err);
} FileKind;

typedef struct {
    const LakeReaderOptions *options;
    const FileKind *kind;
    const void *const *subjects;
    const void **objects;
    LIST(size_t) missing;
} Fetch;

static const char *key_of(const Fetch *fetch, size_t index, Buffer *key)
{
    key->size = 0;
    fetch->kind->append_key(fetch->subjects[index], key);
    return buffer_text(key);
}

static bool read_missing(void *context, size_t item, Error *err)
{
    const Fetch *fetch = context;
    size_t index = fetch->missing.items[item];
    const void **object = &fetch->objects[index];
    Buffer key = {0};

    if (!errand_check(err) ||
        !fetch->kind->read(fetch->options->store, fetch->subjects[index], object, err))
        return false;
    cache_put(fetch->options->cache, key_of(fetch, index, &key), *object);
    buffer_free(&key);
    return true;
}

static bool fetch_all(Fetch fetch, size_t count, ScanPlan *plan, Error *err)
{
    Buffer key = {0};

    for (size_t i = 0; i < count; i++) {
        fetch.objects[i] = cache_get(fetch.options->cache, key_of(&fetch, i, &key));
        if (fetch.objects[i] == NULL)
            LIST_PUSH(&fetch.missing, i);
    }
    bool ok = store_for_each(fetch.options->store, fetch.missing.count, read_missing, &fetch, err);

    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&plan->held, fetch.objects[i]);
    free(fetch.missing.items);
    buffer_free(&key);
    return ok;
}

static bool blame(const char *location, Error *err)
{
    if (err->kind == ERROR_DECISION)
        return error_hint(err, "read the table with another engine");
    error_wrap(err, "%s is corrupt", location);
    return error_hint(err, "restore that file from a backup");
}

static void append_list_key(const void *snapshot, Buffer *out)
{
    buffer_printf(out, "list %s", ((const Snapshot *)snapshot)->manifest_list);
}

static bool read_list(Store *store, const void *subject, const void **out, Error *err)
{
    const Snapshot *snapshot = subject;
    const SnapshotManifests *list = NULL;
    Buffer bytes = {0};
    bool ok = store_get(store, snapshot->manifest_list, METADATA_BYTES_MAX, &bytes, err) &&
              (snapshot_manifests_parse(buffer_slice(&bytes), snapshot, &list, err) ||
               blame(snapshot->manifest_list, err));

    *out = list;
    buffer_free(&bytes);
    return ok;
}

/* Its entries inherit from the list. */
static void append_manifest_key(const void *subject, Buffer *out)
{
    const Manifest *manifest = subject;

    buffer_printf(out, "manifest %" PRId64 " %" PRId64 " %d %s", manifest->sequence_number,
                  manifest->spec_id, manifest->holds_deletes, manifest->location);
}

static bool read_manifest(Store *store, const void *subject, const void **out, Error *err)
{
    const Manifest *manifest = subject;
    const ManifestFiles *files = NULL;
    Buffer bytes = {0};
    bool ok = store_get(store, manifest->location, METADATA_BYTES_MAX, &bytes, err) &&
              (manifest_files_parse(buffer_slice(&bytes), manifest, &files, err) ||
               blame(manifest->location, err));

    *out = files;
    buffer_free(&bytes);
    return ok;
}

static void append_deletes_key(const void *entry, Buffer *out)
{
    buffer_printf(out, "deletes %s", ((const FileEntry *)entry)->file.location);
}

static bool read_deletes(Store *store, const void *entry, const void **out, Error *err)
{
    const DeleteFile *deletes = NULL;
    bool ok = delete_file_read(store, &((const FileEntry *)entry)->file, &deletes, err);

    *out = deletes;
    return ok;
}

bool fetch_list(const LakeReaderOptions *options, const Snapshot *snapshot, ScanPlan *plan,
                const SnapshotManifests **out, Error *err)
{
    static const FileKind kind = {append_list_key, read_list};
    const void *subject = snapshot;
    const void *object;

    if (snapshot->manifest_list == NULL) {
        error_set(err, ERROR_DECISION, "its snapshot has no manifest list");
        return error_hint(err, CURE_OTHER_ENGINE);
    }
    bool ok = fetch_all((Fetch){options, &kind, &subject, &object, {0}}, 1, plan, err);

    *out = object;
    return ok;
}

bool fetch_manifests(const LakeReaderOptions *options, const Manifest *const *manifests,
                     size_t count, ScanPlan *plan, const ManifestFiles **out, Error *err)
{
    static const FileKind kind = {append_manifest_key, read_manifest};
    Fetch fetch = {options, &kind, (const void *const *)manifests, (const void **)out, {0}};

    return fetch_all(fetch, count, plan, err);
}

bool fetch_delete_files(const LakeReaderOptions *options, const FileEntry *const *entries,
                        size_t count, ScanPlan *plan, const DeleteFile **out, Error *err)
{
    static const FileKind kind = {append_deletes_key, read_deletes};
    Fetch fetch = {options, &kind, (const void *const *)entries, (const void **)out, {0}};

    return fetch_all(fetch, count, plan, err);
}
