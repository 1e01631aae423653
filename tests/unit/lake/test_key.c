#include "lake/iceberg/index/key_sort.h"
#include "support/seeded.h"
#include "unit/lake/numbered_rows.h"

enum {
    SEED = 42,
    HASHED_BIT = 0x80,
};

/* The key of each row, for the caller to free. */
static KeyEntry *encode(const Schema *schema, const Batch *batch, uint64_t seed)
{
    KeyEntry *entries = NEW_ARRAY(KeyEntry, batch->count);
    KeyCodec codec;
    Error err;

    for (uint32_t row = 0; row < batch->count; row++)
        entries[row].row = row;
    key_codec_init(&codec, schema, seed);
    assert_true(key_encode(&codec, batch, entries, batch->count, &err));
    key_codec_free(&codec);
    return entries;
}

static void integers_keep_their_order(void **state)
{
    static const int64_t longs[] = {INT64_MIN, -256, -1, 0, 1, 256, INT64_MAX};
    static const int32_t ints[] = {INT32_MIN, -1, 0, INT32_MAX};
    Field fields[] = {KEY_FIELD("a", TYPE_INT), VALUE_FIELD("v", TYPE_STRING),
                      KEY_FIELD("b", TYPE_LONG)};
    Schema schema = {fields, COUNT_OF(fields)};
    Batch batch;

    (void)state;
    batch_init(&batch, &schema);
    for (; batch.count < COUNT_OF(ints) * COUNT_OF(longs); batch_end_row(&batch)) {
        column_append_int32(&batch.columns[0], ints[batch.count / COUNT_OF(longs)]);
        column_append_absent(&batch.columns[1], VALUE_UNCHANGED);
        column_append_int64(&batch.columns[2], longs[batch.count % COUNT_OF(longs)]);
    }
    KeyEntry *entries = encode(&schema, &batch, SEED);

    for (size_t i = 1; i < batch.count; i++)
        assert_true(key_less(entries[i - 1].key, entries[i].key));
    free(entries);
    batch_free(&batch);
}

/* Frees the batch. */
static void expect_distinct(const Schema *schema, Batch *batch)
{
    KeyEntry *entries = encode(schema, batch, SEED);

    key_sort(entries, batch->count);
    for (size_t i = 1; i < batch->count; i++)
        assert_true(key_less(entries[i - 1].key, entries[i].key));
    free(entries);
    batch_free(batch);
}

static void every_split_of_the_same_bytes_differs(void **state)
{
    static const size_t sizes[] = {0, 1, 2, 6, 7, 8, 13, 14, 15, 16, 127, 128, 1023, 1024, 1025};
    static const uint8_t zeroes[1025];
    Field fields[] = {KEY_FIELD("a", TYPE_BINARY), KEY_FIELD("b", TYPE_BINARY)};
    Schema schema = {fields, COUNT_OF(fields)};
    size_t count = COUNT_OF(sizes);
    Batch batch;

    (void)state;
    batch_init(&batch, &schema);
    for (; batch.count < count * count; batch_end_row(&batch)) {
        column_append_bytes(&batch.columns[0], slice_make(zeroes, sizes[batch.count / count]));
        column_append_bytes(&batch.columns[1], slice_make(zeroes, sizes[batch.count % count]));
    }
    expect_distinct(&schema, &batch);
}

static void nulls_empty_values_and_zeroes_all_differ(void **state)
{
    Field fields[] = {VALUE_FIELD("a", TYPE_STRING, .is_list = true),
                      VALUE_FIELD("b", TYPE_INT, .is_list = true), VALUE_FIELD("c", TYPE_DOUBLE),
                      VALUE_FIELD("d", TYPE_STRING)};
    Schema schema = {fields, COUNT_OF(fields)};
    Batch batch;

    (void)state;
    batch_init(&batch, &schema);
    for (int32_t i = 0; i < 20 * 20 * 5 * 9; i++)
        numbered_append(&batch, ROW(i % 20, i / 20 % 20, i / 400 % 5, i / 2000));
    expect_distinct(&schema, &batch);
}

static void every_nan_is_the_same(void **state)
{
    Field fields[] = {VALUE_FIELD("a", TYPE_DOUBLE), VALUE_FIELD("b", TYPE_FLOAT)};
    Schema schema = {fields, COUNT_OF(fields)};
    Batch batch;

    (void)state;
    batch_init(&batch, &schema);
    column_append_int64(&batch.columns[0], INT64_C(0x7FF8000000000000));
    column_append_int32(&batch.columns[1], 0x7F800001);
    column_append_int64(&batch.columns[0], -1);
    column_append_int32(&batch.columns[1], -1);
    batch.count = 2;
    for (int packed = 0; packed <= 1; packed++) {
        fields[0].required = fields[1].required = packed;
        KeyEntry *entries = encode(&schema, &batch, SEED);

        assert_true(key_equal(entries[0].key, entries[1].key));
        free(entries);
    }
    batch_free(&batch);
}

static void only_long_keys_are_hashed(void **state)
{
    static const uint8_t zeroes[2000];
    Field field = KEY_FIELD("a", TYPE_BINARY);
    Schema schema = {&field, 1};
    Batch batch;

    (void)state;
    batch_init(&batch, &schema);
    for (; batch.count < sizeof zeroes; batch_end_row(&batch))
        column_append_bytes(&batch.columns[0], slice_make(zeroes, batch.count));
    KeyEntry *one = encode(&schema, &batch, SEED);
    KeyEntry *other = encode(&schema, &batch, SEED + 1);

    for (size_t size = 0; size < batch.count; size++) {
        assert_int_equal(key_equal(one[size].key, other[size].key), size < sizeof(Key));
        assert_int_equal((one[size].key.low & HASHED_BIT) == 0, size < sizeof(Key));
    }
    free(one);
    free(other);
    batch_free(&batch);
}

static int by_key_then_row(const void *a, const void *b)
{
    const KeyEntry *left = a;
    const KeyEntry *right = b;

    if (key_equal(left->key, right->key))
        return (left->row > right->row) - (left->row < right->row);
    return key_less(left->key, right->key) ? -1 : 1;
}

static void sorting_is_stable_and_seeking_finds_the_first(void **state)
{
    uint64_t random = SEED;

    (void)state;
    for (unsigned trial = 0; trial < 200; trial++) {
        size_t count = 1 + seeded_draw(&random, trial % 4 ? 100 : 5000);
        size_t range = (size_t)1 << seeded_draw(&random, 20);
        unsigned shifts[] = {seeded_draw(&random, 108), seeded_draw(&random, 108)};
        KeyEntry *entries = NEW_ARRAY(KeyEntry, 2 * count);
        KeyEntry *expected = entries + count;

        for (uint32_t i = 0; i < count; i++) {
            Uint128 number = (Uint128)seeded_draw(&random, range) << shifts[0] ^
                             (Uint128)seeded_draw(&random, 3) << shifts[1];

            entries[i] = expected[i] =
                (KeyEntry){{(uint64_t)(number >> 64), (uint64_t)number}, 0, i};
        }
        key_sort(entries, count);
        qsort(expected, count, sizeof *expected, by_key_then_row);
        assert_true(memcmp(entries, expected, count * sizeof *entries) == 0);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || key_less(entries[i - 1].key, entries[i].key))
                assert_int_equal(
                    key_seek(entries, seeded_draw(&random, i + 1), count, entries[i].key), i);
        assert_int_equal(key_seek(entries, 0, count, (Key){UINT64_MAX, UINT64_MAX}), count);
        free(entries);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_keep_their_order),
        cmocka_unit_test(every_split_of_the_same_bytes_differs),
        cmocka_unit_test(nulls_empty_values_and_zeroes_all_differ),
        cmocka_unit_test(every_nan_is_the_same),
        cmocka_unit_test(only_long_keys_are_hashed),
        cmocka_unit_test(sorting_is_stable_and_seeking_finds_the_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
