/* The command line, taken apart. Values are checked later, once it is known which ones count. */
#ifndef WALBERG_CMD_ARGUMENTS_H
#define WALBERG_CMD_ARGUMENTS_H

#include "cmd/node.h"
#include "cmd/options.h"

/* What was written for each option, in the order of the table. NULL where nothing was. */
typedef struct {
    Node *values[OPTIONS_TOTAL];
    const char *operand;
} Given;

typedef struct {
    const char *command; /* or NULL */
    bool wants_help;
    bool wants_version;
    Given given;
    bool failed;
    Error failure; /* the first */
} Arguments;

/* Reads on past a mistake, so that a later --help or --log-format still counts. Copies what it
 * keeps, and overwrites the source's password in `argv`, which anyone can see through ps. */
void arguments_read(Arena *arena, int argc, char **argv, Arguments *out);

#endif
