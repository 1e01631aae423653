/* Carries a table of the lake forward by the changes that it has yet to get.
 *
 * The changes are folded first. Then a row of the lake that they replace is held back, and lends
 * the values that an update left out. Only one is held back for each key, and one that is not there
 * counts as less than none: so a row that was doubled or lost shows though it is being written. */
#ifndef WALBERG_VERIFY_PENDING_H
#define WALBERG_VERIFY_PENDING_H

#include "row/changes.h"
#include "verify/key_map.h"

/* Zero it, and set the shape. */
typedef struct {
    const RowShape *shape;
    uint64_t change_count;
    bool is_truncated; /* none of the lake's rows count */
    KeyMap touched;
    size_t bytes;      /* about what that takes */
    uint64_t *removed; /* the row of the last delete, for a move */
    RowHashes hashes;
} Pending;

/* Fails if a change cannot follow those before it. */
MUST_CHECK bool pending_add(Pending *pending, const ChangeBatch *changes, Error *err);

/* Offer it each of the lake's rows, from any thread. Returns whether the row is held back. */
bool pending_holds_back(const Pending *pending, const Sighting *sighting);

/* Then gives what the changes leave in their place. After that the rows may be offered again. */
void pending_finish(const Pending *pending, SightingVisit *visit, void *context);

/* Leaves it with no rows. */
void pending_free(Pending *pending);

#endif
