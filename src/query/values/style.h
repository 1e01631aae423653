/* The settings of a session that decide how values are read and printed. */
#ifndef WALBERG_QUERY_VALUES_STYLE_H
#define WALBERG_QUERY_VALUES_STYLE_H

#include "query/failure.h"
#include "row/zone/zone.h"

typedef struct {
    const char *time_zone; /* as zone_find takes it; NULL for UTC */
    bool iso_intervals;    /* IntervalStyle is iso_8601, and not postgres */
    int extra_float_digits;
    int64_t now_us; /* what 'now' means: the start of the transaction; 0 for the clock's time */
} ValueStyle;

/* The same, with the zone looked up. */
typedef struct {
    Zone zone;
    bool iso_intervals;
    int extra_float_digits;
    int64_t now_us;
} Conventions;

MUST_CHECK bool conventions_resolve(const ValueStyle *style, Conventions *out, SqlError *err);

/* Those in which the lake holds text: UTC, ISO 8601 for intervals, and exact floats. */
extern const Conventions conventions_of_lake;

#endif
