#include "lake/iceberg/files/file_reader.h"

#include <inttypes.h>

#include "base/errand.h"
#include "lake/iceberg/metadata/partition.h"
#include "store/remote.h"

#define WHOLE_BYTES_MAX MIB
#define TAIL_BYTES (256 * KIB) /* holds the footer, and most often the offset indexes */

/* Each gets `ahead_bytes` divided by its number. The rest is for the tail and the pages. */
enum {
    SHARE_INDEXES = 4,
    SHARE_UNPLANNED = 4, /* for what is too large to plan, as a long chunk with no offset index */
};

static bool is_remote(const FileReader *reader)
{
    return store_is_remote(reader->held.store);
}

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    FileReader *reader = context;
    size_t ahead_bytes = is_remote(reader) ? reader->ahead_bytes / SHARE_UNPLANNED : 0;

    return held_ranges_read(&reader->held, offset, out, size, MIN_OF(ahead_bytes, MIB), err);
}

static void explain_missing(Ledger *ledger, Error *err)
{
    bool stale;

    if (!ledger_is_stale(ledger, &stale, err))
        return;
    if (stale)
        error_set(err, ERROR_RETRY, "another engine has removed the file");
    else
        error_set(err, ERROR_FATAL, "the table lists this file, but it is missing");
}

bool file_blame(const TableContext *context, const LiveFile *file, Error *err)
{
    if (err->kind == ERROR_NOT_FOUND && context->ledger != NULL)
        explain_missing(context->ledger, err);
    if (err->kind == ERROR_FATAL && err->hint[0] == '\0') {
        if (context->ledger != NULL)
            (void)ledger_hint_copy(context->ledger, "restore that file from a backup, or ", err);
        else
            error_format_hint(err, "restore that file from a backup");
    }
    return error_wrap(err, "reading %s", file->location);
}

bool file_reader_blame(const FileReader *reader, Error *err)
{
    return file_blame(reader->context, reader->read.file, err);
}

bool file_may_read(const TableContext *context, Error *err)
{
    return context->ledger != NULL ? context_may_go_on(context, err) : errand_check(err);
}

/* The most that the pieces may take together. */
static size_t room(const FileReader *reader)
{
    return reader->ahead_bytes - reader->ahead_bytes / SHARE_UNPLANNED;
}

static uint64_t wanted_count(const FileReader *reader)
{
    return reader->read.rows != NULL ? reader->read.row_count : reader->read.file->row_count;
}

static bool fetch_tail(FileReader *reader, Error *err)
{
    uint64_t end = reader->read.file->file_bytes;
    bool is_whole = end <= MIN_OF(reader->ahead_bytes, WHOLE_BYTES_MAX);
    size_t size = is_whole ? end : MIN_OF(reader->ahead_bytes / 4, TAIL_BYTES);
    ByteRange tail = {end - size, end};

    if (is_whole)
        reader->fetched_count = wanted_count(reader);
    if (!held_ranges_fetch(&reader->held, &(ByteRanges){&tail, 1, 1}, size, err))
        return false;
    reader->tail_piece_count = reader->held.pieces.count;
    return true;
}

static ParquetPlan start_plan(const FileReader *reader)
{
    return (ParquetPlan){.bytes_max = room(reader) - MIN_OF(room(reader), reader->held.size)};
}

static bool fetch_groups(FileReader *reader, Error *err)
{
    ParquetPlan plan = start_plan(reader);

    reader->fetched_count = parquet_reader_plan_next(reader->parquet, &plan);
    bool ok = held_ranges_fetch(&reader->held, &plan.ranges, room(reader), err);

    free(plan.ranges.items);
    return ok;
}

static bool fetch_pages(FileReader *reader, Error *err)
{
    const uint64_t *rows = reader->read.rows + reader->first_row;
    size_t count = reader->read.row_count - reader->first_row;
    ParquetPlan indexes = {.bytes_max = reader->ahead_bytes / SHARE_INDEXES};

    parquet_reader_plan_indexes(reader->parquet, rows, count, &indexes);
    bool ok = held_ranges_fetch(&reader->held, &indexes.ranges,
                                reader->held.size + indexes.bytes_max, err);
    ParquetPlan pages = start_plan(reader);

    ok = ok && parquet_reader_plan_pages(reader->parquet, rows, &count, &pages, err) &&
         held_ranges_fetch(&reader->held, &pages.ranges, room(reader), err);
    reader->fetched_count = reader->first_row + count;
    free(indexes.ranges.items);
    free(pages.ranges.items);
    return ok;
}

static bool fetch_ahead(FileReader *reader, Error *err)
{
    if (reader->first_row < reader->fetched_count || reader->first_row == wanted_count(reader))
        return true;
    held_ranges_keep(&reader->held, reader->tail_piece_count);
    return reader->read.rows != NULL ? fetch_pages(reader, err) : fetch_groups(reader, err);
}

static bool open_parquet(FileReader *reader, Error *err)
{
    const LiveFile *file = reader->read.file;
    ParquetSource source = {.read = read_bytes, .context = reader, .size = file->file_bytes};
    ParquetReader *parquet;

    if (!parquet_reader_open(source, reader->read.schema, &parquet, err))
        return false;
    reader->parquet = parquet;
    if (parquet_reader_row_count(parquet) != file->row_count)
        return error_set(err, ERROR_FATAL, "it has %" PRIu64 " rows, but the table says %" PRIu64,
                         parquet_reader_row_count(parquet), file->row_count);
    return true;
}

bool file_reader_open(FileReader *reader, const TableContext *context, FileRead read,
                      size_t ahead_bytes, Error *err)
{
    *reader = (FileReader){
        .context = context,
        .read = read,
        .ahead_bytes = ahead_bytes,
        .held = {.store = context->options->store,
                 .location = read.file->location,
                 .object_bytes = read.file->file_bytes},
    };
    batch_init(&reader->rows, read.schema);
    if (!file_may_read(context, err))
        return false;
    if (!is_remote(reader)) {
        reader->fetched_count = wanted_count(reader);
        return open_parquet(reader, err) || file_reader_blame(reader, err);
    }
    if (!fetch_tail(reader, err) || !open_parquet(reader, err) || !fetch_ahead(reader, err))
        return file_reader_blame(reader, err);
    /* What did not fit now may fit when the reader has been given more room. */
    if (reader->held.pieces.count == reader->tail_piece_count &&
        reader->held.size < read.file->file_bytes)
        reader->fetched_count = 0;
    return true;
}

void file_reader_close(FileReader *reader)
{
    parquet_reader_free(reader->parquet);
    held_ranges_free(&reader->held);
    batch_free(&reader->rows);
}

static bool read_rows(FileReader *reader, size_t rows_max, Error *err)
{
    if (reader->read.rows == NULL)
        return parquet_reader_next(reader->parquet, rows_max, &reader->rows, err);
    return parquet_reader_take(reader->parquet, reader->read.rows + reader->first_row,
                               MIN_OF(rows_max, reader->fetched_count - reader->first_row),
                               &reader->rows, err);
}

/* A file may leave out a column that it is partitioned by, which must not pass for NULL. */
static bool check_implied(const FileReader *reader, Error *err)
{
    const Schema *schema = reader->read.schema;
    PartitionParts parts;

    partition_unpack(reader->read.file->partition, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        const Field *field = schema_find_id(schema, parts.terms[i].field_id);

        if (field == NULL || parts.terms[i].transform.kind != TRANSFORM_IDENTITY ||
            parts.values[i].is_null ||
            reader->rows.columns[field - schema->fields].absent_count == 0)
            continue;
        error_set(err, ERROR_DECISION, LEAVES_OUT_PARTITION, field->name);
        return error_hint(err, CURE_REWRITE);
    }
    return true;
}

bool file_reader_next(FileReader *reader, size_t rows_max, Error *err)
{
    reader->first_row += reader->rows.count;
    batch_clear(&reader->rows);
    if (!file_may_read(reader->context, err))
        return false;
    return (fetch_ahead(reader, err) && read_rows(reader, rows_max, err) &&
            check_implied(reader, err)) ||
           file_reader_blame(reader, err);
}
