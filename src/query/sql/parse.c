#include "query/sql/parse.h"

#include <ctype.h>
#include <pg_query.h>

#include "base/text.h"
#include "query/sql/parser_thread.h"

/* A tree takes about twenty times the size of its JSON. This is enough for an IN of 65,535. */
#define TREE_TEXT_MAX (4 * MIB)

/* The parser counts characters, from 1. */
static size_t byte_position(const char *text, int character)
{
    size_t at = 0;

    for (; character > 0 && text[at] != '\0'; at++)
        if ((text[at] & 0xC0) != 0x80 && --character == 0)
            return at + 1;
    return character > 0 ? at + 1 : 0;
}

static const char *skip_comment(const char *at)
{
    int depth = 0;

    do {
        int step = text_starts_with(at, "/*") - text_starts_with(at, "*/");

        depth += step;
        at += step != 0 ? 2 : 1;
    } while (depth > 0 && *at != '\0');
    return at;
}

/* The digits of a constant that the parser has folded with its signs and parentheses. */
static json_int_t read_magnitude(const char *at)
{
    while (*at != '\0' && !isdigit((unsigned char)*at)) {
        if (text_starts_with(at, "--"))
            at += strcspn(at, "\r\n");
        else
            at = text_starts_with(at, "/*") ? skip_comment(at) : at + 1;
    }
    return strtoll(at, NULL, 10);
}

/* libpg_query 15 leaves out the value of a negative integer, as it does that of 0. */
static void restore_negatives(Tree *node, const char *text)
{
    Tree *constant = tree_get(node, "A_Const");
    Tree *integer = tree_get(constant, "ival");
    int64_t location = tree_number(constant, "location");

    if (integer != NULL && json_object_size(integer) == 0 && location >= 0 && text[location] == '-')
        json_object_set_new(integer, "ival", json_integer(-read_magnitude(text + location)));
    if (constant != NULL)
        return;
    for (size_t i = 0; i < tree_count(node); i++)
        restore_negatives(tree_item(node, i), text);
    for (void *at = json_object_iter(node); at != NULL; at = json_object_iter_next(node, at))
        restore_negatives(json_object_iter_value(at), text);
}

static bool read_tree(const char *json, const char *text, Script *out, SqlError *err)
{
    json_error_t problem;

    out->root = json_loads(json, 0, &problem);
    if (out->root != NULL) {
        restore_negatives(out->root, text);
        out->count = tree_count(tree_get(out->root, "stmts"));
        return true;
    }
    if (json_error_code(&problem) == json_error_stack_overflow)
        return sql_fail(err, SQLSTATE_TOO_COMPLEX, "the statement is nested too deeply");
    return sql_fail(err, SQLSTATE_BAD_CHARACTER, "the statement cannot be read: %s", problem.text);
}

typedef struct {
    const char *text;
    size_t tree_text_max;
    Script *out;
} ParseJob;

static bool run_job(void *argument, SqlError *err)
{
    const ParseJob *job = argument;
    const char *text = job->text;
    PgQueryParseResult result = pg_query_parse(text);
    bool ok;

    if (result.error != NULL) {
        ok = sql_fail(err, SQLSTATE_SYNTAX_ERROR, "%s", result.error->message);
        err->position = byte_position(text, result.error->cursorpos);
    } else if (strlen(result.parse_tree) > job->tree_text_max) {
        sql_fail(err, SQLSTATE_TOO_COMPLEX, "the statement has too many parts");
        ok = sql_hint(err, "pass a long list as one array, as in id = any($1)");
    } else {
        ok = read_tree(result.parse_tree, text, job->out, err);
    }
    pg_query_free_parse_result(result);
    return ok;
}

static bool parse(const char *text, size_t tree_text_max, Script *out, SqlError *err)
{
    *out = (Script){0};
    return parser_thread_run(strlen(text), run_job, &(ParseJob){text, tree_text_max, out}, err);
}

bool script_parse(const char *text, Script *out, SqlError *err)
{
    *out = (Script){0};
    if (strlen(text) <= SQL_TEXT_MAX)
        return parse(text, TREE_TEXT_MAX, out, err);
    sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "the query is longer than %zu bytes", SQL_TEXT_MAX);
    return sql_hint(err, "pass long values as parameters");
}

bool script_parse_definition(const char *text, Script *out, SqlError *err)
{
    return parse(text, SIZE_MAX, out, err);
}

Tree *script_statement(const Script *script, size_t index)
{
    return tree_get(tree_item(tree_get(script->root, "stmts"), index), "stmt");
}

void script_free(Script *script)
{
    json_decref(script->root);
    *script = (Script){0};
}
