#include "cmd/arguments.h"

#include "base/suggest.h"
#include "base/text.h"
#include "cmd/command.h"
#include "cmd/connection.h"

#define DASHES "--"

typedef struct {
    Arena *arena;
    char **argv;
    int argc;
    int next;
    const Option *previous; /* what the last argument belonged to, or NULL */
    Arguments *out;
} Parser;

static bool refuse_unknown(Parser *parser, const char *flag, Error *err)
{
    Suggestion suggestion = suggestion_for(flag);

    for (size_t at = 0; at < OPTIONS_TOTAL; at++)
        if (option_is_flag(&option_table[at]))
            suggestion_offer(&suggestion,
                             arena_printf(parser->arena, DASHES "%s", option_table[at].name));
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    return suggestion_refuse(&suggestion, "option", "walberg --help lists the options", err);
}

/* It is never quoted: an unquoted connection string falls apart into such arguments. */
static bool refuse_stray(const Parser *parser, Error *err)
{
    const Option *previous = parser->previous;

    error_set(err, ERROR_USAGE, "argument %d belongs to no option", parser->next - 1);
    if (previous == NULL)
        return error_hint(err, "every value follows its option, as in --source URI");
    if (previous->type == OPTION_SWITCH)
        return error_hint(err, "write --%s alone, or --%s=false", previous->name, previous->name);
    return error_hint(err, "--%s takes one value: put quotes around one that holds a space or *",
                      previous->name);
}

static void keep(Parser *parser, size_t index, Node value)
{
    Node **kept = &parser->out->given.values[index];

    if (*kept == NULL) {
        *kept = ARENA_NEW(parser->arena, Node);
        **kept = (Node){.kind = NODE_LIST, .text = "", .origin = value.origin};
    }
    if (option_repeats(&option_table[index]))
        node_append(parser->arena, *kept, value);
    else
        **kept = value;
}

static char *take_value(Parser *parser, const Option *option)
{
    if (parser->next == parser->argc)
        return NULL;
    const char *next = parser->argv[parser->next];
    /* SQL may open with a comment, but no flag holds a line break. */
    bool is_comment = option->type == OPTION_SQL && strchr(next, '\n') != NULL;

    return text_starts_with(next, DASHES) && !is_comment ? NULL : parser->argv[parser->next++];
}

static size_t find_flag(const char *flag)
{
    size_t at = 0;

    if (text_starts_with(flag, DASHES))
        return option_find(flag + strlen(DASHES));
    while (at < OPTIONS_TOTAL && !text_equal(flag, option_table[at].short_flag))
        at++;
    return at;
}

/* Keeps the key, by which an operator can tell one process from another. */
static void hide_value(char *pair)
{
    char *equals = strchr(pair, '=');
    char *secret = equals != NULL ? equals + 1 : pair;

    memset(secret, '*', strlen(secret));
}

static bool read_flag(Parser *parser, char *argument, Error *err)
{
    size_t size = strcspn(argument, "=");
    const char *flag = arena_slice_text(parser->arena, slice_make(argument, size));
    size_t index = find_flag(flag);
    char *value = argument[size] == '=' ? argument + size + 1 : NULL;

    if (index == OPTIONS_TOTAL)
        return refuse_unknown(parser, flag, err);
    const Option *option = &option_table[index];

    if (!option_is_flag(option)) {
        error_set(err, ERROR_USAGE, "%s is not a flag", option->name);
        return error_hint(err, "put it in the YAML file that --config names");
    }
    parser->previous = option;
    if (value == NULL && option->type != OPTION_SWITCH &&
        (value = take_value(parser, option)) == NULL) {
        error_set(err, ERROR_USAGE, "%s needs a value", flag);
        return error_hint(err, "write %s VALUE, or %s=VALUE if it starts with --", flag, flag);
    }
    const char *text = value == NULL ? "true" : arena_text(parser->arena, value);

    keep(parser, index, (Node){.kind = NODE_TEXT, .text = text, .origin = flag});
    if (value != NULL && option->type == OPTION_SOURCE)
        connection_hide_passwords(value);
    if (value != NULL && option->type == OPTION_SECRETS)
        hide_value(value);
    return true;
}

/* A part of the command's name, or its operand. */
static bool read_word(Parser *parser, const char *word, Error *err)
{
    Arguments *out = parser->out;
    const Command *command = command_find(out->command);

    if (out->failed || connection_is_possible(word))
        return refuse_stray(parser, err);
    if (out->command == NULL)
        out->command = arena_text(parser->arena, word);
    else if (command_goes_on(out->command))
        out->command = arena_printf(parser->arena, "%s %s", out->command, word);
    else if (command != NULL && command->operand != NULL && out->given.operand == NULL)
        out->given.operand = arena_text(parser->arena, word);
    else
        return refuse_stray(parser, err);
    return true;
}

static bool read_argument(Parser *parser, Error *err)
{
    char *argument = parser->argv[parser->next++];
    Arguments *out = parser->out;

    if (text_equal(argument, "--help") || (out->command == NULL && text_equal(argument, "help")))
        out->wants_help = true;
    else if (text_equal(argument, "--version"))
        out->wants_version = true;
    else if (argument[0] == '-')
        return read_flag(parser, argument, err);
    else if (!read_word(parser, argument, err))
        return false;
    parser->previous = NULL;
    return true;
}

void arguments_read(Arena *arena, int argc, char **argv, Arguments *out)
{
    Parser parser = {.arena = arena, .argv = argv, .argc = argc, .next = 1, .out = out};
    Error later;

    *out = (Arguments){0};
    while (parser.next < argc)
        if (!read_argument(&parser, out->failed ? &later : &out->failure))
            out->failed = true;
}
