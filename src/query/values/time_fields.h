/* Finds the fields of a date or a time among its words, by Postgres's rules for DateStyle MDY. */
#ifndef WALBERG_QUERY_VALUES_TIME_FIELDS_H
#define WALBERG_QUERY_VALUES_TIME_FIELDS_H

#include "query/values/style.h"
#include "query/values/time_words.h"

typedef struct {
    int infinity; /* 1 or -1 if it is one, and then nothing else is set */
    bool has_date;
    int64_t days;
    int64_t time_us; /* up to and including 24:00:00 */
    bool has_zone;
    Zone zone;
    Slice zone_word; /* for FAULT_ZONE */
} TimeFields;

/* With `is_time` there must be a time of day, and otherwise a date. */
MUST_CHECK TimeFault time_fields_read(Slice text, bool is_time, const Conventions *style,
                                      TimeFields *out);

#endif
