#include "lake/iceberg/reading/delete_file.h"

#include <inttypes.h>
#include <strings.h>

#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/reading/file_rows.h"
#include "lake/iceberg/reading/reader.h"

enum {
    BITMAP_OVERHEAD_BYTES = 192
};

static void add_target(DeleteFile *self, Slice path, roaring_bitmap_t *rows)
{
    LIST_PUSH(&self->targets, (DeleteTarget){arena_slice_text(&self->cached.arena, path),
                                             location_hash(path), rows});
}

static roaring_bitmap_t *rows_of(DeleteFile *self, Slice path)
{
    size_t count = self->targets.count;

    if (count == 0 || !slice_is(path, self->targets.items[count - 1].location))
        add_target(self, path, memory_require(roaring_bitmap_create()));
    return self->targets.items[self->targets.count - 1].rows;
}

static bool note_rows(void *context, const Batch *rows, Error *err)
{
    const Column *paths = &rows->columns[DELETE_COLUMN_PATH];
    roaring_bitmap_t *deleted = NULL;

    for (size_t row = 0; row < rows->count; row++) {
        int64_t position = column_int64(&rows->columns[DELETE_COLUMN_POSITION], row);

        if (position < 0 || position > UINT32_MAX)
            return error_set(err, ERROR_FATAL, "it deletes row %" PRId64 ", which is out of range",
                             position);
        if (row == 0 || !slice_equal(column_bytes(paths, row), column_bytes(paths, row - 1)))
            deleted = rows_of(context, column_bytes(paths, row));
        roaring_bitmap_add(deleted, (uint32_t)position);
    }
    return true;
}

static void clear_targets(Cached *cached)
{
    DeleteFile *self = (DeleteFile *)cached;

    for (size_t i = 0; i < self->targets.count; i++)
        roaring_bitmap_free(self->targets.items[i].rows);
    free(self->targets.items);
}

size_t bitmap_settle(roaring_bitmap_t *rows)
{
    roaring_bitmap_shrink_to_fit(rows);
    return BITMAP_OVERHEAD_BYTES + roaring_bitmap_size_in_bytes(rows);
}

static const DeleteFile *finish(DeleteFile *self)
{
    self->cached.clear = clear_targets;
    for (size_t i = 0; i < self->targets.count; i++)
        self->cached.outside_bytes += bitmap_settle(self->targets.items[i].rows);
    return self;
}

bool delete_file_read(Store *store, const LiveFile *file, const DeleteFile **out, Error *err)
{
    DeleteFile *self = CACHED_NEW(DeleteFile);
    bool ok = file_rows_read(store, file, position_deletes_plan(file).schema, note_rows, self, err);

    *out = finish(self);
    return ok;
}

const DeleteFile *delete_file_of_vector(const LiveFile *vector, roaring_bitmap_t *rows)
{
    DeleteFile *self = CACHED_NEW(DeleteFile);

    add_target(self, slice_of_text(vector->target), rows);
    return finish(self);
}

bool delete_file_check_format(const FileEntry *entry, Error *err)
{
    if (entry->file.vector.bytes > 0 || strcasecmp(entry->format, "parquet") == 0)
        return true;
    error_set(err, ERROR_DECISION, "it has delete files in the format %s", entry->format);
    return error_hint(err, CURE_OTHER_ENGINE);
}
