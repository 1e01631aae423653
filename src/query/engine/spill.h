/* The folder in which one worker keeps what does not fit in memory. The engine holds a lock on it,
 * so that others can tell what a killed engine left. */
#ifndef WALBERG_QUERY_ENGINE_SPILL_H
#define WALBERG_QUERY_ENGINE_SPILL_H

#include "base/error.h"

typedef struct {
    char *path; /* NULL if it is not open */
    int descriptor;
} Spill;

MUST_CHECK bool spill_open(const char *scratch_folder, Spill *out, Error *err);
void spill_close(Spill *spill);

/* With all that it holds, as far as that can be done. */
void spill_remove_folder(const char *path);

#endif
