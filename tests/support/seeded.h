/* Randomness that repeats, for tests. */
#ifndef WALBERG_TESTS_SUPPORT_SEEDED_H
#define WALBERG_TESTS_SUPPORT_SEEDED_H

#include <stdlib.h>

#include "base/text.h"

/* WALBERG_TEST_SEED, or 1. */
static inline uint64_t seeded_start(void)
{
    const char *chosen = getenv("WALBERG_TEST_SEED");
    int64_t seed = 1;

    CHECK(chosen == NULL || text_to_int64(chosen, &seed));
    return (uint64_t)seed;
}

/* A number below `bound`. */
static inline uint32_t seeded_draw(uint64_t *state, size_t bound)
{
    CHECK(bound > 0);
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) % bound);
}

#endif
