/* Puffin files as a table writes and reads them. */
#include <unistd.h>

#include "lake/iceberg/files/vector_deletes.h"
#include "unit/lake/file_rig.h"
#include "unit/lake/ledger_rig.h"

enum {
    FILE_COUNT = 12,
    ROW_COUNT = 100000,
};

static Flag cancel;
static Error err;

static int set_up(void **state)
{
    CHECK(book_set_up(state) == 0 && shed_set_up(state) == 0 && flag_init(&cancel, &err));
    shed.context.ledger = book_create();
    shed.context.cancel = &cancel;
    return 0;
}

static int tear_down(void **state)
{
    flag_destroy(&cancel);
    return shed_tear_down(state) + book_tear_down(state);
}

static DataFileList make_files(void)
{
    DataFileList files = {0};

    for (int i = 0; i < FILE_COUNT; i++)
        LIST_PUSH(&files, data_file_create(
                              &(LiveFile){.location = arena_printf(&shed.arena, "/data/%d", i),
                                          .row_count = ROW_COUNT,
                                          .sequence_number = 1,
                                          .partition = shed_partition(TRANSFORM_IDENTITY, i % 2)}));
    data_files_sort(&files);
    return files;
}

/* File i loses every row that i + 2 divides. Each Puffin file is for `step` of them. */
static void write_vectors(size_t step, LiveFile *vectors, const LiveFile **pointers)
{
    DataFileList files = make_files();
    WrittenFile *written = NULL;

    for (uint32_t i = 0; i < FILE_COUNT; i++)
        for (uint32_t row = 0; row < ROW_COUNT; row += i + 2)
            (row % 4 == 0 ? data_file_note_deleted : data_file_delete)(files.items[i], row);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (i % step == 0) {
            written_file_free(written);
            ASSERT_SUCCEEDS(vector_deletes_write(
                &shed.context, &(DataFileList){files.items + i, step, step}, &written, &err));
        }
        CHECK(written != NULL && written->entry.vector_count == step);
        const NewVector *vector = &written->entry.vectors[i % step];

        assert_true(slice_equal(vector->partition, files.items[i]->facts.partition));
        vectors[i] = live_file_copy(&(LiveFile){.content = written->entry.content,
                                                .location = written->entry.location,
                                                .row_count = vector->row_count,
                                                .file_bytes = written->entry.summary.file_bytes,
                                                .sequence_number = 1,
                                                .partition = vector->partition,
                                                .target = vector->target,
                                                .vector = vector->place},
                                    &shed.arena);
        pointers[FILE_COUNT - 1 - i] = &vectors[i];
    }
    written_file_free(written);
    data_files_free(&files, &shed.context);
}

static void assert_read_back(const LiveFile **vectors)
{
    DataFileList files = make_files();

    data_file_note_deleted(files.items[0], 0);
    data_file_note_deleted(files.items[0], 1);
    ASSERT_SUCCEEDS(vector_deletes_read(&shed.context, vectors, FILE_COUNT, &files, &err));
    for (uint32_t i = 0; i < files.count; i++) {
        roaring_bitmap_t *expected = roaring_bitmap_from_range(0, ROW_COUNT, i + 2);

        roaring_bitmap_add(expected, i == 0);
        assert_true(roaring_bitmap_equals(files.items[i]->deleted, expected));
        assert_int_equal(files.items[i]->live_count,
                         ROW_COUNT - roaring_bitmap_get_cardinality(expected));
        roaring_bitmap_free(expected);
    }
    data_files_free(&files, &shed.context);
}

static void neighbours_take_one_request_and_files_go_side_by_side(void **state)
{
    LiveFile vectors[FILE_COUNT];
    const LiveFile *pointers[FILE_COUNT];

    (void)state;
    write_vectors(FILE_COUNT / 3, vectors, pointers);
    slow_store_watch(shed.store, "*.puffin", 3);
    assert_read_back(pointers);
    assert_int_equal(shed.store->call_count, 3);
    assert_false(shed.store->has_given_up);

    shed.context.work_bytes = WORK_AHEAD * KIB; /* less than any of them */
    slow_store_watch(shed.store, "*.puffin", 0);
    assert_read_back(pointers);
    assert_int_equal(shed.store->call_count, FILE_COUNT);
}

/* Gives the live rows of all files, or 0. */
static uint64_t try_read(LiveFile vector, uint64_t row_count)
{
    DataFileList files = make_files();
    uint64_t live_count = 0;

    files.items[0]->facts.row_count = row_count;
    bool ok = vector_deletes_read(&shed.context, &(const LiveFile *){&vector}, 1, &files, &err);

    for (size_t i = 0; ok && i < files.count; i++)
        live_count += files.items[i]->live_count;
    data_files_free(&files, &shed.context);
    return live_count;
}

#define WITH(base, member, value) (changed = (base), changed.member = (value), changed)

static void a_vector_counts_only_for_its_file_and_only_if_it_is_sound(void **state)
{
    LiveFile vectors[FILE_COUNT];
    const LiveFile *pointers[FILE_COUNT];
    LiveFile changed;

    (void)state;
    write_vectors(FILE_COUNT, vectors, pointers);
    LiveFile first = vectors[0];

    assert_int_equal(try_read(first, ROW_COUNT), FILE_COUNT * ROW_COUNT - ROW_COUNT / 2);
    assert_int_equal(try_read(WITH(first, target, "/gone"), ROW_COUNT), FILE_COUNT * ROW_COUNT);
    assert_int_equal(try_read(WITH(first, sequence_number, 0), ROW_COUNT), FILE_COUNT * ROW_COUNT);
    ASSERT_FAILS(try_read(first, ROW_COUNT - 2), ERROR_FATAL, "has no such row");
    ASSERT_FAILS(try_read(WITH(first, row_count, 7), ROW_COUNT), ERROR_FATAL, "the table says 7");
    ASSERT_FAILS(try_read(WITH(first, vector.offset, 5), ROW_COUNT), ERROR_FATAL, "no deletion");
    ASSERT_FAILS(try_read(WITH(first, vector.offset, INT64_MAX), ROW_COUNT), ERROR_FATAL, "places");
    ASSERT_FAILS(try_read(WITH(first, vector.bytes, INT64_MAX), ROW_COUNT), ERROR_FATAL, "places");

    const char *path = strchr(first.location, '/');

    assert_int_equal(truncate(path, 100), 0);
    ASSERT_FAILS(try_read(first, ROW_COUNT), ERROR_FATAL, first.location);
    assert_int_equal(remove(path), 0);
    ASSERT_FAILS(try_read(first, ROW_COUNT), ERROR_FATAL, "it is missing");
    ASSERT_HOLDS(err.hint, "backup");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(neighbours_take_one_request_and_files_go_side_by_side),
        TEST(a_vector_counts_only_for_its_file_and_only_if_it_is_sound),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
