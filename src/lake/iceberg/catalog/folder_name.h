/* The folder for a namespace or a table. Two names never share one, and none leads out of its
 * parent. A name stays as it is, but for these bytes, which become ~ and two upper-case hex digits:
 *
 *   / and the dots of . and ..       they have a meaning in paths
 *   # ? and control characters       PyIceberg cuts or drops them
 *   :                                Hadoop cannot list such a folder
 *   the dot of a final .json         DuckDB takes the folder for a metadata file
 *   all beyond ASCII                 only in a name that is not UTF-8
 *   ~ before two such digits         it would read as an escape
 */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_FOLDER_NAME_H
#define WALBERG_LAKE_ICEBERG_CATALOG_FOLDER_NAME_H

#include "base/arena.h"
#include "base/error.h"

enum {
    FOLDER_NAME_BYTES_MAX = 255
};

/* Fails with ERROR_USAGE for a name that is empty or too long. */
MUST_CHECK bool folder_name_of(const char *name, Arena *arena, const char **out, Error *err);

/* The name whose folder that is, or NULL if there is none. */
const char *folder_name_decode(const char *folder, Arena *arena);

#endif
