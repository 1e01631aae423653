/* Casts among dates, times and timestamps, and from ISO 8601 to those. */
#include "base/scan.h"
#include "row/cast_parts.h"

Moment cast_moment_of(const Column *column, size_t row)
{
    if (column->type.kind == TYPE_DATE)
        return (Moment){.days = column_int32(column, row)};
    int64_t instant_us = column_int64(column, row);

    return (Moment){.days = floor_divide(instant_us, DAY_US),
                    .time_us = floor_modulo(instant_us, DAY_US)};
}

static Fit append_moment(Column *to, Moment moment, bool is_exact)
{
    if (to->type.kind == TYPE_DATE) {
        int64_t days = MIN_OF(MAX_OF(moment.days, -DATE_MAX_DAYS), DATE_MAX_DAYS);

        column_append_int32(to, (int32_t)days);
        return cast_fit(is_exact && days == moment.days &&
                        (moment.time_us == 0 || moment.is_infinite));
    }
    Int128 exact_us = (Int128)moment.days * DAY_US + moment.time_us;
    Int128 held_us = MIN_OF(MAX_OF(exact_us, -TIMESTAMP_MAX_US), TIMESTAMP_MAX_US);

    column_append_int64(to, (int64_t)held_us);
    return cast_fit(is_exact && held_us == exact_us);
}

Fit cast_time(Column *to, const Column *from, size_t row)
{
    Moment moment = cast_moment_of(from, row);

    if (from->type.kind == TYPE_TIME ||
        (from->type.kind == TYPE_DATE && to->type.kind == TYPE_TIME))
        return cast_refuse(to);
    if (to->type.kind != TYPE_TIME)
        return append_moment(to, moment, true);
    column_append_int64(to, moment.time_us);
    return FIT_NEAREST;
}

/* Digits past the sixth are cut. */
static bool take_fraction(Slice *text, int64_t *time_us, bool *is_exact)
{
    Slice digits = scan_while(text, ascii_is_digit);
    int64_t unit_us = SECOND_US;

    for (size_t i = 0; i < digits.size; i++) {
        unit_us /= 10;
        *time_us += (digits.data[i] - '0') * unit_us;
        *is_exact = *is_exact && (unit_us > 0 || digits.data[i] == '0');
    }
    return digits.size > 0;
}

/* Up to and including 24:00. */
static bool take_clock(Slice *text, int64_t *time_us, bool *is_exact)
{
    uint32_t hour;
    uint32_t minute;
    uint32_t second = 0;

    if (!take_pair(text, 24, &hour) || !take(text, ':') || !take_pair(text, 59, &minute))
        return false;
    bool has_seconds = take(text, ':');

    if (has_seconds && !take_pair(text, 59, &second))
        return false;
    *time_us = ((hour * 60 + minute) * 60 + second) * SECOND_US;
    if (has_seconds && (take(text, '.') || take(text, ',')) &&
        !take_fraction(text, time_us, is_exact))
        return false;
    return *time_us <= DAY_US;
}

/* All the rest: nothing, Z, UTC or an offset, whose colon may be left out. */
static bool parse_zone(Slice text, int64_t *offset_us)
{
    uint32_t minutes;

    *offset_us = 0;
    scan_spaces(&text);
    if (ascii_spells(text, "Z") || ascii_spells(text, "UTC"))
        return true;
    bool is_west = scan_peek(&text) == '-';
    bool lacks_colon = text.size == strlen("+0000") && (is_west || text.data[0] == '+');

    if (!take_offset(&text, offset_us))
        return false;
    if (lacks_colon && take_pair(&text, 59, &minutes))
        *offset_us += minutes * (is_west ? -MINUTE_US : MINUTE_US);
    else if (lacks_colon)
        return false;
    return text.size == 0;
}

/* The year 0 is 1 BC. */
static bool take_date(Slice *text, CalendarDate *out)
{
    bool is_negative = scan_sign(text);
    uint32_t year;

    if (take_digits(text, YEAR_DIGITS_MAX, &year) < YEAR_DIGITS_MIN || !take(text, '-') ||
        !take_pair(text, 12, &out->month) || !take(text, '-') || !take_pair(text, 31, &out->day))
        return false;
    out->year = is_negative ? -(int32_t)year : (int32_t)year;
    return calendar_has(*out);
}

static bool parse_moment(Slice text, Moment *out, bool *is_exact)
{
    CalendarDate date;
    int64_t time_us = 0;
    int64_t offset_us;

    if (!take_date(&text, &date))
        return false;
    if ((take(&text, 'T') || take(&text, ' ') || take(&text, 't')) &&
        !take_clock(&text, &time_us, is_exact))
        return false;
    if (!parse_zone(text, &offset_us))
        return false;
    *out = moment_of(date, time_us - offset_us);
    return true;
}

static Fit append_time_of_day(Column *to, Slice text)
{
    bool is_exact = true;
    int64_t time_us;
    int64_t offset_us;

    if (!take_clock(&text, &time_us, &is_exact) || !parse_zone(text, &offset_us))
        return cast_refuse(to);
    column_append_int64(to, floor_modulo(MIN_OF(time_us, DAY_US - 1) - offset_us, DAY_US));
    return cast_fit(is_exact && time_us < DAY_US && offset_us == 0);
}

Fit cast_time_text(Column *to, Slice text)
{
    bool is_exact = true;
    Moment moment;

    if (to->type.kind == TYPE_TIME)
        return append_time_of_day(to, text);
    if (LIKELY(parse_moment(text, &moment, &is_exact)) || moment_parse_infinite(text, &moment))
        return append_moment(to, moment, is_exact);
    return cast_refuse(to);
}
