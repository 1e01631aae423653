#include "query/functions/times.h"

#include "query/values/input_parts.h"

enum {
    YEAR_MAX = 6000000 /* past the last date, and within the calendar's reach */
};

bool zone_named(Slice name, Zone *out, SqlError *err)
{
    return zone_find_in_value(name, out) ||
           sql_fail(err, SQLSTATE_INVALID_PARAMETER, "time zone \"%.*s\" not recognized",
                    (int)MIN_OF(name.size, ZONE_NAME_MAX), name.data);
}

bool date_make(int64_t days, int64_t *out, SqlError *err)
{
    *out = days;
    return (days >= DATE_MIN_DAYS && days <= DATE_MAX_DAYS) || fail_time_range("date", err);
}

bool timestamp_make(Int128 us, int64_t *out, SqlError *err)
{
    *out = (int64_t)us;
    return (us >= DATE_MIN_DAYS * DAY_US && us < TIMESTAMP_INFINITY) ||
           fail_time_range("timestamp", err);
}

bool interval_make(Int128 months, Int128 days, Int128 us, Interval *out, SqlError *err)
{
    *out = (Interval){(int32_t)months, (int32_t)days, (int64_t)us};
    return (out->months == months && out->days == days && out->microseconds == us) ||
           fail_time_range("interval", err);
}

bool date_of_fields(int64_t year, int64_t month, int64_t day, int64_t *days, SqlError *err)
{
    CalendarDate date = {(int32_t)year, (uint32_t)month, (uint32_t)day};

    if (year < -YEAR_MAX || year > YEAR_MAX || month < 1 || month > 12 || day != date.day ||
        !calendar_has(date))
        return fail_time_range("date field value", err);
    return date_make(calendar_days(date), days, err);
}

LocalTime local_time(int64_t us, const Zone *zone)
{
    int32_t offset = zone ? zone_offset_at(zone, floor_divide(us, SECOND_US))->seconds : 0;
    int64_t time_us = floor_modulo(us, DAY_US) + offset * SECOND_US;

    return (LocalTime){floor_divide(us, DAY_US) + floor_divide(time_us, DAY_US),
                       floor_modulo(time_us, DAY_US), offset};
}

bool timestamp_of_local(int64_t days, int64_t time_us, const Zone *zone, int64_t *out,
                        SqlError *err)
{
    Int128 us = (Int128)days * DAY_US + time_us;

    if (zone != NULL && us == (int64_t)us)
        us -= zone_offset_of_local(zone, floor_divide((int64_t)us, SECOND_US)) * SECOND_US;
    return timestamp_make(us, out, err);
}

unsigned days_in_month(int32_t year, uint32_t month)
{
    CalendarDate last = {year, month, 31};

    while (!calendar_has(last))
        last.day--;
    return last.day;
}

static bool add_months(int64_t *us, int32_t months, const Zone *zone, SqlError *err)
{
    LocalTime local = local_time(*us, zone);
    CalendarDate date = calendar_date(local.days);
    int64_t total = (int64_t)date.year * 12 + date.month - 1 + months;

    date.year = (int32_t)floor_divide(total, 12);
    date.month = (uint32_t)floor_modulo(total, 12) + 1;
    date.day = MIN_OF(date.day, days_in_month(date.year, date.month));
    if (date.year < -YEAR_MAX || date.year > YEAR_MAX)
        return fail_time_range("timestamp", err);
    return timestamp_of_local(calendar_days(date), local.time_us, zone, us, err);
}

bool timestamp_add(int64_t us, Interval span, const Zone *zone, int64_t *out, SqlError *err)
{
    *out = us;
    if (!timestamp_is_finite(us))
        return true;
    if (span.months != 0 && !add_months(&us, span.months, zone, err))
        return false;
    if (span.days != 0) {
        LocalTime local = local_time(us, zone);

        if (!timestamp_of_local(local.days + span.days, local.time_us, zone, &us, err))
            return false;
    }
    return timestamp_make((Int128)us + span.microseconds, out, err);
}

Int128 interval_length_us(Interval span)
{
    return ((Int128)span.months * MONTH_DAYS + span.days) * DAY_US + span.microseconds;
}

int64_t iso_year_start(int32_t year)
{
    int64_t fourth = calendar_days((CalendarDate){year, 1, 4});

    return fourth - iso_weekday(fourth) + 1;
}

int32_t iso_year_of(int64_t days)
{
    return calendar_date(days - iso_weekday(days) + 4).year;
}
