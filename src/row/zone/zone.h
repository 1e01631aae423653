/* Time zones, from the system's database. libc knows only one at a time, for the whole process.
 * Any thread may call. */
#ifndef WALBERG_ROW_ZONE_ZONE_H
#define WALBERG_ROW_ZONE_ZONE_H

#include "base/check.h"
#include "base/slice.h"

enum {
    ZONE_NAME_MAX = 255,
    ZONE_ABBREVIATION_SIZE = 16,
};

typedef struct {
    int32_t seconds; /* east of Greenwich */
    char abbreviation[ZONE_ABBREVIATION_SIZE];
} ZoneOffset;

/* When in each year the clocks change. */
typedef struct {
    char kind; /* as POSIX has them: 'M', 'J', or 'n' for a day that is counted from 0 */
    uint8_t month;
    uint8_t week;
    uint16_t day;
    int32_t seconds;
} ZoneChange;

typedef struct {
    ZoneOffset standard;
    bool has_summer;
    ZoneOffset summer;
    ZoneChange start;
    ZoneChange end;
} ZoneRule;

typedef struct ZoneHistory ZoneHistory;

/* Plain data, which needs no freeing. Zeroed is UTC. */
typedef struct {
    const ZoneHistory *history; /* may be NULL */
    ZoneRule rule;              /* for the time after that */
} Zone;

/* As SET TimeZone reads a name: one of the database's, in any case, or a rule in POSIX's form. */
MUST_CHECK bool zone_find(Slice name, Zone *out);

/* As a timestamp or AT TIME ZONE reads one: an abbreviation such as PST comes first. */
MUST_CHECK bool zone_find_in_value(Slice name, Zone *out);

/* The database's own spelling, or NULL for a zone that is only a rule. */
const char *zone_name(const Zone *zone);

bool zone_is_utc(const Zone *zone);

/* At an instant, in seconds since 1970. It borrows from the zone. */
const ZoneOffset *zone_offset_at(const Zone *zone, int64_t instant);

/* For a time on the zone's clocks. Like Postgres, it takes the earlier offset for a time that is
 * skipped, and the later one for a time that comes twice. */
int32_t zone_offset_of_local(const Zone *zone, int64_t local);

#endif
