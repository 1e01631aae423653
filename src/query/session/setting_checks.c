#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "query/session/state.h"

#define SPACES " \t\n\r\f"

bool proposal_invalid(const Proposal *proposal, SqlError *err)
{
    return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "invalid value for parameter \"%s\": \"%s\"",
                    proposal->rule->name, proposal->value.text);
}

static bool unsupported(const Proposal *proposal, Slice supported, SqlError *err)
{
    sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg does not support %s = \"%s\"",
             proposal->rule->name, proposal->value.text);
    return sql_hint(err, "use %.*s", (int)supported.size, (const char *)supported.data);
}

bool check_text(Proposal *proposal, SqlError *err)
{
    (void)proposal;
    (void)err;
    return true;
}

bool read_bool(const char *text, bool *out)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    size_t size = strlen(text);

    for (size_t i = 0; size > 0 && strcasecmp(text, "o") != 0 && i < COUNT_OF(words); i++) {
        if (strncasecmp(text, words[i], size) == 0) {
            *out = i % 2 == 1;
            return true;
        }
    }
    return false;
}

bool check_bool(Proposal *proposal, SqlError *err)
{
    bool is_on;

    if (!read_bool(proposal->value.text, &is_on))
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "parameter \"%s\" requires a Boolean value", proposal->rule->name);
    proposal->value.text = is_on ? "on" : "off";
    return true;
}

bool check_fixed_bool(Proposal *proposal, SqlError *err)
{
    const char *only = proposal->rule->fallback;

    return check_bool(proposal, err) && (text_equal(proposal->value.text, only) ||
                                         unsupported(proposal, slice_of_text(only), err));
}

/* Drivers and pools ask for READ WRITE as a matter of course. It is the write that fails. */
bool check_read_only(Proposal *proposal, SqlError *err)
{
    if (!check_bool(proposal, err))
        return false;
    proposal->value.text = "on";
    return true;
}

bool check_choice(Proposal *proposal, SqlError *err)
{
    const char *choices = proposal->rule->choices;
    Slice supported = slice_make(choices, strcspn(choices, ";"));

    for (const char *at = choices; *at != '\0'; at += strspn(at, ",; ")) {
        size_t size = strcspn(at, ",;");

        if (size == strlen(proposal->value.text) &&
            strncasecmp(at, proposal->value.text, size) == 0) {
            proposal->value.text = arena_slice_text(proposal->arena, slice_make(at, size));
            return at < choices + supported.size || unsupported(proposal, supported, err);
        }
        at += size;
    }
    proposal_invalid(proposal, err);
    return sql_hint(err, "Available values: %.*s.", (int)supported.size, choices);
}

/* Largest first, down to the one with no name. */
typedef struct {
    const char *name;
    double size;
} Unit;

static const Unit no_units[] = {{"", 1}};
static const Unit time_units[] = {{"d", 86400e3}, {"h", 3600e3}, {"min", 60e3}, {"s", 1e3},
                                  {"ms", 1},      {"us", 1e-3},  {"", 1}};
static const Unit memory_units[] = {{"TB", 0x1p30}, {"GB", 0x1p20}, {"MB", 0x1p10},
                                    {"kB", 1},      {"B", 0x1p-10}, {"", 1}};

static void keep_amount(Proposal *proposal, const Unit *unit, int64_t amount)
{
    while (amount > 0 && amount % (int64_t)unit->size != 0)
        unit++;
    proposal->value.number = amount;
    proposal->value.text = amount > 0
                               ? arena_printf(proposal->arena, "%lld%s",
                                              (long long)(amount / (int64_t)unit->size), unit->name)
                               : arena_printf(proposal->arena, "%lld", (long long)amount);
}

static bool check_amount(Proposal *proposal, const Unit *units, SqlError *err)
{
    const SettingRule *rule = proposal->rule;
    char *end;
    double number = strtod(proposal->value.text, &end);
    const char *suffix = end + strspn(end, SPACES);
    Slice name = slice_make(suffix, strcspn(suffix, SPACES));
    const Unit *unit = units;

    while (!slice_is(name, unit->name) && unit->name[0] != '\0')
        unit++;
    number = rint(number * unit->size);
    if (end == proposal->value.text || !slice_is(name, unit->name) ||
        !(fabs(number) <= INT32_MAX) ||
        suffix[name.size + strspn(suffix + name.size, SPACES)] != '\0')
        return proposal_invalid(proposal, err);
    if (number < rule->least || number > rule->most)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "%.0f is outside the valid range for parameter \"%s\" (%d .. %d)", number,
                        rule->name, rule->least, rule->most);
    keep_amount(proposal, units, (int64_t)number);
    return true;
}

bool check_integer(Proposal *proposal, SqlError *err)
{
    return check_amount(proposal, no_units, err);
}

bool check_milliseconds(Proposal *proposal, SqlError *err)
{
    return check_amount(proposal, time_units, err);
}

bool check_kilobytes(Proposal *proposal, SqlError *err)
{
    return check_amount(proposal, memory_units, err);
}

/* So many tools begin by lifting the limit that refusing would shut them out. */
bool check_statement_timeout(Proposal *proposal, SqlError *err)
{
    int64_t limit_ms = MIN_OF(proposal->session->service->config->timeout_ms, INT32_MAX);

    if (!check_milliseconds(proposal, err))
        return false;
    int64_t wanted_ms = proposal->value.number;
    if (limit_ms > 0 && (wanted_ms == 0 || wanted_ms > limit_ms))
        keep_amount(proposal, time_units, limit_ms);
    if (limit_ms > 0 && wanted_ms > limit_ms)
        session_warn(proposal->session, SQLSTATE_WARNING,
                     "statement_timeout stays at %s, which is the server's --query-timeout",
                     proposal->value.text);
    return true;
}

/* Postgres looks only at the letters and digits of an encoding's name. */
static bool names_encoding(const char *text, const char *name)
{
    for (; *text != '\0'; text++)
        if (isalnum((unsigned char)*text) && tolower((unsigned char)*text) != *name++)
            return false;
    return *name == '\0';
}

bool is_utf8_name(const char *encoding)
{
    return names_encoding(encoding, "utf8") || names_encoding(encoding, "unicode");
}

bool check_encoding(Proposal *proposal, SqlError *err)
{
    if (is_utf8_name(proposal->value.text))
        proposal->value.text = "UTF8";
    else if (names_encoding(proposal->value.text, "sqlascii"))
        proposal->value.text = "SQL_ASCII";
    else
        return unsupported(proposal, slice_of_text("UTF8, as with PGCLIENTENCODING=UTF8"), err);
    return true;
}

static const char *read_name(const char *at, Buffer *name)
{
    if (*at != '"') {
        for (; *at != '\0' && strchr("," SPACES, *at) == NULL; at++)
            buffer_append_byte(name, (uint8_t)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at));
        return name->size > 0 ? at : NULL;
    }
    for (at++; *at != '"' || *++at == '"'; at++) {
        if (*at == '\0')
            return NULL;
        buffer_append_byte(name, (uint8_t)*at);
    }
    return at;
}

bool split_names(const char *text, Arena *arena, TextList *out)
{
    const char **names = ARENA_ARRAY(arena, const char *, strlen(text) / 2 + 1);
    const char *at = text + strspn(text, SPACES);
    Buffer name = {0};

    *out = (TextList){.items = names};
    for (bool has_more = *at != '\0'; has_more; name.size = 0) {
        at = read_name(at + strspn(at, SPACES), &name);
        if (at == NULL)
            break;
        names[out->count++] = arena_slice_text(arena, buffer_slice(&name));
        at += strspn(at, SPACES);
        has_more = *at == ',';
        at += has_more;
    }
    buffer_free(&name);
    return at != NULL && *at == '\0';
}

bool check_search_path(Proposal *proposal, SqlError *err)
{
    TextList names;

    return split_names(proposal->value.text, proposal->arena, &names) ||
           proposal_invalid(proposal, err);
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words != NULL && strcasecmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

bool check_date_style(Proposal *proposal, SqlError *err)
{
    static const char *const ours[] = {"iso",         "mdy",     "us", "noneuro",
                                       "noneuropean", "default", NULL};
    static const char *const others[] = {"sql", "postgres", "german",   "ymd",
                                         "dmy", "euro",     "european", NULL};
    TextList words;

    if (!split_names(proposal->value.text, proposal->arena, &words))
        return proposal_invalid(proposal, err);
    for (size_t i = 0; i < words.count; i++) {
        if (is_among(words.items[i], others))
            return unsupported(proposal, slice_of_text("ISO, MDY"), err);
        if (!is_among(words.items[i], ours))
            return proposal_invalid(proposal, err);
    }
    proposal->value.text = proposal->rule->fallback;
    return true;
}

bool check_role(Proposal *proposal, SqlError *err)
{
    const char *role = proposal->value.text;

    if (text_equal(role, proposal->session->options.user) ||
        (text_equal(role, "none") && text_equal(role, proposal->rule->fallback)))
        return true;
    sql_fail(err, SQLSTATE_NO_PRIVILEGE, "permission denied to set role \"%s\"", role);
    return sql_hint(err, "connect as that user");
}

bool check_application_name(Proposal *proposal, SqlError *err)
{
    const char *given = proposal->value.text;
    char *name =
        arena_slice_text(proposal->arena, slice_make(given, strnlen(given, NAME_MAX_BYTES)));

    (void)err;
    for (char *at = name; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = '?';
    proposal->value.text = name;
    return true;
}

/* The engine reads it, so that it may be spelled in any way that a timestamptz may. */
bool check_as_of(Proposal *proposal, SqlError *err)
{
    if (proposal->value.text[0] == '\0')
        return true;
    return evaluate_time(proposal->session, proposal->value.text, proposal->arena,
                         &proposal->value.text, &proposal->value.number, err);
}
