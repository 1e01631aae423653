/* The changes are sorted by key. The sort is stable, so each key's changes stand together in the
 * source's order, and the keys are in the order that the index is probed in. */
#include "lake/iceberg/rows/collapse.h"

#include "lake/iceberg/index/key_sort.h"

enum {
    UNIQUE_PROBE_ROWS = 2 /* the second shows that the key is not unique */
};

typedef struct {
    Collapse *collapse;
    KeyEntry *entries;
    bool *survives; /* for each row of the stretch */
    KeyProbe *probes;
    size_t probe_count;
    Version *stored; /* for each probe of a keyed table */
    Search search;
    LIST(uint32_t) deleted_keys; /* rows of the batch */
} Work;

static bool adds_only(ChangeKind kind)
{
    return kind == CHANGE_INSERT || kind == CHANGE_MOVE;
}

static bool needs_a_row(ChangeKind kind)
{
    return kind == CHANGE_UPDATE || kind == CHANGE_DELETE;
}

static ChangeKind kind_at(const Work *work, size_t at)
{
    return changes_kind(work->collapse->changes, work->entries[at].row);
}

static void set_survives(Work *work, uint32_t row, bool survives)
{
    work->survives[row - work->collapse->first] = survives;
}

/* Where the entries with the key of entry `start` end. */
static size_t group_end(const Work *work, size_t start)
{
    size_t end = start + 1;

    while (end < work->collapse->count &&
           key_equal(work->entries[end].key, work->entries[start].key))
        end++;
    return end;
}

static void add_probe(Work *work, size_t at, uint32_t wanted)
{
    work->probes[work->probe_count++] = (KeyProbe){work->entries[at].key, wanted, 0};
}

/* Copies are alike, so a delete cancels an earlier insert where it can. Returns how many cannot. */
static uint32_t cancel_copies(Work *work, size_t start, size_t end)
{
    uint32_t unmatched = 0;
    size_t oldest = start;

    for (size_t at = start; at < end; at++) {
        CHECK(kind_at(work, at) != CHANGE_UPDATE);
        if (kind_at(work, at) != CHANGE_DELETE)
            continue;
        while (oldest < at && kind_at(work, oldest) == CHANGE_DELETE)
            oldest++;
        if (oldest < at)
            set_survives(work, work->entries[oldest++].row, false);
        else
            unmatched++;
    }
    return unmatched;
}

static void delete_copy(void *context, size_t probe, DataFile *file, uint32_t row)
{
    (void)context;
    (void)probe;
    data_file_delete(file, row);
}

/* What the index needs is read only if there is something to look for. */
static bool probe(Work *work, TableRows *rows, ProbeVisit *visit, Error *err)
{
    if (work->probe_count == 0)
        return true;
    if (!table_rows_prepare(rows, work->collapse->needs_versions, &work->search, err))
        return false;
    table_rows_probe(rows, work->probes, work->probe_count, visit, work);
    return true;
}

static bool collapse_multiset(Work *work, TableRows *rows, Error *err)
{
    for (size_t start = 0, end; start < work->collapse->count; start = end) {
        end = group_end(work, start);
        uint32_t unmatched = cancel_copies(work, start, end);

        if (unmatched > 0)
            add_probe(work, start, unmatched);
    }
    if (!probe(work, rows, delete_copy, err))
        return false;
    for (size_t i = 0; i < work->probe_count; i++)
        work->collapse->missing_count += work->probes[i].wanted - work->probes[i].found;
    return true;
}

static void note_stored(void *context, size_t probe, DataFile *file, uint32_t row)
{
    Work *work = context;

    work->stored[probe] = (Version){file, row, VERSION_STORED};
}

/* Takes away the version that `row` replaces or deletes. `is_first` is whether no earlier change of
 * the stretch has its key. */
static void remove_version(Work *work, Version version, uint32_t row, bool is_first)
{
    if (version.kind == VERSION_IN_BATCH) {
        set_survives(work, version.row, false);
    } else if (version.kind == VERSION_NONE) {
        if (work->search == SEARCH_BLINDLY && is_first)
            LIST_PUSH(&work->deleted_keys, row);
        else if (needs_a_row(changes_kind(work->collapse->changes, row)))
            work->collapse->missing_count++;
    } else if (work->search == SEARCH_BY_POSITION || version.file->unsealed != NULL) {
        data_file_delete(version.file, version.row);
    } else {
        data_file_note_deleted(version.file, version.row);
        LIST_PUSH(&work->deleted_keys, row);
    }
}

/* Plays one key's changes, given the `live_count` rows that have it, of which `current` is one.
 * Returns false if an update or a delete meets several. */
static bool replay(Work *work, size_t start, size_t end, Version current, size_t live_count)
{
    Collapse *collapse = work->collapse;

    for (size_t at = start; at < end; at++) {
        uint32_t row = work->entries[at].row;
        ChangeKind kind = kind_at(work, at);

        if (!adds_only(kind)) {
            if (live_count > 1)
                return false;
            remove_version(work, current, row, at == start);
            collapse->previous[row - collapse->first] = current;
            current = (Version){0};
            live_count = 0;
        }
        if (kind != CHANGE_DELETE) {
            current = (Version){NULL, row, VERSION_IN_BATCH};
            live_count++;
        }
    }
    return true;
}

static bool not_unique(const TableRows *rows, Error *err)
{
    const char *location = ledger_location(table_rows_context(rows)->ledger);

    error_set(err, ERROR_DECISION, "an update or a delete matches several rows of %s", location);
    return error_hint(
        err, "the table's `key` option does not name a unique key, or its `types` "
             "option merges key values: correct it, and the next start copies the table anew");
}

static bool collapse_keyed(Work *work, TableRows *rows, Error *err)
{
    size_t count = work->collapse->count;
    size_t start = 0;

    for (size_t at = 0; at < count; at++) {
        if (!adds_only(kind_at(work, at))) {
            add_probe(work, at, UNIQUE_PROBE_ROWS);
            at = group_end(work, at) - 1;
        }
    }
    work->stored = NEW_ARRAY(Version, work->probe_count);
    if (!probe(work, rows, note_stored, err))
        return false;
    for (size_t i = 0; i < work->probe_count; i++) {
        start = key_seek(work->entries, start, count, work->probes[i].key);
        size_t end = group_end(work, start);

        if (!replay(work, start, end, work->stored[i], work->probes[i].found))
            return not_unique(rows, err);
        start = end;
    }
    return table_rows_delete_keys(rows, &work->collapse->changes->rows, work->deleted_keys.items,
                                  work->deleted_keys.count, err);
}

static void conclude(Collapse *collapse, const bool *survives)
{
    collapse->survivors = memory_resize(NULL, collapse->count, sizeof(uint32_t));
    for (size_t i = 0; i < collapse->count; i++) {
        size_t row = collapse->first + i;

        if (change_is_move(changes_kind(collapse->changes, row))) {
            CHECK(i > 0 && changes_kind(collapse->changes, row - 1) == CHANGE_DELETE);
            if (collapse->previous[i - 1].kind != VERSION_NONE)
                collapse->previous[i] = collapse->previous[i - 1];
        }
        if (survives[i])
            collapse->survivors[collapse->survivor_count++] = (uint32_t)row;
    }
}

bool collapse_changes(Collapse *collapse, TableRows *rows, Error *err)
{
    const KeyCodec *codec = &table_rows_shape(rows)->codec;
    size_t count = collapse->count;
    Work work = {.collapse = collapse,
                 .entries = memory_resize(NULL, count, sizeof(KeyEntry)),
                 .survives = NEW_ARRAY(bool, count)};

    for (size_t i = 0; i < count; i++) {
        work.entries[i] = (KeyEntry){.row = (uint32_t)(collapse->first + i)};
        work.survives[i] = kind_at(&work, i) != CHANGE_DELETE;
    }
    bool ok = key_encode(codec, &collapse->changes->rows, work.entries, count, err);

    if (ok) {
        key_sort(work.entries, count);
        work.probes = memory_resize(NULL, count, sizeof(KeyProbe));
        collapse->previous = NEW_ARRAY(Version, count);
        ok = codec->is_multiset ? collapse_multiset(&work, rows, err)
                                : collapse_keyed(&work, rows, err);
    }
    if (ok)
        conclude(collapse, work.survives);
    free(work.entries);
    free(work.survives);
    free(work.probes);
    free(work.stored);
    free(work.deleted_keys.items);
    return ok;
}

void collapse_free(Collapse *collapse)
{
    free(collapse->survivors);
    free(collapse->previous);
}
