/* Each file's bitmap is spread into a plain row of bits by the first thread that scans the file. */
#include "query/engine/deletes.h"

#include <roaring/roaring.h>

#include "base/thread.h"

enum {
    SPREAD_BATCH = 1024
};

typedef struct {
    Slice bitmap;
    Mutex mutex;
    bool is_spread;
    uint8_t *bits;
    uint64_t bit_count; /* a multiple of 8; no later row is deleted */
} FileDeletes;

typedef struct {
    FileDeletes *files;
    size_t count;
} ScanDeletes;

static ScanDeletes *scans;
static size_t scan_count;

void deletes_use(const DeleteSet *sets, size_t count)
{
    scans = NEW_ARRAY(ScanDeletes, count);
    scan_count = count;
    for (size_t i = 0; i < count; i++) {
        scans[i] = (ScanDeletes){NEW_ARRAY(FileDeletes, sets[i].count), sets[i].count};
        for (size_t j = 0; j < sets[i].count; j++) {
            scans[i].files[j].bitmap = sets[i].files[j];
            mutex_init(&scans[i].files[j].mutex);
        }
    }
}

void deletes_drop(void)
{
    for (size_t i = 0; i < scan_count; i++) {
        for (size_t j = 0; j < scans[i].count; j++) {
            mutex_destroy(&scans[i].files[j].mutex);
            free(scans[i].files[j].bits);
        }
        free(scans[i].files);
    }
    free(scans);
    scans = NULL;
    scan_count = 0;
}

static bool spread(FileDeletes *file)
{
    roaring_bitmap_t *bitmap = roaring_bitmap_portable_deserialize_safe(
        (const char *)file->bitmap.data, file->bitmap.size);
    roaring_uint32_iterator_t iterator;
    uint32_t rows[SPREAD_BATCH];

    if (bitmap == NULL)
        return false;
    uint32_t last = roaring_bitmap_maximum(bitmap);
    uint8_t *bits = NEW_ARRAY(uint8_t, last / 8 + 1);

    roaring_init_iterator(bitmap, &iterator);
    for (uint32_t count; (count = roaring_read_uint32_iterator(&iterator, rows, SPREAD_BATCH)) > 0;)
        for (uint32_t i = 0; i < count && rows[i] <= last; i++)
            bits[rows[i] / 8] |= (uint8_t)(1 << rows[i] % 8);
    roaring_bitmap_free(bitmap);
    file->bits = bits;
    file->bit_count = ((uint64_t)last / 8 + 1) * 8;
    return true;
}

static const FileDeletes *find_file(int32_t scan, uint64_t index, SqlError *err)
{
    if ((size_t)scan >= scan_count || index >= scans[scan].count) {
        sql_error_format(err, SQLSTATE_INTERNAL, "a file's deletes were not given to the engine");
        return NULL;
    }
    FileDeletes *file = &scans[scan].files[index];

    mutex_lock(&file->mutex);
    bool ok = file->is_spread = file->is_spread || file->bitmap.size == 0 || spread(file);

    mutex_unlock(&file->mutex);
    if (!ok)
        sql_error_format(err, SQLSTATE_DATA_CORRUPTED, "a file's deletes are damaged");
    return ok ? file : NULL;
}

static void test_rows(const FileDeletes *file, const uint64_t *rows, size_t count,
                      uint8_t *restrict is_live)
{
    const uint8_t *bits = file->bits;
    uint64_t bit_count = file->bit_count;

    for (size_t i = 0; i < count; i++)
        is_live[i] = rows[i] >= bit_count || (bits[rows[i] / 8] >> rows[i] % 8 & 1) == 0;
}

/* Whether every value equals the one before it. */
static bool is_constant(const Vector *vector, size_t count)
{
    return memcmp(vector->data, (const uint8_t *)vector->data + vector->width,
                  (count - 1) * vector->width) == 0;
}

static bool live(const Invocation *call, const Vector *arguments, size_t count, Vector *result,
                 SqlError *err)
{
    const int32_t *sets = arguments[0].data;
    const uint64_t *indexes = arguments[1].data;
    const uint64_t *rows = arguments[2].data;
    /* Straight from a scan, a batch is of one file. */
    bool is_one_file = count > 0 && result->validity == NULL && is_constant(&arguments[0], count) &&
                       is_constant(&arguments[1], count);
    size_t step = is_one_file ? count : 1;

    (void)call;
    for (size_t i = 0; i < count; i += step) {
        if (vector_is_null(result, i))
            continue;
        const FileDeletes *file = find_file(sets[i], indexes[i], err);

        if (file == NULL)
            return false;
        test_rows(file, rows + i, step, (uint8_t *)result->data + i);
    }
    return true;
}

/* DuckDB filters on a comparison without branching, and on a BOOLEAN with a branch for each row. */
static const Function functions[] = {
    {"wb_live", "INTEGER,UBIGINT,BIGINT", "TINYINT", .vector = live, .takes_any_value = true},
};

const FunctionTable delete_functions = FUNCTION_TABLE(functions);
