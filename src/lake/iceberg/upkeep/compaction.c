#include "lake/iceberg/upkeep/compaction.h"

#include "lake/iceberg/files/delete_reading.h"
#include "lake/iceberg/metadata/metadata.h"

bool compaction_look(Compaction *compaction, const Policy *policy, Error *err)
{
    FileSet *set = &compaction->set;
    DeleteFileList unclear = {0};

    if (!file_set_list(set, &compaction->context, err))
        return false;
    if (policy_needs_all_deletes(policy, set))
        return file_set_read_deletes(set, &compaction->context, &set->schema, err);
    policy_list_unclear(set, &unclear);
    bool ok = file_set_read_chosen(set, &compaction->context, &unclear, err);

    free(unclear.items);
    return ok;
}

/* In its own set, a compaction marks as gone what it is to remove. */
static void retire(Compaction *compaction, DeleteFile *file)
{
    if (!file->is_gone)
        LIST_PUSH(&compaction->choice.retired, file);
    file->is_gone = true;
}

static bool read_with(Compaction *compaction, const DeleteFileList *deletes,
                      const DataFileList *files, DeleteVisit *visit, void *context, Error *err)
{
    DeleteReading reading = {.context = &compaction->context,
                             .schema = &compaction->set.schema,
                             .files = files,
                             .visit = visit,
                             .visit_context = context};

    return deletes_read(&reading, deletes, err);
}

/* The rows of each position delete file that are for data files which stay. */
typedef struct {
    const DeleteFileList *deletes;
    size_t at; /* they are read in order */
    uint64_t *counts;
} Lasting;

static void count_lasting(void *context, DeleteFile *deletes, DataFile *file, uint32_t row)
{
    Lasting *lasting = context;

    (void)row;
    while (lasting->deletes->items[lasting->at] != deletes)
        lasting->at++;
    lasting->counts[lasting->at] += !file->is_gone;
}

/* Reads the positions that stay, and retires the files of which less than half would be left. */
static bool read_staying(Compaction *compaction, const Scope *scope, Error *err)
{
    const FileSet *set = &compaction->set;
    DeleteFileList deletes = {0};

    for (size_t i = 0; i < set->deletes.count; i++) {
        DeleteFile *file = set->deletes.items[i];

        if (!file->is_gone && !delete_file_is_equality(file) &&
            !(file->is_read && file->facts.target != NULL) && scope_is_reached(scope, file))
            LIST_PUSH(&deletes, file);
    }
    Lasting lasting = {&deletes, 0, NEW_ARRAY(uint64_t, deletes.count)};
    bool ok = read_with(compaction, &deletes, &set->files, count_lasting, &lasting, err);

    for (size_t i = 0; ok && i < deletes.count; i++) {
        DeleteFile *file = deletes.items[i];

        if (file->facts.target == NULL && lasting.counts[i] <= file->facts.row_count / 2)
            retire(compaction, file);
        file->is_read = true;
    }
    free(lasting.counts);
    free(deletes.items);
    return ok;
}

/* What stays deleted by position need not be written again for an equality delete that matches it.
 * Once those are noted too, the bitmaps no longer tell the two apart. */
static void keep_row(void *context, DeleteFile *deletes, DataFile *file, uint32_t row)
{
    const bool *has_equalities = context;

    if (!file->is_gone && (deletes != NULL || *has_equalities || data_file_is_live(file, row)))
        data_file_delete_anew(file, row);
}

static void init_marked_scope(const FileSet *set, Scope *scope)
{
    DataFileList marked = {0};

    for (size_t i = 0; i < set->files.count; i++) {
        DataFile *file = set->files.items[i];

        if (!file->is_gone && file->live_count < file->facts.row_count)
            LIST_PUSH(&marked, file);
    }
    scope_init(scope, &marked);
    free(marked.items);
}

/* One that has been read matters only to the files that stay and have deleted rows. */
static bool read_retired(Compaction *compaction, Error *err)
{
    const DeleteFileList *retired = &compaction->choice.retired;
    DeleteFileList deletes = {0};
    bool has_equalities = false;
    Scope marked;

    init_marked_scope(&compaction->set, &marked);
    for (size_t i = 0; i < retired->count; i++) {
        DeleteFile *file = retired->items[i];

        has_equalities |= file->is_read && delete_file_is_equality(file);
        if (!file->is_read || scope_is_reached(&marked, file))
            LIST_PUSH(&deletes, file);
        file->is_read = true;
    }
    bool ok =
        read_with(compaction, &deletes, &compaction->set.files, keep_row, &has_equalities, err);

    scope_free(&marked);
    free(deletes.items);
    return ok;
}

static bool read_staying_equalities(Compaction *compaction, const Scope *inputs, Error *err)
{
    const DeleteFileList *all = &compaction->set.deletes;
    DeleteFileList deletes = {0};

    for (size_t i = 0; i < all->count; i++) {
        DeleteFile *file = all->items[i];

        if (delete_file_is_equality(file) && !file->is_gone && !file->is_read &&
            scope_is_reached(inputs, file))
            LIST_PUSH(&deletes, file);
    }
    bool ok = read_with(compaction, &deletes, &inputs->by_id, NULL, NULL, err);

    free(deletes.items);
    return ok;
}

static int compare_slices(const void *a, const void *b)
{
    return slice_compare(*(const Slice *)a, *(const Slice *)b);
}

/* The inputs, and the files in the partitions of the equality deletes that go. */
static void init_wide_scope(const Compaction *compaction, Scope *scope)
{
    const DeleteFileList *retired = &compaction->choice.retired;
    const DataFileList *all = &compaction->set.files;
    LIST(Slice) partitions = {0};
    DataFileList files = {0};

    for (size_t i = 0; i < retired->count; i++)
        if (delete_file_is_equality(retired->items[i]))
            LIST_PUSH(&partitions, retired->items[i]->facts.partition);
    if (partitions.count > 0)
        qsort(partitions.items, partitions.count, sizeof(Slice), compare_slices);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->is_gone ||
            (partitions.count > 0 && bsearch(&all->items[i]->facts.partition, partitions.items,
                                             partitions.count, sizeof(Slice), compare_slices)))
            LIST_PUSH(&files, all->items[i]);
    scope_init(scope, &files);
    free(partitions.items);
    free(files.items);
}

static bool read_deletes(Compaction *compaction, Error *err)
{
    Scope inputs;
    Scope wide;

    scope_init(&inputs, &compaction->choice.inputs);
    init_wide_scope(compaction, &wide);
    bool ok = read_staying(compaction, &wide, err) && read_retired(compaction, err) &&
              read_staying_equalities(compaction, &inputs, err);

    scope_free(&inputs);
    scope_free(&wide);
    return ok;
}

bool compaction_run(Compaction *compaction, Error *err)
{
    const Choice *choice = &compaction->choice;
    const FileSet *set = &compaction->set;

    for (size_t i = 0; i < choice->inputs.count; i++)
        choice->inputs.items[i]->is_gone = true;
    for (size_t i = 0; i < choice->retired.count; i++)
        choice->retired.items[i]->is_gone = true;
    table_rows_init_shape(compaction->rows, &set->schema, &set->arrangement, &compaction->shape);

    RewriteOrder order = {
        .context = &compaction->context,
        .shape = &compaction->shape,
        .inputs = &choice->inputs,
        .filter = compaction->filter,
        .keeps_lineage = set->format_version >= ICEBERG_FORMAT_VECTORS,
        .is_indexed = table_rows_wants_index(compaction->rows, &compaction->shape),
        .is_mapped = true,
        .helpers = compaction->context.options->helpers,
    };

    if (!read_deletes(compaction, err) ||
        (choice->inputs.count > 0 && !rewrite_files(&order, &compaction->rewrite, err)))
        return false;

    /* So the equality deletes that are committed meanwhile apply to them, and no others. */
    for (size_t i = 0; i < compaction->rewrite.files.count; i++) {
        DataFile *file = compaction->rewrite.files.items[i];

        file->facts.sequence_number = set->sequence_number;
        file->unsealed->entry.sequence_number = set->sequence_number;
    }
    return true;
}

void compaction_free(Compaction *compaction, bool may_be_committed)
{
    const DataFileList *files = &compaction->rewrite.files;

    for (size_t i = 0; may_be_committed && i < files->count; i++) {
        written_file_free(files->items[i]->unsealed);
        files->items[i]->unsealed = NULL;
    }
    rewrite_free(&compaction->rewrite, &compaction->context);
    row_shape_free(&compaction->shape);
    choice_free(&compaction->choice);
    file_set_free(&compaction->set, &compaction->context);
}
