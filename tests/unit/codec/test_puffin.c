/* Deletion vectors, byte by byte. tests/query/test_deletes.py has other writers and readers. */
#include <jansson.h>
#include <zlib.h>

#include "codec/puffin.h"
#include "support/assertions.h"

#define MAGIC "D1D33964"
#define ONE_LOW MAGIC "0100000000000000 00000000"
#define TWO_LOW MAGIC "0200000000000000 00000000"
#define ONE_AND_THREE "3A300000 01000000 00000100 10000000 01000300"
#define NO_ROWS "3A300000 00000000"

static Error err;

/* With its size and its checksum. */
static Buffer blob_of(const char *hex)
{
    Buffer blob = {0};

    (void)buffer_extend(&blob, sizeof(uint32_t));
    for (const char *at = hex; *at != '\0'; at += *at == ' ' ? 1 : 2)
        if (*at != ' ')
            buffer_append_byte(&blob, (uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16));
    size_t size = blob.size - sizeof(uint32_t);
    uint32_t checksum = (uint32_t)crc32_z(0, blob.data + sizeof(uint32_t), size);

    memcpy(blob.data, &(uint32_t){__builtin_bswap32((uint32_t)size)}, sizeof(uint32_t));
    buffer_append(&blob, &(uint32_t){__builtin_bswap32(checksum)}, sizeof checksum);
    return blob;
}

/* Frees the bitmap. */
static void assert_reads(const char *hex, roaring_bitmap_t *expected)
{
    Buffer blob = blob_of(hex);
    roaring_bitmap_t *rows;

    ASSERT_SUCCEEDS(puffin_parse_vector(buffer_slice(&blob), &rows, &err));
    assert_int_equal(roaring_bitmap_xor_cardinality(rows, expected), 0);
    roaring_bitmap_free(rows);
    roaring_bitmap_free(expected);
    buffer_free(&blob);
}

static void assert_refused(const char *hex, const char *cause)
{
    Buffer blob = blob_of(hex);
    roaring_bitmap_t *rows;

    ASSERT_FAILS(puffin_parse_vector(buffer_slice(&blob), &rows, &err), ERROR_FATAL, cause);
    buffer_free(&blob);
}

static void a_file_has_its_vectors_where_its_footer_says(void **state)
{
    roaring_bitmap_t *rows[] = {roaring_bitmap_of(2, 1, 3), roaring_bitmap_from_range(9, 400000, 1),
                                roaring_bitmap_from_range(0, 200000, 3)};
    Buffer first = blob_of(ONE_LOW ONE_AND_THREE);
    PuffinWriter writer = {0};
    Buffer file = {0};
    uint32_t footer_size;

    (void)state;
    roaring_bitmap_add(rows[2], UINT32_MAX);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        (void)puffin_add_vector(&writer, "/a \"b\"\\é", rows[i], &file);
    puffin_finish(&writer, &file);
    assert_int_equal(writer.size, file.size);
    assert_memory_equal(file.data, "PFA1", 4);
    assert_memory_equal(file.data + 4, first.data, first.size);
    assert_memory_equal(file.data + file.size - 8, "\0\0\0\0PFA1", 8);
    memcpy(&footer_size, file.data + file.size - 12, sizeof footer_size);
    const char *text = (const char *)file.data + file.size - 12 - footer_size;
    json_t *footer = json_loadb(text, footer_size, 0, NULL);

    assert_memory_equal(text - 4, "PFA1", 4);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int offset;
        int size;
        const char *target;
        const char *count;
        roaring_bitmap_t *read;

        assert_int_equal(json_unpack(json_array_get(json_object_get(footer, "blobs"), i),
                                     "{si si s{ss ss}}", "offset", &offset, "length", &size,
                                     "properties", "referenced-data-file", &target, "cardinality",
                                     &count),
                         0);
        ASSERT_SUCCEEDS(
            puffin_parse_vector(slice_make(file.data + offset, (size_t)size), &read, &err));
        assert_true(roaring_bitmap_equals(read, rows[i]));
        assert_string_equal(target, "/a \"b\"\\é");
        assert_int_equal(strtoull(count, NULL, 10), roaring_bitmap_get_cardinality(read));
        roaring_bitmap_free(read);
        roaring_bitmap_free(rows[i]);
    }
    json_decref(footer);
    puffin_writer_free(&writer);
    buffer_free(&file);
    buffer_free(&first);
}

static void any_sound_spelling_is_read(void **state)
{
    (void)state;
    assert_reads(MAGIC "0000000000000000", roaring_bitmap_create());
    assert_reads(ONE_LOW NO_ROWS, roaring_bitmap_create());
    assert_reads(TWO_LOW ONE_AND_THREE "01000000" NO_ROWS, roaring_bitmap_of(2, 1, 3));
    assert_reads(ONE_LOW "3B300000 01 01000200 0200 00000100 FFFF0000",
                 roaring_bitmap_of(3, 0x10000, 0x10001, 0x1FFFF));
}

static void a_bitmap_that_would_mislead_is_refused(void **state)
{
    static const char *const malformed[] = {
        ONE_LOW "3A300000 01000000 00000100 10000000 03000100", /* values out of order */
        ONE_LOW "3A300000 01000000 00000100 10000000 01000100", /* a value twice */
        ONE_LOW "3A300000 02000000 00000000 00000000 18000000 1A000000 0100 0200", /* a key twice */
        ONE_LOW "3A300000 FFFFFFFF",
        ONE_LOW "3C300000 00000000",
        ONE_LOW "3B300000 01 00000100 0100 FFFF0100",          /* a run past the end */
        ONE_LOW "3B300000 01 00000300 0200 00000100 01000100", /* runs that overlap */
        ONE_LOW "3B300000 01 00000000 0000",                   /* no runs */
        ONE_LOW "3B300000 01 00000500 0100 00000100",          /* a wrong count */
        ONE_LOW ONE_AND_THREE "00",
        TWO_LOW ONE_AND_THREE,
        TWO_LOW ONE_AND_THREE "00000000" ONE_AND_THREE,
        MAGIC "FFFFFFFFFFFFFFFF",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_refused(malformed[i], "malformed");
    assert_refused(TWO_LOW NO_ROWS "01000000" ONE_AND_THREE, "out of range");
    assert_refused("D1D33965 0000000000000000", "no deletion vector");
}

static void every_cut_and_every_flipped_bit_is_noticed(void **state)
{
    Buffer blob = blob_of(ONE_LOW ONE_AND_THREE);
    roaring_bitmap_t *rows;

    (void)state;
    for (size_t bit = 0; bit < blob.size * 8; bit++) {
        ASSERT_FAILS(puffin_parse_vector(slice_make(blob.data, bit / 8), &rows, &err), ERROR_FATAL,
                     "deletion vector");
        blob.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ASSERT_FAILS(puffin_parse_vector(buffer_slice(&blob), &rows, &err), ERROR_FATAL,
                     "deletion vector");
        blob.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    buffer_free(&blob);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_has_its_vectors_where_its_footer_says),
        cmocka_unit_test(any_sound_spelling_is_read),
        cmocka_unit_test(a_bitmap_that_would_mislead_is_refused),
        cmocka_unit_test(every_cut_and_every_flipped_bit_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
