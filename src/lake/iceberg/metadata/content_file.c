#include "lake/iceberg/metadata/content_file.h"

#include "lake/iceberg/metadata/partition.h"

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
