/* What resync asks of the process that has the stream: copy this table, unless its last copy is
 * after this position. So it does no harm to repeat a request, to any process.
 *
 * It travels through the source, where any user may send and overhear. So it is signed with the
 * UUID of the checkpoints table: only someone who can read the lake can make one. */
#ifndef WALBERG_PIPELINE_REQUEST_H
#define WALBERG_PIPELINE_REQUEST_H

#include "base/arena.h"
#include "lake/stamp.h"

typedef struct {
    const char *position; /* any text */
    TableName table;      /* in the lake; zeroed for all */
    const char *asker;    /* random, as an idle source gives two the same position; may be NULL */
} Request;

/* A line of ASCII. */
const char *request_format(const Request *request, const char *key, Arena *arena);

/* Fails for all that request_format has not made with that key. */
MUST_CHECK bool request_parse(const char *message, const char *key, Arena *arena, Request *out);

/* What its answer is found by. */
uint64_t request_id(const char *message);

#endif
