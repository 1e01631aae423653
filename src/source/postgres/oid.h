/* Arrays whose elements begin with an oid, and are kept in its order. */
#ifndef WALBERG_SOURCE_POSTGRES_OID_H
#define WALBERG_SOURCE_POSTGRES_OID_H

#include <stdint.h>
#include <stdlib.h>

static inline int oid_compare(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return (left > right) - (left < right);
}

static inline void oid_sort(void *items, size_t count, size_t size)
{
    if (count > 0)
        qsort(items, count, size, oid_compare);
}

/* NULL if there is none. */
static inline void *oid_find(uint32_t oid, const void *items, size_t count, size_t size)
{
    return count > 0 ? bsearch(&oid, items, count, size, oid_compare) : NULL;
}

#endif
