/* Postgres's arithmetic on timestamps and intervals. Where a zone may be NULL, that is for a
 * timestamp without one. */
#ifndef WALBERG_QUERY_FUNCTIONS_TIMES_H
#define WALBERG_QUERY_FUNCTIONS_TIMES_H

#include "query/engine/function.h"
#include "query/functions/number.h"
#include "row/calendar.h"

enum {
    MONTH_DAYS = 30, /* in an interval */
    JULIAN_DAY_OF_1970 = 2440588,
};

static inline bool timestamp_is_finite(int64_t us)
{
    return us != TIMESTAMP_INFINITY && us != -TIMESTAMP_INFINITY;
}

static inline bool date_is_finite(int64_t days)
{
    return days != DATE_INFINITY && days != -DATE_INFINITY;
}

static inline const Zone *zone_for(const Invocation *call, DatumKind kind)
{
    return kind == DATUM_TIMESTAMPTZ ? &call->style->zone : NULL;
}

static inline bool fail_time_range(const char *what, SqlError *err)
{
    return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "%s out of range", what);
}

MUST_CHECK bool zone_named(Slice name, Zone *out, SqlError *err);

/* These check the range. */
MUST_CHECK bool date_make(int64_t days, int64_t *out, SqlError *err);
MUST_CHECK bool timestamp_make(Int128 us, int64_t *out, SqlError *err);
MUST_CHECK bool interval_make(Int128 months, Int128 days, Int128 us, Interval *out, SqlError *err);

/* The year 0 is 1 BC. */
MUST_CHECK bool date_of_fields(int64_t year, int64_t month, int64_t day, int64_t *days,
                               SqlError *err);

/* A finite timestamp as a zone's clocks show it. */
typedef struct {
    int64_t days;
    int64_t time_us;
    int32_t offset_seconds;
} LocalTime;

LocalTime local_time(int64_t us, const Zone *zone);

/* The other way. It finds the offset anew. */
MUST_CHECK bool timestamp_of_local(int64_t days, int64_t time_us, const Zone *zone, int64_t *out,
                                   SqlError *err);

MUST_CHECK bool timestamp_add(int64_t us, Interval span, const Zone *zone, int64_t *out,
                              SqlError *err);

/* For comparing. */
Int128 interval_length_us(Interval span);

unsigned days_in_month(int32_t year, uint32_t month);

/* From 1 for Monday. */
static inline int64_t iso_weekday(int64_t days)
{
    return floor_modulo(days + 3, 7) + 1;
}

/* The Monday of a year's first week, and the year that a day's week belongs to. */
int64_t iso_year_start(int32_t year);
int32_t iso_year_of(int64_t days);

#endif
