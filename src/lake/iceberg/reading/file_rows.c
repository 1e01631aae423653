#include "lake/iceberg/reading/file_rows.h"

#include "base/errand.h"
#include "codec/parquet/reader.h"

/* Many files are read side by side. A larger one is read page by page. */
#define WHOLE_BYTES_MAX (8 * MIB)

enum {
    STEP_ROWS = 512 /* each row of a delete file repeats a path */
};

typedef struct {
    Store *store;
    const LiveFile *file;
    Buffer whole;
} Origin;

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    const Origin *origin = context;

    if (offset >= origin->whole.size || size > origin->whole.size - offset)
        return store_read(origin->store, origin->file->location, offset, out, size, err);
    memcpy(out, origin->whole.data + offset, size);
    return true;
}

static bool visit_all(ParquetReader *parquet, const Schema *schema, FileRowsVisit *visit,
                      void *context, Error *err)
{
    Batch rows;
    bool ok;

    batch_init(&rows, schema);
    do {
        batch_clear(&rows);
        ok = errand_check(err) && parquet_reader_next(parquet, STEP_ROWS, &rows, err) &&
             visit(context, &rows, err);
    } while (ok && rows.count > 0);
    batch_free(&rows);
    return ok;
}

bool file_rows_read(Store *store, const LiveFile *file, const Schema *schema, FileRowsVisit *visit,
                    void *context, Error *err)
{
    Origin origin = {.store = store, .file = file};
    ParquetSource source = {read_bytes, &origin, file->file_bytes};
    ParquetReader *parquet = NULL;
    bool ok = (file->file_bytes > WHOLE_BYTES_MAX ||
               store_get(store, file->location, WHOLE_BYTES_MAX, &origin.whole, err)) &&
              parquet_reader_open(source, schema, &parquet, err) &&
              (parquet_reader_row_count(parquet) == file->row_count ||
               error_set(err, ERROR_FATAL, "it has not as many rows as the table says")) &&
              visit_all(parquet, schema, visit, context, err);

    parquet_reader_free(parquet);
    buffer_free(&origin.whole);
    return ok || error_wrap(err, "reading %s", file->location);
}
