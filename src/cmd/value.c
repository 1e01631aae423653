#include "cmd/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "cmd/choice.h"
#include "cmd/connection.h"
#include "cmd/names.h"
#include "cmd/properties.h"
#include "cmd/quantity.h"
#include "cmd/reference.h"
#include "cmd/table_options.h"
#include "cmd/table_terms.h"
#include "cmd/views.h"
#include "net/url.h"

#define SPACES " \t\r\n"

static bool check_not_blank(const char *text, Error *err)
{
    if (text[strspn(text, SPACES)] != '\0')
        return true;
    error_set(err, ERROR_USAGE, "the value is empty");
    return error_hint(err, "give a value, or leave the option out");
}

static bool parse_choice(const Option *option, const char *text, void *field, Error *err)
{
    _Static_assert(sizeof(CopyMode) == sizeof(unsigned), "an enum is stored as an unsigned");
    unsigned choice;

    if (!choice_parse(option->choices, text, &choice, err))
        return false;
    if (option->type == OPTION_EITHER)
        *(bool *)field = choice != 0;
    else
        memcpy(field, &choice, sizeof choice);
    return true;
}

static bool parse_switch(const char *text, bool *out, Error *err)
{
    static const char *const words[][2] = {
        {"false", "true"}, {"no", "yes"}, {"off", "on"}, {"0", "1"}};

    for (size_t at = 0; at < COUNT_OF(words); at++) {
        *out = choice_is(text, words[at][1]);
        if (*out || choice_is(text, words[at][0]))
            return true;
    }
    error_set(err, ERROR_USAGE, "neither true nor false");
    return error_hint(err, "write true or false");
}

static bool check_identifier(const Option *option, const char *text, Error *err)
{
    int64_t length = 0;

    for (; text[length] != '\0'; length++) {
        int letter = (unsigned char)text[length];

        if (!islower(letter) && !isdigit(letter) && strchr(option->letters, letter) == NULL)
            break;
    }
    if (text[length] == '\0' && length <= option->most)
        return true;
    error_set(err, ERROR_USAGE, length > option->most ? "too long" : "not a valid name");
    return error_hint(err, "use at most %" PRId64 " characters out of [a-z0-9%s]", option->most,
                      option->letters);
}

static bool check_lake_name(const char *text, Error *err)
{
    if (strpbrk(text, "{}") == NULL)
        return true;
    error_set(err, ERROR_USAGE, "holds a brace, but is not a template");
    return error_hint(err, "give a plain name");
}

/* Errors about a path quote it, so one that is really the source must go no further. */
static bool check_path(const char *text, Error *err)
{
    if (!connection_holds_password(text))
        return true;
    if (strncasecmp(text, "s3", strlen("s3")) == 0) {
        error_set(err, ERROR_USAGE, "the URI has a password in it");
        return error_hint(err, "write s3://bucket/prefix; keys go in AWS's variables or profile");
    }
    error_set(err, ERROR_USAGE, "expected a path, but found a connection string");
    return error_hint(err, "the database goes in --source");
}

static bool check_url(Arena *arena, const char *text, Error *err)
{
    Url url;

    if (url_parse(text, arena, &url, err) &&
        (url.query[0] == '\0' || error_set(err, ERROR_USAGE, "the URL has a query (?)")))
        return true;
    return error_hint(err, "write it as https://host:port/path; secrets go in --catalog-option, or "
                           "in AWS's variables");
}

static bool parse_text(Loader *loader, const Option *option, const char *text, const char **out,
                       Error *err)
{
    *out = text;
    switch (option->type) {
    case OPTION_SOURCE:
        *out = connection_trim(&loader->arena, text);
        return connection_check(*out, err);
    case OPTION_PATH:
        return check_path(text, err) && host_resolve_path(loader, text, out, err);
    case OPTION_URL:
        return check_url(&loader->arena, text, err);
    case OPTION_IDENTIFIER:
        return check_identifier(option, text, err);
    case OPTION_LAKE_NAME:
        return check_lake_name(text, err);
    case OPTION_TEMPLATE:
        return names_check_template(text, err);
    case OPTION_TEXT:
    case OPTION_SQL:
        return true;
    default:
        UNREACHABLE();
    }
}

static bool parse(Loader *loader, const Option *option, const char *text, void *field, Error *err)
{
    if (!check_not_blank(text, err))
        return false;
    switch (option->type) {
    case OPTION_CHOICE:
    case OPTION_EITHER:
        return parse_choice(option, text, field, err);
    case OPTION_SWITCH:
        return parse_switch(text, field, err);
    case OPTION_COUNT:
        return quantity_parse(QUANTITY_COUNT, text, option->least, option->most, field, err);
    case OPTION_DURATION:
        return quantity_parse(QUANTITY_DURATION, text, option->least, option->most, field, err);
    case OPTION_SIZE:
        return quantity_parse(QUANTITY_SIZE, text, option->least, option->most, field, err);
    default:
        return parse_text(loader, option, text, field, err);
    }
}

static bool read_tables(Loader *loader, const Option *option, const Node *node, TextList *out,
                        Error *err)
{
    if (node->kind != NODE_NOTHING && !names_read_list(loader, node, NAMES_TABLES, out, err))
        return false;
    if ((int64_t)out->count >= option->least)
        return true;
    error_set(err, ERROR_USAGE, "names no table");
    error_hint(err, "name at least one, or leave the option out to mirror them all");
    return node_blame(node, err);
}

bool value_apply(Loader *loader, const Option *option, const Node *node, Settings *settings,
                 Error *err)
{
    void *field = (char *)settings + option->field;
    const char *text;

    switch (option->type) {
    case OPTION_TABLE:
        return names_read_qualified(loader, node, field, err);
    case OPTION_TABLES:
        return read_tables(loader, option, node, field, err);
    case OPTION_TOPICS:
        return reference_expand_list(loader, node, field, err) &&
               (check_not_blank(*(const char **)field, err) || node_blame(node, err));
    case OPTION_PROPERTIES:
        return properties_read(loader, node, PROPERTIES_OF_TABLES, field, err);
    case OPTION_SECRETS:
        return properties_read(loader, node, PROPERTIES_SECRET, field, err);
    case OPTION_URL:
        return reference_expand(loader, node, &text, err) &&
               (parse(loader, option, text, field, err) || node_blame_secret(node, err));
    case OPTION_TABLE_OPTIONS:
        return table_options_read(loader, node, field, err);
    case OPTION_PARTITIONS:
        return table_terms_read_all(loader, node, TERMS_OF_PARTITIONING, field, err);
    case OPTION_ORDERS:
        return table_terms_read_all(loader, node, TERMS_OF_ORDER, field, err);
    case OPTION_VIEWS:
        return views_read(loader, node, field, err);
    case OPTION_SQL:
        return node_expect(node, NODE_TEXT, "SQL", err) &&
               (parse(loader, option, node->text, field, err) || node_blame_secret(node, err));
    case OPTION_SOURCE:
        return reference_expand_source(loader, node, &text, err) &&
               (parse(loader, option, text, field, err) || node_blame_secret(node, err));
    case OPTION_PATH:
        return reference_expand_path(loader, node, &text, err) &&
               (parse(loader, option, text, field, err) || node_blame(node, err));
    default:
        return reference_expand(loader, node, &text, err) &&
               (parse(loader, option, text, field, err) || node_blame(node, err));
    }
}
