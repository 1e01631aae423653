#include <unistd.h>

#include "lake/iceberg/sort/row_sorter.h"
#include "lake/iceberg/sort/spill.h"
#include "support/seeded.h"
#include "unit/lake/arranged_rig.h"

enum {
    TRIALS = 150,
};

static void add_in_pieces(Arranged *arranged, RowSorter *sorter)
{
    for (RowView left = row_view_all(&arranged->rows); left.count > 0;) {
        size_t count = 1 + seeded_draw(&arranged->random, MIN_OF(left.count, 40));

        RIG_OK(arranged->rig,
               row_sorter_add(sorter, row_view_take(&left, count), &arranged->rig->err));
    }
}

static void expect_order(Arranged *arranged, RowMerge *merge, Terms terms)
{
    size_t count = arranged->rows.count;
    uint32_t *numbers = NEW_ARRAY(uint32_t, count);
    const Batch *block;
    size_t done = 0;

    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)i;
    arranged_sort(arranged, terms, numbers, count);
    do {
        RIG_OK(arranged->rig, row_merge_next(merge, &block, &arranged->rig->err));
        assert_true(done + block->count <= count);
        for (size_t row = 0; row < block->count; row++)
            assert_int_equal(arranged_check_row(arranged, block, row), numbers[done++]);
    } while (block->count > 0);
    assert_int_equal(done, count);
    assert_true(row_merge_is_sorted(merge));
    free(numbers);
}

static void it_is_a_stable_sort_in_any_memory(void **state)
{
    Arranged *arranged = *state;
    uint64_t *random = &arranged->random;

    for (size_t trial = 0; trial < TRIALS; trial++) {
        Terms terms = arranged_draw_terms(arranged, seeded_draw(random, 4), true);
        size_t memory_bytes = KIB << seeded_draw(random, 10);
        SortKey key = {0};

        sort_key_add(&key, terms, arranged->schema);
        RowSorter *sorter = row_sorter_create((SorterOptions){&arranged->context, arranged->schema,
                                                              &key, .memory_bytes = memory_bytes});

        for (size_t use = 0; use < 2; use++) {
            RowStreams streams = {0};

            batch_clear(&arranged->rows);
            arranged_add_random(arranged,
                                seeded_draw(random, (size_t)2 << seeded_draw(random, 11)));
            add_in_pieces(arranged, sorter);
            RIG_OK(arranged->rig, row_sorter_finish(sorter, &streams, &arranged->rig->err));
            assert_in_range(streams.count, 1, MAX_OF(memory_bytes / (4 * KIB), 2));
            RowMerge *merge =
                row_merge_create(&streams, arranged->schema, &key, 1 + seeded_draw(random, 9000));

            expect_order(arranged, merge, terms);
            row_merge_free(merge);
            row_sorter_clear(sorter);
        }
        row_sorter_free(sorter);
        sort_key_free(&key);
    }
}

static void any_damage_to_a_spill_is_noticed(void **state)
{
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;
    Scratch scratch = {.folder = rig->options.cache_folder};
    Spill spill = {0};
    RowView view;

    arranged_add_random(arranged, 3);
    RIG_OK(rig, spill_append(&spill, &scratch, &arranged->rows, &rig->err));
    for (uint64_t offset = 0; offset < spill.size; offset++) {
        RowStream *stream = spill_read(spill, &scratch, arranged->schema);
        uint8_t byte;

        RIG_OK(rig, scratch_read(&scratch, offset, &byte, 1, &rig->err));
        assert_int_equal(pwrite(scratch.descriptor, &(uint8_t){byte ^ 0x10}, 1, (off_t)offset), 1);
        assert_false(stream->next(stream, &view, &rig->err));
        rig_expect_error(rig, ERROR_FATAL, "came back damaged", "--cache-dir");
        assert_int_equal(pwrite(scratch.descriptor, &byte, 1, (off_t)offset), 1);
        stream->free(stream);
    }
    scratch_close(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARRANGED_TEST(it_is_a_stable_sort_in_any_memory),
        ARRANGED_TEST(any_damage_to_a_spill_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
