/* Vectors are read in windows that are bounded by bytes. Neighbours in one file are fetched with
 * one request, and the requests of a window go side by side. */
#include "lake/iceberg/files/vector_deletes.h"

#include <inttypes.h>

#include "base/random.h"
#include "codec/puffin.h"
#include "lake/iceberg/files/file_reader.h"

/* A bit for each row that a file can have, and the headers. */
#define VECTOR_BYTES_MAX (513 * MIB)
#define GAP_BYTES_MAX (64 * KIB)
#define WRITE_BYTES (64 * KIB)

typedef struct {
    const LiveFile *file;
    size_t index; /* among the caller's */
} Wanted;

/* What one request brings. */
typedef struct {
    const Wanted *vectors;
    size_t count;
    ByteRange range;
    uint8_t *bytes;
} Stretch;

typedef struct {
    const TableContext *context;
    LIST(Stretch) stretches;
} Window;

typedef struct {
    const DataFileList *files;
    const LiveFile **vectors; /* those that apply to one of them */
} Noting;

static int by_place(const void *a, const void *b)
{
    const LiveFile *first = ((const Wanted *)a)->file;
    const LiveFile *second = ((const Wanted *)b)->file;
    int order = strcmp(first->location, second->location);

    return order != 0 ? order
                      : (first->vector.offset > second->vector.offset) -
                            (first->vector.offset < second->vector.offset);
}

static bool check_place(const TableContext *context, const LiveFile *file, Error *err)
{
    VectorPlace place = file->vector;

    if (place.bytes <= MIN_OF(file->file_bytes, VECTOR_BYTES_MAX) &&
        place.offset <= file->file_bytes - place.bytes)
        return true;
    error_set(err, ERROR_FATAL, "the table places a deletion vector where the file can have none");
    return file_blame(context, file, err);
}

/* Returns how many of them it has taken, which is at least one. */
static size_t plan_window(Window *window, const Wanted *vectors, size_t count)
{
    Stretch *last = NULL;
    uint64_t bytes = 0;

    for (size_t i = 0; i < count; i++) {
        const LiveFile *file = vectors[i].file;
        ByteRange range = {file->vector.offset, file->vector.offset + file->vector.bytes};
        bool is_near = last != NULL && range.start >= last->range.end &&
                       range.start - last->range.end <= GAP_BYTES_MAX &&
                       strcmp(file->location, last->vectors->file->location) == 0;

        bytes += range.end - (is_near ? last->range.end : range.start);
        if (i > 0 && bytes > context_work_bytes(window->context, WORK_AHEAD))
            return i;
        if (!is_near)
            LIST_PUSH(&window->stretches, (Stretch){.vectors = &vectors[i], .range = range});
        last = &window->stretches.items[window->stretches.count - 1];
        last->range.end = range.end;
        last->count++;
    }
    return count;
}

static bool fetch_stretch(void *context, size_t item, Error *err)
{
    const Window *window = context;
    Stretch *stretch = &window->stretches.items[item];
    size_t size = stretch->range.end - stretch->range.start;

    stretch->bytes = memory_resize(NULL, size + 1, 1);
    return file_may_read(window->context, err) &&
           (store_read(window->context->options->store, stretch->vectors->file->location,
                       stretch->range.start, stretch->bytes, size, err) ||
            file_blame(window->context, stretch->vectors->file, err));
}

static bool parse_vector(const Stretch *stretch, const LiveFile *file, roaring_bitmap_t **out,
                         Error *err)
{
    const uint8_t *start = stretch->bytes + (file->vector.offset - stretch->range.start);

    if (!puffin_parse_vector(slice_make(start, file->vector.bytes), out, err))
        return false;
    uint64_t count = roaring_bitmap_get_cardinality(*out);

    if (count == file->row_count)
        return true;
    roaring_bitmap_free(*out);
    return error_set(err, ERROR_FATAL,
                     "a deletion vector has %" PRIu64 " rows, but the table says %" PRIu64, count,
                     file->row_count);
}

static bool visit_window(Window *window, VectorVisit *visit, void *visit_context, Error *err)
{
    bool ok = store_for_each(window->context->options->store, window->stretches.count,
                             fetch_stretch, window, err);

    for (size_t i = 0; i < window->stretches.count; i++) {
        const Stretch *stretch = &window->stretches.items[i];

        for (size_t j = 0; ok && j < stretch->count; j++) {
            const Wanted *wanted = &stretch->vectors[j];
            roaring_bitmap_t *rows;

            ok = (parse_vector(stretch, wanted->file, &rows, err) &&
                  visit(visit_context, wanted->index, rows, err)) ||
                 file_blame(window->context, wanted->file, err);
        }
        free(stretch->bytes);
    }
    free(window->stretches.items);
    return ok;
}

bool vector_deletes_visit(const TableContext *context, const LiveFile *const *vectors, size_t count,
                          VectorVisit *visit, void *visit_context, Error *err)
{
    Wanted *wanted = NEW_ARRAY(Wanted, count);
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        wanted[i] = (Wanted){vectors[i], i};
        ok = ok && check_place(context, vectors[i], err);
    }
    qsort(wanted, count, sizeof *wanted, by_place);
    for (size_t next = 0; ok && next < count;) {
        Window window = {.context = context};

        next += plan_window(&window, wanted + next, count - next);
        ok = visit_window(&window, visit, visit_context, err);
    }
    free(wanted);
    return ok;
}

/* NULL for a file that has left the table, or that is newer than the vector. */
static DataFile *find_target(const DataFileList *files, const LiveFile *vector)
{
    DataFile *file = data_files_find(files, data_file_id(slice_of_text(vector->target)));

    return file != NULL && live_file_applies_to(vector, &file->facts) ? file : NULL;
}

static bool note_rows(void *context, size_t index, roaring_bitmap_t *rows, Error *err)
{
    const Noting *noting = context;
    DataFile *target = find_target(noting->files, noting->vectors[index]);
    uint32_t last = roaring_bitmap_maximum(rows);

    if (!roaring_bitmap_is_empty(rows) && last >= target->facts.row_count) {
        roaring_bitmap_free(rows);
        return error_set(err, ERROR_FATAL,
                         "it deletes row %" PRIu32 " of %s, which has no such row", last,
                         target->facts.location);
    }
    if (target->deleted != NULL) {
        roaring_bitmap_or_inplace(rows, target->deleted);
        roaring_bitmap_free(target->deleted);
    }
    target->live_count =
        MIN_OF(target->live_count, target->facts.row_count - roaring_bitmap_get_cardinality(rows));
    target->deleted = rows;
    return true;
}

bool vector_deletes_read(const TableContext *context, const LiveFile *const *vectors, size_t count,
                         const DataFileList *files, Error *err)
{
    Noting noting = {files, NEW_ARRAY(const LiveFile *, count)};
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        if (vectors[i]->row_count > 0 && find_target(files, vectors[i]) != NULL)
            noting.vectors[kept++] = vectors[i];
    bool ok = vector_deletes_visit(context, noting.vectors, kept, note_rows, &noting, err);

    free(noting.vectors);
    return ok;
}

static bool upload_vectors(StoreUpload *upload, const DataFileList *targets, WrittenFile *file,
                           Error *err)
{
    NewVector *vectors = ARENA_ARRAY(&file->arena, NewVector, targets->count);
    PuffinWriter writer = {0};
    Buffer bytes = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < targets->count; i++) {
        const DataFile *target = targets->items[i];
        uint64_t offset =
            puffin_add_vector(&writer, target->facts.location, target->deleted, &bytes);

        vectors[i] = (NewVector){.target = arena_text(&file->arena, target->facts.location),
                                 .partition = arena_slice(&file->arena, target->facts.partition),
                                 .row_count = roaring_bitmap_get_cardinality(target->deleted),
                                 .place = {offset, writer.size - offset}};
        if (i + 1 == targets->count)
            puffin_finish(&writer, &bytes);
        else if (bytes.size < WRITE_BYTES)
            continue;
        ok = store_upload_write(upload, buffer_slice(&bytes), err);
        bytes.size = 0;
    }
    file->entry.vectors = vectors;
    file->entry.vector_count = targets->count;
    file->entry.summary.file_bytes = writer.size;
    puffin_writer_free(&writer);
    buffer_free(&bytes);
    return ok;
}

bool vector_deletes_write(const TableContext *context, const DataFileList *targets,
                          WrittenFile **out, Error *err)
{
    WrittenFile *file = NEW(WrittenFile);
    char name[UUID_TEXT_SIZE];
    StoreUpload *upload = NULL;

    random_uuid(name);
    file->entry.content = CONTENT_POSITION_DELETES;
    file->entry.location = arena_printf(&file->arena, "%s/data/%s-deletes.puffin",
                                        ledger_location(context->ledger), name);
    if (!store_upload_open(context->options->store, file->entry.location, &upload, err) ||
        !upload_vectors(upload, targets, file, err)) {
        store_upload_abort(upload);
        written_file_free(file);
    } else if (!store_upload_finish(upload, err)) {
        written_file_remove(file, context);
    } else {
        *out = file;
        return true;
    }
    /* Nothing names the file yet, so whatever became of a write, the table is as it was. */
    if (err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY;
    return false;
}
