/* The options that decide what is mirrored, and how. sync keeps them in the lake, so that resync,
 * verify and maintain need not be told them again. None holds a secret. */
#ifndef WALBERG_CMD_REMEMBERED_H
#define WALBERG_CMD_REMEMBERED_H

#include "cmd/arguments.h"
#include "cmd/host.h"

/* Those of them that were given, with what their references yield. */
MUST_CHECK bool remembered_format(Loader *loader, const Given *given, const char **out, Error *err);

typedef enum {
    DISAGREEMENT_FAILS, /* with ERROR_USAGE */
    DISAGREEMENT_KEEPS_GIVEN,
} Disagreement;

/* Sets the options that `given` lacks from `stored`, both as remembered_format makes them. Fails
 * with ERROR_DECISION if `stored` is damaged or from a later version. No reference in it is
 * followed. */
MUST_CHECK bool remembered_apply(const char *stored, const char *given, Disagreement disagreement,
                                 Arena *arena, Settings *settings, Error *err);

#endif
