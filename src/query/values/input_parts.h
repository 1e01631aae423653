/* What the files behind input.h share. */
#ifndef WALBERG_QUERY_VALUES_INPUT_PARTS_H
#define WALBERG_QUERY_VALUES_INPUT_PARTS_H

#include "base/scan.h"
#include "query/values/input.h"

/* The first day that Postgres has, and the last of its dates. */
#define DATE_MIN_DAYS INT64_C(-2440588)
#define DATE_MAX_DAYS INT64_C(2145042905)

/* Each of these fails, with `words`, then the text in quotes, then `ending`. */
void input_error(SqlError *err, const char *state, const char *words, Slice text,
                 const char *ending);
void input_syntax_error(SqlError *err, const char *state, const char *type, Slice text);

#define input_fail(err, state, words, text, ending) \
    (input_error(err, state, words, text, ending), error_false())
#define input_malformed(err, type, text) \
    (input_syntax_error(err, SQLSTATE_INVALID_TEXT, type, text), error_false())

/* input.c */
MUST_CHECK bool input_double(Slice text, const char *type, double *out, SqlError *err);
MUST_CHECK bool input_octal_byte(Slice *text, uint8_t *out);            /* takes three digits */
size_t input_hex_number(Slice *text, size_t digits_max, uint32_t *out); /* returns how many */

/* input_array.c. It fails. */
bool input_refuse_dimensions(SqlError *err);

/* input_moment.c */
MUST_CHECK bool input_date(Slice text, const Conventions *style, int64_t *days, SqlError *err);
MUST_CHECK bool input_timestamp(Slice text, bool has_zone, const Conventions *style,
                                int64_t *instant_us, SqlError *err);

/* `seconds_east` is NULL for a time without a zone. */
MUST_CHECK bool input_time(Slice text, const Conventions *style, int64_t *time_us,
                           int32_t *seconds_east, SqlError *err);

/* input_interval.c */
MUST_CHECK bool input_interval(Slice text, Interval *out, SqlError *err);

#endif
