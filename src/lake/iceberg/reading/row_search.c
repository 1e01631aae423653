#include "lake/iceberg/reading/row_search.h"

#include "base/text.h"
#include "lake/iceberg/reading/fetch.h"
#include "lake/iceberg/reading/file_rows.h"
#include "lake/iceberg/reading/pruning.h"
#include "lake/iceberg/reading/reader.h"
#include "lake/iceberg/reading/version.h"

enum {
    /* The first manifest is most often the one. Each further fetch takes twice as many. */
    WINDOW_MANIFESTS_MAX = 256
};

typedef struct {
    const LakeReaderOptions *options;
    const TableVersion *version;
    const RowSearch *search;
    LIST(const Manifest *) manifests; /* newest first */
    bool has_rewritten;               /* among those of the commit that is being read */
    bool is_done;
} Walk;

static int by_sequence_number(const void *key, const void *snapshot)
{
    int64_t wanted = *(const int64_t *)key;
    int64_t found = ((const TableSnapshot *)snapshot)->sequence_number;

    return (wanted > found) - (wanted < found);
}

/* Some engines merge older manifests into that of an append. */
static bool is_appended(const TableVersion *version, const Manifest *manifest)
{
    const TableSnapshot *adder =
        bsearch(&manifest->sequence_number, version->snapshots, version->snapshot_count,
                sizeof(TableSnapshot), by_sequence_number);

    return adder != NULL && adder->id == manifest->added_snapshot_id &&
           text_equal(adder->operation, "append") && manifest->file_counts[ENTRY_EXISTING] == 0;
}

static void choose_manifests(Walk *walk, const SnapshotManifests *list)
{
    for (size_t i = list->manifests.count; i > 0; i--) {
        const Manifest *manifest = &list->manifests.items[i - 1].manifest;
        bool is_late = manifest->sequence_number > walk->search->sequence_number_max;

        if (!manifest->holds_deletes && !(is_late && is_appended(walk->version, manifest)))
            LIST_PUSH(&walk->manifests, manifest);
    }
}

static bool pass_on(void *context, const Batch *rows, Error *err)
{
    const RowSearch *search = ((const Walk *)context)->search;

    (void)err;
    search->visit(search->context, rows);
    return true;
}

static bool visit_manifest(Walk *walk, size_t index, const ManifestFiles *files, Error *err)
{
    const RowSearch *search = walk->search;
    const Manifest *manifest = walk->manifests.items[index];

    for (size_t i = 0; i < files->entries.count; i++) {
        const FileEntry *entry = &files->entries.items[i];

        if (pruning_keeps_file(entry, search->tests) &&
            !file_rows_read(walk->options->store, &entry->file, search->schema, pass_on, walk, err))
            return false;
    }
    walk->has_rewritten |= !is_appended(walk->version, manifest);
    if (index + 1 == walk->manifests.count ||
        walk->manifests.items[index + 1]->sequence_number != manifest->sequence_number) {
        walk->is_done = search->is_done(search->context, !walk->has_rewritten);
        walk->has_rewritten = false;
    }
    return true;
}

static bool visit_window(Walk *walk, size_t first, size_t count, Error *err)
{
    const ManifestFiles *files[WINDOW_MANIFESTS_MAX];
    ScanPlan held = {0};
    bool ok = fetch_manifests(walk->options, walk->version, walk->manifests.items + first, count,
                              &held, files, err);

    for (size_t i = 0; ok && !walk->is_done && i < count; i++)
        ok = visit_manifest(walk, first + i, files[i], err);
    scan_plan_free(&held);
    return ok;
}

bool row_search_run(LakeReader *base, const TableVersion *version, const RowSearch *search,
                    Error *err)
{
    Walk walk = {
        .options = &((IcebergReader *)base)->options, .version = version, .search = search};
    Snapshot current = version_stored_snapshot(version, version->current);
    const SnapshotManifests *list;
    ScanPlan held = {0};
    bool ok = fetch_list(walk.options, &current, &held, &list, err);

    if (ok)
        choose_manifests(&walk, list);
    for (size_t first = 0; ok && !walk.is_done && first < walk.manifests.count;) {
        size_t count =
            MIN_OF(MIN_OF(first + 1, WINDOW_MANIFESTS_MAX), walk.manifests.count - first);

        ok = visit_window(&walk, first, count, err);
        first += count;
    }
    free(walk.manifests.items);
    scan_plan_free(&held);
    return ok;
}
