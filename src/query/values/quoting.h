/* The quotes around a member of an array, a record or a range. */
#ifndef WALBERG_QUERY_VALUES_QUOTING_H
#define WALBERG_QUERY_VALUES_QUOTING_H

#include "base/buffer.h"
#include "row/postgres_oids.h"

static inline char array_delimiter(uint32_t element_oid)
{
    return element_oid == OID_BOX ? ';' : ',';
}

/* Each quotes the member that was appended to `out` from `start` on, if Postgres would. */
void quote_element(Buffer *out, size_t start, char delimiter);
void quote_field(Buffer *out, size_t start);
void quote_bound(Buffer *out, size_t start);

#endif
