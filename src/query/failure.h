/* An error for a client: the cause and the cure, with Postgres's code for its kind. */
#ifndef WALBERG_QUERY_FAILURE_H
#define WALBERG_QUERY_FAILURE_H

#include <stddef.h>

#include "base/error.h"

enum {
    SQLSTATE_SIZE = 6
};

typedef struct {
    Error error;
    char state[SQLSTATE_SIZE];
    size_t position; /* the byte of the query's text that it is about, from 1; 0 if none */
} SqlError;

void sql_error_format(SqlError *err, const char *state, const char *format, ...) PRINTF_LIKE(3, 4);

/* Gives a state to an `error` that a lower layer has filled. */
void sql_error_classify(SqlError *err, const char *state);

/* These yield false, as those of base/error.h do. */
#define sql_fail(err, state, ...) (sql_error_format(err, state, __VA_ARGS__), error_false())
#define sql_hint(err, ...) error_hint(&(err)->error, __VA_ARGS__)
#define sql_classify(err, state) (sql_error_classify(err, state), error_false())

#define SQLSTATE_PROTOCOL_VIOLATION "08P01"
#define SQLSTATE_NOT_SUPPORTED "0A000"
#define SQLSTATE_CARDINALITY_VIOLATION "21000"
#define SQLSTATE_DATA_EXCEPTION "22000"
#define SQLSTATE_NUMBER_OUT_OF_RANGE "22003"
#define SQLSTATE_INVALID_DATETIME "22007"
#define SQLSTATE_DATETIME_OVERFLOW "22008"
#define SQLSTATE_DIVISION_BY_ZERO "22012"
#define SQLSTATE_INVALID_REGEX "2201B"
#define SQLSTATE_BAD_CHARACTER "22021"
#define SQLSTATE_INVALID_PARAMETER "22023"
#define SQLSTATE_INVALID_TEXT "22P02"
#define SQLSTATE_INVALID_BINARY "22P03"
#define SQLSTATE_ACTIVE_TRANSACTION "25001"
#define SQLSTATE_READ_ONLY "25006"
#define SQLSTATE_NO_TRANSACTION "25P01"
#define SQLSTATE_FAILED_TRANSACTION "25P02"
#define SQLSTATE_UNDEFINED_STATEMENT "26000"
#define SQLSTATE_INVALID_AUTHORIZATION "28000"
#define SQLSTATE_INVALID_PASSWORD "28P01"
#define SQLSTATE_UNDEFINED_CURSOR "34000"
#define SQLSTATE_UNDEFINED_SAVEPOINT "3B001"
#define SQLSTATE_UNDEFINED_SCHEMA "3F000"
#define SQLSTATE_NO_PRIVILEGE "42501"
#define SQLSTATE_SYNTAX_ERROR "42601"
#define SQLSTATE_AMBIGUOUS_COLUMN "42702"
#define SQLSTATE_UNDEFINED_COLUMN "42703"
#define SQLSTATE_UNDEFINED_OBJECT "42704"
#define SQLSTATE_DUPLICATE_ALIAS "42712"
#define SQLSTATE_AMBIGUOUS_FUNCTION "42725"
#define SQLSTATE_GROUPING_ERROR "42803"
#define SQLSTATE_DATATYPE_MISMATCH "42804"
#define SQLSTATE_WRONG_OBJECT_TYPE "42809"
#define SQLSTATE_CANNOT_CAST "42846"
#define SQLSTATE_UNDEFINED_FUNCTION "42883"
#define SQLSTATE_UNDEFINED_TABLE "42P01"
#define SQLSTATE_UNDEFINED_PARAMETER "42P02"
#define SQLSTATE_DUPLICATE_CURSOR "42P03"
#define SQLSTATE_DUPLICATE_STATEMENT "42P05"
#define SQLSTATE_INVALID_COLUMN_REFERENCE "42P10"
#define SQLSTATE_INVALID_DEFINITION "42P17"
#define SQLSTATE_INDETERMINATE_TYPE "42P18"
#define SQLSTATE_WINDOWING_ERROR "42P20"
#define SQLSTATE_DISK_FULL "53100"
#define SQLSTATE_OUT_OF_MEMORY "53200"
#define SQLSTATE_TOO_MANY_CONNECTIONS "53300"
#define SQLSTATE_LIMIT_EXCEEDED "54000"
#define SQLSTATE_TOO_COMPLEX "54001"
#define SQLSTATE_WRONG_STATE "55000"
#define SQLSTATE_CANNOT_CHANGE_SETTING "55P02"
#define SQLSTATE_CANCELLED "57014"
#define SQLSTATE_SHUTDOWN "57P01"
#define SQLSTATE_IO_ERROR "58030"
#define SQLSTATE_SNAPSHOT_TOO_OLD "72000"
#define SQLSTATE_INTERNAL "XX000"

#endif
