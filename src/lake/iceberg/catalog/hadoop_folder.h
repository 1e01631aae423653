/* The metadata folder of a table in the Hadoop catalog: v1.metadata.json, v2.metadata.json and so
 * on, and version-hint.text, which tells readers the newest number. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_HADOOP_FOLDER_H
#define WALBERG_LAKE_ICEBERG_CATALOG_HADOOP_FOLDER_H

#include "base/arena.h"
#include "lake/stamp.h"
#include "store/store.h"

/* The ways to name the file of a version, in the order that Java tries them. */
typedef enum {
    SPELLING_PLAIN,
    SPELLING_GZIP,
    SPELLING_OLD_GZIP,
    SPELLING_COUNT,
} Spelling;

enum {
    HINT_MISSING = -1,
    HINT_GARBAGE = 0,
};

/* For the length of one call to the catalog. Calls that take it as const may run side by side. */
typedef struct {
    Store *store;
    Arena arena;
    const char *table; /* these are locations */
    const char *metadata;
    const char *hint;
} HadoopFolder;

typedef struct {
    int64_t hinted; /* a version, HINT_MISSING or HINT_GARBAGE */
    int64_t newest; /* 0 if the folder holds no version */
    Spelling spelling;
} HadoopHead;

MUST_CHECK bool hadoop_folder_open(HadoopFolder *folder, Store *store, TableName name, Error *err);

/* Also after a failed open. */
void hadoop_folder_close(HadoopFolder *folder);

const char *hadoop_folder_file(HadoopFolder *folder, int64_t version, Spelling spelling);

/* 0 for a name that is not a version's. */
int64_t hadoop_folder_version_of(const char *name, Spelling *spelling);

MUST_CHECK bool hadoop_folder_find_head(const HadoopFolder *folder, HadoopHead *head, Error *err);

/* The same without a listing, which in a local folder of many files takes longer than all else. It
 * gives the hinted version, which may be gone or spelled otherwise, if none follows it. */
MUST_CHECK bool hadoop_folder_guess_head(HadoopFolder *folder, HadoopHead *head);

/* Whether the hint speaks of versions that are not there. */
bool hadoop_folder_is_behind_hint(const HadoopHead *head);

/* Looks for the version under every spelling but `except`, which may be SPELLING_COUNT. */
MUST_CHECK bool hadoop_folder_has(const HadoopFolder *folder, int64_t version, Spelling except,
                                  bool *found, Error *err);

/* Waits until the drafts of versions that other engines have in the folder are gone. One that stays
 * for seconds is taken for a dead writer's, with a warning, and is not waited for again. */
MUST_CHECK bool hadoop_folder_await_drafts(const HadoopFolder *folder, Error *err);

/* Gives a version, HINT_MISSING or HINT_GARBAGE. */
MUST_CHECK bool hadoop_folder_read_hint(const HadoopFolder *folder, int64_t *version, Error *err);

/* The writer of a later version may have written its hint just before. So follow this with one of
 * the next two. */
MUST_CHECK bool hadoop_folder_write_hint(const HadoopFolder *folder, int64_t version, Error *err);

/* Points the hint at the newest version, if that is above `version`. */
MUST_CHECK bool hadoop_folder_advance_hint(const HadoopFolder *folder, int64_t version, Error *err);

/* The same, but it looks no further if there is no version right after `version`. */
MUST_CHECK bool hadoop_folder_check_hint(const HadoopFolder *folder, int64_t version, Error *err);

/* Looks for metadata as REST servers and Glue name it: a number, a dash and a UUID. */
MUST_CHECK bool hadoop_folder_has_served_files(const HadoopFolder *folder, bool *found, Error *err);

#endif
