#include "cmd/help.h"

#include <inttypes.h>

#include "cmd/choice.h"
#include "cmd/options.h"
#include "cmd/quantity.h"

#define TAGLINE "walberg keeps Apache Iceberg tables equal to Postgres, MySQL, MariaDB or Kafka."

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 30,
};

static void append_usage(Buffer *out, const Option *option, const char *choice_separator)
{
    buffer_printf(out, "--%s", option->name);
    if (option->argument != NULL)
        buffer_printf(out, " %s", option->argument);
    if (option->choices != NULL) {
        buffer_append_byte(out, ' ');
        choice_append_all(out, option->choices, choice_separator);
    }
}

static void append_range(Buffer *out, const Option *option, Quantity kind)
{
    char least[QUANTITY_TEXT_SIZE];
    char most[QUANTITY_TEXT_SIZE];

    buffer_printf(out, " From %s to %s.", quantity_format(kind, option->least, least),
                  quantity_format(kind, option->most, most));
}

static void append_limits(Buffer *out, const Option *option)
{
    if (option->type == OPTION_COUNT)
        append_range(out, option, QUANTITY_COUNT);
    else if (option->type == OPTION_DURATION)
        append_range(out, option, QUANTITY_DURATION);
    else if (option->type == OPTION_SIZE)
        append_range(out, option, QUANTITY_SIZE);
    else if (option->type == OPTION_IDENTIFIER)
        buffer_printf(out, " At most %" PRId64 " of `[a-z0-9%s]`.", option->most, option->letters);
}

static void append_meaning(Buffer *out, const Option *option)
{
    buffer_append_text(out, option->help);
    if (option->short_flag != NULL)
        buffer_printf(out, " In short, %s.", option->short_flag);
    if (option_repeats(option))
        buffer_append_text(out, " Repeatable.");
}

/* Goes on from `column`, and keeps to the right of HELP_COLUMN. */
static void append_wrapped(Buffer *out, size_t column, const char *next)
{
    if (column + 2 > HELP_COLUMN)
        column = LINE_WIDTH;
    while (*next != '\0') {
        size_t length = strcspn(next, " ");

        if (column + 1 + length > LINE_WIDTH) {
            buffer_append_byte(out, '\n');
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;

        buffer_printf(out, "%*s%.*s", (int)gap, "", (int)length, next);
        column += gap + length;
        next += length + strspn(next + length, " ");
    }
    buffer_append_byte(out, '\n');
}

static void append_option(Buffer *out, const Option *option, const Command *command)
{
    const char *fallback = option->fallback != NULL ? option->fallback : option->fallback_help;
    size_t start = out->size;
    Buffer text = {0};

    buffer_append_text(out, "  ");
    append_usage(out, option, "|");
    append_meaning(&text, option);
    if (command != NULL && (option->required_by & command->id) != 0)
        buffer_append_text(&text, " Required.");
    if (fallback != NULL)
        buffer_printf(&text, " Default: %s.", fallback);
    append_wrapped(out, out->size - start, buffer_text(&text));
    buffer_free(&text);
}

/* Those of the command, or else all. */
static void append_options(Buffer *out, const Command *command)
{
    const char *heading = NULL;

    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        const Option *option = &option_table[at];

        if (option->heading != NULL)
            heading = option->heading;
        if (!option_is_flag(option) || (command != NULL && (option->commands & command->id) == 0))
            continue;
        if (heading != NULL)
            buffer_printf(out, "\n%s:\n", heading);
        heading = NULL;
        append_option(out, option, command);
    }
    buffer_append_text(
        out, "\nEach option is also a variable (WALBERG_COMMIT_INTERVAL) and a key in the YAML\n"
             "file (commit-interval). A flag beats a variable, which beats the file. A value\n"
             "may hold ${env:NAME} or ${file:PATH}. In the file, table-options sets target,\n"
             "key, types, mode, deletes, partition and sort by table, and views names the\n"
             "serving views.\n"
             "\nExit status: 0 done, 1 failed, 2 wrong options, 3 a person must decide.\n");
}

void help_append_overview(Buffer *out)
{
    size_t count;
    const Command *commands = command_all(&count);

    buffer_append_text(out, TAGLINE "\n\nUsage: walberg COMMAND [OPTION...]\n"
                                    "       walberg help [COMMAND]\n"
                                    "       walberg --version\n\nCommands:\n");
    for (size_t at = 0; at < count; at++)
        buffer_printf(out, "  %-12s%s\n", commands[at].name, commands[at].summary);
    append_options(out, NULL);
}

void help_append_command(Buffer *out, const Command *command)
{
    buffer_printf(out, "%s\n\nUsage: walberg %s", command->summary, command->name);
    if (command->operand != NULL)
        buffer_printf(out, " %s", command->operand);
    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        if ((option_table[at].required_by & command->id) != 0) {
            buffer_append_byte(out, ' ');
            append_usage(out, &option_table[at], "|");
        }
    }
    buffer_append_text(out, " [OPTION...]\n");
    append_options(out, command);
}

static void append_commands(Buffer *out, unsigned set)
{
    size_t count;
    const Command *commands = command_all(&count);
    const char *separator = "";

    for (size_t at = 0; at < count; at++) {
        if ((set & commands[at].id) != 0) {
            buffer_printf(out, "%s%s", separator, commands[at].name);
            separator = ", ";
        }
    }
}

static void append_default(Buffer *out, const Option *option)
{
    if (option->fallback != NULL) {
        buffer_printf(out, " `%s`", option->fallback);
    } else if (option->fallback_help != NULL) {
        buffer_printf(out, " %s", option->fallback_help);
    } else if (option->required_by == option->commands) {
        buffer_append_text(out, " required");
    } else if (option->required_by != 0) {
        buffer_append_text(out, " required by ");
        append_commands(out, option->required_by);
    }
}

void help_append_reference(Buffer *out)
{
    buffer_append_text(out, "| Option | Commands | Default | Meaning |\n|---|---|---|---|\n");
    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        const Option *option = &option_table[at];

        if (option->heading != NULL)
            buffer_printf(out, "| **%s** | | | |\n", option->heading);
        if (!option_is_flag(option))
            continue;
        buffer_append_text(out, "| `");
        append_usage(out, option, "\\|");
        buffer_append_text(out, "` | ");
        append_commands(out, option->commands);
        buffer_append_text(out, " |");
        append_default(out, option);
        buffer_append_text(out, " | ");
        append_meaning(out, option);
        append_limits(out, option);
        buffer_append_text(out, " |\n");
    }
}
