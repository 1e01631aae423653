#include "lake/iceberg/files/file_set.h"

#include <inttypes.h>

#include "lake/iceberg/files/delete_reading.h"
#include "lake/iceberg/files/file_queue.h"

static bool add_listed(FileSet *set, const LiveFile *file, Error *err)
{
    if (file->content != CONTENT_DATA) {
        LIST_PUSH(&set->deletes, delete_file_create(file));
        return true;
    }
    if (file->row_count > DATA_FILE_ROWS_MAX) {
        error_set(err, ERROR_DECISION, "%s has more than the limit of %" PRIu64 " rows",
                  file->location, DATA_FILE_ROWS_MAX);
        return error_hint(err, "rewrite the table into smaller files");
    }
    LIST_PUSH(&set->files, data_file_create(file));
    return true;
}

bool file_set_list(FileSet *set, const TableContext *context, Error *err)
{
    Arena arena = {0};
    FileListing listing;
    bool ok = ledger_list_files(context->ledger, &arena, &listing, err);

    if (ok) {
        set->format_version = listing.format_version;
        set->sequence_number = listing.sequence_number;
        set->schema = schema_copy(&listing.schema, &set->arena);
        set->arrangement = arrangement_copy(&listing.arrangement, &set->arena);
    }
    for (size_t i = 0; ok && i < listing.count; i++)
        ok = add_listed(set, &listing.files[i], err);
    arena_free(&arena);
    data_files_sort(&set->files);
    return ok;
}

void file_set_add_deletes(FileSet *set, const NewFile *file, int64_t sequence_number, bool is_read)
{
    for (size_t i = 0; i < new_file_entry_count(file); i++) {
        LiveFile facts = new_file_entry(file, i);

        facts.sequence_number = sequence_number;
        if (file->content == CONTENT_EQUALITY_DELETES)
            facts.keys = file->schema;
        DeleteFile *added = delete_file_create(&facts);

        for (size_t key = 0; key < added->facts.keys.count; key++)
            added->facts.keys.fields[key].required = false;
        added->is_read = is_read;
        LIST_PUSH(&set->deletes, added);
    }
}

typedef bool DeleteTest(const void *context, const DeleteFile *file);

static bool read_passing(FileSet *set, DeleteReading reading, const DeleteFileList *among,
                         DeleteTest *passes, const void *context, Error *err)
{
    DeleteFileList unread = {0};

    for (size_t i = 0; i < among->count; i++)
        if (!among->items[i]->is_read && (passes == NULL || passes(context, among->items[i])))
            LIST_PUSH(&unread, among->items[i]);
    data_files_sort(&set->files);
    reading.files = &set->files;
    bool ok = deletes_read(&reading, &unread, err);

    for (size_t i = 0; ok && i < unread.count; i++)
        unread.items[i]->is_read = true;
    free(unread.items);
    return ok;
}

bool file_set_read_deletes(FileSet *set, const TableContext *context, const Schema *schema,
                           Error *err)
{
    return read_passing(set, (DeleteReading){.context = context, .schema = schema}, &set->deletes,
                        NULL, NULL, err);
}

bool file_set_read_chosen(FileSet *set, const TableContext *context, const DeleteFileList *chosen,
                          Error *err)
{
    return read_passing(set, (DeleteReading){.context = context}, chosen, NULL, NULL, err);
}

static bool is_position_in(const void *scope, const DeleteFile *file)
{
    return !delete_file_is_equality(file) && scope_is_reached(scope, file);
}

bool file_set_read_positions(FileSet *set, const TableContext *context, const DataFileList *targets,
                             Error *err)
{
    Scope scope;

    scope_init(&scope, targets);
    bool ok = read_passing(set, (DeleteReading){.context = context}, &set->deletes, is_position_in,
                           &scope, err);

    scope_free(&scope);
    return ok;
}

static bool is_small(const void *ahead_bytes, const DeleteFile *file)
{
    return !delete_file_is_equality(file) &&
           file_queue_holds_whole(*(const size_t *)ahead_bytes, &file->facts);
}

bool file_set_read_small_deletes(FileSet *set, const TableContext *context, size_t ahead_bytes,
                                 Error *err)
{
    return read_passing(set, (DeleteReading){.context = context, .ahead_bytes = ahead_bytes},
                        &set->deletes, is_small, &ahead_bytes, err);
}

static DeleteFileList sorted_deletes(const FileSet *set)
{
    DeleteFileList sorted = {0};

    for (size_t i = 0; i < set->deletes.count; i++)
        LIST_PUSH(&sorted, set->deletes.items[i]);
    delete_files_sort(&sorted);
    return sorted;
}

static void settle_deletes(FileSet *set, const FileSet *listed)
{
    DeleteFileList found = sorted_deletes(listed);

    for (size_t i = 0; i < set->deletes.count; i++) {
        const DeleteFile *committed = delete_files_find(&found, set->deletes.items[i]);

        if (committed != NULL)
            set->deletes.items[i]->facts.sequence_number = committed->facts.sequence_number;
    }
    free(found.items);
}

void file_set_settle(FileSet *set, const FileSet *listed)
{
    data_files_sort(&set->files);
    for (size_t i = 0; i < listed->files.count; i++) {
        const DataFile *committed = listed->files.items[i];
        DataFile *file = data_files_find(&set->files, committed->id);

        if (file == NULL)
            continue;
        file->facts.sequence_number = committed->facts.sequence_number;
        file->facts.has_row_ids = committed->facts.has_row_ids;
        file->facts.first_row_id = committed->facts.first_row_id;
    }
    settle_deletes(set, listed);
}

/* Equality deletes may apply to files that `earlier` lacks. */
void file_set_recall(FileSet *set, const FileSet *earlier)
{
    DeleteFileList known = sorted_deletes(earlier);

    data_files_sort(&set->files);
    for (size_t i = 0; i < earlier->files.count; i++) {
        DataFile *file = data_files_find(&set->files, earlier->files.items[i]->id);

        if (file != NULL)
            data_file_note_all_of(file, earlier->files.items[i]);
    }
    for (size_t i = 0; i < set->deletes.count; i++) {
        const DeleteFile *found = delete_files_find(&known, set->deletes.items[i]);

        if (found != NULL && found->is_read && !delete_file_is_equality(found))
            set->deletes.items[i]->is_read = true;
    }
    free(known.items);
}

void file_set_copy(const FileSet *set, FileSet *out)
{
    out->format_version = set->format_version;
    out->sequence_number = set->sequence_number;
    out->schema = schema_copy(&set->schema, &out->arena);
    out->arrangement = arrangement_copy(&set->arrangement, &out->arena);
    for (size_t i = 0; i < set->files.count; i++)
        LIST_PUSH(&out->files, data_file_create(&set->files.items[i]->facts));
    for (size_t i = 0; i < set->deletes.count; i++)
        LIST_PUSH(&out->deletes, delete_file_create(&set->deletes.items[i]->facts));
    file_set_recall(out, set);
}

void file_set_free(FileSet *set, const TableContext *context)
{
    data_files_free(&set->files, context);
    data_files_free(&set->gone, context);
    for (size_t i = 0; i < set->deletes.count; i++)
        delete_file_free(set->deletes.items[i]);
    free(set->deletes.items);
    arena_free(&set->arena);
    *set = (FileSet){0};
}
