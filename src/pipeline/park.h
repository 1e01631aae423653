/* Changes that wait on disk while their table is copied, or is failing. For one thread at a time.
 *
 * A copy's park has no name, so no later process can find it. None needs to: a table whose copy was
 * not committed is copied again. A failing table's park has a name, and a ticket vouches for what
 * it held at some moment. Neither is synced, and deleting the cache cannot touch one that is open.
 */
#ifndef WALBERG_PIPELINE_PARK_H
#define WALBERG_PIPELINE_PARK_H

#include "row/changes.h"

typedef struct {
    uint64_t token; /* names the file; 0 if it has no name */
    uint64_t bytes;
    uint64_t checksum; /* of all those bytes */
} ParkTicket;

/* What the lake keeps of a failing table's park. Zeroed is none. */
typedef struct {
    ParkTicket ticket;
    uint64_t description; /* a digest of the one that the table must have in the lake */
    uint64_t fields;      /* a digest of those of the changes; 0 until they are known */
    const char *from;     /* the table must be at this position, or a later one */
    const char *until;    /* then the park has all that it lacks up to here */
} ParkRecord;

/* Zeroed is empty, and has no name. */
typedef struct {
    const char *folder; /* NULL until there is a file */
    int descriptor;
    uint64_t token;
    uint64_t written_bytes;
    uint64_t written_checksum;
    uint64_t read_bytes;
    uint64_t read_checksum;
} Park;

/* Gives an empty park a name. Its file is made with the first batch. */
void park_name(Park *park);

/* `folder` must outlive the park, and be the same each time. */
MUST_CHECK bool park_append(Park *park, const char *folder, const ChangeBatch *changes, Error *err);

static inline ParkTicket park_ticket(const Park *park)
{
    return (ParkTicket){park->token, park->written_bytes, park->written_checksum};
}

/* Makes an empty park hold just what a named one held when the ticket was taken. It reads all of
 * that, and fails, leaving the park empty, if any is missing or damaged. */
MUST_CHECK bool park_resume(Park *park, const char *folder, ParkTicket ticket, Error *err);

static inline bool park_has_more(const Park *park)
{
    return park->read_bytes < park->written_bytes;
}

/* Reads the next batch into `out`, which is empty and of the same schema. */
MUST_CHECK bool park_read(Park *park, ChangeBatch *out, Error *err);

/* A file with a name stays. */
void park_close(Park *park);

/* Removes the files of all parks in the folder but those of `kept`, as far as it can. */
void park_remove_others(const char *folder, const uint64_t *kept, size_t count);

#endif
