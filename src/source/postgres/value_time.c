/* Dates and times in DateStyle ISO: 2026-01-31 23:59:59.5+05:30, with " BC" last of all. */
#include "row/calendar.h"
#include "source/postgres/value_decoders.h"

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

/* Up to and including 24:00:00. */
static ALWAYS_INLINE bool take_time(Slice *text, int64_t *time_us)
{
    static const uint32_t unit_us[FRACTION_DIGITS_MAX + 1] = {0, 100000, 10000, 1000, 100, 10, 1};
    uint32_t hour;
    uint32_t minute;
    uint32_t second;

    if (!take_pair(text, 24, &hour) || !take(text, ':') || !take_pair(text, 59, &minute) ||
        !take(text, ':') || !take_pair(text, 59, &second))
        return false;
    *time_us = ((hour * 60 + minute) * 60 + second) * SECOND_US;
    if (take(text, '.')) {
        uint32_t fraction;
        size_t count = take_digits(text, FRACTION_DIGITS_MAX, &fraction);

        if (count == 0)
            return false;
        *time_us += fraction * unit_us[count];
    }
    return *time_us <= DAY_US;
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

static ALWAYS_INLINE bool parse_finite(Slice text, Moment *out)
{
    uint32_t year;
    uint32_t month;
    uint32_t day;
    int64_t time_us = 0;
    int64_t offset_us = 0;

    if (take_digits(&text, YEAR_DIGITS_MAX, &year) < YEAR_DIGITS_MIN || year == 0 ||
        !take(&text, '-') || !take_pair(&text, 12, &month) || !take(&text, '-') ||
        !take_pair(&text, 31, &day))
        return false;
    if (!slice_is(text, " BC") && take(&text, ' ') &&
        !(take_time(&text, &time_us) && take_offset(&text, &offset_us)))
        return false;
    if (text.size > 0 && !slice_is(text, " BC"))
        return false;

    CalendarDate date = {text.size > 0 ? 1 - (int32_t)year : (int32_t)year, month, day};
    if (!calendar_has(date))
        return false;
    time_us -= offset_us;
    int64_t carry = (time_us >= DAY_US) - (time_us < 0);
    *out = (Moment){.days = calendar_days(date) + carry, .time_us = time_us - carry * DAY_US};
    return true;
}

static bool parse_moment(Slice text, Moment *out)
{
    if (LIKELY(parse_finite(text, out)))
        return true;
    if (slice_is(text, "infinity"))
        *out = (Moment){DAYS_TO_END_OF_9999, DAY_US - 1, true};
    else if (slice_is(text, "-infinity"))
        *out = (Moment){DAYS_TO_YEAR_1, 0, true};
    else
        return false;
    return true;
}

const char *value_decode_date(DECODE_PARAMETERS)
{
    Moment moment;

    if (!parse_moment(text, &moment))
        return value_reject(out, REASON_NOT_DATE);
    int64_t days = MIN_OF(MAX_OF(moment.days, -DATE_MAX_DAYS), DATE_MAX_DAYS);

    column_append_int32(out, (int32_t)days);
    if (days != moment.days)
        return REASON_DATE_RANGE;
    return moment.time_us == 0 || moment.is_infinite ? NULL : REASON_TIME_DROPPED;
}

const char *value_decode_timestamp(DECODE_PARAMETERS)
{
    Moment moment;

    if (!parse_moment(text, &moment))
        return value_reject(out, REASON_NOT_DATE);
    Int128 exact_us = (Int128)moment.days * DAY_US + moment.time_us;
    Int128 held_us = MIN_OF(MAX_OF(exact_us, -TIMESTAMP_MAX_US), TIMESTAMP_MAX_US);

    column_append_int64(out, (int64_t)held_us);
    return held_us == exact_us ? NULL : REASON_DATE_RANGE;
}

const char *value_decode_time(DECODE_PARAMETERS)
{
    int64_t time_us;

    if (!take_time(&text, &time_us) || text.size > 0)
        return value_reject(out, REASON_NOT_TIME);
    column_append_int64(out, MIN_OF(time_us, DAY_US - 1));
    return time_us < DAY_US ? NULL : REASON_END_OF_DAY;
}
