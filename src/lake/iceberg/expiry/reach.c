#include "lake/iceberg/expiry/reach.h"

#include <xxhash.h>

#include "base/errand.h"
#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/metadata/json_text.h"

#define WINDOW_BYTES_MAX (4 * MIB)

enum {
    WINDOW_FILES_MAX = 64,
    SLOTS_MIN = 1024,
};

/* Files that are fetched side by side. */
typedef struct {
    Store *store;
    bool may_lack;
    size_t count;
    const char *locations[WINDOW_FILES_MAX];
    Buffer contents[WINDOW_FILES_MAX];
    bool is_missing[WINDOW_FILES_MAX];
} Window;

typedef struct {
    Reach *reach;
    bool is_expired;
    Bin *bin; /* may be NULL */
    bool has_failed;
    Error *err;
} Walk;

/* Gives the hash's own, or the free one where it belongs. */
static uint64_t *find_slot(const NameSet *set, uint64_t hash)
{
    size_t at = hash & (set->capacity - 1);

    while (set->slots[at] != 0 && set->slots[at] != hash)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

static void grow(NameSet *set)
{
    NameSet larger = {.capacity = MAX_OF(2 * set->capacity, SLOTS_MIN), .count = set->count};

    larger.slots = NEW_ARRAY(uint64_t, larger.capacity);
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i] != 0)
            *find_slot(&larger, set->slots[i]) = set->slots[i];
    free(set->slots);
    *set = larger;
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = XXH3_64bits(text, strlen(text));

    return hash != 0 ? hash : 1;
}

/* Returns whether it is new. */
static bool add_text(NameSet *set, const char *text)
{
    uint64_t hash = hash_of(text);

    if (4 * set->count >= 3 * set->capacity)
        grow(set);
    uint64_t *slot = find_slot(set, hash);

    if (*slot != 0)
        return false;
    *slot = hash;
    set->count++;
    return true;
}

static const char *name_of(const char *location)
{
    const char *slash = strrchr(location, '/');

    return slash != NULL ? slash + 1 : location;
}

void reach_free(Reach *reach)
{
    free(reach->files.slots);
    free(reach->read.slots);
}

bool reach_has(const Reach *reach, const char *location)
{
    return reach->files.count > 0 && *find_slot(&reach->files, hash_of(name_of(location))) != 0;
}

static bool add_file(const Walk *walk, const char *location, uint64_t bytes, Error *err)
{
    return !add_text(&walk->reach->files, name_of(location)) || walk->bin == NULL ||
           !site_contains(walk->reach->site, location) || bin_add(walk->bin, location, bytes, err);
}

static void add_entry(void *context, const ManifestEntry *entry)
{
    Walk *walk = context;

    walk->has_failed = walk->has_failed ||
                       !add_file(walk, entry->file.location, entry->file.file_bytes, walk->err);
}

static bool fetch(void *context, size_t item, Error *err)
{
    Window *window = context;

    window->is_missing[item] =
        !errand_check(err) || !store_get(window->store, window->locations[item], METADATA_BYTES_MAX,
                                         &window->contents[item], err);
    return !window->is_missing[item] || (window->may_lack && err->kind == ERROR_NOT_FOUND);
}

/* Ends the window. Its own files go once all that they name has gone. */
static bool add_window(const Walk *walk, Window *window, bool ok, Error *err)
{
    ok = ok && (walk->bin == NULL || bin_empty(walk->bin, err));
    for (size_t i = 0; i < window->count; i++) {
        ok = ok && (window->is_missing[i] ||
                    add_file(walk, window->locations[i], window->contents[i].size, err));
        buffer_free(&window->contents[i]);
    }
    return ok;
}

/* What a corrupt file of an expired snapshot names is left for the sweep. */
static bool bear_corrupt(const Walk *walk, const char *location, Error *err)
{
    if (walk->is_expired)
        return true;
    error_wrap(err, "cannot read %s", location);
    return error_hint(err, CURE_RESTORE, walk->reach->site->location);
}

static bool read_manifest(Walk *walk, Slice bytes, const Manifest *manifest, Error *err)
{
    Error fault;
    bool is_sound = manifest_decode(bytes, manifest, add_entry, walk, &fault);

    if (walk->has_failed || is_sound)
        return !walk->has_failed;
    *err = fault;
    return bear_corrupt(walk, manifest->location, err);
}

/* Reads some of the manifests from `*next` on, and moves that past them. */
static bool walk_manifests(Walk *walk, const ManifestList *list, size_t *next, Error *err)
{
    Window window = {.store = walk->reach->site->store, .may_lack = walk->is_expired};
    const Manifest *manifests = list->manifests.items + *next;

    for (uint64_t bytes = 0; *next < list->manifests.count && bytes < WINDOW_BYTES_MAX &&
                             window.count < WINDOW_FILES_MAX;
         ++*next) {
        bytes += (uint64_t)manifests[window.count].file_bytes;
        window.locations[window.count] = manifests[window.count].location;
        window.count++;
    }
    bool ok = store_for_each(window.store, window.count, fetch, &window, err);

    for (size_t i = 0; ok && i < window.count; i++)
        ok = window.is_missing[i] ||
             read_manifest(walk, buffer_slice(&window.contents[i]), &manifests[i], err);
    return add_window(walk, &window, ok, err);
}

static bool read_list(const Walk *walk, Slice bytes, const Snapshot *snapshot, ManifestList *unread,
                      Error *err)
{
    ManifestList list = {0};
    bool ok =
        (manifest_list_decode(bytes, &list, err) && live_files_check_list(snapshot, &list, err)) ||
        bear_corrupt(walk, snapshot->manifest_list, err);

    for (size_t i = 0; ok && i < list.manifests.count; i++)
        if (add_text(&walk->reach->read, list.manifests.items[i].location))
            manifest_list_add(unread, &list.manifests.items[i]);
    manifest_list_free(&list);
    return ok;
}

static bool walk_lists(Walk *walk, const Snapshot *snapshots, size_t count, Error *err)
{
    Window window = {
        .store = walk->reach->site->store, .may_lack = walk->is_expired, .count = count};
    ManifestList unread = {0};

    for (size_t i = 0; i < count; i++)
        window.locations[i] = snapshots[i].manifest_list;
    bool ok = store_for_each(window.store, count, fetch, &window, err);

    for (size_t i = 0; ok && i < count; i++)
        ok = window.is_missing[i] ||
             read_list(walk, buffer_slice(&window.contents[i]), &snapshots[i], &unread, err);
    for (size_t next = 0; ok && next < unread.manifests.count;)
        ok = walk_manifests(walk, &unread, &next, err);
    manifest_list_free(&unread);
    return add_window(walk, &window, ok, err);
}

typedef LIST(Snapshot) Snapshots;

static void note_unread(Reach *reach, Snapshot snapshot, Snapshots *unread)
{
    if (add_text(&reach->read, snapshot.manifest_list))
        LIST_PUSH(unread, snapshot);
}

static bool walk_snapshots(Walk *walk, const Snapshots *snapshots, Error *err)
{
    for (size_t i = 0; i < snapshots->count; i += WINDOW_FILES_MAX)
        if (!walk_lists(walk, snapshots->items + i, MIN_OF(snapshots->count - i, WINDOW_FILES_MAX),
                        err))
            return false;
    return walk->bin == NULL || bin_empty(walk->bin, err);
}

static void add_named(Reach *reach, const char *location)
{
    if (location != NULL)
        add_text(&reach->files, name_of(location));
}

static void add_statistics(Reach *reach, const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++)
        add_named(reach, json_text_at(json_array_get(files, i), "statistics-path"));
}

bool reach_add_table(Reach *reach, const TableMetadata *metadata, const Cull *except, Error *err)
{
    Snapshots unread = {0};
    bool ok = true;

    add_named(reach, metadata->file);
    add_named(reach, "version-hint.text");
    for (size_t i = 0; i < metadata_log_count(metadata); i++)
        add_named(reach, metadata_log_file(metadata, i));
    add_statistics(reach, json_object_get(metadata->root, "statistics"));
    add_statistics(reach, json_object_get(metadata->root, "partition-statistics"));
    for (size_t i = 0; ok && i < metadata_snapshot_count(metadata); i++) {
        Snapshot snapshot = metadata_snapshot(metadata, i);

        if (snapshot.manifest_list == NULL)
            ok = error_set(err, ERROR_DECISION, "a snapshot in %s has no manifest list",
                           metadata->file) ||
                 error_hint(err, "expire it with Spark's expire_snapshots");
        else if (except == NULL || !cull_has(except, snapshot.id))
            note_unread(reach, snapshot, &unread);
    }
    ok = ok && walk_snapshots(&(Walk){.reach = reach, .err = err}, &unread, err);
    free(unread.items);
    return ok;
}

bool reach_add_expired(Reach *reach, TextList lists, Bin *bin, Error *err)
{
    Walk walk = {.reach = reach, .is_expired = true, .bin = bin, .err = err};
    Snapshots unread = {0};

    for (size_t i = 0; i < lists.count; i++)
        note_unread(reach, (Snapshot){.manifest_list = lists.items[i]}, &unread);
    bool ok = walk_snapshots(&walk, &unread, err);

    free(unread.items);
    return ok;
}
