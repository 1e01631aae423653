/* What the files behind zone.h share. */
#ifndef WALBERG_ROW_ZONE_ZONE_PARTS_H
#define WALBERG_ROW_ZONE_ZONE_PARTS_H

#include "base/arena.h"
#include "row/zone/zone.h"

enum {
    ZONE_OFFSET_MAX = 168 * 3600 /* in seconds, either way */
};

/* One file of the database. */
struct ZoneHistory {
    const char *name;
    const int64_t *instants; /* at which the offset changed, in order */
    const uint8_t *choices;  /* for each, the offset from then on */
    size_t count;
    const ZoneOffset *offsets; /* the first also holds before any change */
    ZoneRule rule;
};

/* zone_rule.c: the form of the variable TZ, as in EST5EDT,M3.2.0,M11.1.0. */
MUST_CHECK bool zone_rule_parse(Slice text, ZoneRule *out);
const ZoneOffset *zone_rule_offset_at(const ZoneRule *rule, int64_t instant);

/* zone_file.c: the format is RFC 8536's. This fills all but the name. */
MUST_CHECK bool zone_history_parse(Slice file, Arena *arena, ZoneHistory *out);

/* NULL if the database lacks it. What is found is kept until the process ends. */
const ZoneHistory *zone_history_find(Slice name);

#endif
