/* The input is a file of the database, and also a zone's name or rule. */
#include <stdlib.h>

#include "row/zone/zone_parts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ask(const Zone *zone)
{
    static const int64_t instants[] = {INT64_MIN / 1000000, -3000000000, 0, 1783000000,
                                       INT64_MAX / 1000000};

    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        CHECK(strlen(zone_offset_at(zone, instants[i])->abbreviation) < ZONE_ABBREVIATION_SIZE);
        CHECK(abs(zone_offset_of_local(zone, instants[i])) <= ZONE_OFFSET_MAX + 3600);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    ZoneHistory history;
    Zone zone;

    if (zone_history_parse(slice_make(data, size), &arena, &history))
        ask(&(Zone){&history, history.rule});
    if (zone_find_in_value(slice_make(data, size), &zone))
        ask(&zone);
    arena_free(&arena);
    return 0;
}
