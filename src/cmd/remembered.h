/* The options that decide what is mirrored, and how. sync keeps them in the lake, so that resync
 * can stand in for it without being told them again. None holds a secret. */
#ifndef WALBERG_CMD_REMEMBERED_H
#define WALBERG_CMD_REMEMBERED_H

#include "cmd/arguments.h"
#include "cmd/host.h"

/* Those of them that were given, with what their references yield. */
MUST_CHECK bool remembered_format(Loader *loader, const Given *given, const char **out, Error *err);

/* Sets the options that `given` lacks from `stored`, both as remembered_format makes them. Fails
 * with ERROR_USAGE if the two disagree, and ERROR_DECISION if `stored` is damaged or from a later
 * version. No reference in it is followed. */
MUST_CHECK bool remembered_apply(const char *stored, const char *given, Arena *arena,
                                 Settings *settings, Error *err);

#endif
