/* The input is read as a vector, and as the inside of one whose frame is right, so that the checks
 * behind the checksum are met. What is taken must be a sound bitmap, and survive being written. */
#include <zlib.h>

#include "codec/puffin.h"

enum {
    STEP_ROWS = 4096,
    WALKED_ROWS_MAX = 1 << 18,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void walk(const roaring_bitmap_t *rows)
{
    uint64_t count = roaring_bitmap_get_cardinality(rows);
    uint64_t seen = 0;
    int64_t last = -1;
    roaring_uint32_iterator_t iterator;
    uint32_t step[STEP_ROWS];

    roaring_init_iterator(rows, &iterator);
    for (uint32_t got; seen < WALKED_ROWS_MAX &&
                       (got = roaring_read_uint32_iterator(&iterator, step, STEP_ROWS)) > 0;) {
        for (uint32_t i = 0; i < got; last = step[i++])
            CHECK(step[i] > last && step[i] <= roaring_bitmap_maximum(rows));
        CHECK(roaring_bitmap_contains(rows, step[got - 1]));
        seen += got;
    }
    CHECK(seen == count || (seen >= WALKED_ROWS_MAX && seen < count));
}

static void parse(Slice blob)
{
    roaring_bitmap_t *rows;
    roaring_bitmap_t *again;
    PuffinWriter writer = {0};
    Buffer file = {0};
    Error err;

    if (!puffin_parse_vector(blob, &rows, &err)) {
        CHECK(err.kind == ERROR_FATAL);
        return;
    }
    walk(rows);
    uint64_t offset = puffin_add_vector(&writer, "/data", rows, &file);

    CHECK(puffin_parse_vector(slice_make(file.data + offset, file.size - offset), &again, &err));
    CHECK(roaring_bitmap_xor_cardinality(rows, again) == 0);
    roaring_bitmap_free(rows);
    roaring_bitmap_free(again);
    puffin_writer_free(&writer);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t head = __builtin_bswap32((uint32_t)size);
    uint32_t checksum = __builtin_bswap32((uint32_t)crc32_z(0, data, size));
    Buffer framed = {0};

    buffer_append(&framed, &head, sizeof head);
    buffer_append(&framed, data, size);
    buffer_append(&framed, &checksum, sizeof checksum);
    parse(slice_make(data, size));
    parse(buffer_slice(&framed));
    buffer_free(&framed);
    return 0;
}
