#include "query/session/copy_options.h"

#include "base/text.h"
#include "query/session/commands.h"

enum {
    NULL_TEXT_MAX = 1024 /* it is written once for each column of a row */
};

typedef enum {
    FORMAT,
    HEADER,
    DELIMITER,
    NULL_TEXT,
    QUOTE,
    ESCAPE,
    FORCE_QUOTE,
    ENCODING,
    FORCE_NOT_NULL, /* this and the rest are for COPY FROM */
    FORCE_NULL,
    FREEZE,
    OPTION_COUNT,
} CopyOption;

static const char *const names[OPTION_COUNT] = {
    "format",      "header",   "delimiter",      "null",       "quote", "escape",
    "force_quote", "encoding", "force_not_null", "force_null", "freeze"};

static bool gather(const Tree *list, const Tree *given[OPTION_COUNT], SqlError *err)
{
    for (size_t i = 0; i < tree_count(list); i++) {
        const Tree *option = tree_body(tree_item(list, i));
        const char *name = tree_text(option, "defname");
        size_t known = 0;

        while (known < OPTION_COUNT && !text_equal(names[known], name))
            known++;
        if (known == OPTION_COUNT)
            return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "option \"%s\" not recognized", name);
        if (known >= FORCE_NOT_NULL)
            return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "COPY %s only available using COPY FROM",
                            name);
        if (given[known] != NULL)
            return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options");
        given[known] = option;
    }
    return true;
}

/* These two leave `out` alone if the option is not given. */
static bool read_text(const Tree *option, Arena *arena, const char **out, SqlError *err)
{
    return option == NULL || option_text(option, arena, out, err);
}

static bool read_character(const Tree *option, Arena *arena, char *out, SqlError *err)
{
    const char *text = (char[]){*out, '\0'};

    if (!read_text(option, arena, &text, err))
        return false;
    *out = text[0];
    return strlen(text) == 1 ||
           sql_fail(err, SQLSTATE_NOT_SUPPORTED, "COPY %s must be a single one-byte character",
                    tree_text(option, "defname"));
}

static bool read_format(const Tree *given[OPTION_COUNT], Arena *arena, CopyOptions *out,
                        SqlError *err)
{
    const char *format = "text";
    const char *encoding = "UTF8";

    if (!read_text(given[FORMAT], arena, &format, err) ||
        !read_text(given[ENCODING], arena, &encoding, err))
        return false;
    *out = (CopyOptions){.is_binary = text_equal(format, "binary"),
                         .format = copy_format_of(text_equal(format, "csv")),
                         .force_quote = tree_get(given[FORCE_QUOTE], "arg")};
    if (!out->is_binary && !out->format.is_csv && !text_equal(format, "text"))
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "COPY format \"%s\" not recognized",
                        format);
    if (!is_utf8_name(encoding))
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg's COPY writes only UTF8");
    for (CopyOption i = DELIMITER; i <= NULL_TEXT; i++)
        if (given[i] != NULL && out->is_binary)
            return sql_fail(err, SQLSTATE_SYNTAX_ERROR, "cannot specify %s in BINARY mode",
                            names[i]);
    for (CopyOption i = QUOTE; i <= FORCE_QUOTE; i++)
        if (given[i] != NULL && !out->format.is_csv)
            return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "COPY %s available only in CSV mode",
                            names[i]);
    if (given[FORCE_QUOTE] != NULL && tree_get(out->force_quote, "List") == NULL &&
        tree_get(out->force_quote, "A_Star") == NULL)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "argument to option \"force_quote\" must be a list of column names");
    if (given[HEADER] != NULL && !option_bool(given[HEADER], arena, &out->has_header, err))
        return false;
    return !out->is_binary || !out->has_header ||
           sql_fail(err, SQLSTATE_NOT_SUPPORTED, "cannot specify HEADER in BINARY mode");
}

/* What is written must be readable again. */
static bool check_marks(const CopyFormat *format, SqlError *err)
{
    const char *reserved = format->is_csv ? "\r\n" : "\r\n\\.abcdefghijklmnopqrstuvwxyz0123456789";

    if (strchr(reserved, format->delimiter) != NULL ||
        (format->is_csv && format->delimiter == format->quote))
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "COPY delimiter cannot be \"%c\"",
                        format->delimiter);
    if (strpbrk(format->null, "\r\n") != NULL || format->null_size > NULL_TEXT_MAX)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "COPY null representation must be one line of at most %d bytes",
                        NULL_TEXT_MAX);
    if (strchr(format->null, format->delimiter) != NULL ||
        (format->is_csv && strchr(format->null, format->quote) != NULL))
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                        "COPY delimiter and quote must not appear in the NULL specification");
    return true;
}

bool copy_options_read(const Tree *list, Arena *arena, CopyOptions *out, SqlError *err)
{
    const Tree *given[OPTION_COUNT] = {0};
    CopyFormat *format = &out->format;

    if (!gather(list, given, err) || !read_format(given, arena, out, err) ||
        !read_character(given[DELIMITER], arena, &format->delimiter, err) ||
        !read_character(given[QUOTE], arena, &format->quote, err))
        return false;
    format->escape = format->quote;
    if (!read_character(given[ESCAPE], arena, &format->escape, err) ||
        !read_text(given[NULL_TEXT], arena, &format->null, err))
        return false;
    copy_format_finish(format);
    return check_marks(format, err);
}

bool copy_options_fit(CopyOptions *options, const Shape *shape, Arena *arena, SqlError *err)
{
    const Tree *list = tree_get(tree_get(options->force_quote, "List"), "items");
    bool *forced = ARENA_ARRAY(arena, bool, shape->count);

    memset(forced, tree_get(options->force_quote, "A_Star") != NULL, shape->count);
    for (size_t i = 0; i < tree_count(list); i++) {
        const char *name = tree_string(tree_item(list, i));
        size_t column = 0;

        while (column < shape->count && !text_equal(shape->columns[column].name, name))
            column++;
        if (column == shape->count)
            return sql_fail(err, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                            name != NULL ? name : "");
        forced[column] = true;
    }
    options->format.forces_quote = forced;
    return true;
}
