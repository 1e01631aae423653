/* The policy on made-up files, and over a long life of a table that exists only as numbers. */
#include "lake/iceberg/upkeep/policy.h"

#include "lake/iceberg/metadata/partition.h"
#include "support/assertions.h"

#define TARGET_BYTES (128 * MIB)

enum {
    ROW_BYTES = 64
};

static const Term by_id = {.field_id = 1};

static struct {
    FileSet set;
    Arena arena;
    unsigned name_count;
    const char *barred;
} table;

static int start(void **state)
{
    (void)state;
    memset(&table, 0, sizeof table);
    table.set.sequence_number = 1;
    return 0;
}

static int end(void **state)
{
    (void)state;
    file_set_free(&table.set, NULL);
    arena_free(&table.arena);
    return 0;
}

static LiveFile facts_of(Content content, uint64_t rows, int partition)
{
    LiveFile facts = {.content = content,
                      .location = arena_printf(&table.arena, "/%u", ++table.name_count),
                      .row_count = rows,
                      .file_bytes = rows * ROW_BYTES,
                      .sequence_number = table.set.sequence_number};
    Buffer bytes = {0};

    if (partition > 0) {
        partition_start(&bytes, (Terms){&by_id, 1}, 0);
        partition_add(&bytes, (Scalar){.number = partition});
        facts.partition = arena_slice(&table.arena, buffer_slice(&bytes));
    }
    buffer_free(&bytes);
    return facts;
}

static DataFile *add_data(uint64_t rows, int partition)
{
    LiveFile facts = facts_of(CONTENT_DATA, rows, partition);
    DataFile *file = data_file_create(&facts);

    LIST_PUSH(&table.set.files, file);
    return file;
}

static void add_deletes(Content content, uint64_t rows, const DataFile *target)
{
    LiveFile facts = facts_of(content, rows, 0);

    facts.target = target != NULL ? target->facts.location : NULL;
    LIST_PUSH(&table.set.deletes, delete_file_create(&facts));
}

static bool is_not_barred(const void *context, const char *location)
{
    (void)context;
    return location != table.barred;
}

static Choice choose(Effort effort, bool is_idle)
{
    data_files_sort(&table.set.files);
    return policy_choose(&(Policy){effort, TARGET_BYTES, is_idle, is_not_barred, NULL}, &table.set);
}

static void expect(Effort effort, bool is_idle, size_t inputs, size_t retired)
{
    Choice choice = choose(effort, is_idle);

    assert_int_equal(choice.inputs.count, inputs);
    assert_int_equal(choice.retired.count, retired);
    choice_free(&choice);
}

static void small_files_wait_for_company_and_leave_a_large_one_alone(void **state)
{
    (void)state;
    add_data(500000, 0);
    for (int i = 0; i < 7; i++)
        add_data(100, 0);
    expect(EFFORT_LIGHT, false, 0, 0);
    expect(EFFORT_LIGHT, true, 7, 0);
    const DataFile *last = add_data(100, 0);

    expect(EFFORT_LIGHT, false, 8, 0);
    expect(EFFORT_HEAVY, true, 0, 0);
    table.barred = last->facts.location;
    expect(EFFORT_LIGHT, false, 0, 0);
}

static void partitions_are_never_mixed_and_a_forgotten_one_is_tidied(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++)
        add_data(100, 1 + i % 6);
    expect(EFFORT_LIGHT, false, 0, 0);
    table.set.sequence_number += 1000;
    add_data(100, 1);
    expect(EFFORT_LIGHT, false, 10, 0);
}

static void a_file_is_rewritten_once_a_sixteenth_is_deleted(void **state)
{
    (void)state;
    const DataFile *large = add_data(1000000, 0);

    add_data(100, 0);
    add_deletes(CONTENT_POSITION_DELETES, 62499, large);
    expect(EFFORT_HEAVY, false, 0, 0);
    add_deletes(CONTENT_POSITION_DELETES, 1, large);
    expect(EFFORT_LIGHT, false, 0, 0);
    expect(EFFORT_HEAVY, false, 2, 0);
}

static void a_large_shared_delete_file_is_read_before_choosing(void **state)
{
    DeleteFileList unclear = {0};

    (void)state;
    add_data(1000000, 0);
    add_deletes(CONTENT_POSITION_DELETES, 20000, NULL);
    policy_list_unclear(&table.set, &unclear);
    assert_int_equal(unclear.count, 0);
    add_deletes(CONTENT_POSITION_DELETES, 20000, NULL);
    policy_list_unclear(&table.set, &unclear);
    assert_int_equal(unclear.count, 2);
    free(unclear.items);
}

static void a_few_deletes_of_wide_rows_are_read_too(void **state)
{
    DeleteFileList unclear = {0};

    (void)state;
    DataFile *file = add_data(100, 0);

    add_deletes(CONTENT_POSITION_DELETES, 20, NULL);
    policy_list_unclear(&table.set, &unclear);
    assert_int_equal(unclear.count, 0);
    file->facts.file_bytes = 100 * MIB;
    policy_list_unclear(&table.set, &unclear);
    assert_int_equal(unclear.count, 1);
    free(unclear.items);
}

static void equality_deletes_stay_only_where_they_are_asked_for(void **state)
{
    (void)state;
    add_data(1000000, 0);
    add_deletes(CONTENT_EQUALITY_DELETES, 10, NULL);
    expect(EFFORT_LIGHT, false, 0, 1);
    table.set.arrangement.deletes = DELETES_EQUALITY;
    expect(EFFORT_LIGHT, false, 0, 0);
    for (int i = 0; i < 7; i++)
        add_deletes(CONTENT_EQUALITY_DELETES, 10, NULL);
    expect(EFFORT_LIGHT, false, 0, 8);
}

static void a_thorough_choice_takes_what_is_not_as_the_table_says(void **state)
{
    (void)state;
    DataFile *file = add_data(TARGET_BYTES / ROW_BYTES, 0);

    add_data(100, 0);
    expect(EFFORT_THOROUGH, false, 0, 0);
    data_file_note_deleted(file, 5);
    expect(EFFORT_THOROUGH, false, 2, 0);
    add_data(100, 1);
    expect(EFFORT_THOROUGH, false, 3, 0);
}

/* Returns the bytes that it wrote. */
static uint64_t merge(Effort effort)
{
    Choice choice = choose(effort, false);
    DataFileList *files = &table.set.files;
    uint64_t rows = 0;
    size_t kept = 0;

    for (size_t i = 0; i < choice.inputs.count; i++) {
        choice.inputs.items[i]->is_gone = true;
        rows += choice.inputs.items[i]->facts.row_count;
    }
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i]->is_gone)
            data_file_free(files->items[i], NULL);
        else
            files->items[kept++] = files->items[i];
    }
    files->count = kept;
    for (uint64_t left = rows; left > 0; left -= MIN_OF(left, TARGET_BYTES / ROW_BYTES))
        add_data(MIN_OF(left, TARGET_BYTES / ROW_BYTES), 0);
    choice_free(&choice);
    return rows * ROW_BYTES;
}

static void appended_bytes_are_written_a_few_times_and_small_files_stay_few(void **state)
{
    uint64_t appended = 0;
    uint64_t written = 0;

    (void)state;
    for (uint64_t commit = 0; commit < 30000; commit++) {
        table.set.sequence_number++;
        appended += add_data(20 + commit * 7919 % 400, 0)->facts.file_bytes;
        written += merge(EFFORT_LIGHT) + merge(EFFORT_HEAVY);
        assert_in_range(table.set.files.count, 1, 24 + appended / (TARGET_BYTES / 2));
    }
    assert_in_range(written, appended, 8 * appended);
}

#define POLICY_TEST(test) cmocka_unit_test_setup_teardown(test, start, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        POLICY_TEST(small_files_wait_for_company_and_leave_a_large_one_alone),
        POLICY_TEST(partitions_are_never_mixed_and_a_forgotten_one_is_tidied),
        POLICY_TEST(a_file_is_rewritten_once_a_sixteenth_is_deleted),
        POLICY_TEST(a_large_shared_delete_file_is_read_before_choosing),
        POLICY_TEST(a_few_deletes_of_wide_rows_are_read_too),
        POLICY_TEST(equality_deletes_stay_only_where_they_are_asked_for),
        POLICY_TEST(a_thorough_choice_takes_what_is_not_as_the_table_says),
        POLICY_TEST(appended_bytes_are_written_a_few_times_and_small_files_stay_few),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
