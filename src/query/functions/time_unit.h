/* The units of extract() and date_trunc(). */
#ifndef WALBERG_QUERY_FUNCTIONS_TIME_UNIT_H
#define WALBERG_QUERY_FUNCTIONS_TIME_UNIT_H

#include "query/failure.h"
#include "query/values/datum.h"

typedef enum {
    UNIT_UNKNOWN,
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    /* Nothing can be truncated to the rest. */
    UNIT_ZONE,
    UNIT_ZONE_HOUR,
    UNIT_ZONE_MINUTE,
    UNIT_EPOCH,
    UNIT_JULIAN,
    UNIT_ISO_YEAR,
    UNIT_WEEKDAY,
    UNIT_ISO_WEEKDAY,
    UNIT_DAY_OF_YEAR,
} TimeUnit;

/* By any of its names. It is quick when a thread asks for the same one again. */
TimeUnit time_unit_named(Slice name);

/* The digits after the point in what extract() gives, or -1 if that varies. */
int time_unit_scale(TimeUnit unit, bool is_of_date);

bool fail_time_unit(Slice name, bool is_known, SqlError *err);

#endif
