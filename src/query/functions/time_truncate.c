/* date_trunc(). */
#include "query/functions/tables.h"
#include "query/functions/time_unit.h"
#include "query/functions/times.h"

/* In microseconds up to the hour, and in months from the month on. */
static const int64_t lengths[] = {
    [UNIT_MICROSECOND] = 1,    [UNIT_MILLISECOND] = 1000, [UNIT_SECOND] = SECOND_US,
    [UNIT_MINUTE] = MINUTE_US, [UNIT_HOUR] = HOUR_US,     [UNIT_MONTH] = 1,
    [UNIT_QUARTER] = 3,        [UNIT_YEAR] = 12,          [UNIT_DECADE] = 120,
    [UNIT_CENTURY] = 1200,     [UNIT_MILLENNIUM] = 12000,
};

static int64_t excess(int64_t value, TimeUnit unit)
{
    CHECK(lengths[unit] > 0);
    return value % lengths[unit];
}

static bool check_unit(TimeUnit unit, Slice name, SqlError *err)
{
    return (unit != UNIT_UNKNOWN && unit <= UNIT_MILLENNIUM) ||
           fail_time_unit(name, unit >= UNIT_ZONE && unit <= UNIT_ZONE_MINUTE, err);
}

/* A century starts with its year 1, but a decade with its year 0. */
static int64_t first_day(TimeUnit unit, int64_t days)
{
    if (unit <= UNIT_WEEK)
        return unit == UNIT_DAY ? days : days - iso_weekday(days) + 1;
    CalendarDate date = calendar_date(days);
    int64_t months = (int64_t)date.year * 12 + date.month - 1;

    if (unit != UNIT_MONTH)
        months -= floor_modulo(months - (unit >= UNIT_CENTURY ? 12 : 0), lengths[unit]);
    return calendar_days((CalendarDate){(int32_t)floor_divide(months, 12),
                                        (uint32_t)floor_modulo(months, 12) + 1, 1});
}

/* Within a day the offset stays, so an hour that comes twice is two hours. */
static bool truncate_timestamp(TimeUnit unit, int64_t us, const Zone *zone, int64_t *out,
                               SqlError *err)
{
    LocalTime local = local_time(us, zone);

    if (unit <= UNIT_HOUR)
        return timestamp_make(us - excess(local.time_us, unit), out, err);
    return timestamp_of_local(first_day(unit, local.days), 0, zone, out, err);
}

VECTOR_FUNCTION(truncate_all)
{
    const int64_t *values = in[1].data;
    int64_t *out = result->data;
    const Zone *zone = zone_for(call, in[1].kind);
    bool is_utc = zone == NULL || zone_is_utc(zone);
    TimeUnit unit = UNIT_UNKNOWN;
    const uint8_t *named = NULL; /* the cell of the vector that gave the unit */

    for (size_t row = 0; row < count; row++) {
        const uint8_t *cell = (const uint8_t *)in[0].data + row * TEXT_CELL_SIZE;

        out[row] = values[row];
        if (vector_is_null(result, row) || !timestamp_is_finite(values[row]))
            continue;
        if (named == NULL || memcmp(named, cell, TEXT_CELL_SIZE) != 0) {
            named = cell;
            unit = time_unit_named(vector_bytes(&in[0], row));
            if (!check_unit(unit, vector_bytes(&in[0], row), err))
                return false;
        }
        if (is_utc && unit == UNIT_DAY)
            out[row] -= floor_modulo(values[row], DAY_US);
        else if (!truncate_timestamp(unit, values[row], zone, &out[row], err))
            return false;
    }
    return true;
}

ROW_FUNCTION(truncate_in_zone)
{
    TimeUnit unit = time_unit_named(in[0].bytes);
    Zone zone;

    if (!timestamp_is_finite(in[1].integer))
        return give_integer(result, in[1].integer);
    return zone_named(in[2].bytes, &zone, err) && check_unit(unit, in[0].bytes, err) &&
           truncate_timestamp(unit, in[1].integer, &zone, &result->integer, err);
}

ROW_FUNCTION(truncate_interval)
{
    TimeUnit unit = time_unit_named(in[0].bytes);
    Interval span = in[1].interval;

    if (!check_unit(unit, in[0].bytes, err))
        return false;
    if (unit == UNIT_WEEK)
        return fail_time_unit(in[0].bytes, true, err);
    span.microseconds -= unit <= UNIT_HOUR ? excess(span.microseconds, unit) : span.microseconds;
    if (unit > UNIT_DAY)
        span = (Interval){.months = span.months - (int32_t)excess(span.months, unit)};
    result->interval = span;
    return true;
}

static const Function rows[] = {
    {"wb_date_trunc", "VARCHAR,TIMESTAMP", "TIMESTAMP", .vector = truncate_all},
    {"wb_date_trunc", "VARCHAR,TIMESTAMPTZ", "TIMESTAMPTZ", .vector = truncate_all},
    {"wb_date_trunc", "VARCHAR,TIMESTAMPTZ,VARCHAR", "TIMESTAMPTZ", .row = truncate_in_zone},
    {"wb_date_trunc", "VARCHAR,INTERVAL", "INTERVAL", .row = truncate_interval},
};

const FunctionTable time_truncate_functions = FUNCTION_TABLE(rows);
