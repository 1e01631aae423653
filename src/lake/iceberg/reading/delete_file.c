#include "lake/iceberg/reading/delete_file.h"

#include <inttypes.h>

#include "lake/iceberg/files/position_deletes.h"
#include "lake/iceberg/reading/file_rows.h"

enum {
    BITMAP_OVERHEAD_BYTES = 192
};

static roaring_bitmap_t *rows_of(DeleteFile *self, Slice path)
{
    size_t count = self->targets.count;

    if (count > 0 && slice_is(path, self->targets.items[count - 1].location))
        return self->targets.items[count - 1].rows;
    DeleteTarget target = {arena_slice_text(&self->cached.arena, path), location_hash(path),
                           memory_require(roaring_bitmap_create())};

    LIST_PUSH(&self->targets, target);
    return target.rows;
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

bool delete_file_read(Store *store, const LiveFile *file, const DeleteFile **out, Error *err)
{
    DeleteFile *self = CACHED_NEW(DeleteFile);
    bool ok = file_rows_read(store, file, position_deletes_plan(file).schema, note_rows, self, err);

    self->cached.clear = clear_targets;
    for (size_t i = 0; i < self->targets.count; i++) {
        roaring_bitmap_t *rows = self->targets.items[i].rows;

        roaring_bitmap_shrink_to_fit(rows);
        self->cached.outside_bytes += BITMAP_OVERHEAD_BYTES + roaring_bitmap_size_in_bytes(rows);
    }
    *out = self;
    return ok;
}
