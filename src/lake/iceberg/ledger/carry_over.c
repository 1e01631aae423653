#include "lake/iceberg/ledger/carry_over.h"

#include "lake/iceberg/metadata/partition.h"

enum {
    FEW_FILES = 256 /* so many are cheap to copy in each commit */
};

typedef struct {
    const LiveFile *file;
    bool is_found;
} Removal;

typedef struct {
    CarryOver *job;
    const Manifest *manifests; /* of the base; the two arrays go by these */
    bool *is_merged;
    bool *is_rewritten;
    Removal *removals; /* sorted */
    size_t removal_count;
    size_t unfound[2];                /* of data and of deletes */
    const PartitionSpec *mixing_spec; /* see lane_for */

    /* Of the manifest at hand. */
    bool has_removal;
    bool is_moving; /* to the plain spec */
    bool widens_deletes;
    ManifestWriter *keeper;
    ManifestWriter *remover;
} Carrying;

static const char *vector_target(const LiveFile *file)
{
    return live_file_is_vector(file) ? file->target : "";
}

static int compare_removals(const void *a, const void *b)
{
    const LiveFile *first = ((const Removal *)a)->file;
    const LiveFile *second = ((const Removal *)b)->file;
    int order = strcmp(first->location, second->location);

    if (order == 0)
        order = strcmp(vector_target(first), vector_target(second));
    return order != 0 ? order : (int)first->content - (int)second->content;
}

static void list_removals(Carrying *self, const FileChange *change)
{
    Removal *all = NEW_ARRAY(Removal, change->removed_count);

    for (size_t i = 0; i < change->removed_count; i++)
        all[i].file = &change->removed[i];
    qsort(all, change->removed_count, sizeof *all, compare_removals);
    self->removals = all;
    for (size_t i = 0; !change->removes_all && i < change->removed_count; i++) {
        if (i > 0 && compare_removals(&all[i], &all[self->removal_count - 1]) == 0)
            continue;
        self->unfound[all[i].file->content != CONTENT_DATA]++;
        all[self->removal_count++] = all[i];
    }
}

static Removal *find_removal(const Carrying *self, const LiveFile *file)
{
    return bsearch(&(Removal){.file = file}, self->removals, self->removal_count, sizeof(Removal),
                   compare_removals);
}

static void look_for_removal(void *context, const ManifestEntry *entry)
{
    Carrying *self = context;

    self->has_removal |= find_removal(self, &entry->file) != NULL;
}

static void carry_entry(void *context, const ManifestEntry *entry)
{
    Carrying *self = context;
    Removal *removal = find_removal(self, &entry->file);

    if (removal == NULL && !self->job->change->removes_all) {
        self->widens_deletes |= self->is_moving &&
                                entry->file.content == CONTENT_EQUALITY_DELETES &&
                                !partition_is_global(entry->file.partition);
        manifest_writer_keep(self->keeper, entry);
        return;
    }
    if (removal != NULL && !removal->is_found) {
        removal->is_found = true;
        self->unfound[entry->file.content != CONTENT_DATA]--;
    }
    manifest_writer_remove(self->remover, entry);
    change_tally_remove(self->job->tally, &entry->file);
    files_digest_add(self->job->removed, &entry->file);
}

/* A Spark stream numbers a snapshot's new files by counting the old ones before them too, and would
 * miss some. So old files share a manifest with new ones in only one spec, and that is listed after
 * the other new files. */
static Lane lane_for(const Carrying *self, const Manifest *manifest, const PartitionSpec *spec)
{
    bool may_mix = self->mixing_spec == NULL || self->mixing_spec == spec;
    bool is_merged = self->is_merged[manifest - self->manifests];

    return may_mix && (is_merged || manifest_live_files(manifest) <= FEW_FILES) ? LANE_FRESH
                                                                                : LANE_SETTLED;
}

static bool rewrite(Carrying *self, const Manifest *manifest, Slice bytes, Error *err)
{
    ManifestBatch *batch = self->job->batch;
    bool removes_many = self->job->change->removes_all || self->removal_count > FEW_FILES;
    const PartitionSpec *spec;

    if (!table_shape_spec(batch->shape, manifest->spec_id, &spec, err))
        return false;
    self->is_moving = spec->lacks_source;
    spec = table_shape_home(batch->shape, spec->head);
    self->keeper =
        manifest_batch_writer(batch, spec, manifest->holds_deletes, lane_for(self, manifest, spec));
    self->remover = manifest_batch_writer(batch, spec, manifest->holds_deletes,
                                          removes_many ? LANE_REMOVED : LANE_FRESH);
    self->is_rewritten[manifest - self->manifests] = true;
    self->job->has_rewritten = true;
    return manifest_decode_in(batch->shape, bytes, manifest, carry_entry, self, err) &&
           (!self->widens_deletes ||
            error_set(err, ERROR_DECISION,
                      "its equality deletes are for a partition by a column that is gone"));
}

static bool is_bound_to_go(const Carrying *self, const Manifest *manifest)
{
    const PartitionSpec *spec;
    Error unused;

    return self->job->change->removes_all || self->is_merged[manifest - self->manifests] ||
           (table_shape_spec(self->job->batch->shape, manifest->spec_id, &spec, &unused) &&
            spec->lacks_source);
}

static bool wants(void *context, const Manifest *manifest)
{
    const Carrying *self = context;

    return is_bound_to_go(self, manifest) || self->unfound[manifest->holds_deletes] > 0;
}

static bool take(void *context, const Manifest *manifest, Slice bytes, Error *err)
{
    Carrying *self = context;
    ManifestBatch *batch = self->job->batch;
    bool must_go = is_bound_to_go(self, manifest);

    self->has_removal = false;
    if ((!must_go && !manifest_decode(bytes, manifest, look_for_removal, self, err)) ||
        ((must_go || self->has_removal) && !rewrite(self, manifest, bytes, err)))
        return live_files_report_unreadable(manifest->location, batch->base->location, err);
    return manifest_batch_relieve(batch, err);
}

static bool check_all_found(const Carrying *self, Error *err)
{
    for (size_t i = 0; i < self->removal_count; i++)
        if (!self->removals[i].is_found)
            return error_set(err, ERROR_CONFLICT, "%s is no longer a file of the table",
                             self->removals[i].file->location);
    return true;
}

bool carry_over(CarryOver *job, const ManifestList *base_list, Error *err)
{
    const FileChange *change = job->change;
    size_t count = base_list->manifests.count;
    Carrying self = {.job = job,
                     .manifests = base_list->manifests.items,
                     .is_merged = NEW_ARRAY(bool, count),
                     .is_rewritten = NEW_ARRAY(bool, count)};

    if (change->count > 0)
        self.mixing_spec =
            table_shape_home(job->batch->shape, new_file_entry(change->files, 0).partition);
    list_removals(&self, change);
    merge_policy_choose(base_list, job->merging, self.is_merged);

    /* Writers list their new manifests first, and new files are the likeliest to go. */
    bool ok = live_files_fetch((ManifestSource){job->batch->store, job->cache}, base_list,
                               &(ManifestTaker){wants, take, &self}, err) &&
              check_all_found(&self, err);

    for (size_t i = 0; i < count; i++)
        if (!self.is_rewritten[i] && manifest_has_live_files(&self.manifests[i]))
            manifest_list_add(job->untouched, &self.manifests[i]);
    free(self.removals);
    free(self.is_rewritten);
    free(self.is_merged);
    return ok;
}
