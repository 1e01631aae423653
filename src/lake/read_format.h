/* What a table format implements for reading. Each function means what its namesake in reading.h
 * means. A driver's reader starts with the struct below, and its version with a TableVersion. */
#ifndef WALBERG_LAKE_READ_FORMAT_H
#define WALBERG_LAKE_READ_FORMAT_H

#include "lake/reading.h"

typedef struct ReadFormat {
    bool (*open)(const LakeReaderOptions *options, LakeReader **out, Error *err);
    void (*close)(LakeReader *reader);
    bool (*list)(LakeReader *reader, TableNames *out, Error *err);
    bool (*load)(LakeReader *reader, TableName name, const TableVersion **out, Error *err);

    const TableSnapshot *(*snapshot_at)(const TableVersion *version, int64_t time_ms);
    const char *(*note)(const TableVersion *version, const char *pipeline, const char *key);
    const char *(*source_columns)(const TableVersion *version, const TableSnapshot *snapshot);
    Stamp (*stamp)(const TableVersion *version, const TableSnapshot *snapshot,
                   const char *pipeline);
    bool (*columns)(const TableVersion *version, const TableSnapshot *snapshot, Arena *arena,
                    TableColumns *out, Error *err);

    bool (*find_heir)(LakeReader *reader, const TableVersion *version, int64_t expired_id,
                      const TableSnapshot **out, Error *err);
    bool (*plan)(LakeReader *reader, const TableVersion *version, const TableSnapshot *snapshot,
                 ColumnTests tests, ScanPlan *out, Error *err);
    bool (*search)(LakeReader *reader, const TableVersion *version, const RowSearch *search,
                   Error *err);
} ReadFormat;

struct LakeReader {
    const ReadFormat *format;
};

#endif
