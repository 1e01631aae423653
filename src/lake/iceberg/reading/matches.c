/* The delete files are ranked by scope and age, so those that apply to a data file are two spans:
 * one of its partition's, and one of those for all. A span's digest is a difference of two sums, so
 * to check what is cached does not take longer as deletes pile up. */
#include "lake/iceberg/reading/matches.h"

#include <inttypes.h>

#include "base/errand.h"
#include "base/text.h"
#include "lake/iceberg/files/equality_deletes.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/reading/pruning.h"
#include "lake/iceberg/reading/reader.h"

enum {
    SPAN_COUNT = 2
};

typedef struct {
    Slice scope; /* its partition, or empty if it is for all */
    int64_t sequence_number;
    const FileEntry *entry;
    uint64_t sum_before; /* of the hashes of those that rank before it */
    bool is_wanted;
} Ranked;

typedef struct {
    Ranked *first;
    Ranked *end;
} Span;

/* What is being found for one data file. */
typedef struct {
    const FileEntry *entry;
    Matches *matches;
    DataFile *file; /* NULL if it need not be read */
} Update;

typedef struct {
    const MatchRequest *request;
    Ranked *ranked; /* with one more, for the last sum */
    LIST(Update) updates;
    LIST(const LiveFile *) wanted;
    DataFileList files;
} Finder;

static int by_rank(const void *a, const void *b)
{
    const Ranked *first = a;
    const Ranked *second = b;
    int order = slice_compare(first->scope, second->scope);

    return order != 0 ? order
                      : (first->sequence_number > second->sequence_number) -
                            (first->sequence_number < second->sequence_number);
}

static Ranked *rank(const FileEntries *deletes)
{
    Ranked *ranked = NEW_ARRAY(Ranked, deletes->count + 1);

    for (size_t i = 0; i < deletes->count; i++) {
        const LiveFile *file = &deletes->items[i]->file;

        ranked[i].scope = partition_is_global(file->partition) ? (Slice){0} : file->partition;
        ranked[i].sequence_number = file->sequence_number;
        ranked[i].entry = deletes->items[i];
    }
    qsort(ranked, deletes->count, sizeof *ranked, by_rank);
    for (size_t i = 0; i < deletes->count; i++)
        ranked[i + 1].sum_before = ranked[i].sum_before + ranked[i].entry->location_hash;
    return ranked;
}

static Ranked *first_after(const Finder *finder, Slice scope, int64_t sequence_number)
{
    Ranked key = {.scope = scope, .sequence_number = sequence_number};
    size_t low = 0;
    size_t high = finder->request->deletes->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (by_rank(&finder->ranked[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &finder->ranked[low];
}

/* The deletes in the file's scopes whose sequence numbers are above `after`, up to `last`. */
static void find_spans(const Finder *finder, const LiveFile *data, int64_t after, int64_t last,
                       Span out[SPAN_COUNT])
{
    out[0] = (Span){first_after(finder, (Slice){0}, after), first_after(finder, (Slice){0}, last)};
    out[1] = (Span){finder->ranked, finder->ranked};
    if (data->partition.size > 0)
        out[1] = (Span){first_after(finder, data->partition, after),
                        first_after(finder, data->partition, last)};
}

/* Of the deletes that apply to the file, up to `last`. With none, it has the file's own number. */
static Matches summarize(const Finder *finder, const LiveFile *data, int64_t last)
{
    Matches summary = {.sequence_number = data->sequence_number};
    Span spans[SPAN_COUNT];

    find_spans(finder, data, data->sequence_number, last, spans);
    for (const Span *span = spans; span < spans + SPAN_COUNT; span++) {
        if (span->first >= span->end)
            continue;
        summary.digest += span->end->sum_before - span->first->sum_before;
        summary.sequence_number = MAX_OF(summary.sequence_number, span->end[-1].sequence_number);
    }
    return summary;
}

static bool want_deletes(Finder *finder, Ranked *deletes, Error *err)
{
    if (deletes->is_wanted)
        return true;
    deletes->is_wanted = true;
    LIST_PUSH(&finder->wanted, &deletes->entry->file);
    return delete_file_check_format(deletes->entry, err);
}

static bool want_data(Finder *finder, Update *update, Error *err)
{
    const LiveFile *data = &update->entry->file;

    if (update->file != NULL)
        return true;
    if (data->row_count > DATA_FILE_ROWS_MAX) {
        error_set(err, ERROR_DECISION, "%s has more than the limit of %" PRIu64 " rows",
                  data->location, DATA_FILE_ROWS_MAX);
        return error_hint(err, CURE_OTHER_ENGINE);
    }
    update->file = data_file_create(data);
    LIST_PUSH(&finder->files, update->file);
    return true;
}

/* Chooses what to read for the deletes above `after`. */
static bool want_files(Finder *finder, Update *update, int64_t after, Error *err)
{
    Span spans[SPAN_COUNT];
    bool ok = errand_check(err);

    find_spans(finder, &update->entry->file, after, INT64_MAX, spans);
    for (const Span *span = spans; span < spans + SPAN_COUNT; span++)
        for (Ranked *deletes = span->first; ok && deletes < span->end; deletes++)
            if (!(deletes->is_wanted && update->file != NULL) &&
                pruning_may_match(deletes->entry, update->entry, finder->request->schema))
                ok = want_deletes(finder, deletes, err) && want_data(finder, update, err);
    return ok;
}

static void clear_matches(Cached *cached)
{
    Matches *self = (Matches *)cached;

    if (self->rows != NULL)
        roaring_bitmap_free(self->rows);
}

static char *key_of(const FileEntry *data)
{
    return text_format("matches %s", data->file.location);
}

/* Gives what is cached if that will do, and otherwise what an update will complete. */
static bool look_up(Finder *finder, const FileEntry *entry, ScanPlan *plan, const Matches **out,
                    Error *err)
{
    const LiveFile *data = &entry->file;
    Matches now = summarize(finder, data, INT64_MAX);

    *out = NULL;
    if (now.sequence_number == data->sequence_number)
        return true;
    char *key = key_of(entry);
    const Matches *known = *out = cache_get(finder->request->options->cache, key);

    free(key);
    LIST_PUSH(&plan->held, known);
    if (known != NULL && known->digest == now.digest)
        return true;
    bool is_start =
        known != NULL && known->digest == summarize(finder, data, known->sequence_number).digest;
    Matches *fresh = CACHED_NEW(Matches);

    fresh->cached.clear = clear_matches;
    fresh->sequence_number = now.sequence_number;
    fresh->digest = now.digest;
    if (is_start && known->rows != NULL)
        fresh->rows = memory_require(roaring_bitmap_copy(known->rows));
    LIST_PUSH(&plan->held, *out = fresh);
    LIST_PUSH(&finder->updates, (Update){entry, fresh, NULL});
    return want_files(finder, &finder->updates.items[finder->updates.count - 1],
                      is_start ? known->sequence_number : data->sequence_number, err);
}

static void note_row(void *context, DataFile *file, uint32_t row)
{
    (void)context;
    data_file_note_deleted(file, row);
}

static void complete(Cache *cache, const Update *update)
{
    Matches *matches = update->matches;
    const roaring_bitmap_t *found = update->file != NULL ? update->file->deleted : NULL;
    char *key = key_of(update->entry);

    if (found != NULL && matches->rows != NULL)
        roaring_bitmap_or_inplace(matches->rows, found);
    else if (found != NULL)
        matches->rows = memory_require(roaring_bitmap_copy(found));
    if (matches->rows != NULL)
        matches->cached.outside_bytes = bitmap_settle(matches->rows);
    cache_put(cache, key, matches);
    free(key);
}

bool matches_find(const MatchRequest *request, ScanPlan *plan, const Matches **out, Error *err)
{
    const TableContext *context = READING_CONTEXT(request->options);
    Finder finder = {.request = request, .ranked = rank(request->deletes)};
    bool ok = true;

    for (size_t i = 0; ok && i < request->data->count; i++)
        ok = look_up(&finder, request->data->items[i], plan, &out[i], err);
    ok = ok && equality_deletes_match(context, request->schema, finder.wanted.items,
                                      finder.wanted.count, &finder.files, note_row, NULL, err);
    for (size_t i = 0; ok && i < finder.updates.count; i++)
        complete(request->options->cache, &finder.updates.items[i]);
    data_files_free(&finder.files, context);
    free(finder.wanted.items);
    free(finder.updates.items);
    free(finder.ranked);
    return ok;
}
