/* Dates and times in DateStyle ISO: 2026-01-31 23:59:59.5+05:30, with " BC" last of all. */
#include "row/time_scan.h"
#include "source/postgres/value_decoders.h"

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
    *out = moment_of(date, time_us - offset_us);
    return true;
}

static bool parse_moment(Slice text, Moment *out)
{
    return LIKELY(parse_finite(text, out)) || moment_parse_infinite(text, out);
}

const char *value_decode_date(Slice text, Column *out)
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

const char *value_decode_timestamp(Slice text, Column *out)
{
    Moment moment;

    if (!parse_moment(text, &moment))
        return value_reject(out, REASON_NOT_DATE);
    Int128 exact_us = (Int128)moment.days * DAY_US + moment.time_us;
    Int128 held_us = MIN_OF(MAX_OF(exact_us, -TIMESTAMP_MAX_US), TIMESTAMP_MAX_US);

    column_append_int64(out, (int64_t)held_us);
    return held_us == exact_us ? NULL : REASON_DATE_RANGE;
}

const char *value_decode_time(Slice text, Column *out)
{
    int64_t time_us;

    if (!take_time(&text, &time_us) || text.size > 0)
        return value_reject(out, REASON_NOT_TIME);
    column_append_int64(out, MIN_OF(time_us, DAY_US - 1));
    return time_us < DAY_US ? NULL : REASON_END_OF_DAY;
}

const char *value_check_moment_key(Slice text)
{
    return memmem(text.data, text.size, "infinity", strlen("infinity")) ? REASON_INFINITE_KEY
                                                                        : NULL;
}
