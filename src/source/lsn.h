#ifndef WALBERG_SOURCE_LSN_H
#define WALBERG_SOURCE_LSN_H

#include <stdint.h>

#include "base/error.h"

/* A place in Postgres's log. 0 is none. */
typedef uint64_t Lsn;

enum {
    LSN_TEXT_SIZE = sizeof "FFFFFFFF/FFFFFFFF"
};

/* As Postgres prints it. Returns `out`. */
const char *lsn_format(Lsn lsn, char out[LSN_TEXT_SIZE]);

MUST_CHECK bool lsn_parse(const char *text, Lsn *out);

#endif
