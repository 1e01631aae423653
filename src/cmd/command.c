#include "cmd/command.h"

#include "base/text.h"

static const Command commands[] = {
    {"sync", NULL, FOR_SYNC, "Copy the tables, then keep them equal to their source.", sync_run},
    {"resync", NULL, FOR_RESYNC, "Copy tables again, whether or not sync is running.",
     resync_command_run},
    {"query", NULL, FOR_QUERY, "Serve the lake to Postgres clients, or run one statement on it.",
     query_run},
    {"verify", NULL, FOR_VERIFY,
     "Compare the lake with its source, row by row, while writes go on.", verify_command_run},
    {"maintain", NULL, FOR_MAINTAIN,
     "Compact the tables and expire their history, also beside sync.", maintain_run},
    {"snapshots", NULL, FOR_SNAPSHOTS,
     "List a table's snapshots, with their times and source positions.", snapshots_run},
    {"schema log", NULL, FOR_SCHEMA_LOG, "List the tables' schema changes and copies.",
     schema_log_run},
    {"user add", "NAME", FOR_USER_ADD,
     "Let a user connect to the query server, or change the password.", user_add_run},
};

const Command *command_all(size_t *count)
{
    *count = COUNT_OF(commands);
    return commands;
}

const Command *command_find(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(commands); at++)
        if (text_equal(name, commands[at].name))
            return &commands[at];
    return NULL;
}

bool command_goes_on(const char *word)
{
    for (size_t at = 0; at < COUNT_OF(commands); at++)
        if (text_starts_with(commands[at].name, word) && commands[at].name[strlen(word)] == ' ')
            return true;
    return false;
}
