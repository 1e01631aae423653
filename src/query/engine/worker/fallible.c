#include "query/engine/worker/fallible.h"

#include <malloc.h>

#include "query/engine/protocol.h"

static size_t flag_offset;

bool fallible_find_flag(SqlError *err)
{
    duckdb_scalar_function probe = duck.create_scalar_function();
    size_t size = malloc_usable_size(probe);
    const uint8_t *after = (const uint8_t *)probe;
    uint8_t *before = memcpy(NEW_ARRAY(uint8_t, size), after, size);
    size_t at = 0;

    duck.scalar_function_set_volatile(probe);
    duck.scalar_function_set_special_handling(probe);
    while (at < size && before[at] == after[at])
        at++;
    bool ok = at + 3 <= size && memcmp(before + at, "\0\0\0", 3) == 0 &&
              memcmp(after + at, "\1\1\0", 3) == 0;

    flag_offset = at + 2;
    free(before);
    duck.destroy_scalar_function(&probe);
    return ok ||
           engine_fail_for_library(err, "this build of it cannot be told that a function fails");
}

void fallible_mark(duckdb_scalar_function function)
{
    CHECK(flag_offset != 0);
    ((uint8_t *)function)[flag_offset] = 1;
}
