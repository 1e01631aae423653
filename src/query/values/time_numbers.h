/* The part of time_fields.h that decides what each number means, from the fields found so far. */
#ifndef WALBERG_QUERY_VALUES_TIME_NUMBERS_H
#define WALBERG_QUERY_VALUES_TIME_NUMBERS_H

#include "query/values/time_words.h"

enum {
    HAS_YEAR = 1 << 0,
    HAS_MONTH = 1 << 1,
    HAS_DAY = 1 << 2,
    HAS_DATE = HAS_YEAR | HAS_MONTH | HAS_DAY,
    HAS_TIME = 1 << 3,
    HAS_ZONE = 1 << 4,
    HAS_ERA = 1 << 5,
    HAS_HALF = 1 << 6, /* am or pm */
    HAS_WEEKDAY = 1 << 7,
};

typedef struct {
    unsigned found;
    int64_t year; /* as written */
    int64_t month;
    int64_t day;
    bool is_short_year;
    bool is_named_month;
    bool is_day_of_year;
    Clock clock;
} TimeNumbers;

/* Notes that the fields are found. None may come twice. */
MUST_CHECK TimeFault time_numbers_claim(TimeNumbers *numbers, unsigned fields);

MUST_CHECK TimeFault time_numbers_add(TimeNumbers *numbers, Slice number);
MUST_CHECK TimeFault time_numbers_add_month(TimeNumbers *numbers, unsigned month);
MUST_CHECK TimeFault time_numbers_add_date(TimeNumbers *numbers, Slice joined);

/* HHMM or HHMMSS, with any fraction. */
MUST_CHECK TimeFault time_numbers_add_packed_time(TimeNumbers *numbers, Slice number);

/* For a date that is complete. */
MUST_CHECK TimeFault time_numbers_days(const TimeNumbers *numbers, bool is_bc, int64_t *out);

#endif
