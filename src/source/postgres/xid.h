/* Transaction ids, which wrap around. */
#ifndef WALBERG_SOURCE_POSTGRES_XID_H
#define WALBERG_SOURCE_POSTGRES_XID_H

#include <stdbool.h>
#include <stdint.h>

static inline bool xid_precedes(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

#endif
