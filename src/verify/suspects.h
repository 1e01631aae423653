/* The second pass over a table: the rows of unequal buckets are compared key by key. */
#ifndef WALBERG_VERIFY_SUSPECTS_H
#define WALBERG_VERIFY_SUSPECTS_H

#include "verify/report.h"
#include "verify/tally.h"

typedef struct Suspects Suspects;

/* Chooses as many of the tally's buckets as fit in that memory. */
Suspects *suspects_create(Tally *tally, size_t bytes_max);

/* Takes NULL. */
void suspects_free(Suspects *suspects);

SightingVisit suspects_add;

Differences suspects_judge(const Suspects *suspects, Arena *arena);

#endif
