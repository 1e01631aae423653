/* The settings that a session has, and the values that each takes. A value is taken only if we
 * honour it, or if it could not change an answer. */
#ifndef WALBERG_QUERY_SESSION_SETTING_RULES_H
#define WALBERG_QUERY_SESSION_SETTING_RULES_H

#include "base/arena.h"
#include "base/property.h"
#include "query/session/session.h"

typedef struct SettingRule SettingRule;

typedef struct {
    const char *text; /* as SHOW gives it */
    int64_t number;   /* for an amount, or for a time in microseconds since 1970 */
} SettingValue;

/* A check finds the client's text in `value.text`, and leaves the value as it is to be kept. */
typedef struct {
    Session *session;
    const SettingRule *rule;
    Arena *arena;
    SettingValue value;
} Proposal;

typedef bool SettingCheck(Proposal *proposal, SqlError *err);

struct SettingRule {
    const char *name;
    const char *fallback;
    SettingCheck *check; /* NULL if it cannot be changed */
    const char *choices; /* with ", " between them; those after a ";" exist, but not here */
    int32_t least;
    int32_t most;
    bool is_reported; /* by ParameterStatus */
    bool is_list;     /* SET takes several values */
    bool holds_names; /* which SET quotes */
    bool is_local;    /* it never outlasts a transaction */
};

const SettingRule *setting_rules(size_t *count);

/* For any name with a dot, outside "walberg.". */
extern const SettingRule setting_rule_custom;

SettingCheck check_text, check_bool, check_fixed_bool, check_read_only, check_choice, check_integer,
    check_milliseconds, check_kilobytes, check_statement_timeout, check_encoding, check_date_style,
    check_search_path, check_time_zone, check_role, check_application_name, check_as_of;

/* Fails with Postgres's words for a value that a setting does not take. */
bool proposal_invalid(const Proposal *proposal, SqlError *err);

/* Splits a list of names, which may be quoted, at its commas. Those that are not are folded. */
MUST_CHECK bool split_names(const char *text, Arena *arena, TextList *out);

/* Postgres's spellings of true and false. */
MUST_CHECK bool read_bool(const char *text, bool *out);

bool is_utf8_name(const char *encoding);

/* The name that Postgres gives to a zone that is so far east. */
const char *time_zone_of_offset(int64_t east_seconds, Arena *arena);

#endif
