#include "lake/iceberg/files/file_set.h"

#include <inttypes.h>

#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/files/position_deletes.h"

static bool add_listed(FileSet *set, LiveFile file, Error *err)
{
    if (file.content == CONTENT_POSITION_DELETES) {
        file.location = arena_text(&set->arena, file.location);
        LIST_PUSH(&set->unread_deletes, file);
        return true;
    }
    CHECK(file.content == CONTENT_DATA);
    if (file.row_count > DATA_FILE_ROWS_MAX) {
        error_set(err, ERROR_DECISION, "%s has more than the limit of %" PRIu64 " rows",
                  file.location, DATA_FILE_ROWS_MAX);
        return error_hint(err, "rewrite the table into smaller files");
    }
    LIST_PUSH(&set->files, data_file_create(&file));
    return true;
}

bool file_set_list(FileSet *set, const TableContext *context, Error *err)
{
    Arena arena = {0};
    FileListing listing;
    bool ok = ledger_list_files(context->ledger, &arena, &listing, err);

    for (size_t i = 0; ok && i < listing.count; i++)
        ok = add_listed(set, listing.files[i], err);
    arena_free(&arena);
    return ok;
}

static void forget_deletes(FileSet *set)
{
    free(set->unread_deletes.items);
    arena_free(&set->arena);
    *set = (FileSet){.files = set->files};
}

/* Reads the unread delete files from number `first` on. */
static bool read_deletes_from(FileSet *set, const TableContext *context, size_t first,
                              size_t ahead_bytes, Error *err)
{
    FileQueue queue = {.context = context, .ahead_bytes = ahead_bytes};
    FileReader *reader;
    bool ok = true;

    data_files_sort(&set->files);
    for (size_t i = first; i < set->unread_deletes.count; i++)
        LIST_PUSH(&queue.reads, position_deletes_plan(&set->unread_deletes.items[i]));
    for (size_t i = 0; ok && i < queue.reads.count; i++)
        ok = file_queue_next(&queue, &reader, err) &&
             position_deletes_read(reader, &set->files, err);
    file_queue_free(&queue);
    if (ok)
        set->unread_deletes.count = first;
    if (ok && first == 0)
        forget_deletes(set);
    return ok;
}

bool file_set_read_deletes(FileSet *set, const TableContext *context, Error *err)
{
    return read_deletes_from(set, context, 0, context_work_bytes(context, WORK_AHEAD), err);
}

bool file_set_read_small_deletes(FileSet *set, const TableContext *context, size_t ahead_bytes,
                                 Error *err)
{
    LiveFile *files = set->unread_deletes.items;
    size_t large_count = 0;

    for (size_t i = 0; i < set->unread_deletes.count; i++) {
        LiveFile file = files[i];

        if (!file_queue_holds_whole(ahead_bytes, &file)) {
            files[i] = files[large_count];
            files[large_count++] = file;
        }
    }
    return read_deletes_from(set, context, large_count, ahead_bytes, err);
}

void file_set_free(FileSet *set, const TableContext *context)
{
    data_files_free(&set->files, context);
    forget_deletes(set);
}
