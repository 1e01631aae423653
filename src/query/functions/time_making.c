/* Dates, times and intervals from numbers. */
#include <math.h>

#include "query/functions/tables.h"
#include "query/functions/times.h"

#define SECONDS_FROM_1970_TO_2000 946684800

/* There is no year 0, and -1 is 1 BC. */
static bool days_of(const Datum *in, int64_t *days, SqlError *err)
{
    int64_t year = in[0].integer;

    return date_of_fields(year + (year < 0), year == 0 ? 0 : in[1].integer, in[2].integer, days,
                          err);
}

static bool time_of(const Datum *in, int64_t *time_us, SqlError *err)
{
    double us = rint(in[2].real * 1e6);

    if (in[0].integer < 0 || in[1].integer < 0 || in[1].integer > 59 ||
        !(us >= 0 && us <= MINUTE_US))
        return fail_time_range("time field value", err);
    *time_us = in[0].integer * HOUR_US + in[1].integer * MINUTE_US + (int64_t)us;
    return *time_us <= DAY_US || fail_time_range("time field value", err);
}

ROW_FUNCTION(make_date)
{
    return days_of(in, &result->integer, err);
}

ROW_FUNCTION(make_time)
{
    return time_of(in, &result->integer, err);
}

ROW_FUNCTION(make_timestamp)
{
    int64_t days;
    int64_t time_us;

    return days_of(in, &days, err) && time_of(in + 3, &time_us, err) &&
           timestamp_of_local(days, time_us, NULL, &result->integer, err);
}

ROW_FUNCTION(make_interval)
{
    double us = rint(in[6].real * 1e6);

    if (!(fabs(us) < 0x1p64))
        return fail_time_range("interval", err);
    return interval_make(in[0].integer * 12 + in[1].integer, in[2].integer * 7 + in[3].integer,
                         (Int128)us + in[4].integer * HOUR_US + in[5].integer * MINUTE_US,
                         &result->interval, err);
}

/* Postgres counts from 2000, which decides how the seconds are rounded. */
ROW_FUNCTION(of_seconds)
{
    double us = rint((in[0].real - SECONDS_FROM_1970_TO_2000) * 1e6);

    if (isinf(in[0].real))
        return give_integer(result, us < 0 ? -TIMESTAMP_INFINITY : TIMESTAMP_INFINITY);
    if (!(fabs(us) < 0x1p64))
        return fail_time_range("timestamp", err);
    return timestamp_make((Int128)us + SECONDS_FROM_1970_TO_2000 * SECOND_US, &result->integer,
                          err);
}

#define THREE "INTEGER,INTEGER,INTEGER"

static const Function rows[] = {
    {"wb_make_date", THREE, "DATE", .row = make_date},
    {"wb_make_time", "INTEGER,INTEGER,DOUBLE", "TIME", .row = make_time},
    {"wb_make_timestamp", THREE ",INTEGER,INTEGER,DOUBLE", "TIMESTAMP", .row = make_timestamp},
    {"wb_make_interval", THREE "," THREE ",DOUBLE", "INTERVAL", .row = make_interval},
    {"wb_timestamp_of_seconds", "DOUBLE", "TIMESTAMPTZ", .row = of_seconds},
};

const FunctionTable time_making_functions = FUNCTION_TABLE(rows);
