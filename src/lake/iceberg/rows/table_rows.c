#include "lake/iceberg/rows/table_rows.h"

#include <xxhash.h>

#include "lake/iceberg/files/file_set.h"
#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/index/reindex.h"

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
    SchemaTrail schemas;
    RunFolder index_folder; /* the shape's, which a merge may read while that is replaced */
    KeyIndex *index;
    FileSet set;
    Knowledge knowledge;
    bool removes_all;
};

TableRows *table_rows_create(const TableContext *context, TableSharing sharing)
{
    const LakeOptions *options = context->options;
    const char *uuid = ledger_uuid(context->ledger);
    TableRows *rows = NEW(TableRows);

    rows->context = context;
    rows->sharing = sharing;
    /* The uuid is random and lasts as long as the table, which is all that a seed needs. */
    rows->seed = XXH3_64bits(uuid, strlen(uuid));
    run_folder_init(&rows->folder, options->cache_folder, uuid, rows->seed);
    table_rows_init_shape(rows, ledger_schema(context->ledger), ledger_arrangement(context->ledger),
                          &rows->shape);
    rows->index_folder = rows->shape.folder;
    rows->index = key_index_create(&rows->index_folder, options->background, context->cancel);
    return rows;
}

void table_rows_free(TableRows *rows)
{
    key_index_free(rows->index);
    file_set_free(&rows->set, rows->context);
    schema_trail_free(&rows->schemas);
    row_shape_free(&rows->shape);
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

DataWriter *table_rows_writer(const TableRows *rows, RowShape *shape)
{
    size_t key_bytes = context_work_bytes(rows->context, WORK_KEYS);

    if (rows->sharing == TABLE_SHARED)
        return data_writer_create(rows->context, shape, NULL);
    return data_writer_create(rows->context, shape,
                              run_builder_create(&shape->folder, &shape->codec, key_bytes));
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
    if (rows->knowledge >= KNOWN_FILES || rows->sharing == TABLE_SHARED)
        return true;
    if (!know_list(rows, err))
        return false;
    rows->knowledge = KNOWN_FILES;
    data_files_sort(&rows->set.files);
    return key_index_tidy(rows->index, &rows->set.files, err);
}

static bool know_keys(TableRows *rows, Error *err)
{
    const DataFileList *files = &rows->set.files;

    if (rows->knowledge == KNOWN_KEYS)
        return true;
    if (!know_files(rows, err) || !file_set_read_deletes(&rows->set, rows->context, err) ||
        !key_index_recover(rows->index, files, err) ||
        !reindex_files(rows->context, &rows->shape.codec, &rows->shape.folder, files, rows->index,
                       err))
        return false;
    rows->knowledge = KNOWN_KEYS;
    return true;
}

/* The index is left alone: its work needs a core and memory, and does not wait. */
bool table_rows_warm(TableRows *rows, bool will_search, size_t memory_bytes, Error *err)
{
    if (!know_list(rows, err))
        return false;
    return !will_search || rows->knowledge == KNOWN_KEYS ||
           file_set_read_small_deletes(&rows->set, rows->context, memory_bytes / 2, err);
}

/* The next search then reads the keys of the files that no run serves. */
static void note_unindexed(TableRows *rows)
{
    if (rows->knowledge == KNOWN_KEYS)
        rows->knowledge = KNOWN_FILES;
}

/* The files stay as they are, and are read by field id. Only their keys may be spelled anew. */
bool table_rows_evolve(TableRows *rows, const Schema *schema, const Arrangement *arrangement,
                       Error *err)
{
    DataFileList *files = &rows->set.files;
    RowShape next;

    if (schema_equal(schema, &rows->shape.schema))
        return true;
    CHECK((rows->removes_all && files->count == 0) || schema_evolves(&rows->shape.schema, schema));
    if (!ledger_reserve_ids(rows->context->ledger, schema, err))
        return false;
    table_rows_init_shape(rows, schema, arrangement, &next);
    bool ok = true;

    if (next.codec.definition != rows->shape.codec.definition) {
        ok = key_index_clear(rows->index, err);
        for (size_t i = 0; i < files->count; i++)
            files->items[i]->is_indexed = false;
        note_unindexed(rows);
        rows->index_folder.key_definition = next.codec.definition;
    }
    row_shape_free(&rows->shape);
    rows->shape = next;
    schema_trail_add(&rows->schemas, &next.schema);
    return ok;
}

/* The table must record every id that its files hold, so that none is given out again. */
static bool admit_schema(TableRows *rows, const Schema *schema, Error *err)
{
    if (schema_equal(schema, &rows->shape.schema))
        return true;
    CHECK(rows->sharing == TABLE_OWNED && schema_evolves(schema, &rows->shape.schema));
    schema_trail_add(&rows->schemas, schema);
    schema_trail_add(&rows->schemas, &rows->shape.schema);
    return ledger_reserve_ids(rows->context->ledger, schema, err);
}

bool table_rows_adopt(TableRows *rows, DataWriter *writer, Error *err)
{
    const RowShape *shape = data_writer_shape(writer);

    if (!admit_schema(rows, &shape->schema, err) || !know_files(rows, err))
        return false;
    Run *run = data_writer_hand_over(writer, &rows->set.files);

    if (shape->codec.definition == rows->shape.codec.definition)
        return run == NULL || key_index_add(rows->index, run, err);
    run_remove(run);
    note_unindexed(rows);
    return true;
}

bool table_rows_probe(TableRows *rows, KeyProbe *probes, size_t count, ProbeVisit *visit,
                      void *context, Error *err)
{
    if (count == 0)
        return true;
    if (!know_keys(rows, err))
        return false;
    key_index_probe(rows->index, probes, count, visit, context);
    return true;
}

bool table_rows_clear(TableRows *rows, Error *err)
{
    if (!key_index_clear(rows->index, err))
        return false;
    file_set_free(&rows->set, rows->context);
    rows->knowledge = KNOWN_KEYS;
    rows->removes_all = true;
    if (rows->schemas.list.count > 1) {
        schema_trail_free(&rows->schemas);
        schema_trail_add(&rows->schemas, &rows->shape.schema);
    }
    return true;
}

/* A file that this round both wrote and emptied need never be seen. */
static void drop_if_emptied(TableRows *rows, DataFile *file)
{
    if (file->unsealed == NULL || file->live_count > 0)
        return;
    written_file_remove(file->unsealed, rows->context);
    file->unsealed = NULL;
    data_file_end_round(file);
}

/* `*out` stays NULL if the round deleted nothing. */
static bool write_deletes(TableRows *rows, WrittenFile **out, Error *err)
{
    DataFileList targets = {0};

    for (size_t i = 0; i < rows->set.files.count; i++) {
        DataFile *file = rows->set.files.items[i];

        drop_if_emptied(rows, file);
        if (file->deleted_in_round != NULL)
            LIST_PUSH(&targets, file);
    }
    bool ok = targets.count == 0 || position_deletes_write(rows->context, &targets, out, err);

    free(targets.items);
    return ok;
}

bool table_rows_seal(TableRows *rows, RowDelta *out, Error *err)
{
    WrittenFile *deletes = NULL;

    if (!write_deletes(rows, &deletes, err))
        return false;
    *out = (RowDelta){.removes_all = rows->removes_all, .schemas = rows->schemas};
    rows->schemas = (SchemaTrail){0};
    rows->removes_all = false;
    for (size_t i = 0; i < rows->set.files.count; i++) {
        DataFile *file = rows->set.files.items[i];

        if (file->unsealed != NULL)
            LIST_PUSH(&out->files, file->unsealed);
        file->unsealed = NULL;
        data_file_end_round(file);
    }
    if (deletes != NULL)
        LIST_PUSH(&out->files, deletes);
    if (rows->sharing == TABLE_SHARED)
        file_set_free(&rows->set, rows->context);
    return true;
}
