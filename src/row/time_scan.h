/* What the texts of dates and times have in common, from whichever source. */
#ifndef WALBERG_ROW_TIME_SCAN_H
#define WALBERG_ROW_TIME_SCAN_H

#include "row/calendar.h"

/* The values beyond these are what DuckDB reads as infinities. */
#define TIMESTAMP_MAX_US (INT64_MAX - 1)
#define DATE_MAX_DAYS (INT32_MAX - 1)

/* So that the text being read stays in registers. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    DAYS_TO_YEAR_1 = -719162,
    DAYS_TO_END_OF_9999 = 2932896,
    YEAR_DIGITS_MIN = 4,
    YEAR_DIGITS_MAX = 7,
    FRACTION_DIGITS_MAX = 6,
};

/* In UTC, where the text has a zone. */
typedef struct {
    int64_t days;
    int64_t time_us; /* within that day */
    bool is_infinite;
} Moment;

static ALWAYS_INLINE void skip(Slice *text, size_t count)
{
    text->data += count;
    text->size -= count;
}

static ALWAYS_INLINE bool take(Slice *text, uint8_t byte)
{
    if (text->size == 0 || text->data[0] != byte)
        return false;
    skip(text, 1);
    return true;
}

/* Returns how many digits it took. */
static ALWAYS_INLINE size_t take_digits(Slice *text, size_t count_max, uint32_t *out)
{
    size_t limit = MIN_OF(text->size, count_max);
    size_t count = 0;

    *out = 0;
    for (; count < limit && text->data[count] - (unsigned)'0' <= 9; count++)
        *out = *out * 10 + (text->data[count] - (unsigned)'0');
    if (count > 0)
        skip(text, count);
    return count;
}

static ALWAYS_INLINE bool take_pair(Slice *text, uint32_t highest, uint32_t *out)
{
    if (text->size < 2)
        return false;
    uint32_t tens = text->data[0] - (unsigned)'0';
    uint32_t ones = text->data[1] - (unsigned)'0';

    skip(text, 2);
    *out = tens * 10 + ones;
    return tens <= 9 && ones <= 9 && *out <= highest;
}

/* Nothing, or a sign and hours, and then maybe minutes, and then maybe seconds. */
static ALWAYS_INLINE bool take_offset(Slice *text, int64_t *offset_us)
{
    bool is_east = take(text, '+');
    uint32_t hours;
    uint32_t minutes = 0;
    uint32_t seconds = 0;

    *offset_us = 0;
    if (!is_east && !take(text, '-'))
        return true;
    if (!take_pair(text, 23, &hours) || (take(text, ':') && !take_pair(text, 59, &minutes)) ||
        (take(text, ':') && !take_pair(text, 59, &seconds)))
        return false;
    *offset_us = ((hours * 60 + minutes) * 60 + seconds) * (is_east ? SECOND_US : -SECOND_US);
    return true;
}

/* The time may lie in the day before or after. */
static ALWAYS_INLINE Moment moment_of(CalendarDate date, int64_t time_us)
{
    int64_t carry = (time_us >= DAY_US) - (time_us < 0);

    return (Moment){.days = calendar_days(date) + carry, .time_us = time_us - carry * DAY_US};
}

static inline bool moment_parse_infinite(Slice text, Moment *out)
{
    if (slice_is(text, "infinity"))
        *out = (Moment){DAYS_TO_END_OF_9999, DAY_US - 1, true};
    else if (slice_is(text, "-infinity"))
        *out = (Moment){DAYS_TO_YEAR_1, 0, true};
    else
        return false;
    return true;
}

#endif
