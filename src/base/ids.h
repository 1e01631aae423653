/* Arrays of 64-bit numbers that serve as sets. An empty one may be NULL. */
#ifndef WALBERG_BASE_IDS_H
#define WALBERG_BASE_IDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For qsort and bsearch, of whatever begins with such a number. */
int ids_compare(const void *a, const void *b);

/* Sorts them, drops repeats, and returns how many are left. */
size_t ids_sort(int64_t *ids, size_t count);

/* They must be sorted. */
bool ids_hold(const int64_t *ids, size_t count, int64_t id);

#endif
