#include "cmd/cli.h"

#include <errno.h>
#include <stdio.h>

#include "base/suggest.h"
#include "cmd/command.h"
#include "cmd/help.h"
#include "cmd/settings.h"

enum {
    EXIT_USAGE = 2,
    EXIT_DECISION = 3,
};

static bool find_command(const char *name, const Command **out, Error *err)
{
    Suggestion suggestion = suggestion_for(name);
    size_t count;
    const Command *commands = command_all(&count);

    *out = command_find(name);
    if (*out != NULL)
        return true;
    for (size_t at = 0; at < count; at++)
        suggestion_offer(&suggestion, commands[at].name);
    suggestion_offer(&suggestion, "help");
    suggestion_offer(&suggestion, "--version");
    return suggestion_refuse(&suggestion, "command", "walberg --help lists the commands", err);
}

static void print_help(const Command *command)
{
    Buffer text = {0};

    if (command == NULL)
        help_append_overview(&text);
    else
        help_append_command(&text, command);
    (void)fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static bool check_arguments(const Arguments *arguments, Error *err)
{
    if (arguments->failed) {
        *err = arguments->failure;
        return false;
    }
    if (arguments->command != NULL)
        return true;
    error_set(err, ERROR_USAGE, "no command was given");
    return error_hint(err, "try walberg sync --source postgres://app@db/shop --warehouse ./lake, "
                           "or walberg --help");
}

static bool dispatch(Loader *loader, const Arguments *arguments, StoreOpener *open_store,
                     Error *err)
{
    const Command *command = NULL;
    Settings settings;
    Error later;
    bool ok = arguments->command == NULL || find_command(arguments->command, &command, err);

    if (ok && arguments->wants_help) {
        print_help(command);
        return true;
    }
    if (ok && arguments->wants_version) {
        (void)puts("walberg " WALBERG_VERSION);
        return true;
    }
    ok = ok && check_arguments(arguments, err);
    /* Even after a mistake, because the settings say how to log it. */
    bool loaded = settings_load(loader, command, &arguments->given, &settings, ok ? err : &later);

    log_configure(settings.log_level, settings.log_format);
    return ok && loaded && command->run(&settings, open_store, err);
}

static bool flush_output(Error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return error_system(err, errno, "cannot write to standard output");
}

static int report(const Error *err)
{
    log_error(LOG_ERROR, err);
    if (err->kind == ERROR_USAGE)
        return EXIT_USAGE;
    return err->kind == ERROR_DECISION || err->kind == ERROR_GAP ? EXIT_DECISION : EXIT_FAILURE;
}

int cli_main(int argc, char **argv, StoreOpener *open_store)
{
    Loader loader = {.host = &host_system};
    Arguments arguments;
    Error err;

    arguments_read(&loader.arena, argc, argv, &arguments);
    bool ok = dispatch(&loader, &arguments, open_store, &err) && flush_output(&err);

    arena_free(&loader.arena);
    return ok ? EXIT_SUCCESS : report(&err);
}
