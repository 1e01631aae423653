#include "lake/iceberg/reading/deletions.h"

#include <xxhash.h>

#include "base/errand.h"
#include "base/text.h"
#include "lake/iceberg/reading/fetch.h"
#include "lake/iceberg/reading/matches.h"

/* What one delete file, or all equality deletes together, take from one data file. */
typedef struct {
    const roaring_bitmap_t *rows;
    uint64_t digest; /* of this delete file and of those before it */
} Share;

typedef struct {
    uint64_t hash;
    const FileEntry *entry;
    ScanFile *file;
    LIST(Share) shares;
} Target;

typedef struct {
    uint64_t hash;
    int64_t oldest; /* the least sequence number of its data files */
} Partition;

typedef struct {
    Target *targets; /* both arrays are in the order of their hashes */
    size_t target_count;
    Partition *partitions;
    size_t partition_count;
} Scope;

typedef struct {
    FileEntries by_position;
    FileEntries vectors;
    FileEntries by_equality;
} Chosen;

/* The union of a data file's first shares. A later snapshot mostly only adds to them. */
typedef struct {
    Cached cached;
    size_t share_count;
    uint64_t digest;
    uint64_t row_count;
    Slice bitmap;
} Merged;

/* Both kinds of element begin with their hash. */
static int by_hash(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

static void fold_partitions(Scope *scope)
{
    for (size_t i = 0; i < scope->target_count; i++) {
        Partition next = scope->partitions[i];

        if (i == 0 || next.hash != scope->partitions[scope->partition_count - 1].hash)
            scope->partitions[scope->partition_count++] = next;
        Partition *last = &scope->partitions[scope->partition_count - 1];

        last->oldest = MIN_OF(last->oldest, next.oldest);
    }
}

static Scope scope_of(const FileEntries *data, ScanPlan *plan)
{
    Scope scope = {NEW_ARRAY(Target, data->count), data->count, NEW_ARRAY(Partition, data->count),
                   0};

    for (size_t i = 0; i < data->count; i++) {
        const FileEntry *entry = data->items[i];

        scope.targets[i] = (Target){entry->location_hash, entry, &plan->files.items[i], {0}};
        scope.partitions[i] = (Partition){entry->partition_hash, entry->file.sequence_number};
    }
    qsort(scope.targets, data->count, sizeof(Target), by_hash);
    qsort(scope.partitions, data->count, sizeof(Partition), by_hash);
    fold_partitions(&scope);
    return scope;
}

static Target *find_target(const Scope *scope, uint64_t hash, const char *location)
{
    Target *end = scope->targets + scope->target_count;
    Target *at = bsearch(&hash, scope->targets, scope->target_count, sizeof(Target), by_hash);

    while (at != NULL && at > scope->targets && at[-1].hash == hash)
        at--;
    for (; at != NULL && at < end && at->hash == hash; at++)
        if (text_equal(at->entry->file.location, location))
            return at;
    return NULL;
}

static bool is_needed(const Scope *scope, const FileEntry *deletes)
{
    const char *target = deletes->file.target;

    if (target != NULL) {
        const Target *found = find_target(scope, location_hash(slice_of_text(target)), target);

        return found != NULL && live_file_applies_to(&deletes->file, &found->entry->file);
    }
    const Partition *partition = bsearch(&deletes->partition_hash, scope->partitions,
                                         scope->partition_count, sizeof(Partition), by_hash);

    return partition != NULL && partition->oldest <= deletes->file.sequence_number;
}

static bool choose(const Scope *scope, const FileEntries *deletes, Chosen *out, Error *err)
{
    for (size_t i = 0; i < deletes->count; i++) {
        const FileEntry *entry = deletes->items[i];

        if (entry->file.content == CONTENT_EQUALITY_DELETES) {
            LIST_PUSH(&out->by_equality, entry);
        } else if (entry->file.row_count > 0 && is_needed(scope, entry)) {
            FileEntries *kind = entry->file.vector.bytes > 0 ? &out->vectors : &out->by_position;

            if (!delete_file_check_format(entry, err))
                return false;
            LIST_PUSH(kind, entry);
        }
    }
    return true;
}

/* `origin` stands for where the rows come from. */
static void add_share(Target *target, const roaring_bitmap_t *rows, uint64_t origin)
{
    size_t count = target->shares.count;
    uint64_t before = count > 0 ? target->shares.items[count - 1].digest : 0;

    LIST_PUSH(&target->shares, (Share){rows, XXH3_64bits_withSeed(&origin, sizeof origin, before)});
}

static void share_out(const Scope *scope, const FileEntry *entry, const DeleteFile *deletes)
{
    for (size_t i = 0; i < deletes->targets.count; i++) {
        const DeleteTarget *named = &deletes->targets.items[i];
        Target *target = find_target(scope, named->location_hash, named->location);

        if (target != NULL && live_file_applies_to(&entry->file, &target->entry->file))
            add_share(target, named->rows, entry->location_hash);
    }
}

static bool share_files(const LakeReaderOptions *options, const Scope *scope, const Chosen *chosen,
                        ScanPlan *held, Error *err)
{
    const FileEntries *by_position = &chosen->by_position;
    const FileEntries *vectors = &chosen->vectors;
    const DeleteFile **files = NEW_ARRAY(const DeleteFile *, by_position->count + vectors->count);
    const DeleteFile **of_vectors = files + by_position->count;
    bool ok =
        fetch_delete_files(options, by_position->items, by_position->count, held, files, err) &&
        fetch_vectors(options, vectors->items, vectors->count, held, of_vectors, err);

    for (size_t i = 0; ok && i < by_position->count; i++)
        share_out(scope, by_position->items[i], files[i]);
    for (size_t i = 0; ok && i < vectors->count; i++)
        share_out(scope, vectors->items[i], of_vectors[i]);
    free(files);
    return ok;
}

static bool share_matches(const MatchRequest *request, const Scope *scope, ScanPlan *held,
                          Error *err)
{
    if (request->deletes->count == 0)
        return true;
    const Matches **matches = NEW_ARRAY(const Matches *, request->data->count);
    bool ok = matches_find(request, held, matches, err);

    for (size_t i = 0; ok && i < request->data->count; i++) {
        const FileEntry *entry = request->data->items[i];

        if (matches[i] != NULL && matches[i]->rows != NULL)
            add_share(find_target(scope, entry->location_hash, entry->file.location),
                      matches[i]->rows, matches[i]->digest);
    }
    free(matches);
    return ok;
}

static bool starts_with(const Target *target, const Merged *merged)
{
    return merged != NULL && merged->share_count <= target->shares.count &&
           target->shares.items[merged->share_count - 1].digest == merged->digest;
}

static const Merged *keep(const Target *target, roaring_bitmap_t *rows)
{
    Merged *merged = CACHED_NEW(Merged);

    roaring_bitmap_run_optimize(rows);
    size_t size = roaring_bitmap_portable_size_in_bytes(rows);
    char *bytes = arena_alloc(&merged->cached.arena, size, 1);

    merged->bitmap = slice_make(bytes, roaring_bitmap_portable_serialize(rows, bytes));
    merged->row_count = roaring_bitmap_get_cardinality(rows);
    merged->share_count = target->shares.count;
    merged->digest = target->shares.items[target->shares.count - 1].digest;
    return merged;
}

/* `start` may be NULL. */
static bool merge(const Target *target, const Merged *start, const Merged **out, Error *err)
{
    const LiveFile *file = &target->entry->file;
    roaring_bitmap_t *rows = memory_require(
        start != NULL ? roaring_bitmap_portable_deserialize((const char *)start->bitmap.data)
                      : roaring_bitmap_create());

    for (size_t i = start != NULL ? start->share_count : 0; i < target->shares.count; i++)
        roaring_bitmap_or_inplace(rows, target->shares.items[i].rows);
    bool ok = roaring_bitmap_maximum(rows) < file->row_count ||
              error_set(err, ERROR_FATAL, "it deletes a row that %s does not have", file->location);

    if (ok)
        *out = keep(target, rows);
    roaring_bitmap_free(rows);
    return ok;
}

static bool settle(Cache *cache, const Target *target, ScanPlan *plan, Error *err)
{
    char *key = text_format("deleted %s", target->entry->file.location);
    const Merged *known = cache_get(cache, key);
    const Merged *merged = starts_with(target, known) ? known : NULL;
    bool ok = true;

    LIST_PUSH(&plan->held, known);
    if (merged == NULL || merged->share_count < target->shares.count) {
        ok = errand_check(err) && merge(target, merged, &merged, err);
        if (ok) {
            cache_put(cache, key, merged);
            LIST_PUSH(&plan->held, merged);
        }
    }
    if (ok) {
        target->file->deleted = merged->bitmap;
        target->file->live_rows -= MIN_OF(merged->row_count, target->file->live_rows);
    }
    free(key);
    return ok;
}

bool deletions_apply(const LakeReaderOptions *options, const Schema *schema,
                     const FileEntries *data, const FileEntries *deletes, ScanPlan *plan,
                     Error *err)
{
    if (data->count == 0 || deletes->count == 0)
        return true;
    Scope scope = scope_of(data, plan);
    Chosen chosen = {0};
    MatchRequest request = {options, schema, data, &chosen.by_equality};
    ScanPlan for_now = {0};
    bool ok = choose(&scope, deletes, &chosen, err) &&
              share_files(options, &scope, &chosen, &for_now, err) &&
              share_matches(&request, &scope, &for_now, err);

    for (size_t i = 0; i < scope.target_count; i++) {
        if (ok && scope.targets[i].shares.count > 0)
            ok = settle(options->cache, &scope.targets[i], plan, err);
        free(scope.targets[i].shares.items);
    }
    scan_plan_free(&for_now);
    free(scope.targets);
    free(scope.partitions);
    free(chosen.by_position.items);
    free(chosen.vectors.items);
    free(chosen.by_equality.items);
    return ok;
}
