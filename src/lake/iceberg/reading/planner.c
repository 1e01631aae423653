#include "lake/iceberg/reading/planner.h"

#include <strings.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/reading/deletions.h"
#include "lake/iceberg/reading/fetch.h"
#include "lake/iceberg/reading/pruning.h"
#include "lake/iceberg/reading/reader.h"
#include "lake/iceberg/reading/version.h"

typedef struct {
    const LakeReaderOptions *options;
    const TableVersion *version;
    ColumnTests tests;
    ScanPlan *plan;
    Cached *memory; /* the plan holds it */
    LIST(const Manifest *) manifests;
    FileEntries data;
    FileEntries deletes;
} Planner;

/* Deletes are in the partition of their rows, so the same test serves for their manifests. */
static void choose_manifests(Planner *planner, const SnapshotManifests *list)
{
    for (size_t i = 0; i < list->manifests.count; i++) {
        const ListedManifest *listed = &list->manifests.items[i];
        const Manifest *manifest = &listed->manifest;

        if (!manifest->holds_deletes)
            planner->plan->file_count += (uint64_t)(manifest->file_counts[ENTRY_ADDED] +
                                                    manifest->file_counts[ENTRY_EXISTING]);
        if (listed->partition_count == 0 ||
            pruning_keeps_manifest(listed, version_spec_fields(planner->version, manifest->spec_id),
                                   planner->tests))
            LIST_PUSH(&planner->manifests, manifest);
    }
}

/* A file may leave out a column that it is partitioned by. */
static ScanFile file_with_implied(Planner *planner, int64_t spec_id)
{
    const json_t *fields = version_spec_fields(planner->version, spec_id);
    int32_t *ids = ARENA_ARRAY(&planner->memory->arena, int32_t, json_array_size(fields));
    ScanFile file = {.implied_ids = ids};

    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);

        if (text_equal(json_text_at(field, "transform"), "identity"))
            ids[file.implied_count++] =
                (int32_t)json_integer_value(json_object_get(field, "source-id"));
    }
    return file;
}

static bool add_data(Planner *planner, const Manifest *manifest, const ManifestFiles *files,
                     Error *err)
{
    ScanFile file = file_with_implied(planner, manifest->spec_id);

    for (size_t i = 0; i < files->entries.count; i++) {
        const FileEntry *entry = &files->entries.items[i];

        if (!pruning_keeps_file(entry, planner->tests))
            continue;
        if (strcasecmp(entry->format, "parquet") != 0) {
            error_set(err, ERROR_DECISION, "it has data files in the format %s", entry->format);
            return error_hint(err, CURE_OTHER_ENGINE " as Parquet");
        }
        file.location = entry->file.location;
        file.bytes = entry->file.file_bytes;
        file.live_rows = entry->file.row_count;
        LIST_PUSH(&planner->plan->files, file);
        LIST_PUSH(&planner->data, entry);
    }
    return true;
}

static bool choose_files(Planner *planner, Error *err)
{
    size_t count = planner->manifests.count;
    const ManifestFiles **files = NEW_ARRAY(const ManifestFiles *, count);
    bool ok = fetch_manifests(planner->options, planner->manifests.items, count, planner->plan,
                              files, err);

    for (size_t i = 0; ok && i < count; i++) {
        const Manifest *manifest = planner->manifests.items[i];

        if (!manifest->holds_deletes)
            ok = add_data(planner, manifest, files[i], err);
        for (size_t j = 0; manifest->holds_deletes && j < files[i]->entries.count; j++)
            LIST_PUSH(&planner->deletes, &files[i]->entries.items[j]);
    }
    free(files);
    return ok;
}

static void drop_dead_files(ScanPlan *plan)
{
    size_t kept = 0;

    for (size_t i = 0; i < plan->files.count; i++)
        if (plan->files.items[i].live_rows > 0)
            plan->files.items[kept++] = plan->files.items[i];
    plan->files.count = kept;
}

bool planner_plan(LakeReader *base, const TableVersion *version, const TableSnapshot *snapshot,
                  ColumnTests tests, ScanPlan *out, Error *err)
{
    Planner planner = {.options = &((IcebergReader *)base)->options,
                       .version = version,
                       .tests = tests,
                       .plan = out,
                       .memory = CACHED_NEW(Cached)};
    Snapshot stored = version_stored_snapshot(version, snapshot);
    const SnapshotManifests *list;

    LIST_PUSH(&out->held, planner.memory);
    if (!fetch_list(planner.options, &stored, out, &list, err))
        return false;
    choose_manifests(&planner, list);
    bool ok = choose_files(&planner, err) &&
              deletions_apply(planner.options, &planner.data, &planner.deletes, out, err);

    drop_dead_files(out);
    free(planner.manifests.items);
    free(planner.data.items);
    free(planner.deletes.items);
    return ok;
}
