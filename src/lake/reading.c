#include "lake/reading.h"

#include "lake/read_format.h"

void lake_reader_close(LakeReader *reader)
{
    if (reader != NULL)
        reader->format->close(reader);
}

bool lake_reader_list(LakeReader *reader, TableNames *out, Error *err)
{
    return reader->format->list(reader, out, err);
}

bool lake_reader_load(LakeReader *reader, TableName name, const TableVersion **out, Error *err)
{
    *out = NULL;
    return reader->format->load(reader, name, out, err);
}

const TableSnapshot *version_snapshot(const TableVersion *version, int64_t id)
{
    for (size_t i = version->snapshot_count; i > 0; i--)
        if (version->snapshots[i - 1].id == id)
            return &version->snapshots[i - 1];
    return NULL;
}

const TableSnapshot *version_snapshot_at(const TableVersion *version, int64_t time_ms)
{
    return version->format->snapshot_at(version, time_ms);
}

const char *version_note(const TableVersion *version, const char *pipeline, const char *key)
{
    return version->format->note(version, pipeline, key);
}

const char *version_source_columns(const TableVersion *version, const TableSnapshot *snapshot)
{
    return version->format->source_columns(version, snapshot);
}

Stamp version_stamp(const TableVersion *version, const TableSnapshot *snapshot,
                    const char *pipeline)
{
    return version->format->stamp(version, snapshot, pipeline);
}

bool version_columns(const TableVersion *version, const TableSnapshot *snapshot, Arena *arena,
                     TableColumns *out, Error *err)
{
    return version->format->columns(version, snapshot, arena, out, err);
}

bool lake_reader_find_heir(LakeReader *reader, const TableVersion *version, int64_t expired_id,
                           const TableSnapshot **out, Error *err)
{
    *out = NULL;
    return version->current == NULL ||
           reader->format->find_heir(reader, version, expired_id, out, err);
}

bool lake_reader_plan(LakeReader *reader, const TableVersion *version,
                      const TableSnapshot *snapshot, ColumnTests tests, ScanPlan *out, Error *err)
{
    *out = (ScanPlan){0};
    return snapshot == NULL || reader->format->plan(reader, version, snapshot, tests, out, err);
}

bool lake_reader_search(LakeReader *reader, const TableVersion *version, const RowSearch *search,
                        Error *err)
{
    return version->current == NULL || reader->format->search(reader, version, search, err);
}

void scan_plan_free(ScanPlan *plan)
{
    for (size_t i = 0; i < plan->held.count; i++)
        cached_release(plan->held.items[i]);
    free(plan->held.items);
    free(plan->files.items);
    *plan = (ScanPlan){0};
}
