/* The Gregorian calendar, run back to before it was adopted, as Postgres and Iceberg do. The year 0
 * is 1 BC. Years lie within CALENDAR_YEAR_BIAS of it. */
#ifndef WALBERG_ROW_CALENDAR_H
#define WALBERG_ROW_CALENDAR_H

#include "base/check.h"
#include "base/slice.h"

#define SECOND_US INT64_C(1000000)
#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_SECONDS INT64_C(86400)
#define DAY_US (DAY_SECONDS * SECOND_US)

enum {
    DAYS_IN_400_YEARS = 146097,
    DAYS_FROM_MARCH_OF_YEAR_0 = 719468,
    /* Added to a year to make it positive. It is a whole number of the calendar's cycles. */
    CALENDAR_YEAR_BIAS = 10000000,
};

#define CALENDAR_DAY_BIAS \
    ((int64_t)(CALENDAR_YEAR_BIAS / 400) * DAYS_IN_400_YEARS + DAYS_FROM_MARCH_OF_YEAR_0)

typedef struct {
    int32_t year;
    uint32_t month; /* from 1 to 12 */
    uint32_t day;
} CalendarDate;

/* The query engine's `infinity`; their negatives are `-infinity`. */
#define DATE_INFINITY INT32_MAX
#define TIMESTAMP_INFINITY INT64_MAX

typedef struct {
    int32_t months;
    int32_t days;
    int64_t microseconds;
} Interval;

static inline int64_t floor_divide(int64_t value, int64_t unit)
{
    return value / unit - (value % unit < 0);
}

static inline int64_t floor_modulo(int64_t value, int64_t unit)
{
    return value % unit + (value % unit < 0 ? unit : 0);
}

static inline bool calendar_is_leap(int32_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* The month is at most 12. */
static inline bool calendar_has(CalendarDate date)
{
    static const uint8_t days_in[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    if (LIKELY(date.day >= 1 && date.day <= days_in[date.month]))
        return true;
    return date.month == 2 && date.day == 29 && calendar_is_leap(date.year);
}

/* Days since 1970. Years are counted from March here, which puts the leap day last. */
static inline int64_t calendar_days(CalendarDate date)
{
    static const uint16_t days_before[] = {0,   306, 337, 0,   31,  61, 92,
                                           122, 153, 184, 214, 245, 275};
    uint32_t years = (uint32_t)(date.year + CALENDAR_YEAR_BIAS) - (date.month <= 2);
    int64_t days = (int64_t)years * 365 + years / 4 - years / 100 + years / 400;

    return days + days_before[date.month] + date.day - 1 - CALENDAR_DAY_BIAS;
}

static inline CalendarDate calendar_date(int64_t days)
{
    uint64_t quarters = 4 * (uint64_t)(days + CALENDAR_DAY_BIAS) + 3;
    uint32_t centuries = (uint32_t)(quarters / DAYS_IN_400_YEARS);
    uint32_t in_century = (uint32_t)(quarters % DAYS_IN_400_YEARS) | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    uint32_t from_march = (5 * day_of_year + 2) / 153;
    uint32_t years = centuries * 100 + in_century / 1461 + (from_march >= 10);

    return (CalendarDate){.year = (int32_t)years - CALENDAR_YEAR_BIAS,
                          .month = from_march < 10 ? from_march + 3 : from_march - 9,
                          .day = day_of_year - (153 * from_march + 2) / 5 + 1};
}

#endif
