/* Reads the text that a database prints for a value into a column. Unlike a cast, it says why a
 * value is not exact, and it counts a float that is only rounded as inexact. */
#ifndef WALBERG_SOURCE_TEXT_VALUE_H
#define WALBERG_SOURCE_TEXT_VALUE_H

#include "row/column.h"

#define REASON_NOT_BOOLEAN "not a boolean"
#define REASON_NOT_NUMBER "not a number"
#define REASON_NOT_FINITE "not a finite number"
#define REASON_NUMBER_RANGE "number out of range"
#define REASON_ROUNDED "number rounded"
#define REASON_NOT_DATE "not a date or timestamp"
#define REASON_TIME_DROPPED "time of day dropped"
#define REASON_NOT_TIME "not a time of day"
#define REASON_END_OF_DAY "time is 24:00:00"
#define REASON_NOT_UUID "not a uuid"
#define REASON_BAD_BYTES "bytes with no UTF-8 equivalent"
#define REASON_KEY_SPELLING "another spelling gives the same value"

/* Appends exactly one value to `out`, whatever `text` holds. Returns NULL if that value is exact.
 * Otherwise it is the nearest one or NULL, and the result is a constant that says why. */
typedef const char *TextValueRead(Slice text, Column *out);

/* Each fills the kind of column that it is named for, and takes details from the column's type. */
TextValueRead text_value_integer;
TextValueRead text_value_decimal;
TextValueRead text_value_uuid;
TextValueRead text_value_raw;

/* "Float" is a number of 4 or 8 bytes, and a float or double column. */
TextValueRead text_value_float4;
TextValueRead text_value_float8;
TextValueRead text_value_float4_as_integer;
TextValueRead text_value_float8_as_integer;
TextValueRead text_value_integer_as_float;
TextValueRead text_value_number_as_float;

/* For text that was read exactly: a reason if other text, such as "007" for "7", gives the same
 * value. In a key, two rows would merge unnoticed. */
typedef const char *TextKeyCheck(Slice text);

TextKeyCheck text_value_check_number_key;
TextKeyCheck text_value_check_uuid_key;

/* Appends NULL in place of a value, and returns `reason`. */
static inline const char *value_reject(Column *out, const char *reason)
{
    column_append_absent(out, VALUE_NULL);
    return reason;
}

#endif
