#include "lake/iceberg/reading/planner.h"

#include <strings.h>

#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/reading/columns.h"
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
    LIST(Field) keys; /* that equality deletes compare */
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
        if (pruning_keeps_manifest(listed, version_spec(planner->version, manifest->spec_id)->terms,
                                   planner->tests))
            LIST_PUSH(&planner->manifests, manifest);
    }
}

/* A file may leave out a column that it is partitioned by. */
static void find_implied(Planner *planner, const PartitionSpec *spec, const FileEntry *entry,
                         ScanFile *file)
{
    int32_t *ids = NULL;
    PartitionParts parts;

    partition_unpack(entry->file.partition, &parts);
    for (size_t i = 0; i < spec->terms.count; i++) {
        if (spec->terms.items[i].transform.kind != TRANSFORM_IDENTITY ||
            (spec->refusal == NULL && parts.values[i].is_null))
            continue;
        if (ids == NULL)
            file->implied_ids = ids =
                ARENA_ARRAY(&planner->memory->arena, int32_t, spec->terms.count);
        ids[file->implied_count++] = spec->terms.items[i].field_id;
    }
}

static bool add_data(Planner *planner, const PartitionSpec *spec, const FileEntry *entry,
                     Error *err)
{
    ScanFile file = {.location = entry->file.location,
                     .bytes = entry->file.file_bytes,
                     .live_rows = entry->file.row_count};

    if (!pruning_keeps_file(entry, planner->tests))
        return true;
    if (strcasecmp(entry->format, "parquet") != 0) {
        error_set(err, ERROR_DECISION, "it has data files in the format %s", entry->format);
        return error_hint(err, CURE_OTHER_ENGINE " as Parquet");
    }
    find_implied(planner, spec, entry, &file);
    LIST_PUSH(&planner->plan->files, file);
    LIST_PUSH(&planner->data, entry);
    return true;
}

static Schema keys_of(const Planner *planner)
{
    return (Schema){planner->keys.items, planner->keys.count};
}

static bool add_key(Planner *planner, int32_t id, Error *err)
{
    Schema known = keys_of(planner);
    Field field;

    if (schema_find_id(&known, id) != NULL)
        return true;
    if (!columns_find_field(version_metadata(planner->version)->root, id, &planner->memory->arena,
                            &field, err))
        return error_wrap(err, "it has equality deletes");
    LIST_PUSH(&planner->keys, field);
    return true;
}

static bool add_deletes(Planner *planner, const PartitionSpec *spec, const FileEntry *entry,
                        Error *err)
{
    if (entry->file.content == CONTENT_EQUALITY_DELETES && spec->refusal != NULL) {
        error_set(err, ERROR_DECISION, "it has equality deletes in a partition spec that %s",
                  spec->refusal);
        return error_hint(err, CURE_OTHER_ENGINE);
    }
    for (size_t i = 0; i < entry->file.keys.count; i++)
        if (!add_key(planner, entry->file.keys.fields[i].id, err))
            return false;
    LIST_PUSH(&planner->deletes, entry);
    return true;
}

static bool choose_files(Planner *planner, Error *err)
{
    size_t count = planner->manifests.count;
    const ManifestFiles **files = NEW_ARRAY(const ManifestFiles *, count);
    bool ok = fetch_manifests(planner->options, planner->version, planner->manifests.items, count,
                              planner->plan, files, err);

    for (size_t i = 0; ok && i < count; i++) {
        const Manifest *manifest = planner->manifests.items[i];
        const PartitionSpec *spec = version_spec(planner->version, manifest->spec_id);

        for (size_t j = 0; ok && j < files[i]->entries.count; j++)
            ok = (manifest->holds_deletes ? add_deletes : add_data)(
                planner, spec, &files[i]->entries.items[j], err);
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
    bool ok = choose_files(&planner, err);
    Schema keys = keys_of(&planner);

    ok = ok && deletions_apply(planner.options, &keys, &planner.data, &planner.deletes, out, err);
    drop_dead_files(out);
    free(planner.manifests.items);
    free(planner.data.items);
    free(planner.deletes.items);
    free(planner.keys.items);
    return ok;
}
