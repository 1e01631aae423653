#include "lake/iceberg/reading/deletions.h"

#include <strings.h>
#include <xxhash.h>

#include "base/errand.h"
#include "base/text.h"
#include "lake/iceberg/reading/fetch.h"
#include "lake/iceberg/reading/reader.h"

/* What one delete file takes from one data file. */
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
    const Partition *partition = bsearch(&deletes->partition_hash, scope->partitions,
                                         scope->partition_count, sizeof(Partition), by_hash);

    if (partition == NULL || partition->oldest > deletes->file.sequence_number)
        return false;
    return deletes->target == NULL ||
           find_target(scope, location_hash(slice_of_text(deletes->target)), deletes->target);
}

static bool choose(const Scope *scope, const FileEntries *deletes, FileEntries *out, Error *err)
{
    for (size_t i = 0; i < deletes->count; i++) {
        const FileEntry *entry = deletes->items[i];
        bool is_by_position = entry->file.content == CONTENT_POSITION_DELETES;

        if (is_by_position && !is_needed(scope, entry))
            continue;
        if (is_by_position && strcasecmp(entry->format, "parquet") == 0) {
            LIST_PUSH(out, entry);
            continue;
        }
        if (!is_by_position)
            error_set(err, ERROR_DECISION, "it has equality deletes");
        else if (strcasecmp(entry->format, "puffin") == 0)
            error_set(err, ERROR_DECISION, "it has deletion vectors");
        else
            error_set(err, ERROR_DECISION, "it has delete files in the format %s", entry->format);
        return error_hint(err, CURE_OTHER_ENGINE);
    }
    return true;
}

static void share_out(const Scope *scope, const FileEntry *entry, const DeleteFile *deletes)
{
    for (size_t i = 0; i < deletes->targets.count; i++) {
        const DeleteTarget *named = &deletes->targets.items[i];
        Target *target = find_target(scope, named->location_hash, named->location);

        if (target == NULL || target->entry->partition_hash != entry->partition_hash ||
            target->entry->file.sequence_number > entry->file.sequence_number)
            continue;
        size_t count = target->shares.count;
        uint64_t before = count > 0 ? target->shares.items[count - 1].digest : 0;
        uint64_t digest = XXH3_64bits_withSeed(&entry->location_hash, sizeof(uint64_t), before);

        LIST_PUSH(&target->shares, (Share){named->rows, digest});
    }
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

static bool apply_chosen(const LakeReaderOptions *options, const Scope *scope,
                         const FileEntries *chosen, ScanPlan *plan, Error *err)
{
    const DeleteFile **files = NEW_ARRAY(const DeleteFile *, chosen->count);
    ScanPlan for_now = {0};
    bool ok = fetch_delete_files(options, chosen->items, chosen->count, &for_now, files, err);

    for (size_t i = 0; ok && i < chosen->count; i++)
        share_out(scope, chosen->items[i], files[i]);
    for (size_t i = 0; ok && i < scope->target_count; i++)
        if (scope->targets[i].shares.count > 0)
            ok = settle(options->cache, &scope->targets[i], plan, err);
    scan_plan_free(&for_now);
    free(files);
    return ok;
}

bool deletions_apply(const LakeReaderOptions *options, const FileEntries *data,
                     const FileEntries *deletes, ScanPlan *plan, Error *err)
{
    if (data->count == 0 || deletes->count == 0)
        return true;
    Scope scope = scope_of(data, plan);
    FileEntries chosen = {0};
    bool ok =
        choose(&scope, deletes, &chosen, err) && apply_chosen(options, &scope, &chosen, plan, err);

    for (size_t i = 0; i < scope.target_count; i++)
        free(scope.targets[i].shares.items);
    free(scope.targets);
    free(scope.partitions);
    free(chosen.items);
    return ok;
}
