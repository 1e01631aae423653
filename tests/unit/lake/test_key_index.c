/* The key index on its own, over data files that exist only by name. */
#include "base/file.h"
#include "lake/iceberg/index/key_index.h"
#include "lake/iceberg/index/run_builder.h"
#include "support/seeded.h"
#include "unit/lake/numbered_rows.h"

#define TABLE_UUID "00000000-0000-4000-8000-000000000000"

enum {
    BLOCK_MS_MAX = 60000
};

static Field field = KEY_FIELD("id", TYPE_LONG);
static const Schema schema = {&field, 1};

typedef struct {
    Rig *rig;
    KeyCodec codec;
    RunFolder folder;
    KeyIndex *index;
    DataFileList files;
} Bench;

static void open_index(Bench *bench, const char *uuid, uint64_t seed)
{
    const LakeOptions *options = &bench->rig->options;

    key_codec_init(&bench->codec, &schema, seed);
    run_folder_init(&bench->folder, options->cache_folder, uuid, bench->codec.definition);
    bench->index = key_index_create(&bench->folder, options->background, &bench->rig->cancel);
}

static void close_index(Bench *bench)
{
    key_index_free(bench->index);
    run_folder_free(&bench->folder);
    key_codec_free(&bench->codec);
}

static void finish(Bench *bench)
{
    close_index(bench);
    data_files_free(&bench->files, NULL);
}

/* Opens the index anew, with no row deleted. Returns how many files it finds runs for. */
static size_t recover(Bench *bench, uint64_t seed)
{
    DataFileList fresh = {0};
    size_t indexed = 0;

    for (size_t i = 0; i < bench->files.count; i++)
        LIST_PUSH(&fresh, data_file_create(&bench->files.items[i]->facts));
    finish(bench);
    bench->files = fresh;
    open_index(bench, TABLE_UUID, seed);
    data_files_sort(&bench->files);
    RIG_OK(bench->rig, key_index_recover(bench->index, &bench->files, &bench->rig->err));
    for (size_t i = 0; i < fresh.count; i++)
        indexed += fresh.items[i]->is_indexed;
    return indexed;
}

/* Adds a file whose keys start at `first` and go in steps of `step`. */
static DataFile *add_file(Bench *bench, int64_t first, int64_t step, size_t count)
{
    Rig *rig = bench->rig;
    const char *location = arena_printf(&rig->arena, "file-%zu", bench->files.count);
    DataFile *file = data_file_create(&(LiveFile){.location = location, .row_count = count});
    RunBuilder *builder = run_builder_create(&bench->folder, &bench->codec, 8 * KIB);
    Batch batch;
    Run *run;

    LIST_PUSH(&bench->files, file);
    batch_init(&batch, &schema);
    for (; batch.count < count; batch_end_row(&batch))
        column_append_int64(&batch.columns[0], first + step * (int64_t)batch.count);
    RIG_OK(rig, run_builder_add(builder, (FileRows){.batch = &batch, .count = count}, &rig->err));
    RIG_OK(rig, run_builder_finish(builder, &(DataFileList){&file, 1, 1}, &rig->cancel, &run,
                                   &rig->err));
    RIG_OK(rig, key_index_add(bench->index, run, &rig->err));
    run_builder_free(builder);
    batch_free(&batch);
    return file;
}

typedef struct {
    DataFile *file;
    uint32_t row;
    uint32_t count;
} Found;

static void note(void *context, size_t probe, DataFile *file, uint32_t row)
{
    Found *found = context;

    assert_int_equal(probe, 0);
    *found = (Found){file, row, found->count + 1};
}

static void note_and_delete(void *context, size_t probe, DataFile *file, uint32_t row)
{
    note(context, probe, file, row);
    data_file_delete(file, row);
}

/* Deletes up to `wanted` rows with this key, and returns the last. A look must not change that. */
static Found delete_key(Bench *bench, int64_t key, uint32_t wanted)
{
    KeyProbe probe = {.key.low = (uint64_t)key ^ UINT64_C(1) << 63, .wanted = wanted};
    Found seen = {0};
    Found found = {0};

    key_index_probe(bench->index, &probe, 1, note, &seen);
    probe.found = 0;
    key_index_probe(bench->index, &probe, 1, note_and_delete, &found);
    assert_true(seen.file == found.file && seen.row == found.row && seen.count == found.count);
    assert_int_equal(probe.found, found.count);
    return found;
}

static void spilled_keys_are_found_in_either_order(void **state)
{
    Bench bench = {.rig = *state};

    open_index(&bench, TABLE_UUID, 1);
    DataFile *rising = add_file(&bench, 0, 3, 5000);
    DataFile *falling = add_file(&bench, 3 * 4999 + 1, -3, 5000);

    assert_int_equal(rig_find(bench.rig, "cache/*").count, 2);
    for (int64_t i = 0; i < 5000; i++) {
        Found first = delete_key(&bench, 3 * i, 2);
        Found second = delete_key(&bench, 3 * i + 1, 2);

        assert_true(first.count == 1 && first.file == rising && first.row == i);
        assert_true(second.count == 1 && second.file == falling && second.row == 4999 - i);
        assert_int_equal(delete_key(&bench, 3 * i + 2, 2).count, 0);
        assert_int_equal(delete_key(&bench, 3 * i, 2).count, 0);
    }
    finish(&bench);
}

static void copies_are_each_found_once(void **state)
{
    Bench bench = {.rig = *state};
    uint32_t left[] = {640, 1000, 333, 700};
    uint64_t random = 1;

    open_index(&bench, TABLE_UUID, 1);
    for (size_t key = 0; key < COUNT_OF(left); key++)
        add_file(&bench, (int64_t)key, 0, left[key]);
    pool_drain(bench.rig->options.background);
    add_file(&bench, 9, 0, 1);
    assert_int_equal(rig_find(bench.rig, "cache/*").count, 2);
    for (unsigned trial = 0; trial < 1000; trial++) {
        uint32_t key = seeded_draw(&random, COUNT_OF(left));
        uint32_t wanted = 1 + seeded_draw(&random, 10);

        assert_int_equal(delete_key(&bench, key, wanted).count, MIN_OF(wanted, left[key]));
        left[key] -= MIN_OF(wanted, left[key]);
    }
    finish(&bench);
}

static void add_many_files(Bench *bench, int64_t count, size_t runs_max)
{
    for (int64_t i = 0; i < count; i++) {
        add_file(bench, i, count, 100);
        if (i % 50 == 0)
            assert_in_range(rig_find(bench->rig, "cache/*.run").count, 1, runs_max);
    }
    for (int64_t key = 0; key < count * 100; key += 97) {
        Found found = delete_key(bench, key, 2);

        assert_true(found.count == 1 && found.row == key / count);
        assert_ptr_equal(found.file, bench->files.items[key % count]);
    }
}

static void runs_stay_few_over_many_files(void **state)
{
    Bench bench = {.rig = *state};

    open_index(&bench, TABLE_UUID, 1);
    add_many_files(&bench, 2000, 2 * KEY_INDEX_RUNS_MAX + 1);
    assert_int_equal(recover(&bench, 1), 2000);
    finish(&bench);
}

static void block(void *flag)
{
    (void)flag_wait(flag, BLOCK_MS_MAX);
}

static void a_busy_pool_holds_up_neither_merging_nor_closing(void **state)
{
    Bench bench = {.rig = *state};
    Flag release;

    RIG_OK(bench.rig, flag_init(&release, &bench.rig->err));
    pool_submit(bench.rig->options.background, block, &release);
    open_index(&bench, TABLE_UUID, 1);
    add_many_files(&bench, 300, KEY_INDEX_RUNS_MAX + 4);
    finish(&bench);
    flag_raise(&release);
    pool_drain(bench.rig->options.background);
    flag_destroy(&release);
}

static void a_file_merged_away_is_not_taken_for_indexed(void **state)
{
    Bench bench = {.rig = *state};

    open_index(&bench, TABLE_UUID, 1);
    for (int64_t key = 0; key < 4; key++)
        add_file(&bench, key, 0, 1);
    pool_drain(bench.rig->options.background);
    assert_int_equal(delete_key(&bench, 0, 1).count, 1);
    for (int64_t key = 4; key < 7; key++)
        add_file(&bench, key, 0, 1);
    pool_drain(bench.rig->options.background);
    assert_int_equal(recover(&bench, 1), 6);
    assert_int_equal(rig_find(bench.rig, "cache/*").count, 1);
    finish(&bench);
}

static void runs_of_another_key_are_dropped_in_silence(void **state)
{
    Bench bench = {.rig = *state};

    open_index(&bench, TABLE_UUID, 1);
    add_file(&bench, 0, 1, 10);
    rig_start_log(bench.rig);
    size_t indexed = recover(&bench, 2);

    assert_string_equal(rig_end_log(bench.rig), "");
    assert_int_equal(indexed, 0);
    assert_int_equal(rig_find(bench.rig, "cache/*").count, 0);
    finish(&bench);
}

static void any_flipped_bit_or_cut_is_noticed(void **state)
{
    Bench bench = {.rig = *state};
    Rig *rig = bench.rig;
    RunContents contents;
    Buffer bytes = {0};

    open_index(&bench, TABLE_UUID, 1);
    add_file(&bench, 0, 1, 5);
    uint64_t definition = bench.codec.definition;

    RIG_OK(rig, file_read_all(rig_find(rig, "cache/*").items[0], MIB, &bytes, &rig->err));
    assert_int_equal(run_parse(buffer_slice(&bytes), definition, &contents), RUN_SOUND);
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        bytes.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_int_equal(run_parse(buffer_slice(&bytes), definition, &contents), RUN_CORRUPT);
        bytes.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    while (bytes.size-- > 0)
        assert_int_equal(run_parse(buffer_slice(&bytes), definition, &contents), RUN_CORRUPT);
    buffer_free(&bytes);
    finish(&bench);
}

static void an_odd_uuid_stays_inside_the_cache(void **state)
{
    Bench bench = {.rig = *state};

    open_index(&bench, "../outside", 1);
    add_file(&bench, 0, 1, 1);
    assert_int_equal(rig_find(bench.rig, "cache/*.run").count, 1);
    finish(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(spilled_keys_are_found_in_either_order),
        RIG_TEST(copies_are_each_found_once),
        RIG_TEST(runs_stay_few_over_many_files),
        RIG_TEST(a_busy_pool_holds_up_neither_merging_nor_closing),
        RIG_TEST(a_file_merged_away_is_not_taken_for_indexed),
        RIG_TEST(runs_of_another_key_are_dropped_in_silence),
        RIG_TEST(any_flipped_bit_or_cut_is_noticed),
        RIG_TEST(an_odd_uuid_stays_inside_the_cache),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
