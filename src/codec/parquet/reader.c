/* A batch must have the same rows in every column, yet the size of a string or list is known only
 * once it is decoded. So those columns are read first, each stopping at its share of the batch's
 * bytes, and the rows that some read beyond the shortest are set aside for the next batch. The
 * leaves of a nested column are read aside in any case, and grafted onto it from there. */
#include "codec/parquet/reader.h"

#include <inttypes.h>

#include "codec/parquet/chunk_reader.h"
#include "codec/parquet/graft.h"
#include "codec/parquet/read_plan.h"

#define BATCH_BYTES (8 * MIB)
#define AHEAD_BYTES_TOTAL (4 * MIB)
#define AHEAD_BYTES_MIN (4 * KIB)
#define AHEAD_BYTES_MAX MIB
#define VALUE_BYTES_MAX ((size_t)INT32_MAX)

typedef struct {
    const Leaf *leaf;
    size_t position; /* of the field in the schema */
    ChunkReader chunks;
    Column aside;
    size_t aside_used;
} ColumnReader;

struct ParquetReader {
    const Schema *schema;
    PageSource file;
    Footer footer;
    ColumnReader *columns; /* one for each leaf */
    size_t column_count;
    size_t batch_rows_max;
    size_t column_bytes_max;
    size_t group; /* these two are where parquet_reader_next goes on */
    uint64_t row;
    Error *failure;
};

static void size_batches(ParquetReader *reader)
{
    size_t row_bytes = 1;
    size_t varying_count = 0;

    for (size_t i = 0; i < reader->schema->count; i++) {
        Type type = reader->schema->fields[i].type;
        size_t width = type_is_nested(type) ? sizeof(Int128) : type_width(type);
        size_t leaf_count = type_leaf_count(type);

        row_bytes += leaf_count * (sizeof(uint8_t) + (width > 0 ? width : sizeof(uint32_t)));
        varying_count += type_width(type) == 0 ? leaf_count : 0;
    }
    reader->batch_rows_max = BATCH_BYTES / row_bytes + 1;
    reader->column_bytes_max = BATCH_BYTES / MAX_OF(varying_count, (size_t)1) + 1;
}

static size_t column_ahead_bytes(size_t total, size_t column_count)
{
    size_t share = MIN_OF(total, AHEAD_BYTES_TOTAL) / MAX_OF(column_count, (size_t)1);

    return MIN_OF(MAX_OF(share, AHEAD_BYTES_MIN), AHEAD_BYTES_MAX);
}

static void create_columns(ParquetReader *reader)
{
    size_t count = reader->footer.schema.leaf_count;
    size_t ahead_bytes = column_ahead_bytes(AHEAD_BYTES_TOTAL, count);

    reader->columns = NEW_ARRAY(ColumnReader, count);
    reader->column_count = count;
    for (size_t i = 0; i < count; i++) {
        const Leaf *leaf = &reader->footer.schema.leaves[i];
        ColumnReader *column = &reader->columns[i];

        column->leaf = leaf;
        column->position = (size_t)(leaf->field - reader->schema->fields);
        chunk_reader_init(&column->chunks, leaf, &reader->file, ahead_bytes);
        if (type_is_nested(leaf->spine))
            column_init(&column->aside, leaf->spine);
    }
}

bool parquet_reader_open(ParquetSource source, const Schema *schema, ParquetReader **out,
                         Error *err)
{
    ParquetReader *reader = NEW(ParquetReader);

    *out = NULL;
    reader->schema = schema;
    reader->file = (PageSource){.source = source, .value_bytes_max = VALUE_BYTES_MAX};
    if (!footer_read(&source, schema, &reader->footer, err)) {
        parquet_reader_free(reader);
        return false;
    }
    size_batches(reader);
    create_columns(reader);
    *out = reader;
    return true;
}

uint64_t parquet_reader_row_count(const ParquetReader *reader)
{
    return reader->footer.row_count;
}

void parquet_reader_limit_values(ParquetReader *reader, size_t bytes_max)
{
    reader->file.value_bytes_max = MIN_OF(bytes_max, VALUE_BYTES_MAX);
}

void parquet_reader_limit_ahead(ParquetReader *reader, size_t bytes_max)
{
    for (size_t i = 0; i < reader->column_count; i++)
        reader->columns[i].chunks.ahead_bytes = column_ahead_bytes(bytes_max, reader->column_count);
}

static void open_group(ParquetReader *reader, const RowGroup *group)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->columns[i].chunks.group != group)
            chunk_reader_open(&reader->columns[i].chunks, group, &group->chunks[i]);
    }
}

static bool column_failed(const ColumnReader *column, Error *err)
{
    return error_wrap(err, "reading Parquet column \"%s\"", column->leaf->field->name);
}

static bool has_absent_from(const Column *column, size_t first)
{
    return column->absent_count > 0 &&
           memchr(column->states.data + first, VALUE_NULL, column->count - first) != NULL;
}

/* Checks the `count` new rows, and fills the columns and members that the file lacks. */
static bool end_rows(const ParquetReader *reader, size_t count, Batch *out, Error *err)
{
    for (size_t i = 0; i < out->column_count; i++) {
        const Field *field = &reader->schema->fields[i];
        Column *column = &out->columns[i];

        graft_finish(column);
        while (column->count < out->count + count)
            column_append_absent(column, VALUE_NULL);
        if (field->required && has_absent_from(column, out->count))
            return error_set(err, ERROR_FATAL,
                             "the Parquet file has a NULL in the required column \"%s\"",
                             field->name);
    }
    out->count += count;
    return true;
}

static void drop_partial_rows(Batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++)
        column_truncate(&batch->columns[i], batch->count);
}

/* Appends between one and `*count` rows, and lowers `*count` to their number. */
static bool read_varying(const ParquetReader *reader, ColumnReader *column, size_t *count,
                         Column *out, Error *err)
{
    size_t first = out->count;

    if (column->aside_used == column->aside.count) {
        column_free(&column->aside);
        column->aside_used = 0;
        if (!chunk_reader_next(&column->chunks, *count, reader->column_bytes_max, out, err))
            return column_failed(column, err);
    }
    while (column->aside_used < column->aside.count && out->count - first < *count)
        column_append_from(out, &column->aside, column->aside_used++);
    *count = out->count - first;
    return true;
}

static void set_aside(ColumnReader *column, Column *out, size_t kept)
{
    if (column->aside.count > 0) {
        column->aside_used -= out->count - kept;
    } else if (out->count > kept) {
        column_init(&column->aside, out->type);
        for (size_t row = kept; row < out->count; row++)
            column_append_from(&column->aside, out, row);
    }
    column_truncate(out, kept);
}

/* Makes sure that rows are aside, and lowers `*count` to their number. */
static bool read_spine(const ParquetReader *reader, ColumnReader *column, size_t *count, Error *err)
{
    if (column->aside_used == column->aside.count) {
        if (column_size(&column->aside) > 2 * reader->column_bytes_max)
            column_release(&column->aside);
        column_truncate(&column->aside, 0);
        column->aside_used = 0;
        if (!chunk_reader_next(&column->chunks, *count, reader->column_bytes_max, &column->aside,
                               err))
            return column_failed(column, err);
    }
    *count = MIN_OF(*count, column->aside.count - column->aside_used);
    return true;
}

static bool read_columns(ParquetReader *reader, size_t *count, Batch *out, Error *err)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        ColumnReader *column = &reader->columns[i];
        Column *values = &out->columns[column->position];

        if (values->width == 0 &&
            !(type_is_nested(values->type) ? read_spine(reader, column, count, err)
                                           : read_varying(reader, column, count, values, err)))
            return false;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        ColumnReader *column = &reader->columns[i];
        Column *values = &out->columns[column->position];
        bool ok = true;

        if (values->width > 0) {
            ok = chunk_reader_next(&column->chunks, *count, BATCH_BYTES, values, err);
        } else if (type_is_nested(values->type)) {
            ok = graft_leaf(values, column->leaf, &column->aside,
                            (GraftRows){column->aside_used, *count, out->count}, err);
            column->aside_used += *count;
        } else {
            set_aside(column, values, out->count + *count);
        }
        if (!ok)
            return column_failed(column, err);
    }
    return true;
}

bool parquet_reader_next(ParquetReader *reader, size_t rows_max, Batch *out, Error *err)
{
    CHECK(rows_max > 0 && out->column_count == reader->schema->count);
    if (reader->failure != NULL) {
        *err = *reader->failure;
        return false;
    }
    if (reader->group == reader->footer.groups.count)
        return true;
    const RowGroup *group = &reader->footer.groups.items[reader->group];
    size_t count = MIN_OF(MIN_OF(rows_max, reader->batch_rows_max), group->row_count - reader->row);

    open_group(reader, group);
    if (!read_columns(reader, &count, out, err) || !end_rows(reader, count, out, err)) {
        drop_partial_rows(out);
        reader->failure = NEW(Error);
        *reader->failure = *err;
        return false;
    }
    reader->row += count;
    if (reader->row == group->row_count) {
        reader->group++;
        reader->row = 0;
    }
    return true;
}

/* The rows become those of `out` from `base` on. */
static bool take_column(ColumnReader *column, const uint64_t *rows, size_t count, size_t base,
                        Column *out, Error *err)
{
    if (!type_is_nested(out->type))
        return chunk_reader_take(&column->chunks, rows, count, out, err);
    bool ok = chunk_reader_take(&column->chunks, rows, count, &column->aside, err) &&
              graft_leaf(out, column->leaf, &column->aside, (GraftRows){0, count, base}, err);

    column_release(&column->aside);
    return ok;
}

static bool take_columns(ParquetReader *reader, const uint64_t *rows, size_t count, Batch *out,
                         Error *err)
{
    size_t base = out->count;

    for (const RowGroup *group = reader->footer.groups.items; count > 0; group++) {
        size_t inside = 0;

        while (inside < count && rows[inside] < group->first_row + group->row_count)
            inside++;
        if (inside == 0)
            continue;
        open_group(reader, group);
        for (size_t i = 0; i < reader->column_count; i++) {
            ColumnReader *column = &reader->columns[i];

            if (!take_column(column, rows, inside, base, &out->columns[column->position], err)) {
                column->chunks.group = NULL;
                return column_failed(column, err);
            }
        }
        rows += inside;
        count -= inside;
        base += inside;
    }
    return true;
}

bool parquet_reader_take(ParquetReader *reader, const uint64_t *rows, size_t count, Batch *out,
                         Error *err)
{
    CHECK(out->column_count == reader->schema->count);
    for (size_t i = 1; i < count; i++)
        CHECK(rows[i - 1] < rows[i]);
    if (count > 0 && rows[count - 1] >= reader->footer.row_count)
        return error_set(err, ERROR_FATAL,
                         "the Parquet file has %" PRIu64 " rows, and so no row %" PRIu64,
                         reader->footer.row_count, rows[count - 1]);
    if (take_columns(reader, rows, count, out, err) && end_rows(reader, count, out, err))
        return true;
    drop_partial_rows(out);
    return false;
}

uint64_t parquet_reader_plan_next(const ParquetReader *reader, ParquetPlan *plan)
{
    return read_plan_groups(&reader->footer, reader->group, plan);
}

void parquet_reader_plan_indexes(const ParquetReader *reader, const uint64_t *rows, size_t count,
                                 ParquetPlan *plan)
{
    read_plan_indexes(&reader->footer, rows, count, plan);
}

bool parquet_reader_plan_pages(const ParquetReader *reader, const uint64_t *rows, size_t *count,
                               ParquetPlan *plan, Error *err)
{
    return read_plan_pages(&reader->file.source, &reader->footer, rows, count, plan, err);
}

void parquet_reader_free(ParquetReader *reader)
{
    if (reader == NULL)
        return;
    for (size_t i = 0; i < reader->column_count; i++) {
        chunk_reader_free(&reader->columns[i].chunks);
        column_free(&reader->columns[i].aside);
    }
    free(reader->columns);
    footer_free(&reader->footer);
    decompressor_free(&reader->file.decompressor);
    free(reader->failure);
    free(reader);
}
