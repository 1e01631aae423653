/* extract() and date_part(). */
#include <math.h>

#include "query/functions/numeric.h"
#include "query/functions/tables.h"
#include "query/functions/time_unit.h"
#include "query/functions/times.h"

#define YEAR_SECONDS (DAY_SECONDS * 1461 / 4)

typedef struct {
    TimeUnit unit;
    bool is_null;
    int infinity; /* 1 or -1 if it is one */
    Int128
        units; /* microseconds for seconds, milliseconds, the epoch and a timestamp's Julian day */
} Field;

static int64_t clock_field(TimeUnit unit, int64_t time_us)
{
    if (unit == UNIT_HOUR)
        return time_us / HOUR_US;
    return unit == UNIT_MINUTE ? time_us / MINUTE_US % 60 : time_us % MINUTE_US;
}

/* There is no year 0, nor such a century. */
static int64_t era_count(int32_t year, int64_t years)
{
    int64_t count = floor_divide(year - 1, years);

    return count + (count >= 0);
}

static int64_t calendar_field(TimeUnit unit, int64_t days)
{
    CalendarDate date = calendar_date(days);

    switch (unit) {
    case UNIT_DAY:
        return date.day;
    case UNIT_WEEK:
        return (days - iso_year_start(iso_year_of(days))) / 7 + 1;
    case UNIT_MONTH:
        return date.month;
    case UNIT_QUARTER:
        return (date.month + 2) / 3;
    case UNIT_YEAR:
        return era_count(date.year, 1);
    case UNIT_DECADE:
        return floor_divide(date.year, 10);
    case UNIT_CENTURY:
        return era_count(date.year, 100);
    case UNIT_MILLENNIUM:
        return era_count(date.year, 1000);
    case UNIT_EPOCH:
        return days * DAY_SECONDS;
    case UNIT_JULIAN:
        return days + JULIAN_DAY_OF_1970;
    case UNIT_ISO_YEAR:
        return era_count(iso_year_of(days), 1);
    case UNIT_WEEKDAY:
        return iso_weekday(days) % 7;
    case UNIT_ISO_WEEKDAY:
        return iso_weekday(days);
    case UNIT_DAY_OF_YEAR:
        return days - calendar_days((CalendarDate){date.year, 1, 1}) + 1;
    default:
        UNREACHABLE();
    }
}

static bool is_of_zone(TimeUnit unit)
{
    return unit >= UNIT_ZONE && unit <= UNIT_ZONE_MINUTE;
}

static Int128 timestamp_field(TimeUnit unit, int64_t us, const Zone *zone)
{
    if (unit == UNIT_EPOCH)
        return us;
    LocalTime local = local_time(us, zone);

    if (unit <= UNIT_HOUR)
        return clock_field(unit, local.time_us);
    if (unit == UNIT_ZONE)
        return local.offset_seconds;
    if (is_of_zone(unit))
        return unit == UNIT_ZONE_HOUR ? local.offset_seconds / 3600
                                      : local.offset_seconds / 60 % 60;
    if (unit == UNIT_JULIAN)
        return (Int128)calendar_field(unit, local.days) * DAY_US + local.time_us;
    return calendar_field(unit, local.days);
}

static Int128 interval_field(TimeUnit unit, Interval span)
{
    static const int32_t months_in[] = {
        [UNIT_YEAR] = 12, [UNIT_DECADE] = 120, [UNIT_CENTURY] = 1200, [UNIT_MILLENNIUM] = 12000};

    if (unit <= UNIT_HOUR)
        return clock_field(unit, span.microseconds);
    if (unit == UNIT_DAY)
        return span.days;
    if (unit == UNIT_MONTH || unit == UNIT_QUARTER)
        return unit == UNIT_MONTH ? span.months % 12 : span.months % 12 / 3 + 1;
    if (unit != UNIT_EPOCH)
        return span.months / months_in[unit];
    return (Int128)(span.months / 12) * YEAR_SECONDS * SECOND_US +
           interval_length_us((Interval){span.months % 12, span.days, span.microseconds});
}

static bool has_field(DatumKind kind, TimeUnit unit)
{
    switch (kind) {
    case DATUM_DATE:
        return unit >= UNIT_DAY && !is_of_zone(unit);
    case DATUM_TIME:
        return unit <= UNIT_HOUR || unit == UNIT_EPOCH;
    case DATUM_INTERVAL:
        return (unit <= UNIT_MILLENNIUM && unit != UNIT_WEEK) || unit == UNIT_EPOCH;
    default:
        return kind == DATUM_TIMESTAMPTZ || !is_of_zone(unit);
    }
}

/* Of an infinite time, the fields that only grow are infinite, and the others NULL. */
static bool find_field(const Invocation *call, Slice name, const Datum *value, Field *out,
                       SqlError *err)
{
    TimeUnit unit = time_unit_named(name);
    bool is_date = value->kind == DATUM_DATE;

    *out = (Field){.unit = unit};
    if (unit == UNIT_UNKNOWN ||
        (!has_field(value->kind, unit) &&
         (value->kind != DATUM_TIMESTAMP || timestamp_is_finite(value->integer))))
        return fail_time_unit(name, unit != UNIT_UNKNOWN, err);
    if (value->kind == DATUM_INTERVAL) {
        out->units = interval_field(unit, value->interval);
    } else if (value->kind == DATUM_TIME) {
        out->units = unit == UNIT_EPOCH ? value->integer : clock_field(unit, value->integer);
    } else if (is_date ? date_is_finite(value->integer) : timestamp_is_finite(value->integer)) {
        out->units = is_date ? calendar_field(unit, value->integer)
                             : timestamp_field(unit, value->integer, zone_for(call, value->kind));
    } else {
        out->is_null = unit < UNIT_YEAR || unit > UNIT_ISO_YEAR || is_of_zone(unit);
        out->infinity = out->is_null ? 0 : value->integer > 0 ? 1 : -1;
    }
    return true;
}

static bool append_julian_day(const Invocation *call, Int128 us, SqlError *err)
{
    Buffer fraction = {0};
    bool is_done =
        numeric_divide(slice_of_text(arena_printf(call->arena, "%ld", (long)(us % DAY_US))),
                       slice_of_text("86400000000"), &fraction, err) &&
        numeric_add(slice_of_text(arena_printf(call->arena, "%ld", (long)(us / DAY_US))),
                    buffer_slice(&fraction), call->out, err);

    buffer_free(&fraction);
    return is_done;
}

ROW_FUNCTION(extract)
{
    Field field;

    if (!find_field(call, in[0].bytes, &in[1], &field, err))
        return false;
    int scale = time_unit_scale(field.unit, in[1].kind == DATUM_DATE);

    if (field.is_null)
        return give_null(result);
    if (field.infinity != 0)
        return give_bytes(result, slice_of_text(field.infinity > 0 ? "Infinity" : "-Infinity"));
    if (scale < 0)
        return append_julian_day(call, field.units, err);
    small_write((SmallNumber){field.units, scale}, call->out);
    return true;
}

/* The same without its point, to be made a DECIMAL. */
ROW_FUNCTION(extract_units)
{
    Field field;

    if (!find_field(call, in[0].bytes, &in[1], &field, err))
        return false;
    if (field.infinity == 0 && field.units == (int64_t)field.units)
        return field.is_null ? give_null(result) : give_integer(result, (int64_t)field.units);
    sql_error_format(err, SQLSTATE_NOT_SUPPORTED, "extract() cannot give so large a value here");
    return sql_hint(err, "Use date_part(), or leave out infinite times with isfinite().");
}

/* The sums are Postgres's, since another order would round otherwise. */
static double approximate(Field field, const Datum *value)
{
    int64_t seconds = (int64_t)(field.units / SECOND_US);
    double fraction = (double)(field.units % SECOND_US);
    Interval span = value->interval;
    int32_t years = span.months / 12;

    switch (field.unit) {
    case UNIT_SECOND:
        return (double)seconds + fraction / 1e6;
    case UNIT_MILLISECOND:
        return (double)seconds * 1e3 + fraction / 1e3;
    case UNIT_JULIAN:
        return (double)floor_divide(seconds, DAY_SECONDS) +
               ((double)(seconds % DAY_SECONDS) + fraction / 1e6) / DAY_SECONDS;
    case UNIT_EPOCH:
        if (value->kind != DATUM_INTERVAL)
            return (double)field.units / 1e6;
        return (double)span.microseconds / 1e6 + (double)(years * YEAR_SECONDS) +
               (double)(span.months % 12 * DAY_SECONDS * MONTH_DAYS) +
               (double)(span.days * DAY_SECONDS);
    default:
        UNREACHABLE();
    }
}

ROW_FUNCTION(date_part)
{
    Field field;

    if (!find_field(call, in[0].bytes, &in[1], &field, err))
        return false;
    result->is_null = field.is_null;
    if (field.infinity != 0)
        result->real = field.infinity * HUGE_VAL;
    else if (time_unit_scale(field.unit, false) == 0)
        result->real = (double)(int64_t)field.units;
    else
        result->real = approximate(field, &in[1]);
    return true;
}

static const Function rows[] = {
    {"wb_extract", "VARCHAR,ANY", "VARCHAR", .row = extract},
    {"wb_extract_units", "VARCHAR,ANY", "BIGINT", .row = extract_units},
    {"wb_date_part", "VARCHAR,ANY", "DOUBLE", .row = date_part},
};

const FunctionTable time_extract_functions = FUNCTION_TABLE(rows);
