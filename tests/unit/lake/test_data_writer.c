#include <signal.h>
#include <sys/resource.h>

#include "lake/iceberg/metadata/partition.h"
#include "support/heap.h"
#include "support/seeded.h"
#include "unit/lake/arranged_rig.h"

enum {
    TRIALS = 10,
};

static const Terms by_int = {&(const Term){.field_id = COLUMN_INT + 1}, 1};

typedef struct {
    Arranged *arranged;
    RowShape shape;
    DataWriter *writer;
    size_t written_count; /* of the rig's rows */
    DataFileList files;
    Run *run;
} Trial;

static void start(Trial *trial, Arranged *arranged, Terms partitioning, size_t work_bytes)
{
    RowShape *shape = &trial->shape;

    *trial = (Trial){.arranged = arranged};
    arranged->context.work_bytes = work_bytes;
    arranged_init_shape(arranged, partitioning, (Terms){0}, shape);
    trial->writer = data_writer_create(
        &arranged->context, shape,
        run_builder_create(&shape->folder, &shape->codec, work_bytes / WORK_KEYS));
    batch_clear(&arranged->rows);
}

static void end(Trial *trial)
{
    data_writer_free(trial->writer);
    run_remove(trial->run);
    data_files_free(&trial->files, &trial->arranged->context);
    row_shape_free(&trial->shape);
    assert_int_equal(rig_find(trial->arranged->rig, "*/data/*").count, 0);
    assert_int_equal(rig_find(trial->arranged->rig, "*/cache/*").count, 0);
    assert_int_equal(arranged_scratch_count(trial->arranged), 0);
}

/* Writes the next of the rig's rows. */
static bool try_write(Trial *trial, size_t count)
{
    Arranged *arranged = trial->arranged;
    uint32_t *numbers = NEW_ARRAY(uint32_t, count);

    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)trial->written_count++;
    bool ok =
        data_writer_append(trial->writer, &arranged->rows, numbers, count, &arranged->rig->err);

    free(numbers);
    return ok;
}

static void write_rest(Trial *trial)
{
    RIG_OK(trial->arranged->rig,
           try_write(trial, trial->arranged->rows.count - trial->written_count));
}

static size_t count_partitions(const DataFileList *files)
{
    size_t count = 0;

    for (size_t i = 0; i < files->count; i++) {
        size_t first = 0;

        while (!slice_equal(files->items[first]->facts.partition, files->items[i]->facts.partition))
            first++;
        count += first == i;
    }
    return count;
}

static void finish_and_check(Trial *trial)
{
    Arranged *arranged = trial->arranged;

    RIG_OK(arranged->rig, data_writer_finish(trial->writer, &arranged->rig->err));
    assert_int_equal(arranged_scratch_count(arranged), 0);
    trial->run = data_writer_hand_over(trial->writer, &trial->files);
    assert_int_equal(trial->run->contents.entry_count, arranged->rows.count);
    arranged_check_run(arranged, &trial->shape, &trial->files, trial->run);
    for (size_t i = 0; i < trial->files.count; i++)
        assert_true(partition_is_of(trial->files.items[i]->facts.partition,
                                    trial->shape.arrangement.partitioning));
}

static void rows_in_any_order_give_a_file_a_partition(void **state)
{
    static const size_t work_sizes[] = {32 * KIB, 256 * KIB, 16 * MIB};
    Arranged *arranged = *state;
    uint64_t *random = &arranged->random;

    for (size_t i = 0; i < TRIALS; i++) {
        Trial trial;

        start(&trial, arranged, arranged_draw_terms(arranged, 1 + seeded_draw(random, 2), false),
              work_sizes[seeded_draw(random, COUNT_OF(work_sizes))]);
        arranged_add_random(arranged, 1 + seeded_draw(random, 500));
        RIG_OK(arranged->rig,
               data_writer_append_all(trial.writer, &arranged->rows, &arranged->rig->err));
        trial.written_count = arranged->rows.count;
        for (size_t count = seeded_draw(random, 5); count > 0; count--) {
            arranged_add_random(arranged, seeded_draw(random, 1000));
            write_rest(&trial);
        }
        finish_and_check(&trial);
        /* One that has nearly all rows may be taken for a cluster. */
        assert_in_range(trial.files.count - count_partitions(&trial.files), 0, 1);
        end(&trial);
    }
}

static void add_scattered(Arranged *arranged, size_t count, size_t partition_count)
{
    for (size_t i = 0; i < count; i++)
        arranged_add(arranged, (int32_t)seeded_draw(&arranged->random, partition_count),
                     slice_of_text("some text"));
}

static void many_partitions_take_little_memory_and_one_descriptor(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, by_int, MIB);
    add_scattered(arranged, 20000, 400);
    size_t before = heap_bytes();

    while (trial.written_count < arranged->rows.count) {
        RIG_OK(arranged->rig, try_write(&trial, 1000));
        assert_true(heap_bytes() < before + MIB / 2);
        rig_delete_cache(arranged->rig);
    }
    assert_int_equal(arranged_scratch_count(arranged), 1);
    finish_and_check(&trial);
    assert_int_equal(trial.files.count, 400);
    end(&trial);
}

/* Neighbouring partitions overlap a little, as the times of concurrent transactions do. */
static void clustered_rows_are_not_spilled(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, by_int, MIB);
    for (uint32_t i = 0; i < 20000; i++)
        arranged_add(arranged, (int32_t)((i + seeded_draw(&arranged->random, 4)) / 4100),
                     (Slice){0});
    write_rest(&trial);
    assert_int_equal(arranged_scratch_count(arranged), 0);
    finish_and_check(&trial);
    assert_int_equal(trial.files.count, 5);
    end(&trial);
}

static void partitions_that_come_back_get_two_files_at_most(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, by_int, 256 * KIB);
    for (int32_t i = 0; i < 20000; i++)
        arranged_add(arranged, i / 300 % 7, (Slice){0});
    write_rest(&trial);
    finish_and_check(&trial);
    assert_in_range(trial.files.count, 7, 14);
    end(&trial);
}

static void what_is_spilled_is_bounded(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, by_int, KIB);
    add_scattered(arranged, 6000, 10);
    write_rest(&trial);
    assert_true(rig_find(arranged->rig, "*.parquet").count >= 9);
    finish_and_check(&trial);
    assert_in_range(trial.files.count, 11, 50);
    end(&trial);
}

static void a_disk_that_is_full_is_named(void **state)
{
    Arranged *arranged = *state;
    struct rlimit usual;
    Trial trial;

    start(&trial, arranged, by_int, 256 * KIB);
    add_scattered(arranged, 5000, 100);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100 * KIB, usual.rlim_max}), 0);
    bool ok = try_write(&trial, arranged->rows.count);

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(ok);
    rig_expect_error(arranged->rig, ERROR_FATAL, "(--cache-dir): cannot write", "nothing was lost");
    end(&trial);
}

static void a_missing_key_is_refused(void **state)
{
    Arranged *arranged = *state;
    Column *keys = &arranged->rows.columns[COLUMN_NUMBER];
    Trial trial;

    start(&trial, arranged,
          (Terms){&(Term){COLUMN_NUMBER + 1, .transform = {TRANSFORM_BUCKET, 2}}, 1}, MIB);
    add_scattered(arranged, 10, 2);
    column_truncate(keys, 9);
    column_append_absent(keys, VALUE_NULL);
    write_rest(&trial);
    assert_false(data_writer_finish(trial.writer, &arranged->rig->err));
    rig_expect_error(arranged->rig, ERROR_DECISION, "no value in the key column number", "`key`");
    end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARRANGED_TEST(rows_in_any_order_give_a_file_a_partition),
        ARRANGED_TEST(many_partitions_take_little_memory_and_one_descriptor),
        ARRANGED_TEST(clustered_rows_are_not_spilled),
        ARRANGED_TEST(partitions_that_come_back_get_two_files_at_most),
        ARRANGED_TEST(what_is_spilled_is_bounded),
        ARRANGED_TEST(a_disk_that_is_full_is_named),
        ARRANGED_TEST(a_missing_key_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
