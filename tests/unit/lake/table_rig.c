#include "unit/lake/table_rig.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support/single_commit.h"

void rig_expect_success(const Rig *rig, bool ok, const char *file, int line)
{
    if (ok)
        return;
    print_error("%s\n", rig->err.message);
    _fail(file, line);
    UNREACHABLE();
}

void rig_expect_error(const Rig *rig, ErrorKind kind, const char *in_message, const char *in_hint)
{
    const Error *err = &rig->err;

    if (err->kind != kind || !strstr(err->message, in_message) || !strstr(err->hint, in_hint))
        fail_msg("wrong error (kind %d): %s; hint: %s", err->kind, err->message, err->hint);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *walk(const char *folder)
{
    char *roots[] = {(char *)folder, NULL};

    return memory_require(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, by_name));
}

/* Another thread may be making files here, and those may stay. */
static void remove_tree(const char *folder)
{
    FTS *tree = walk(folder);

    for (const FTSENT *entry; (entry = fts_read(tree)) != NULL;)
        if (entry->fts_info != FTS_D)
            (void)remove(entry->fts_path);
    fts_close(tree);
}

int rig_setup(void **state)
{
    const char *temporary = getenv("TMPDIR");
    Rig *rig = NEW(Rig);
    Store *store;

    *state = rig;
    rig->folder =
        mkdtemp(arena_printf(&rig->arena, "%s/walberg-XXXXXX", temporary ? temporary : "/tmp"));
    assert_non_null(rig->folder);
    RIG_OK(rig, flag_init(&rig->cancel, &rig->err));
    RIG_OK(rig, store_open(
                    &(StoreOptions){.warehouse = arena_printf(&rig->arena, "%s/lake", rig->folder)},
                    &store, &rig->err));
    rig->options = (LakeOptions){.store = store,
                                 .pipeline = "test",
                                 .cache_folder = arena_printf(&rig->arena, "%s/cache", rig->folder),
                                 .target_file_bytes = 128 * MIB,
                                 .work_bytes = 16 * MIB,
                                 .background = pool_create("background", 1)};
    return 0;
}

int rig_teardown(void **state)
{
    Rig *rig = *state;

    table_close(rig->table);
    lake_close(rig->lake);
    pool_free(rig->options.background);
    store_close(rig->options.store);
    flag_destroy(&rig->cancel);
    remove_tree(rig->folder);
    arena_free(&rig->arena);
    free(rig);
    return 0;
}

void rig_create(Rig *rig, const Schema *schema)
{
    RIG_OK(rig, lake_open(&rig->options, &rig->lake, &rig->err));
    lake_set_cancel(rig->lake, &rig->cancel);
    RIG_OK(rig, lake_create_table(rig->lake, RIG_TABLE, rig->sharing, schema, (Properties){0},
                                  &rig->table, &rig->err));
}

void rig_reopen(Rig *rig)
{
    table_close(rig->table);
    lake_close(rig->lake);
    rig->table = NULL;
    rig->lake = NULL;
    RIG_OK(rig, lake_open(&rig->options, &rig->lake, &rig->err));
    lake_set_cancel(rig->lake, &rig->cancel);
    RIG_OK(rig, lake_open_table(rig->lake, RIG_TABLE, rig->sharing, &rig->table, &rig->err));
    RIG_OK(rig, table_claim(rig->table, &rig->err));
}

void rig_apply(Rig *rig, ChangeBatch *changes)
{
    RIG_OK(rig, table_apply(rig->table, changes, &rig->report, &rig->err));
    batch_clear(&changes->rows);
    changes->kinds.size = 0;
}

TableLoad *rig_load(Rig *rig, const Batch *rows)
{
    TableLoad *load = table_load_create(rig->table, table_schema(rig->table), &(Arrangement){0});

    RIG_OK(rig, table_load_append(load, rows, &rig->err));
    RIG_OK(rig, table_load_finish(load, &rig->err));
    return load;
}

void rig_commit(Rig *rig)
{
    StampUpdate update = {.position = arena_printf(&rig->arena, "0/%X", ++rig->commit_count),
                          .source = "source"};
    TableDelta *delta;

    RIG_OK(rig, table_seal(rig->table, &delta, &rig->err));
    RIG_OK(rig, commit_to_table(rig->lake, rig->table, delta, &update, &rig->err));
    table_delta_free(delta);
}

RigPaths rig_find(Rig *rig, const char *pattern)
{
    FTS *tree = walk(rig->folder);
    RigPaths found = {0};

    for (const FTSENT *entry; (entry = fts_read(tree)) != NULL;)
        if (entry->fts_info == FTS_F &&
            text_matches(pattern, entry->fts_path + strlen(rig->folder) + 1))
            LIST_PUSH(&found, arena_text(&rig->arena, entry->fts_path));
    fts_close(tree);
    RigPaths kept = {ARENA_ARRAY(&rig->arena, const char *, found.count), found.count, found.count};

    for (size_t i = 0; i < found.count; i++)
        kept.items[i] = found.items[i];
    free(found.items);
    return kept;
}

void rig_delete_cache(const Rig *rig)
{
    remove_tree(rig->options.cache_folder);
}

void rig_flip_byte(const char *path, uint64_t offset_modulo_size)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    uint8_t byte = 0;

    assert_true(descriptor >= 0);
    off_t offset = (off_t)(offset_modulo_size % (uint64_t)lseek(descriptor, 0, SEEK_END));

    assert_int_equal(pread(descriptor, &byte, 1, offset), 1);
    byte ^= 0x10;
    assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);
    close(descriptor);
}

void rig_start_log(Rig *rig)
{
    const char *path = arena_printf(&rig->arena, "%s/log", rig->folder);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

    rig->real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    assert_int_equal(dup2(descriptor, STDERR_FILENO), STDERR_FILENO);
    close(descriptor);
}

const char *rig_end_log(Rig *rig)
{
    Buffer log = {0};

    assert_int_equal(dup2(rig->real_stderr, STDERR_FILENO), STDERR_FILENO);
    close(rig->real_stderr);
    RIG_OK(rig,
           file_read_all(arena_printf(&rig->arena, "%s/log", rig->folder), MIB, &log, &rig->err));
    const char *text = arena_slice_text(&rig->arena, buffer_slice(&log));

    buffer_free(&log);
    return text;
}
