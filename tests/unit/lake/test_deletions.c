/* Which delete files count for a data file, also where no writer at hand would make them so. */
#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/reading/deletions.h"
#include "support/assertions.h"
#include "support/temporary_folder.h"

#define DATA "/data.parquet"

enum {
    DATA_ROWS = 10,
    DATA_SEQUENCE = 5,
    DATA_PARTITION = 77,
};

static char *folder;
static LakeReaderOptions options;
static Arena arena;
static Error err;

static int set_up(void **state)
{
    (void)state;
    folder = temporary_folder_create();
    options.cache = cache_create(MIB);
    ASSERT_SUCCEEDS(store_open(&(StoreOptions){.warehouse = folder}, &options.store, &err));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    store_close(options.store);
    cache_free(options.cache);
    arena_free(&arena);
    temporary_folder_remove(folder);
    return 0;
}

static bool append(void *buffer, Slice bytes, Error *failure)
{
    (void)failure;
    buffer_append_slice(buffer, bytes);
    return true;
}

static FileEntry *entry_of(const char *location, uint64_t rows, int64_t sequence_number)
{
    FileEntry *entry = ARENA_NEW(&arena, FileEntry);

    *entry = (FileEntry){
        .file = {.location = location, .row_count = rows, .sequence_number = sequence_number},
        .format = "PARQUET",
        .location_hash = location_hash(slice_of_text(location)),
        .partition_hash = DATA_PARTITION};
    return entry;
}

/* Of that row of the data file, and of another file's. */
static FileEntry *deletes_of(int64_t row, int64_t sequence_number)
{
    FileEntry *entry =
        entry_of(arena_printf(&arena, "%s/%d", folder, (int)row), 2, sequence_number);
    const Schema *schema = position_deletes_plan(NULL).schema;
    Buffer bytes = {0};
    ParquetWriter *writer =
        parquet_writer_create(schema, &(ParquetOptions){MIB}, (ParquetSink){append, &bytes});
    ParquetSummary summary;
    Batch rows;

    batch_init(&rows, schema);
    for (int i = 0; i < 2; i++) {
        column_append_bytes(&rows.columns[DELETE_COLUMN_PATH],
                            slice_of_text(i == 0 ? DATA : "/other"));
        column_append_int64(&rows.columns[DELETE_COLUMN_POSITION], i == 0 ? row : 0);
        batch_end_row(&rows);
    }
    ASSERT_SUCCEEDS(parquet_writer_append(writer, &rows, NULL, rows.count, &err));
    ASSERT_SUCCEEDS(parquet_writer_finish(writer, &arena, &summary, &err));
    ASSERT_SUCCEEDS(store_put(options.store, entry->file.location, buffer_slice(&bytes),
                              STORE_PUT_UNIQUE, &err));
    entry->file.content = CONTENT_POSITION_DELETES;
    entry->file.file_bytes = bytes.size;
    parquet_writer_free(writer);
    batch_free(&rows);
    buffer_free(&bytes);
    return entry;
}

/* The first data file is older than any delete, so that all of them are read. */
static bool apply(const FileEntry **deletes, size_t count, unsigned *deleted_bits)
{
    const FileEntry *data[] = {entry_of("/oldest", 1, 0), entry_of(DATA, DATA_ROWS, DATA_SEQUENCE)};
    ScanPlan plan = {0};

    LIST_PUSH(&plan.files, (ScanFile){.live_rows = 1});
    LIST_PUSH(&plan.files, (ScanFile){.live_rows = DATA_ROWS});
    bool ok = deletions_apply(&options, &(FileEntries){data, 2, 2},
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
    elsewhere->partition_hash++;
    for_another->target = "/other";
    assert_int_equal(deleted_by(deletes, COUNT_OF(deletes)), 1 << 2 | 1 << 3);
}

static void each_snapshot_gets_its_own_deletes_in_any_order(void **state)
{
    const FileEntry *deletes[] = {deletes_of(1, 6), deletes_of(2, 7), deletes_of(3, 8)};

    (void)state;
    assert_int_equal(deleted_by(deletes, 1), 0x2);
    assert_int_equal(deleted_by(deletes, 3), 0xE);
    assert_int_equal(deleted_by(deletes, 3), 0xE);
    assert_int_equal(deleted_by(deletes, 2), 0x6);
    assert_int_equal(deleted_by(deletes + 1, 2), 0xC);
    assert_int_equal(deleted_by(deletes, 0), 0);
}

static void what_cannot_be_applied_is_refused(void **state)
{
    FileEntry *entry = deletes_of(DATA_ROWS, DATA_SEQUENCE);
    const FileEntry *deletes[] = {entry};
    unsigned bits;

    (void)state;
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_FATAL, "does not have");
    entry->format = "AVRO";
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_DECISION, "AVRO");
    entry->file.content = CONTENT_EQUALITY_DELETES;
    entry->partition_hash++; /* one of an unpartitioned spec counts everywhere */
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_DECISION, "equality deletes");
    deletes[0] = deletes_of(-1, DATA_SEQUENCE);
    ASSERT_FAILS(apply(deletes, 1, &bits), ERROR_FATAL, "out of range");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_delete_counts_in_its_partition_and_for_files_no_newer),
        TEST(each_snapshot_gets_its_own_deletes_in_any_order),
        TEST(what_cannot_be_applied_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
