/* The option table in words. */
#ifndef WALBERG_CMD_HELP_H
#define WALBERG_CMD_HELP_H

#include "cmd/command.h"

void help_append_overview(Buffer *out);
void help_append_command(Buffer *out, const Command *command);

/* The Markdown table in docs/options.md. */
void help_append_reference(Buffer *out);

#endif
