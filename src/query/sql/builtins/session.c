/* Functions of the session and the moment. Each becomes a constant. */
#include <inttypes.h>
#include <strings.h>

#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/literal.h"

static const SessionFacts *session_of(const Call *call)
{
    return call->translator->request->session;
}

static bool return_text(Call *call, const char *text)
{
    call->result = literal_of(call->translator, sql_type_oid(call->result_type), text);
    return true;
}

static bool user(Call *call)
{
    return return_text(call, session_of(call)->user);
}

static bool database(Call *call)
{
    return return_text(call, session_of(call)->database);
}

static bool process_id(Call *call)
{
    return return_text(call, sql_format(call->translator, "%d", session_of(call)->process_id));
}

static bool return_instant(Call *call, int64_t us)
{
    return call_return(
        call, call->result_type,
        sql_format(call->translator, "make_timestamptz(CAST(%" PRId64 " AS BIGINT))", us));
}

static bool transaction_start(Call *call)
{
    return return_instant(call, session_of(call)->transaction_start_us);
}

static bool statement_start(Call *call)
{
    return return_instant(call, session_of(call)->statement_start_us);
}

static bool server_start(Call *call)
{
    return return_instant(call, session_of(call)->server_start_us);
}

static const char *find_setting(const Call *call, const char *name)
{
    const Translator *t = call->translator;
    const SessionFacts *session = session_of(call);

    for (size_t i = t->changes.count; i > 0; i--)
        if (strcasecmp(t->changes.items[i - 1].name, name) == 0 &&
            t->changes.items[i - 1].value != NULL)
            return t->changes.items[i - 1].value;
    for (size_t i = 0; i < session->setting_count; i++)
        if (strcasecmp(session->settings[i].name, name) == 0)
            return session->settings[i].value;
    return NULL;
}

static bool version(Call *call)
{
    const char *number = find_setting(call, "server_version");

    return return_text(
        call, sql_format(call->translator, "PostgreSQL %.*s (walberg " WALBERG_VERSION "), 64-bit",
                         number ? (int)strcspn(number, " ") : 0, number ? number : ""));
}

static bool require_constants(Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (call->arguments[i].literal == NULL && !call->arguments[i].is_null)
            translator_refuse(call->translator,
                              sql_format(call->translator,
                                         "%s with arguments that are not constants", call->name));
    return !call->translator->failed;
}

/* A constant is t, true, y, yes, on or 1, in any case. */
static bool is_true(Expr flag)
{
    const char *word = flag.literal ? flag.literal + strspn(flag.literal, " ") : "false";

    return (word[0] != '\0' && strchr("tTyY1", word[0]) != NULL) || strncasecmp(word, "on", 2) == 0;
}

static bool current_setting(Call *call)
{
    const char *name = call->arguments[0].literal;

    if (!require_constants(call))
        return false;
    const char *value = name ? find_setting(call, name) : NULL;

    if (name != NULL && value == NULL && !(call->count == 2 && is_true(call->arguments[1])))
        translator_fail(call->translator, SQLSTATE_UNDEFINED_OBJECT,
                        "unrecognized configuration parameter \"%s\"", name);
    return return_text(call, value);
}

static bool set_config(Call *call)
{
    Translator *t = call->translator;
    const char *name = call->arguments[0].literal;
    const char *value = call->arguments[1].literal;

    if (!require_constants(call))
        return false;
    if (name == NULL && !t->request->describes)
        translator_fail(t, SQLSTATE_INVALID_PARAMETER, "SET requires parameter name");
    if (name != NULL)
        SQL_PUSH(t, &t->changes,
                 (SettingChange){arena_text(t->arena, name), arena_optional_text(t->arena, value),
                                 is_true(call->arguments[2])});
    return return_text(call, value);
}

static bool type_of(Call *call)
{
    return call_return(call, call->result_type,
                       sql_format(call->translator, "%u", sql_type_oid(call->arguments[0].type)));
}

static const Builtin rows[] = {
    {"current_user", "", "name", .rewrite = user},
    {"current_role", "", "name", .rewrite = user},
    {"session_user", "", "name", .rewrite = user},
    {"user", "", "name", .rewrite = user},
    {"current_database", "", "name", .rewrite = database},
    {"current_catalog", "", "name", .rewrite = database},
    {"pg_backend_pid", "", "int4", .rewrite = process_id},
    {"version", "", "text", .rewrite = version},
    /* Pools call it between users. No session can take such a lock. */
    {"pg_advisory_unlock_all", "", "void", .duckdb = "''"},
    {"current_setting", "text", "text", .rewrite = current_setting},
    {"current_setting", "text,bool", "text", .rewrite = current_setting},
    {"set_config", "text,text,bool", "text", .rewrite = set_config},
    {"pg_typeof", "any", "regtype", .rewrite = type_of},
    {"now", "", "timestamptz", .rewrite = transaction_start},
    {"current_timestamp", "", "timestamptz", .rewrite = transaction_start},
    {"transaction_timestamp", "", "timestamptz", .rewrite = transaction_start},
    {"statement_timestamp", "", "timestamptz", .rewrite = statement_start},
    {"clock_timestamp", "", "timestamptz", .rewrite = statement_start},
    {"pg_postmaster_start_time", "", "timestamptz", .rewrite = server_start},
    {"current_date", "", "date", .postgres = "now()::date"},
    {"localtime", "", "time", .postgres = "now()::time"},
    {"localtimestamp", "", "timestamp", .postgres = "now()::timestamp"},
    {"current_time", "", "timetz", .postgres = "substr(now()::text, 12)::timetz"},
};

const BuiltinTable session_builtins = BUILTIN_TABLE(rows);
