/* A notice of expiry: a file in the table's metadata folder, written before the commit that expires
 * snapshots. It has their manifest lists, which the metadata then forgets, and those of the
 * snapshots that stay. Its name has its time. It does not say that the commit was made. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_NOTICE_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_NOTICE_H

#include "lake/iceberg/expiry/cull.h"
#include "lake/iceberg/expiry/site.h"

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    const char *table_uuid; /* NULL for one that is gone or cut short */
    TextList expired;
    TextList kept;
} Notice;

/* Fails with ERROR_DECISION for a later version's, and with ERROR_FATAL for bad bytes. Free `out`
 * whatever the result. */
MUST_CHECK bool notice_parse(Slice bytes, Notice *out, Error *err);
void notice_free(Notice *notice);

/* `*location` is for the caller to free, whatever the result. */
MUST_CHECK bool notice_write(const Site *site, const TableMetadata *metadata, const Cull *cull,
                             int64_t time_us, char **location, Error *err);

/* One that is gone, cut short or another table's has no lists. Free `out` whatever the result. */
MUST_CHECK bool notice_read(const Site *site, const char *location, Notice *out, Error *err);

typedef struct {
    int64_t time_us;
    const char *location;
} NoticeFile;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(NoticeFile) files; /* oldest first */
} NoticeFiles;

/* In place of what `out` has. */
MUST_CHECK bool notice_files_list(const Site *site, NoticeFiles *out, Error *err);
void notice_files_free(NoticeFiles *files);

bool notice_is_name(const char *name);

#endif
