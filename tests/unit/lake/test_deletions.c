/* Which delete files count for a data file, also where no writer at hand would make them so. */
#include "codec/puffin.h"
#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/reading/deletions.h"
#include "unit/lake/file_rig.h"

enum {
    DATA_ROWS = 10,
    DATA_SEQUENCE = 5,
};

static Field key = {.name = "id", .type.kind = TYPE_INT, .id = 1};
static const Schema schema = {&key, 1};
static LakeReaderOptions options;
static const FileEntry *data_entry; /* each row's id is its number */
static const FileEntry *oldest_entry;
static Error err;

static void move_to(FileEntry *entry, Slice partition)
{
    entry->file.partition = partition;
    entry->partition_hash = location_hash(partition);
}

static FileEntry *entry_of(LiveFile file)
{
    FileEntry *entry = ARENA_NEW(&shed.arena, FileEntry);

    *entry = (FileEntry){.file = file,
                         .format = file.vector.bytes > 0 ? "PUFFIN" : "PARQUET",
                         .location_hash = location_hash(slice_of_text(file.location))};
    move_to(entry, shed_partition(TRANSFORM_IDENTITY, 1));
    return entry;
}

/* With bounds. */
static FileEntry *ids_of(Content content, int32_t first, int32_t last, int64_t sequence_number)
{
    ColumnFacts *facts = ARENA_NEW(&shed.arena, ColumnFacts);
    Batch rows;

    batch_init(&rows, &schema);
    for (int32_t id = first; id <= last; id++, batch_end_row(&rows))
        column_append_int32(&rows.columns[0], id);
    FileEntry *entry = entry_of(shed_write(content, &schema, &rows, sequence_number));

    *facts = (ColumnFacts){key.id,
                           -1,
                           0,
                           -1,
                           arena_slice(&shed.arena, slice_make(&first, sizeof first)),
                           arena_slice(&shed.arena, slice_make(&last, sizeof last))};
    entry->columns = facts;
    entry->column_count = 1;
    return entry;
}

static int set_up(void **state)
{
    int status = shed_set_up(state);

    options = (LakeReaderOptions){.store = shed.options.store, .cache = cache_create(MIB)};
    data_entry = ids_of(CONTENT_DATA, 0, DATA_ROWS - 1, DATA_SEQUENCE);
    oldest_entry = ids_of(CONTENT_DATA, -1, -1, 0);
    return status;
}

static int tear_down(void **state)
{
    cache_free(options.cache);
    return shed_tear_down(state);
}

/* Of that row of the data file, and of another file's. */
static FileEntry *deletes_of(int64_t row, int64_t sequence_number)
{
    const Schema *positions = position_deletes_plan(NULL).schema;
    Batch rows;

    batch_init(&rows, positions);
    for (int i = 0; i < 2; i++) {
        column_append_bytes(&rows.columns[DELETE_COLUMN_PATH],
                            slice_of_text(i == 0 ? data_entry->file.location : "/other"));
        column_append_int64(&rows.columns[DELETE_COLUMN_POSITION], i == 0 ? row : 0);
        batch_end_row(&rows);
    }
    return entry_of(shed_write(CONTENT_POSITION_DELETES, positions, &rows, sequence_number));
}

static FileEntry *vector_of(uint32_t row, int64_t sequence_number)
{
    roaring_bitmap_t *rows = roaring_bitmap_of(1, row);
    PuffinWriter writer = {0};
    Buffer bytes = {0};
    uint64_t offset = puffin_add_vector(&writer, data_entry->file.location, rows, &bytes);
    LiveFile file = shed_put(CONTENT_POSITION_DELETES, buffer_slice(&bytes), sequence_number);

    file.row_count = 1;
    file.target = data_entry->file.location;
    file.vector = (VectorPlace){offset, bytes.size - offset};
    roaring_bitmap_free(rows);
    puffin_writer_free(&writer);
    buffer_free(&bytes);
    return entry_of(file);
}

static FileEntry *key_of(int32_t id, int64_t sequence_number)
{
    return ids_of(CONTENT_EQUALITY_DELETES, id, id, sequence_number);
}

/* The first data file is older than any delete, so that all of them are read. */
static bool apply(const FileEntry **deletes, size_t count, unsigned *deleted_bits)
{
    const FileEntry *data[] = {oldest_entry, data_entry};
    ScanPlan plan = {0};

    LIST_PUSH(&plan.files, (ScanFile){.live_rows = 1});
    LIST_PUSH(&plan.files, (ScanFile){.live_rows = DATA_ROWS});
    bool ok = deletions_apply(&options, &schema, &(FileEntries){data, 2, 2},
                              &(FileEntries){deletes, count, count}, &plan, &err);
    const ScanFile *file = &plan.files.items[1];

    *deleted_bits = 0;
    if (file->deleted.size > 0) {
        roaring_bitmap_t *rows =
            roaring_bitmap_portable_deserialize((const char *)file->deleted.data);

        for (uint32_t row = 0; row < DATA_ROWS; row++)
            *deleted_bits |= (unsigned)roaring_bitmap_contains(rows, row) << row;
        roaring_bitmap_free(rows);
    }
    assert_int_equal(file->live_rows, DATA_ROWS - __builtin_popcount(*deleted_bits));
    assert_int_equal(plan.files.items[0].deleted.size, 0);
    scan_plan_free(&plan);
    return ok;
}

static unsigned deleted_by(const FileEntry **deletes, size_t count)
{
    unsigned bits;

    ASSERT_SUCCEEDS(apply(deletes, count, &bits));
    return bits;
}

static void a_delete_counts_in_its_partition_and_for_files_no_newer(void **state)
{
    FileEntry *elsewhere = deletes_of(4, DATA_SEQUENCE);
    FileEntry *for_another = deletes_of(5, DATA_SEQUENCE);
    const FileEntry *deletes[] = {deletes_of(1, DATA_SEQUENCE - 1), deletes_of(2, DATA_SEQUENCE),
                                  deletes_of(3, DATA_SEQUENCE + 1), elsewhere, for_another};

    (void)state;
    move_to(elsewhere, shed_partition(TRANSFORM_IDENTITY, 2));
    for_another->file.target = "/other";
    assert_int_equal(deleted_by(deletes, COUNT_OF(deletes)), 1 << 2 | 1 << 3);
}

static void a_key_counts_in_its_scope_and_for_older_files(void **state)
{
    FileEntry *elsewhere = key_of(3, DATA_SEQUENCE + 1);
    FileEntry *global = key_of(4, DATA_SEQUENCE + 1);
    const FileEntry *deletes[] = {
        key_of(1, DATA_SEQUENCE),    key_of(2, DATA_SEQUENCE + 1), elsewhere, global,
        vector_of(5, DATA_SEQUENCE), deletes_of(2, DATA_SEQUENCE)};

    (void)state;
    move_to(elsewhere, shed_partition(TRANSFORM_IDENTITY, 2));
    move_to(global, (Slice){0});
    assert_int_equal(deleted_by(deletes, COUNT_OF(deletes)), 1 << 2 | 1 << 4 | 1 << 5);
}

static void assert_any_order(const FileEntry **deletes)
{
    assert_int_equal(deleted_by(deletes, 1), 0x2);
    assert_int_equal(deleted_by(deletes, 3), 0xE);
    assert_int_equal(deleted_by(deletes, 3), 0xE);
    assert_int_equal(deleted_by(deletes, 2), 0x6);
    assert_int_equal(deleted_by(deletes + 1, 2), 0xC);
    assert_int_equal(deleted_by(deletes, 3), 0xE);
    assert_int_equal(deleted_by(deletes, 0), 0);
}

static void each_snapshot_gets_its_own_deletes_in_any_order(void **state)
{
    (void)state;
    assert_any_order((const FileEntry *[]){deletes_of(1, 6), deletes_of(2, 7), deletes_of(3, 8)});
    assert_any_order((const FileEntry *[]){key_of(1, 6), key_of(2, 7), key_of(3, 8)});
    assert_any_order((const FileEntry *[]){key_of(1, 8), key_of(2, 8), key_of(3, 6)});
    assert_any_order((const FileEntry *[]){key_of(1, 6), vector_of(2, 7), deletes_of(3, 8)});
}

static size_t count_reads(const FileEntry **deletes, size_t count, unsigned expected_bits)
{
    slow_store_watch(shed.store, "*", 0);
    assert_int_equal(deleted_by(deletes, count), expected_bits);
    return shed.store->call_count;
}

static void only_new_deletes_are_read_and_only_within_their_bounds(void **state)
{
    const FileEntry *deletes[] = {key_of(1, 6), vector_of(2, 7), key_of(3, 8), key_of(99, 9)};

    (void)state;
    assert_int_equal(count_reads(deletes, 1, 0x2), 2);
    assert_int_equal(count_reads(deletes, 1, 0x2), 0);
    assert_int_equal(count_reads(deletes, 2, 0x6), 1);
    assert_int_equal(count_reads(deletes, 3, 0xE), 2);
    assert_int_equal(count_reads(deletes, 4, 0xE), 0);
}

static void what_cannot_be_applied_is_refused(void **state)
{
    FileEntry *entries[] = {deletes_of(DATA_ROWS, DATA_SEQUENCE), key_of(1, DATA_SEQUENCE + 1)};
    const FileEntry *deletes[] = {entries[0]};
    unsigned bits;

    (void)state;
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_FATAL, "does not have");
    deletes[0] = vector_of(DATA_ROWS, DATA_SEQUENCE);
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_FATAL, "does not have");
    deletes[0] = deletes_of(-1, DATA_SEQUENCE);
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_FATAL, "out of range");
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        deletes[0] = entries[i];
        entries[i]->format = "AVRO";
        ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_DECISION, "AVRO");
    }
    entries[1]->format = "parquet";
    assert_int_equal(deleted_by(deletes, 1), 0x2); /* the failure has left nothing in the cache */
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_delete_counts_in_its_partition_and_for_files_no_newer),
        TEST(a_key_counts_in_its_scope_and_for_older_files),
        TEST(only_new_deletes_are_read_and_only_within_their_bounds),
        TEST(each_snapshot_gets_its_own_deletes_in_any_order),
        TEST(what_cannot_be_applied_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
