/* Gathers the options. For each, the first of these that gives it counts, and the others are not
 * looked at: its flag, its WALBERG_ variable, its key in the YAML file, its default.
 * One file and one environment serve every command, so only a flag must belong to this one. */
#ifndef WALBERG_CMD_SETTINGS_H
#define WALBERG_CMD_SETTINGS_H

#include "cmd/arguments.h"
#include "cmd/command.h"
#include "cmd/host.h"

/* Errors are of usage. The log's format is set even on failure, if it could be
 * read, so that the error can be logged as asked. With no command, only the options that all
 * share are read. */
MUST_CHECK bool settings_load(Loader *loader, const Command *command, const Given *flags,
                              Settings *out, Error *err);

#endif
