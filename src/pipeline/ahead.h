/* The records of the history that may be ahead of their tables, by which a replay doubles none.
 *
 * A table numbers its changes, and stores the count with them. A record with a later number was
 * thus written by a round that did not reach the table. The replay may find the same changes at
 * other positions, in another order, or in several rounds, so they are known by a digest. It may
 * also never find one, if the source has undone it meanwhile. So a record that a replay has passed
 * over expires, or it would hide the same change made again much later. */
#ifndef WALBERG_PIPELINE_AHEAD_H
#define WALBERG_PIPELINE_AHEAD_H

#include "pipeline/schema_changes.h"

enum {
    AHEAD_RECORDS_MAX = 50000,           /* beyond that the oldest are not stored */
    AHEAD_LIFE_MS = 24 * 60 * 60 * 1000, /* a copy that is done again may take long */
};

typedef struct {
    uint64_t table;
    uint64_t digest;
    int64_t number;
    int64_t expires_ms; /* 0 until a replay passes it over, after which `number` means nothing */
} AheadRecord;

/* Oldest first. Zeroed is empty; free(items) releases it. */
typedef LIST(AheadRecord) Ahead;

/* Fails with ERROR_DECISION for text that is damaged, or from a later version. */
MUST_CHECK bool ahead_parse(const char *text, Ahead *out, Error *err);

/* The caller frees it. */
char *ahead_format(const Ahead *ahead);

/* Forgets the records that the table has, which are those numbered below `next_number`. */
void ahead_settle(Ahead *ahead, const char *table, int64_t next_number);

void ahead_expire(Ahead *ahead, int64_t now_ms);

/* Notes the table's next changes, and sets `is_new` for each that has no record yet. */
void ahead_admit(Ahead *ahead, const char *table, int64_t first_number,
                 const SchemaChanges *changes, int64_t now_ms, bool *is_new);

#endif
