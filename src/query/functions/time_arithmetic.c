/* The operators on dates, times and intervals, and the functions that are like them. */
#include <math.h>

#include "query/functions/numeric.h"
#include "query/functions/tables.h"
#include "query/functions/times.h"

ROW_FUNCTION(add_days)
{
    if (!date_is_finite(in[0].integer))
        return give_integer(result, in[0].integer);
    return date_make(in[0].integer + in[1].integer, &result->integer, err);
}

ROW_FUNCTION(days_between)
{
    if (!date_is_finite(in[0].integer) || !date_is_finite(in[1].integer))
        return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "cannot subtract infinite dates");
    return give_integer(result, in[0].integer - in[1].integer);
}

ROW_FUNCTION(join_date_and_time)
{
    if (!date_is_finite(in[0].integer))
        return give_integer(result, in[0].integer < 0 ? -TIMESTAMP_INFINITY : TIMESTAMP_INFINITY);
    return timestamp_of_local(in[0].integer, in[1].integer, NULL, &result->integer, err);
}

ROW_FUNCTION(add_to_timestamp)
{
    return timestamp_add(in[0].integer, in[1].interval, zone_for(call, in[0].kind),
                         &result->integer, err);
}

ROW_FUNCTION(add_to_time)
{
    return give_integer(result,
                        floor_modulo(in[0].integer + in[1].interval.microseconds % DAY_US, DAY_US));
}

ROW_FUNCTION(add_intervals)
{
    Int128 sign = *(const int *)call->detail;
    Interval a = in[0].interval;
    Interval b = in[1].interval;

    return interval_make(a.months + sign * b.months, a.days + sign * b.days,
                         a.microseconds + sign * b.microseconds, &result->interval, err);
}

ROW_FUNCTION(negate)
{
    Interval a = in[0].interval;

    return interval_make(-(Int128)a.months, -(Int128)a.days, -(Int128)a.microseconds,
                         &result->interval, err);
}

ROW_FUNCTION(time_between)
{
    Int128 us = (Int128)in[0].integer - in[1].integer;
    Int128 days = in[0].kind == DATUM_TIME ? 0 : us / DAY_US;

    if (!timestamp_is_finite(in[0].integer) || !timestamp_is_finite(in[1].integer))
        return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "cannot subtract infinite timestamps");
    return interval_make(0, days, us - days * DAY_US, &result->interval, err);
}

static double to_microsecond(double value)
{
    return rint(value * 1e6) / 1e6;
}

/* The fraction of a month goes to the days, and that of a day to the time. */
ROW_FUNCTION(scale_interval)
{
    bool divides = *(const bool *)call->detail;
    double factor = in[1].real;
    double parts[] = {in[0].interval.months, in[0].interval.days,
                      (double)in[0].interval.microseconds};

    if (divides && factor == 0)
        return fail_division_by_zero(err);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = divides ? parts[i] / factor : parts[i] * factor;
        if (!(fabs(parts[i]) < 0x1p64))
            return fail_time_range("interval", err);
    }
    double more_days = to_microsecond((parts[0] - trunc(parts[0])) * MONTH_DAYS);
    double seconds =
        to_microsecond((parts[1] - trunc(parts[1]) + more_days - trunc(more_days)) * DAY_SECONDS);
    double whole_days = trunc(seconds / DAY_SECONDS);

    return interval_make((Int128)parts[0],
                         (Int128)parts[1] + (Int128)more_days + (Int128)whole_days,
                         (Int128)rint(parts[2] + (seconds - whole_days * DAY_SECONDS) * 1e6),
                         &result->interval, err);
}

/* Moves whole units up, and leaves the two parts with one sign. */
static void carry(Int128 *large, Int128 *small, int64_t unit)
{
    Int128 total = *large * unit + *small;

    *large = total / unit;
    *small = total % unit;
}

/* The further arguments say whether hours go to days, and days to months. */
ROW_FUNCTION(justify)
{
    Int128 months = in[0].interval.months;
    Int128 days = in[0].interval.days;
    Int128 us = in[0].interval.microseconds;

    if (in[1].integer && in[2].integer) {
        us = interval_length_us(in[0].interval);
        months = days = 0;
    }
    if (in[1].integer)
        carry(&days, &us, DAY_US);
    if (in[2].integer)
        carry(&months, &days, MONTH_DAYS);
    return interval_make(months, days, us, &result->interval, err);
}

/* DuckDB compares intervals by their lengths only if their parts have one sign. */
ROW_FUNCTION(give_one_sign)
{
    Int128 months = in[0].interval.months;
    Int128 days = in[0].interval.days;
    Int128 us = in[0].interval.microseconds;

    if ((months < 0 || days < 0 || us < 0) && (months > 0 || days > 0 || us > 0)) {
        us = interval_length_us(in[0].interval);
        months = days = 0;
        carry(&days, &us, DAY_US);
        carry(&months, &days, MONTH_DAYS);
    }
    return interval_make(months, days, us, &result->interval, err);
}

/* Field by field. A month that is borrowed has the length of the earlier timestamp's. */
ROW_FUNCTION(age)
{
    if (!timestamp_is_finite(in[0].integer) || !timestamp_is_finite(in[1].integer))
        return fail_time_range("timestamp", err);
    bool is_negative = in[0].integer < in[1].integer;
    LocalTime late = local_time(in[is_negative].integer, zone_for(call, in[0].kind));
    LocalTime early = local_time(in[!is_negative].integer, zone_for(call, in[0].kind));
    CalendarDate to = calendar_date(late.days);
    CalendarDate from = calendar_date(early.days);
    int64_t us = late.time_us - early.time_us;
    int64_t days = (int64_t)to.day - from.day + floor_divide(us, DAY_US);
    int64_t length = days_in_month(from.year, from.month);
    int64_t months = ((int64_t)to.year - from.year) * 12 + to.month - from.month - (days < 0);
    Int128 sign = is_negative ? -1 : 1;

    return interval_make(sign * months, sign * (days + (days < 0 ? length : 0)),
                         sign * floor_modulo(us, DAY_US), &result->interval, err);
}

ROW_FUNCTION(date_bin)
{
    Int128 stride = interval_length_us(in[0].interval);
    Int128 distance = (Int128)in[1].integer - in[2].integer;

    if (!timestamp_is_finite(in[1].integer))
        return give_integer(result, in[1].integer);
    if (!timestamp_is_finite(in[2].integer))
        return fail_time_range("origin", err);
    if (in[0].interval.months != 0)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                        "timestamps cannot be binned into intervals containing months or years");
    if (stride <= 0)
        return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "stride must be greater than zero");
    return timestamp_make(in[1].integer - (distance % stride + stride) % stride, &result->integer,
                          err);
}

ROW_FUNCTION(series)
{
    Int128 step_us = interval_length_us(in[2].interval);
    Items items = {0};

    if (step_us == 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "step size cannot equal zero");
    for (Datum next = in[0];
         step_us > 0 ? next.integer <= in[1].integer : next.integer >= in[1].integer;)
        if (!items_add(&items, call->arena, next, err) ||
            !timestamp_add(next.integer, in[2].interval, zone_for(call, next.kind), &next.integer,
                           err))
            return false;
    return give_items(result, items);
}

/* AT TIME ZONE, with a zone's name or an offset. */
ROW_FUNCTION(at_zone)
{
    Zone zone = {0};

    if (!timestamp_is_finite(in[1].integer))
        return give_integer(result, in[1].integer);
    if (in[0].kind == DATUM_TEXT && !zone_named(in[0].bytes, &zone, err))
        return false;
    if (in[0].kind == DATUM_INTERVAL) {
        if (in[0].interval.months != 0 || in[0].interval.days != 0)
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                            "an interval time zone must not include months or days");
        zone.rule.standard.seconds = (int32_t)(in[0].interval.microseconds / SECOND_US);
    }
    bool is_instant = in[1].kind == DATUM_TIMESTAMPTZ;
    LocalTime local = local_time(in[1].integer, is_instant ? &zone : NULL);

    return timestamp_of_local(local.days, local.time_us, is_instant ? NULL : &zone,
                              &result->integer, err);
}

static const Function rows[] = {
    {"wb_add_days", "DATE,BIGINT", "DATE", .row = add_days},
    {"wb_days_between", "DATE,DATE", "INTEGER", .row = days_between},
    {"wb_date_with_time", "DATE,TIME", "TIMESTAMP", .row = join_date_and_time},
    {"wb_add_interval", "TIMESTAMP,INTERVAL", "TIMESTAMP", .row = add_to_timestamp},
    {"wb_add_interval", "TIMESTAMPTZ,INTERVAL", "TIMESTAMPTZ", .row = add_to_timestamp},
    {"wb_add_interval", "TIME,INTERVAL", "TIME", .row = add_to_time},
    {"wb_add_interval", "INTERVAL,INTERVAL", "INTERVAL", .row = add_intervals,
     .detail = DETAIL(int, 1)},
    {"wb_time_between", "INTERVAL,INTERVAL", "INTERVAL", .row = add_intervals,
     .detail = DETAIL(int, -1)},
    {"wb_time_between", "TIMESTAMP,TIMESTAMP", "INTERVAL", .row = time_between},
    {"wb_time_between", "TIMESTAMPTZ,TIMESTAMPTZ", "INTERVAL", .row = time_between},
    {"wb_time_between", "TIME,TIME", "INTERVAL", .row = time_between},
    {"wb_interval_negate", "INTERVAL", "INTERVAL", .row = negate},
    {"wb_interval_multiply", "INTERVAL,DOUBLE", "INTERVAL", .row = scale_interval,
     .detail = DETAIL(bool, false)},
    {"wb_interval_divide", "INTERVAL,DOUBLE", "INTERVAL", .row = scale_interval,
     .detail = DETAIL(bool, true)},
    {"wb_one_sign", "INTERVAL", "INTERVAL", .row = give_one_sign},
    {"wb_justify", "INTERVAL,BOOLEAN,BOOLEAN", "INTERVAL", .row = justify},
    {"wb_age", "TIMESTAMP,TIMESTAMP", "INTERVAL", .row = age},
    {"wb_age", "TIMESTAMPTZ,TIMESTAMPTZ", "INTERVAL", .row = age},
    {"wb_date_bin", "INTERVAL,TIMESTAMP,TIMESTAMP", "TIMESTAMP", .row = date_bin},
    {"wb_date_bin", "INTERVAL,TIMESTAMPTZ,TIMESTAMPTZ", "TIMESTAMPTZ", .row = date_bin},
    {"wb_time_series", "TIMESTAMP,TIMESTAMP,INTERVAL", "TIMESTAMP[]", .row = series},
    {"wb_time_series", "TIMESTAMPTZ,TIMESTAMPTZ,INTERVAL", "TIMESTAMPTZ[]", .row = series},
    {"wb_at_zone", "VARCHAR,TIMESTAMP", "TIMESTAMPTZ", .row = at_zone},
    {"wb_at_zone", "VARCHAR,TIMESTAMPTZ", "TIMESTAMP", .row = at_zone},
    {"wb_at_zone", "INTERVAL,TIMESTAMP", "TIMESTAMPTZ", .row = at_zone},
    {"wb_at_zone", "INTERVAL,TIMESTAMPTZ", "TIMESTAMP", .row = at_zone},
};

const FunctionTable time_arithmetic_functions = FUNCTION_TABLE(rows);
