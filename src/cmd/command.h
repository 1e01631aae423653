/* The commands. Each has a file of its own and a row in the table in command.c. */
#ifndef WALBERG_CMD_COMMAND_H
#define WALBERG_CMD_COMMAND_H

#include "cmd/cli.h"
#include "cmd/options.h"

typedef bool CommandRun(const Settings *settings, StoreOpener *open_store, Error *err);

typedef struct {
    const char *name;    /* one word or two */
    const char *operand; /* what --help calls the word that must follow; NULL if none does */
    unsigned id;         /* its FOR_ constant */
    const char *summary;
    CommandRun *run;
} Command;

const Command *command_all(size_t *count);

/* NULL if there is none. */
const Command *command_find(const char *name);

/* Whether `word` is only the first of a command's name. */
bool command_goes_on(const char *word);

MUST_CHECK bool sync_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool resync_command_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool query_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool verify_command_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool maintain_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool snapshots_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool schema_log_run(const Settings *settings, StoreOpener *open_store, Error *err);
MUST_CHECK bool user_add_run(const Settings *settings, StoreOpener *open_store, Error *err);

/* The part of sync that runs the pipeline. */
MUST_CHECK bool sync_replicate(const Settings *settings, StoreOpener *open_store, const Flag *stop,
                               Error *err);

#endif
