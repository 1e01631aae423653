#include "lake/iceberg/reading/fetch.h"

#include <inttypes.h>

#include "base/errand.h"
#include "base/text.h"
#include "lake/iceberg/files/vector_deletes.h"
#include "lake/iceberg/reading/reader.h"
#include "lake/iceberg/reading/version.h"

typedef struct Fetch Fetch;

/* One kind of file. `subject` is what the caller knows of one. */
typedef struct {
    void (*append_key)(const void *subject, Buffer *out);
    bool (*read)(Store *store, const void *subject, const void **out, Error *err);
    bool (*read_together)(Fetch *fetch,
                          Error *err); /* in place of that, for all that are missing */
} FileKind;

struct Fetch {
    const LakeReaderOptions *options;
    const FileKind *kind;
    const void *const *subjects;
    const void **objects;
    LIST(size_t) missing;
};

typedef struct {
    const Manifest *manifest;
    const PartitionSpec *spec;
} WantedManifest;

static const char *key_of(const Fetch *fetch, size_t index, Buffer *key)
{
    key->size = 0;
    fetch->kind->append_key(fetch->subjects[index], key);
    return buffer_text(key);
}

static void remember(const Fetch *fetch, size_t index)
{
    Buffer key = {0};

    cache_put(fetch->options->cache, key_of(fetch, index, &key), fetch->objects[index]);
    buffer_free(&key);
}

static bool read_missing(void *context, size_t item, Error *err)
{
    const Fetch *fetch = context;
    size_t index = fetch->missing.items[item];

    if (!errand_check(err) || !fetch->kind->read(fetch->options->store, fetch->subjects[index],
                                                 &fetch->objects[index], err))
        return false;
    remember(fetch, index);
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
    bool ok =
        fetch.kind->read_together != NULL
            ? fetch.kind->read_together(&fetch, err)
            : store_for_each(fetch.options->store, fetch.missing.count, read_missing, &fetch, err);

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

/* Its entries inherit from the list, and their partitions depend on what is known of the spec. */
static void append_manifest_key(const void *subject, Buffer *out)
{
    const WantedManifest *wanted = subject;
    const Manifest *manifest = wanted->manifest;

    buffer_printf(out, "manifest %" PRId64 " %" PRId64 " %d %d %s", manifest->sequence_number,
                  manifest->spec_id, wanted->spec->refusal != NULL, manifest->holds_deletes,
                  manifest->location);
}

static bool read_manifest(Store *store, const void *subject, const void **out, Error *err)
{
    const WantedManifest *wanted = subject;
    const Manifest *manifest = wanted->manifest;
    const ManifestFiles *files = NULL;
    Buffer bytes = {0};
    bool ok = store_get(store, manifest->location, METADATA_BYTES_MAX, &bytes, err) &&
              (manifest_files_parse(buffer_slice(&bytes), manifest, wanted->spec, &files, err) ||
               blame(manifest->location, err));

    *out = files;
    buffer_free(&bytes);
    return ok;
}

static void append_deletes_key(const void *entry, Buffer *out)
{
    const LiveFile *file = &((const FileEntry *)entry)->file;

    buffer_printf(out, "deletes %" PRIu64 " %s", file->vector.offset, file->location);
}

static bool read_deletes(Store *store, const void *entry, const void **out, Error *err)
{
    const DeleteFile *deletes = NULL;
    bool ok = delete_file_read(store, &((const FileEntry *)entry)->file, &deletes, err);

    *out = deletes;
    return ok;
}

static const LiveFile *missing_vector(const Fetch *fetch, size_t item)
{
    return &((const FileEntry *)fetch->subjects[fetch->missing.items[item]])->file;
}

static bool take_vector(void *context, size_t item, roaring_bitmap_t *rows, Error *err)
{
    const Fetch *fetch = context;
    size_t index = fetch->missing.items[item];

    (void)err;
    fetch->objects[index] = delete_file_of_vector(missing_vector(fetch, item), rows);
    remember(fetch, index);
    return true;
}

static bool read_vectors(Fetch *fetch, Error *err)
{
    const LiveFile **vectors = NEW_ARRAY(const LiveFile *, fetch->missing.count);

    for (size_t i = 0; i < fetch->missing.count; i++)
        vectors[i] = missing_vector(fetch, i);
    bool ok = vector_deletes_visit(READING_CONTEXT(fetch->options), vectors, fetch->missing.count,
                                   take_vector, fetch, err);

    free(vectors);
    return ok;
}

bool fetch_list(const LakeReaderOptions *options, const Snapshot *snapshot, ScanPlan *plan,
                const SnapshotManifests **out, Error *err)
{
    static const FileKind kind = {append_list_key, read_list, NULL};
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

bool fetch_manifests(const LakeReaderOptions *options, const TableVersion *version,
                     const Manifest *const *manifests, size_t count, ScanPlan *plan,
                     const ManifestFiles **out, Error *err)
{
    static const FileKind kind = {append_manifest_key, read_manifest, NULL};
    WantedManifest *wanted = NEW_ARRAY(WantedManifest, count);
    const void **subjects = NEW_ARRAY(const void *, count);

    for (size_t i = 0; i < count; i++) {
        wanted[i] = (WantedManifest){manifests[i], version_spec(version, manifests[i]->spec_id)};
        subjects[i] = &wanted[i];
    }
    bool ok =
        fetch_all((Fetch){options, &kind, subjects, (const void **)out, {0}}, count, plan, err);

    free(subjects);
    free(wanted);
    return ok;
}

bool fetch_delete_files(const LakeReaderOptions *options, const FileEntry *const *entries,
                        size_t count, ScanPlan *plan, const DeleteFile **out, Error *err)
{
    static const FileKind kind = {append_deletes_key, read_deletes, NULL};
    Fetch fetch = {options, &kind, (const void *const *)entries, (const void **)out, {0}};

    return fetch_all(fetch, count, plan, err);
}

bool fetch_vectors(const LakeReaderOptions *options, const FileEntry *const *entries, size_t count,
                   ScanPlan *plan, const DeleteFile **out, Error *err)
{
    static const FileKind kind = {append_deletes_key, NULL, read_vectors};
    Fetch fetch = {options, &kind, (const void *const *)entries, (const void **)out, {0}};

    return fetch_all(fetch, count, plan, err);
}
