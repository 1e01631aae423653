#include "support/heap.h"
#include "support/seeded.h"
#include "unit/lake/remote_rig.h"
#include "unit/lake/rewrite_trial.h"

enum {
    TRIALS = 16,
};

static const Terms by_int = {&(const Term){.field_id = COLUMN_INT + 1}, 1};

static void run_trial(Arranged *arranged, Pool *helpers)
{
    static const size_t work_sizes[] = {32 * KIB, 256 * KIB, 64 * MIB};
    uint64_t *random = &arranged->random;
    Terms partitioning = arranged_draw_terms(arranged, seeded_draw(random, 2), false);
    Terms order = arranged_draw_terms(arranged, seeded_draw(random, 4), true);
    bool has_other_specs = seeded_draw(random, 3) == 0;
    Trial trial;

    trial_start(&trial, arranged, partitioning, order);
    arranged->context.work_bytes = 64 * MIB;
    for (size_t count = 1 + seeded_draw(random, 5); count > 0; count--) {
        size_t first = arranged->rows.count;
        Terms sorted_by = seeded_draw(random, 3) > 0 ? order : (Terms){0};

        arranged_add_random(arranged, 1 + seeded_draw(random, seeded_draw(random, 2) ? 1500 : 20));
        trial_add_inputs(&trial, first,
                         has_other_specs
                             ? arranged_draw_terms(arranged, seeded_draw(random, 2), false)
                             : partitioning,
                         sorted_by, seeded_draw(random, 2) == 0 ? sorted_by : (Terms){0});
    }
    arranged->rig->options.target_file_bytes = seeded_draw(random, 2) == 0 ? 16 * KIB : 128 * MIB;
    trial.order.keeps_lineage = seeded_draw(random, 2) == 0;
    trial.order.filter.keeps = seeded_draw(random, 3) == 0 ? trial_keeps_most : NULL;
    for (size_t pass = 0; pass < 2 && trial.inputs.count > 0; pass++) {
        arranged->context.work_bytes = work_sizes[seeded_draw(random, COUNT_OF(work_sizes))];
        trial.order.helpers = seeded_draw(random, 2) == 0 ? helpers : NULL;
        trial_settle_inputs(&trial, seeded_draw(random, 8));
        assert_int_equal(trial_rewrite_and_check(&trial), 0);
        trial_go_on_with_result(&trial);
    }
    trial_end(&trial);
}

static void random_rewrites(void **state)
{
    Pool *helpers = pool_create("helpers", 3);

    for (size_t i = 0; i < TRIALS; i++)
        run_trial(*state, helpers);
    pool_free(helpers);
}

static void add_random_inputs(Trial *trial, size_t count, Terms order, Terms claimed)
{
    size_t first = trial->arranged->rows.count;

    arranged_add_random(trial->arranged, count);
    trial_add_inputs(trial, first, (Terms){0}, order, claimed);
}

static void a_wrong_claim_loses_no_row_and_is_not_passed_on(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    trial_start(&trial, arranged, (Terms){0}, by_int);
    add_random_inputs(&trial, 2000, (Terms){0}, by_int);
    add_random_inputs(&trial, 100, (Terms){0}, (Terms){0});
    arranged->context.work_bytes = 256 * KIB;
    trial_settle_inputs(&trial, 10);
    assert_int_equal(trial_rewrite_and_check(&trial), 1);
    trial_go_on_with_result(&trial);
    trial_settle_inputs(&trial, 0);
    assert_int_equal(trial_rewrite_and_check(&trial), 0);
    trial_end(&trial);
}

/* A file stands where the cache folder should be, so any use of that fails. */
static bool rewrites_without_cache(Trial *trial)
{
    Rig *rig = trial->arranged->rig;

    rig->options.cache_folder = rig_find(rig, "*.parquet").items[0];
    trial->order.is_indexed = trial->order.is_mapped = false;
    trial->arranged->context.work_bytes = 256 * KIB;
    return rewrite_files(&trial->order, &trial->result, &rig->err);
}

static void a_sorted_input_needs_no_disk_even_if_it_does_not_say_so(void **state)
{
    Trial trial;

    trial_start(&trial, *state, (Terms){0}, by_int);
    add_random_inputs(&trial, 3000, by_int, (Terms){0});
    add_random_inputs(&trial, 20, (Terms){0}, (Terms){0});
    RIG_OK(trial.arranged->rig, rewrites_without_cache(&trial));
    assert_int_equal(trial.result.files.items[0]->facts.row_count, 3020);
    trial_end(&trial);
}

static void a_cache_that_cannot_be_written_is_named(void **state)
{
    Trial trial;

    trial_start(&trial, *state, (Terms){0}, by_int);
    add_random_inputs(&trial, 3000, (Terms){0}, (Terms){0});
    assert_false(rewrites_without_cache(&trial));
    rig_expect_error(trial.arranged->rig, ERROR_FATAL, "in the cache folder (--cache-dir)",
                     "move it away");
    trial_end(&trial);
}

static bool cancels_midway(const void *context, const Batch *rows, size_t row)
{
    if (column_int64(&rows->columns[COLUMN_NUMBER], row) == 2000)
        flag_raise((Flag *)context);
    return true;
}

static void a_cancelled_rewrite_leaves_nothing(void **state)
{
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;

    for (size_t term_count = 0; term_count <= 1; term_count++) {
        Trial trial;

        flag_lower(&rig->cancel);
        trial_start(&trial, arranged, (Terms){0}, (Terms){by_int.items, term_count});
        add_random_inputs(&trial, 3000, (Terms){0}, (Terms){0});
        arranged->context.work_bytes = 64 * KIB;
        rig->options.target_file_bytes = 8 * KIB;
        trial.order.filter = (RowFilter){cancels_midway, &rig->cancel};
        assert_false(rewrite_files(&trial.order, &trial.result, &rig->err));
        rig_expect_error(rig, ERROR_CANCELLED, "stopped", "");
        trial_end(&trial);
    }
}

static void add_noise(Arranged *arranged, size_t count, size_t text_size)
{
    Buffer text = {0};

    for (; count > 0; count--) {
        for (text.size = 0; text.size < text_size;)
            buffer_append_byte(&text, (uint8_t)('a' + seeded_draw(&arranged->random, 16)));
        arranged_add(arranged, (int32_t)seeded_draw(&arranged->random, 1000), buffer_slice(&text));
    }
    buffer_free(&text);
}

static void sizes_follow_the_target_and_no_tiny_file_is_left(void **state)
{
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;
    Trial trial;

    trial_start(&trial, arranged, (Terms){0}, (Terms){0});
    add_noise(arranged, 10000, 200);
    trial_add_inputs(&trial, 0, (Terms){0}, (Terms){0}, (Terms){0});
    uint64_t total = trial.inputs.items[0]->facts.file_bytes;

    for (size_t count = 1; count <= 4; count++) {
        uint64_t target = total * 10 / (count * 10 + 1);

        rig->options.target_file_bytes = target;
        RIG_OK(rig, rewrite_files(&trial.order, &trial.result, &rig->err));
        assert_int_equal(trial.result.files.count, count);
        for (size_t i = 0; i < count; i++)
            assert_in_range(trial.result.files.items[i]->facts.file_bytes, target * 9 / 10,
                            target * 13 / 10);
        rewrite_free(&trial.result, &arranged->context);
    }
    trial_end(&trial);
}

static void rows_that_compress_well_fill_their_files_too(void **state)
{
    const size_t target = 32 * KIB;
    Arranged *arranged = *state;
    char text[100];
    Trial trial;

    trial_start(&trial, arranged, (Terms){0}, (Terms){0});
    for (int32_t i = 0; i < 20000; i++)
        arranged_add(arranged, i,
                     slice_make(text, (size_t)snprintf(text, sizeof text, "%090d", i)));
    trial_add_inputs(&trial, 0, (Terms){0}, (Terms){0}, (Terms){0});
    arranged->rig->options.target_file_bytes = target;
    RIG_OK(arranged->rig, rewrite_files(&trial.order, &trial.result, &arranged->rig->err));
    assert_true(trial.result.files.count > 1);
    for (size_t i = 0; i + 1 < trial.result.files.count; i++)
        assert_in_range(trial.result.files.items[i]->facts.file_bytes, target * 9 / 10,
                        target * 12 / 10);
    trial_end(&trial);
}

static bool notes_peak(const void *context, const Batch *rows, size_t row)
{
    size_t *peak = (size_t *)context;

    if (row + 1 == rows->count)
        *peak = MAX_OF(*peak, heap_bytes());
    return true;
}

/* More sorted inputs than can be read side by side, and rows for several times its memory. */
static void a_large_rewrite_stays_within_its_memory(void **state)
{
    Arranged *arranged = *state;
    size_t peak = 0;
    Trial trial;

    trial_start(&trial, arranged, (Terms){0}, by_int);
    for (size_t i = 0; i < 12; i++) {
        add_noise(arranged, 1500, 1000);
        trial_add_inputs(&trial, i * 1500, (Terms){0}, by_int, by_int);
    }
    trial.order.filter = (RowFilter){notes_peak, &peak};
    arranged->context.work_bytes = 8 * MIB;
    size_t before = heap_bytes();

    RIG_OK(arranged->rig, rewrite_files(&trial.order, &trial.result, &arranged->rig->err));
    assert_int_equal(trial.result.files.items[0]->facts.row_count, arranged->rows.count);
    assert_in_range(peak - before, MIB, 8 * MIB);
    trial_end(&trial);
}

static void a_remote_store_is_asked_for_many_partitions_at_once(void **state)
{
    enum {
        PARTITIONS = 8,
        FILES = 2 * PARTITIONS
    };
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;
    Trial trial;

    rig->options.store = &slow_store_wrap(rig->options.store)->store;
    trial_start(&trial, arranged, by_int, (Terms){0});
    for (size_t first = 0; first < FILES; first += PARTITIONS) {
        for (int32_t i = 0; i < PARTITIONS; i++)
            arranged_add(arranged, i, (Slice){0});
        trial_add_inputs(&trial, first, by_int, (Terms){0}, (Terms){0});
    }
    trial_settle_inputs(&trial, 0);
    slow_store_watch(rig_slow_store(rig), "*.parquet", FILES);
    RIG_OK(rig, rewrite_files(&trial.order, &trial.result, &rig->err));
    assert_false(rig_slow_store(rig)->has_given_up);
    assert_int_equal(rig_slow_store(rig)->call_count, FILES);
    assert_int_equal(trial.result.files.count, PARTITIONS);
    trial_end(&trial);
}

static void values_may_be_larger_than_memory(void **state)
{
    const Term terms[] = {{.field_id = COLUMN_TEXT + 1, .descends = true}};
    Arranged *arranged = *state;
    Trial trial;

    trial_start(&trial, arranged, (Terms){0}, (Terms){terms, COUNT_OF(terms)});
    for (size_t i = 0; i < 7; i++) {
        add_noise(arranged, 200, 10);
        add_noise(arranged, 1, 300 * KIB);
    }
    trial_add_inputs(&trial, 0, (Terms){0}, (Terms){0}, (Terms){0});
    arranged->context.work_bytes = 256 * KIB;
    trial_settle_inputs(&trial, 0);
    assert_int_equal(trial_rewrite_and_check(&trial), 0);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARRANGED_TEST(random_rewrites),
        ARRANGED_TEST(a_wrong_claim_loses_no_row_and_is_not_passed_on),
        ARRANGED_TEST(a_sorted_input_needs_no_disk_even_if_it_does_not_say_so),
        ARRANGED_TEST(a_cache_that_cannot_be_written_is_named),
        ARRANGED_TEST(a_cancelled_rewrite_leaves_nothing),
        ARRANGED_TEST(sizes_follow_the_target_and_no_tiny_file_is_left),
        ARRANGED_TEST(rows_that_compress_well_fill_their_files_too),
        ARRANGED_TEST(a_large_rewrite_stays_within_its_memory),
        ARRANGED_TEST(a_remote_store_is_asked_for_many_partitions_at_once),
        ARRANGED_TEST(values_may_be_larger_than_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
