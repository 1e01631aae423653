#include "lake/iceberg/metadata/content_file.h"

#include "lake/iceberg/metadata/partition.h"

size_t new_file_entry_count(const NewFile *file)
{
    return MAX_OF(file->vector_count, (size_t)1);
}

LiveFile new_file_entry(const NewFile *file, size_t index)
{
    LiveFile entry = {
        .content = file->vector_count > 0 ? CONTENT_POSITION_DELETES : file->content,
        .location = file->location,
        .row_count = file->summary.row_count,
        .file_bytes = file->summary.file_bytes,
        .sequence_number = file->sequence_number,
        .partition = file->partition,
    };

    if (file->vector_count > 0) {
        const NewVector *vector = &file->vectors[index];

        entry.row_count = vector->row_count;
        entry.partition = vector->partition;
        entry.target = vector->target;
        entry.vector = vector->place;
    } else if (file->content == CONTENT_DATA) {
        entry.order = file->order;
    } else if (file->content == CONTENT_POSITION_DELETES &&
               strcmp(file->first_target, file->last_target) == 0) {
        entry.target = file->first_target;
    }
    return entry;
}

LiveFile live_file_copy(const LiveFile *file, Arena *arena)
{
    LiveFile copy = *file;

    copy.location = arena_text(arena, file->location);
    if (file->partition.size > 0)
        copy.partition = arena_slice(arena, file->partition);
    if (file->target != NULL)
        copy.target = arena_text(arena, file->target);
    if (file->keys.count > 0)
        copy.keys = schema_copy(&file->keys, arena);
    return copy;
}

bool live_file_applies_to(const LiveFile *deletes, const LiveFile *data)
{
    if (deletes->content == CONTENT_EQUALITY_DELETES)
        return data->sequence_number < deletes->sequence_number &&
               (slice_equal(data->partition, deletes->partition) ||
                partition_is_global(deletes->partition));
    if (data->sequence_number > deletes->sequence_number)
        return false;
    return deletes->target != NULL ? strcmp(deletes->target, data->location) == 0
                                   : slice_equal(data->partition, deletes->partition);
}
