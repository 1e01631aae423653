/* Reads the setting TimeZone as Postgres does: as hours east, as a zone's name in any case, or as a
 * POSIX rule, which counts west. */
#include <ctype.h>
#include <math.h>

#include "query/session/setting_rules.h"
#include "row/zone/zone.h"

enum {
    OFFSET_HOURS_MAX = 167,
    HOUR_SECONDS = 3600,
};

static void print_clock(Buffer *out, int64_t seconds)
{
    int magnitude = (int)llabs(seconds);

    buffer_printf(out, "%c%02d", seconds < 0 ? '-' : '+', magnitude / HOUR_SECONDS);
    if (magnitude % HOUR_SECONDS != 0)
        buffer_printf(out, ":%02d", magnitude / 60 % 60);
    if (magnitude % 60 != 0)
        buffer_printf(out, ":%02d", magnitude % 60);
}

const char *time_zone_of_offset(int64_t east_seconds, Arena *arena)
{
    Buffer clock = {0};

    print_clock(&clock, east_seconds);
    const char *east = buffer_text(&clock);
    const char *name = arena_printf(arena, "<%s>%c%s", east, *east == '-' ? '+' : '-', east + 1);
    buffer_free(&clock);
    return name;
}

bool check_time_zone(Proposal *proposal, SqlError *err)
{
    const char *text = proposal->value.text;
    char *end;
    double hours = strtod(text, &end);
    Zone zone;

    if (end != text && *end == '\0' && fabs(hours) <= OFFSET_HOURS_MAX)
        text = time_zone_of_offset((int64_t)(hours * HOUR_SECONDS), proposal->arena);
    if (!zone_find(slice_of_text(text), &zone))
        return proposal_invalid(proposal, err);
    const char *name = zone_name(&zone);
    char *spelling = arena_text(proposal->arena, name ? name : text);

    for (char *at = spelling; name == NULL && *at != '\0'; at++)
        *at = (char)toupper((unsigned char)*at);
    proposal->value = (SettingValue){.text = spelling};
    return true;
}
