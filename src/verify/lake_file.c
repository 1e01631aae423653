#include "verify/lake_file.h"

#include <roaring/roaring.h>

#include "codec/parquet/reader.h"
#include "lake/cures.h"

enum {
    STEP_ROWS_MAX = 2048,
    STEP_VALUES_MAX = 32 * 1024,
};

typedef struct {
    Store *store;
    const ScanFile *file;
    const Schema *schema;
    size_t ahead_bytes;
    Buffer window;
    uint64_t window_start;
    ParquetReader *parquet;
    roaring_bitmap_t *deleted; /* NULL if no row is */
    bool is_deleted[STEP_ROWS_MAX];
} FileScan;

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    const FileScan *scan = context;
    uint64_t at = offset - scan->window_start;

    if (offset < scan->window_start || at >= scan->window.size || size > scan->window.size - at)
        return store_read(scan->store, scan->file->location, offset, out, size, err);
    memcpy(out, scan->window.data + at, size);
    return true;
}

/* At the start of a row group. `*end_row` is where to do so again. */
static bool fetch_ahead(FileScan *scan, uint64_t *end_row, Error *err)
{
    ParquetPlan plan = {.bytes_max = scan->ahead_bytes};
    ByteRange span = {UINT64_MAX, 0};

    *end_row = parquet_reader_plan_next(scan->parquet, &plan);
    for (size_t i = 0; i < plan.ranges.count; i++) {
        span.start = MIN_OF(span.start, plan.ranges.items[i].start);
        span.end = MAX_OF(span.end, plan.ranges.items[i].end);
    }
    free(plan.ranges.items);
    scan->window.size = 0;
    if (span.end <= span.start)
        return true;
    size_t size = MIN_OF(span.end - span.start, scan->ahead_bytes);

    scan->window_start = span.start;
    return store_read(scan->store, scan->file->location, span.start,
                      buffer_extend(&scan->window, size), size, err);
}

static void mark_deleted(FileScan *scan, uint64_t first_row, size_t count)
{
    for (size_t i = 0; scan->deleted != NULL && i < count; i++)
        scan->is_deleted[i] = first_row + i <= UINT32_MAX &&
                              roaring_bitmap_contains(scan->deleted, (uint32_t)(first_row + i));
}

static bool check_implied(const FileScan *scan, const Batch *rows, Error *err)
{
    for (size_t i = 0; i < scan->file->implied_count; i++) {
        const Field *field = schema_find_id(scan->schema, scan->file->implied_ids[i]);

        if (field != NULL && rows->columns[field - scan->schema->fields].absent_count > 0) {
            error_set(err, ERROR_FATAL, LEAVES_OUT_PARTITION, field->name);
            return error_hint(err, CURE_REWRITE);
        }
    }
    return true;
}

static bool visit_rows(FileScan *scan, Batch *rows, FileVisitor visitor, Error *err)
{
    uint64_t row_count = parquet_reader_row_count(scan->parquet);
    size_t step = MIN_OF(STEP_VALUES_MAX / rows->column_count + 1, STEP_ROWS_MAX);
    uint64_t end_row = 0;

    for (uint64_t done = 0; done < row_count; done += rows->count) {
        batch_clear(rows);
        if ((done == end_row && !fetch_ahead(scan, &end_row, err)) ||
            !parquet_reader_next(scan->parquet, MIN_OF(step, end_row - done), rows, err) ||
            !check_implied(scan, rows, err))
            return false;
        CHECK(rows->count > 0);
        mark_deleted(scan, done, rows->count);
        if (!visitor.on_rows(visitor.context, rows, scan->is_deleted, err))
            return false;
    }
    return true;
}

bool lake_file_read(Store *store, const ScanFile *file, const Schema *schema, size_t ahead_bytes,
                    FileVisitor visitor, Error *err)
{
    FileScan scan = {.store = store, .file = file, .schema = schema, .ahead_bytes = ahead_bytes};
    ParquetSource source = {read_bytes, &scan, file->bytes};
    Batch rows;

    if (file->deleted.size > 0)
        scan.deleted = memory_require(roaring_bitmap_portable_deserialize_safe(
            (const char *)file->deleted.data, file->deleted.size));
    batch_init(&rows, schema);
    bool ok = parquet_reader_open(source, schema, &scan.parquet, err) &&
              visit_rows(&scan, &rows, visitor, err);

    batch_free(&rows);
    parquet_reader_free(scan.parquet);
    if (scan.deleted != NULL)
        roaring_bitmap_free(scan.deleted);
    buffer_free(&scan.window);
    if (!ok && err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_RETRY;
    return ok || error_wrap(err, "reading %s", file->location);
}
