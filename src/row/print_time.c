#include "row/print_time.h"

#include <stdlib.h>

enum {
    TIME_TEXT_MAX = 32, /* of a date, of a time of day or span, and of an offset */
    FRACTION_DIGITS = 6,
};

static uint64_t size_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static void end_at(Buffer *out, const uint8_t *end)
{
    out->size = (size_t)(end - out->data);
}

static uint8_t *write_pair(uint8_t *out, char before, uint64_t value)
{
    *out = (uint8_t)before;
    return digits_write(out + 1, value, 2);
}

/* Returns whether " BC" must follow. */
static bool print_day(Buffer *out, int64_t days)
{
    CalendarDate date = calendar_date(days);
    uint64_t year = (uint64_t)(date.year > 0 ? date.year : 1 - date.year);
    uint8_t *next = buffer_reserve(out, TIME_TEXT_MAX);

    next = LIKELY(year < 10000) ? digits_write(next, year, 4)
                                : digits_write(next, year, digits_count(year));
    end_at(out, write_pair(write_pair(next, '-', date.month), '-', date.day));
    return date.year <= 0;
}

static void print_fraction(Buffer *out, uint64_t fraction_us)
{
    if (fraction_us == 0)
        return;
    buffer_append_byte(out, '.');
    digits_write(buffer_extend(out, FRACTION_DIGITS), fraction_us, FRACTION_DIGITS);
    while (out->data[out->size - 1] == '0')
        out->size--;
}

static void print_clock(Buffer *out, uint64_t span_us)
{
    uint64_t seconds = span_us / SECOND_US;
    uint64_t hours = seconds / 3600;
    uint8_t *next = buffer_reserve(out, TIME_TEXT_MAX);

    next = LIKELY(hours < 100) ? digits_write(next, hours, 2)
                               : digits_write(next, hours, digits_count(hours));
    end_at(out, write_pair(write_pair(next, ':', seconds / 60 % 60), ':', seconds % 60));
    print_fraction(out, span_us % SECOND_US);
}

void print_date(Buffer *out, int64_t days)
{
    if (UNLIKELY(size_of(days) >= DATE_INFINITY))
        buffer_append_text(out, days > 0 ? "infinity" : "-infinity");
    else if (print_day(out, days))
        buffer_append_text(out, " BC");
}

void print_time(Buffer *out, int64_t time_us)
{
    print_clock(out, (uint64_t)time_us);
}

void print_offset(Buffer *out, int32_t seconds_east)
{
    uint64_t size = size_of(seconds_east);
    uint8_t *next = buffer_reserve(out, TIME_TEXT_MAX);

    *next++ = seconds_east < 0 ? '-' : '+';
    next = digits_write(next, size / 3600, size / 3600 < 100 ? 2 : 3);
    if (size % 3600 != 0)
        next = write_pair(next, ':', size / 60 % 60);
    if (size % 60 != 0)
        next = write_pair(next, ':', size % 60);
    end_at(out, next);
}

void print_timestamp(Buffer *out, int64_t instant_us, const Zone *zone)
{
    if (UNLIKELY(size_of(instant_us) >= TIMESTAMP_INFINITY)) {
        buffer_append_text(out, instant_us > 0 ? "infinity" : "-infinity");
        return;
    }
    int64_t seconds = floor_divide(instant_us, SECOND_US);
    int32_t offset = zone != NULL ? zone_offset_at(zone, seconds)->seconds : 0;
    bool is_bc = print_day(out, floor_divide(seconds + offset, DAY_SECONDS));

    buffer_append_byte(out, ' ');
    print_time(out, floor_modulo(seconds + offset, DAY_SECONDS) * SECOND_US +
                        floor_modulo(instant_us, SECOND_US));
    if (zone != NULL)
        print_offset(out, offset);
    if (is_bc)
        buffer_append_text(out, " BC");
}

static void print_iso_part(Buffer *out, int64_t count, char unit)
{
    if (count == 0)
        return;
    print_integer(out, count);
    buffer_append_byte(out, (uint8_t)unit);
}

static void print_iso_interval(Buffer *out, Interval value)
{
    int64_t rest_us = value.microseconds % MINUTE_US;
    bool has_days = value.months != 0 || value.days != 0;

    buffer_append_byte(out, 'P');
    print_iso_part(out, value.months / 12, 'Y');
    print_iso_part(out, value.months % 12, 'M');
    print_iso_part(out, value.days, 'D');
    if (value.microseconds == 0) {
        buffer_append_text(out, has_days ? "" : "T0S");
        return;
    }
    buffer_append_byte(out, 'T');
    print_iso_part(out, value.microseconds / HOUR_US, 'H');
    print_iso_part(out, value.microseconds / MINUTE_US % 60, 'M');
    if (rest_us == 0)
        return;
    buffer_append_text(out, rest_us < 0 ? "-" : "");
    print_integer(out, llabs(rest_us) / SECOND_US);
    print_fraction(out, size_of(rest_us) % SECOND_US);
    buffer_append_byte(out, 'S');
}

/* `previous` is the last part that was printed, or 0. After a negative one a plus is spelled out.
 */
static void print_joint(Buffer *out, int64_t previous, int64_t part)
{
    if (previous != 0)
        buffer_append_byte(out, ' ');
    if (part < 0 || previous < 0)
        buffer_append_byte(out, part < 0 ? '-' : '+');
}

void print_interval(Buffer *out, Interval value, bool as_iso)
{
    static const char *const units[] = {" year", " mon", " day"};
    const int64_t parts[] = {value.months / 12, value.months % 12, value.days};
    int64_t previous = 0;

    if (as_iso) {
        print_iso_interval(out, value);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] == 0)
            continue;
        print_joint(out, previous, parts[i]);
        print_integer(out, llabs(parts[i]));
        buffer_append_text(out, units[i]);
        buffer_append_text(out, parts[i] == 1 ? "" : "s");
        previous = parts[i];
    }
    if (previous == 0 || value.microseconds != 0) {
        print_joint(out, previous, value.microseconds);
        print_clock(out, size_of(value.microseconds));
    }
}
