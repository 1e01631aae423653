/* Deletes that came after the listing must reach the new files. Those by position are moved there.
 * Those by equality apply by themselves, since the new files have the listing's sequence number. */
#include "lake/iceberg/upkeep/conclusion.h"

#include "lake/iceberg/metadata/metadata.h"
#include "lake/iceberg/metadata/partition.h"

typedef struct {
    const Compaction *compaction;
    FileSet *set;
    DataFileList inputs; /* the set's own, in the compaction's order */
} Conclusion;

static bool find_inputs(Conclusion *conclusion)
{
    const DataFileList *wanted = &conclusion->compaction->choice.inputs;

    for (size_t i = 0; i < wanted->count; i++) {
        DataFile *file = data_files_find(&conclusion->set->files, wanted->items[i]->id);

        if (file == NULL)
            return false;
        LIST_PUSH(&conclusion->inputs, file);
    }
    return true;
}

/* A later equality delete would miss the rows that have moved to another spec. */
static bool outruns_equalities(const Conclusion *conclusion)
{
    const FileSet *listed = &conclusion->compaction->set;
    const DeleteFileList *deletes = &conclusion->set->deletes;
    DataFileList moving = {0};
    bool outruns = false;
    Scope scope;

    for (size_t i = 0; i < conclusion->inputs.count; i++)
        if (!partition_is_of(conclusion->inputs.items[i]->facts.partition,
                             listed->arrangement.partitioning))
            LIST_PUSH(&moving, conclusion->inputs.items[i]);
    scope_init(&scope, &moving);
    for (size_t i = 0; i < deletes->count; i++)
        outruns |= delete_file_is_equality(deletes->items[i]) &&
                   deletes->items[i]->facts.sequence_number > listed->sequence_number &&
                   scope_is_reached(&scope, deletes->items[i]);
    scope_free(&scope);
    free(moving.items);
    return outruns;
}

/* The bitmaps of the inputs, and of the files that are to get a new vector, must be complete. */
bool conclusion_prepare(const Compaction *compaction, FileSet *set, const TableContext *context,
                        Error *err)
{
    const DataFileList *listed = &compaction->set.files;
    DataFileList targets = {0};

    for (size_t i = 0; i < listed->count; i++) {
        const DataFile *then = listed->items[i];
        DataFile *now = data_files_find(&set->files, then->id);

        if (now != NULL && (then->is_gone || then->deleted_in_round != NULL))
            LIST_PUSH(&targets, now);
    }
    bool ok = file_set_read_positions(set, context, &targets, err);

    free(targets.items);
    return ok;
}

/* Another compaction may have made files that an equality delete applies to, and that this one has
 * not matched it against. Then it stays, and false is returned. */
static bool retire_deletes(const Conclusion *conclusion)
{
    const Compaction *compaction = conclusion->compaction;
    const FileSet *set = conclusion->set;
    DeleteFileList retired = {0};
    DataFileList unseen = {0};
    bool retires_all = true;
    Scope scope;

    for (size_t i = 0; i < set->files.count; i++)
        if (data_files_find(&compaction->set.files, set->files.items[i]->id) == NULL)
            LIST_PUSH(&unseen, set->files.items[i]);
    for (size_t i = 0; i < compaction->choice.retired.count; i++)
        LIST_PUSH(&retired, compaction->choice.retired.items[i]);
    delete_files_sort(&retired);
    scope_init(&scope, &unseen);
    for (size_t i = 0; i < set->deletes.count; i++) {
        DeleteFile *file = set->deletes.items[i];

        if (delete_files_find(&retired, file) == NULL)
            continue;
        file->is_gone = !(delete_file_is_equality(file) && scope_is_reached(&scope, file));
        retires_all &= file->is_gone;
    }
    scope_free(&scope);
    free(retired.items);
    free(unseen.items);
    return retires_all;
}

static void keep_retired_rows(const Conclusion *conclusion)
{
    const DataFileList *listed = &conclusion->compaction->set.files;

    for (size_t i = 0; i < listed->count; i++) {
        const DataFile *then = listed->items[i];
        DataFile *now = data_files_find(&conclusion->set->files, then->id);

        if (now != NULL && then->deleted_in_round != NULL)
            data_file_delete_all_anew(now, then->deleted_in_round);
    }
}

static void delete_moved(void *added, size_t output, uint32_t row)
{
    data_file_delete(((DataFileList *)added)->items[output], row);
}

static void move_deletes(const Conclusion *conclusion, DataFileList *added)
{
    const Compaction *compaction = conclusion->compaction;
    size_t count = conclusion->inputs.count;
    roaring_bitmap_t **late = NEW_ARRAY(roaring_bitmap_t *, count);
    bool has_any = false;

    for (size_t i = 0; i < count; i++) {
        late[i] = data_file_deleted_since(conclusion->inputs.items[i],
                                          compaction->choice.inputs.items[i]);
        has_any |= late[i] != NULL;
    }
    if (has_any && added->count > 0)
        row_map_follow(compaction->rewrite.map, (const roaring_bitmap_t *const *)late, delete_moved,
                       added);
    for (size_t i = 0; i < count; i++)
        if (late[i] != NULL)
            roaring_bitmap_free(late[i]);
    free(late);
}

static void swap_files(const Conclusion *conclusion, RowDelta *out, DataFileList *added)
{
    const DataFileList *written = &conclusion->compaction->rewrite.files;

    for (size_t i = 0; i < written->count; i++) {
        LIST_PUSH(added, data_file_create(&written->items[i]->facts));
        LIST_PUSH(&conclusion->set->files, added->items[i]);
        LIST_PUSH(&out->borrowed, written->items[i]->unsealed);
    }
    move_deletes(conclusion, added);
    for (size_t i = 0; i < conclusion->inputs.count; i++)
        conclusion->inputs.items[i]->is_gone = true;
}

static bool conclude(Conclusion *conclusion, bool has_vectors, const TableContext *context,
                     RowDelta *out, DataFileList *added, Error *err)
{
    const Compaction *compaction = conclusion->compaction;

    /* Rows get their ids when the table is raised to that format, and a rewrite must keep them. */
    if (has_vectors != (compaction->set.format_version >= ICEBERG_FORMAT_VECTORS) ||
        !find_inputs(conclusion) || outruns_equalities(conclusion))
        return true;
    if (!conclusion_prepare(compaction, conclusion->set, context, err))
        return false;
    /* The rows of one that stays become positions all the same, and it may later go without any.
     * Another engine's compaction must see those as new deletes, which a `replace` has none of. */
    out->keeps_rows = retire_deletes(conclusion) && !compaction->drops_rows;
    keep_retired_rows(conclusion);
    swap_files(conclusion, out, added);
    return row_delta_take(out, conclusion->set, context,
                          has_vectors ? FILED_AS_VECTORS : FILED_BY_TARGET, err);
}

bool conclusion_draw(const Compaction *compaction, FileSet *set, bool has_vectors,
                     const TableContext *context, RowDelta *out, DataFileList *added, Error *err)
{
    Conclusion conclusion = {.compaction = compaction, .set = set};

    file_set_settle(set, &compaction->set);
    bool ok = conclude(&conclusion, has_vectors, context, out, added, err);

    free(conclusion.inputs.items);
    return ok;
}
