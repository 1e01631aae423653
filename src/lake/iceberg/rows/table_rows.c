#include "lake/iceberg/rows/table_rows.h"

#include <xxhash.h>

#include "lake/iceberg/index/reindex.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/iceberg/rows/deleted_keys.h"
#include "lake/iceberg/rows/round_rewrites.h"

/* A round that comes in many batches would have a file for each batch and partition. Once it has
 * this many that are this small, the rest of it is staged: written unpartitioned, and again at the
 * seal. */
#define SCATTERED_BYTES_MAX MIB
enum {
    SCATTERED_FILES_MAX = 64
};

typedef enum {
    KNOWN_NOTHING,
    KNOWN_LIST, /* the files are listed, but the cache was not looked at */
    KNOWN_FILES,
    KNOWN_KEYS, /* every delete is noted, and every live row is in the index */
} Knowledge;

struct TableRows {
    const TableContext *context;
    TableSharing sharing;
    uint64_t seed;
    RunFolder folder;
    RowShape shape;
    RowShape staging_shape; /* the same with no partitions */
    size_t scattered_count; /* of the open round */
    bool has_vectors;
    RunFolder index_folder; /* the shape's, which a merge may read while that is replaced */
    KeyIndex *index;
    FileSet set;
    Knowledge knowledge;
    /* Once all keys have been needed. Until then, a table that suits equality deletes indexes only
     * the files of its open round, and only when it looks for a row. */
    atomic_bool keeps_index;
    int64_t round_number;
    RowDelta open; /* of the round: all but its data files and its deletes by position */
};

static void take_shape(TableRows *rows, const RowShape *shape)
{
    row_shape_free(&rows->shape);
    row_shape_free(&rows->staging_shape);
    rows->shape = *shape;
    table_rows_init_shape(rows, &shape->schema,
                          &(Arrangement){.deletes = shape->arrangement.deletes},
                          &rows->staging_shape);
}

TableRows *table_rows_create(const TableContext *context, TableSharing sharing)
{
    const LakeOptions *options = context->options;
    const char *uuid = ledger_uuid(context->ledger);
    TableRows *rows = NEW(TableRows);
    RowShape shape;

    rows->context = context;
    rows->sharing = sharing;
    rows->round_number = SEQUENCE_UNSETTLED;
    rows->has_vectors = ledger_format_version(context->ledger) >= ICEBERG_FORMAT_VECTORS;
    /* The uuid is random and lasts as long as the table, which is all that a seed needs. */
    rows->seed = XXH3_64bits(uuid, strlen(uuid));
    run_folder_init(&rows->folder, options->cache_folder, uuid, rows->seed);
    table_rows_init_shape(rows, ledger_schema(context->ledger), ledger_arrangement(context->ledger),
                          &shape);
    take_shape(rows, &shape);
    rows->index_folder = rows->shape.folder;
    rows->index = key_index_create(&rows->index_folder, options->background, context->cancel);
    return rows;
}

void table_rows_free(TableRows *rows)
{
    key_index_free(rows->index);
    file_set_free(&rows->set, rows->context);
    row_delta_free(&rows->open, rows->context, true);
    row_shape_free(&rows->shape);
    row_shape_free(&rows->staging_shape);
    run_folder_free(&rows->folder);
    free(rows);
}

const TableContext *table_rows_context(const TableRows *rows)
{
    return rows->context;
}

RowShape *table_rows_shape(TableRows *rows)
{
    return &rows->shape;
}

void table_rows_init_shape(const TableRows *rows, const Schema *schema,
                           const Arrangement *arrangement, RowShape *out)
{
    row_shape_init(out, schema, arrangement, rows->seed, &rows->folder);
}

static bool may_go_blind(const TableRows *rows, const RowShape *shape)
{
    return deleted_keys_suit(shape) && !atomic_load(&rows->keeps_index);
}

bool table_rows_wants_index(const TableRows *rows, const RowShape *shape)
{
    return rows->sharing == TABLE_OWNED && shape->arrangement.deletes != DELETES_NONE &&
           !may_go_blind(rows, shape);
}

DataWriter *table_rows_writer(const TableRows *rows, RowShape *shape)
{
    size_t key_bytes = context_work_bytes(rows->context, WORK_KEYS);

    if (!table_rows_wants_index(rows, shape))
        return data_writer_create(rows->context, shape, NULL);
    return data_writer_create(rows->context, shape,
                              run_builder_create(&shape->folder, &shape->codec, key_bytes));
}

DataWriter *table_rows_change_writer(TableRows *rows)
{
    bool stages = rows->shape.arrangement.partitioning.count > 0 &&
                  rows->scattered_count >= SCATTERED_FILES_MAX;

    return table_rows_writer(rows, stages ? &rows->staging_shape : &rows->shape);
}

static bool know_list(TableRows *rows, Error *err)
{
    if (rows->knowledge >= KNOWN_LIST)
        return true;
    if (!file_set_list(&rows->set, rows->context, err))
        return false;
    rows->knowledge = KNOWN_LIST;
    return true;
}

static bool know_files(TableRows *rows, Error *err)
{
    if (rows->knowledge >= KNOWN_FILES || rows->sharing != TABLE_OWNED)
        return true;
    if (!know_list(rows, err))
        return false;
    rows->knowledge = KNOWN_FILES;
    data_files_sort(&rows->set.files);
    return may_go_blind(rows, &rows->shape) || key_index_tidy(rows->index, &rows->set.files, err);
}

static bool know_keys(TableRows *rows, Error *err)
{
    const DataFileList *files = &rows->set.files;

    if (rows->knowledge == KNOWN_KEYS)
        return true;
    atomic_store(&rows->keeps_index, true);
    if (!know_files(rows, err) ||
        !file_set_read_deletes(&rows->set, rows->context, &rows->shape.schema, err) ||
        !key_index_recover(rows->index, files, err) ||
        !reindex_files(rows->context, &rows->shape.codec, &rows->shape.folder, files, rows->index,
                       err))
        return false;
    rows->knowledge = KNOWN_KEYS;
    return true;
}

static bool know_keys_of_round(TableRows *rows, Error *err)
{
    DataFileList unsealed = {0};

    for (size_t i = 0; i < rows->set.files.count; i++)
        if (rows->set.files.items[i]->unsealed != NULL)
            LIST_PUSH(&unsealed, rows->set.files.items[i]);
    bool ok = reindex_files(rows->context, &rows->shape.codec, &rows->shape.folder, &unsealed,
                            rows->index, err);

    free(unsealed.items);
    return ok;
}

/* The index is left alone: its work needs a core and memory, and does not wait. */
bool table_rows_warm(TableRows *rows, bool will_search, size_t memory_bytes, Error *err)
{
    if (!know_list(rows, err))
        return false;
    return !will_search || rows->knowledge == KNOWN_KEYS || may_go_blind(rows, &rows->shape) ||
           file_set_read_small_deletes(&rows->set, rows->context, memory_bytes / 2, err);
}

/* The next search then reads the keys of the files that no run serves. */
static void note_unindexed(TableRows *rows)
{
    if (rows->knowledge == KNOWN_KEYS)
        rows->knowledge = KNOWN_FILES;
}

static void forget_index(TableRows *rows)
{
    key_index_forget(rows->index);
    for (size_t i = 0; i < rows->set.files.count; i++)
        rows->set.files.items[i]->is_indexed = false;
    note_unindexed(rows);
}

static void note_arrangement(TableRows *rows, const Arrangement *arrangement)
{
    Arrangement *copy = ARENA_NEW(&rows->open.arena, Arrangement);

    *copy = arrangement_copy(arrangement, &rows->open.arena);
    rows->open.arrangement = copy;
}

/* The files stay as they are, and are read by field id. Only their keys may be spelled anew. */
bool table_rows_evolve(TableRows *rows, const Schema *schema, const Arrangement *arrangement,
                       Error *err)
{
    bool is_same_schema = schema_equal(schema, &rows->shape.schema);
    bool is_same_arrangement = arrangement_equal(arrangement, &rows->shape.arrangement);
    RowShape next;

    if (is_same_schema && is_same_arrangement)
        return true;
    CHECK((rows->open.removes_all && rows->set.files.count == 0) ||
          schema_evolves(&rows->shape.schema, schema));
    if (!ledger_reserve_ids(rows->context->ledger, schema, err))
        return false;
    table_rows_init_shape(rows, schema, arrangement, &next);
    bool has_other_keys = next.codec.definition != rows->shape.codec.definition;

    if (has_other_keys || may_go_blind(rows, &next)) {
        forget_index(rows);
        rows->index_folder.key_definition = next.codec.definition;
    }
    take_shape(rows, &next);
    if (!is_same_schema)
        schema_trail_add(&rows->open.schemas, &next.schema);
    if (!is_same_arrangement)
        note_arrangement(rows, &next.arrangement);
    return !has_other_keys || key_index_clear(rows->index, err);
}

/* The table must record every id that its files hold, so that none is given out again. */
static bool admit_schema(TableRows *rows, const Schema *schema, Error *err)
{
    if (schema_equal(schema, &rows->shape.schema))
        return true;
    CHECK(rows->sharing == TABLE_OWNED && schema_evolves(schema, &rows->shape.schema));
    schema_trail_add(&rows->open.schemas, schema);
    schema_trail_add(&rows->open.schemas, &rows->shape.schema);
    return ledger_reserve_ids(rows->context->ledger, schema, err);
}

bool table_rows_index(TableRows *rows, const RowShape *shape, Run *run, Error *err)
{
    if (run != NULL && shape->codec.definition == rows->shape.codec.definition &&
        !may_go_blind(rows, &rows->shape))
        return key_index_add(rows->index, run, err);
    run_remove(run);
    note_unindexed(rows);
    return true;
}

/* Takes over the files, which are new in this round, and their run. */
static bool add_files(TableRows *rows, DataFileList *files, const RowShape *shape, Run *run,
                      Error *err)
{
    size_t count = files->count;

    for (size_t i = 0; i < count; i++) {
        DataFile *file = files->items[i];

        file->facts.sequence_number = rows->round_number;
        file->is_staged = shape == &rows->staging_shape;
        rows->scattered_count += file->facts.file_bytes < SCATTERED_BYTES_MAX;
        LIST_PUSH(&rows->set.files, file);
    }
    free(files->items);
    *files = (DataFileList){0};
    return count == 0 || table_rows_index(rows, shape, run, err);
}

bool table_rows_adopt(TableRows *rows, DataWriter *writer, Error *err)
{
    const RowShape *shape = data_writer_shape(writer);
    DataFileList files = {0};

    if (!admit_schema(rows, &shape->schema, err) || !know_files(rows, err))
        return false;
    Run *run = data_writer_hand_over(writer, &files);

    return add_files(rows, &files, shape, run, err);
}

bool table_rows_prepare(TableRows *rows, bool needs_versions, Search *out, Error *err)
{
    if (!know_files(rows, err))
        return false;
    if (!deleted_keys_suit(&rows->shape) || !deleted_keys_reach(&rows->shape, &rows->set.files))
        *out = SEARCH_BY_POSITION;
    else if (needs_versions || !may_go_blind(rows, &rows->shape))
        *out = SEARCH_BY_KEY;
    else
        *out = SEARCH_BLINDLY;
    return *out == SEARCH_BLINDLY ? know_keys_of_round(rows, err) : know_keys(rows, err);
}

void table_rows_probe(TableRows *rows, KeyProbe *probes, size_t count, ProbeVisit *visit,
                      void *context)
{
    key_index_probe(rows->index, probes, count, visit, context);
}

bool table_rows_delete_keys(TableRows *rows, const Batch *batch, const uint32_t *deleted,
                            size_t count, Error *err)
{
    DataFileList written = {0};

    if (count == 0 || rows->open.removes_all)
        return true;
    bool ok = deleted_keys_write(rows->context, &rows->shape, batch, deleted, count, &written, err);

    for (size_t i = 0; i < written.count; i++) {
        WrittenFile *file = written.items[i]->unsealed;

        written.items[i]->unsealed = NULL;
        LIST_PUSH(&rows->open.files, file);
        file_set_add_deletes(&rows->set, &file->entry, rows->round_number,
                             rows->knowledge == KNOWN_KEYS);
    }
    data_files_free(&written, rows->context);
    return ok;
}

bool table_rows_list_live(TableRows *rows, DataFileList *out, Error *err)
{
    if (!know_list(rows, err) ||
        !file_set_read_deletes(&rows->set, rows->context, &rows->shape.schema, err))
        return false;
    for (size_t i = 0; i < rows->set.files.count; i++)
        if (rows->set.files.items[i]->live_count > 0)
            LIST_PUSH(out, rows->set.files.items[i]);
    return true;
}

bool table_rows_clear(TableRows *rows, Error *err)
{
    RowDelta *open = &rows->open;

    if (!key_index_clear(rows->index, err))
        return false;
    file_set_free(&rows->set, rows->context);
    rows->knowledge = KNOWN_FILES;
    open->removes_all = true;
    open->is_recast = false;
    for (; open->files.count > 0; open->files.count--)
        written_file_remove(open->files.items[open->files.count - 1], rows->context);
    if (open->schemas.list.count > 1) {
        schema_trail_free(&open->schemas);
        schema_trail_add(&open->schemas, &rows->shape.schema);
    }
    return true;
}

bool table_rows_clear_for_recast(TableRows *rows, Error *err)
{
    bool has_former_rows = !rows->open.removes_all || rows->open.is_recast;

    if (!table_rows_clear(rows, err))
        return false;
    rows->open.is_recast = has_former_rows;
    return true;
}

typedef bool Rewriter(FileSet *set, RewriteOrder order, Rewrite *out, Error *err);

static bool rewrite_with(TableRows *rows, Rewriter *rewriter, Error *err)
{
    RewriteOrder order = {.context = rows->context,
                          .shape = &rows->shape,
                          .keeps_lineage = rows->has_vectors,
                          .is_indexed = table_rows_wants_index(rows, &rows->shape)};
    Rewrite rewrite = {0};
    bool ok = rewriter(&rows->set, order, &rewrite, err);

    if (ok) {
        ok = add_files(rows, &rewrite.files, &rows->shape, rewrite.run, err);
        rewrite.run = NULL;
    }
    rewrite_free(&rewrite, rows->context);
    return ok;
}

static void free_gone_files(TableRows *rows)
{
    DataFileList *gone = &rows->set.gone;
    size_t kept = 0;

    if (gone->count > 0)
        key_index_let_go(rows->index);
    for (size_t i = 0; i < gone->count; i++) {
        DataFile *file = gone->items[i];

        if (file->is_merging) {
            file->is_merging = false;
            gone->items[kept++] = file;
        } else {
            data_file_free(file, rows->context);
        }
    }
    gone->count = kept;
}

bool table_rows_seal(TableRows *rows, RowDelta *out, Error *err)
{
    DeleteKind deletes = rows->shape.arrangement.deletes;

    rows->has_vectors |= deletes == DELETES_VECTOR;
    if (!rewrite_with(rows, rewrite_staged, err) ||
        (deletes == DELETES_COPY_ON_WRITE && !rewrite_with(rows, rewrite_touched, err)) ||
        !row_delta_take(&rows->open, &rows->set, rows->context,
                        rows->has_vectors ? FILED_AS_VECTORS : FILED_BY_PARTITION, err))
        return false;
    *out = rows->open;
    rows->open = (RowDelta){0};
    rows->round_number++;
    rows->scattered_count = 0;
    if (may_go_blind(rows, &rows->shape))
        forget_index(rows);
    free_gone_files(rows);
    if (rows->sharing != TABLE_OWNED)
        file_set_free(&rows->set, rows->context);
    return true;
}

bool table_rows_has_vectors(const TableRows *rows)
{
    return rows->has_vectors;
}

bool table_rows_files(TableRows *rows, FileSet **out, Error *err)
{
    CHECK(row_delta_is_empty(&rows->open));
    for (size_t i = 0; i < rows->set.files.count; i++)
        CHECK(rows->set.files.items[i]->unsealed == NULL &&
              rows->set.files.items[i]->deleted_in_round == NULL);
    *out = &rows->set;
    return know_files(rows, err);
}

bool table_rows_merge(TableRows *rows, const DataFileList *files, RowDelta *out, Error *err)
{
    DataFileList left = {0};

    data_files_sort(&rows->set.files);
    for (size_t i = 0; i < files->count; i++) {
        DataFile *file = data_files_find(&rows->set.files, files->items[i]->id);

        if (file != NULL)
            LIST_PUSH(&left, file);
    }
    bool merges = rows->shape.arrangement.deletes == DELETES_COPY_ON_WRITE && left.count > 1;

    for (size_t i = 0; merges && i < left.count; i++)
        data_file_touch(left.items[i]);
    free(left.items);
    rows->open.keeps_rows = merges;
    return !merges || table_rows_seal(rows, out, err);
}
