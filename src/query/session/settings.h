/* The values of one session's settings. Changes belong to a transaction, and can be undone. */
#ifndef WALBERG_QUERY_SESSION_SETTINGS_H
#define WALBERG_QUERY_SESSION_SETTINGS_H

#include "query/session/setting_rules.h"

#define SETTING_TEXT_MAX (64 * KIB)
#define SETTINGS_BYTES_MAX MIB /* for all values, with those that a rollback would bring back */

enum {
    SETTINGS_MAX = 1000
};

typedef struct Settings Settings;

typedef enum {
    SCOPE_DEFAULT, /* what RESET goes back to; only before the first transaction */
    SCOPE_SESSION,
    SCOPE_TRANSACTION,
} SettingScope;

/* The checks of values are given `session`. */
Settings *settings_create(Session *session);
void settings_free(Settings *settings);

/* Gives one of our own settings its default, with no check. */
void settings_preset(Settings *settings, const char *name, SettingValue value);

/* Names are taken in any case. A `text` of NULL stands for the default. */
MUST_CHECK bool settings_set(Settings *settings, const char *name, const char *text,
                             SettingScope scope, SqlError *err);
void settings_reset_all(Settings *settings);

/* These are valid until the next change. settings_get takes only names that exist. */
const SettingValue *settings_get(const Settings *settings, const char *name);
MUST_CHECK bool settings_show(const Settings *settings, const char *name, Setting *out,
                              SqlError *err);

/* The rule for any name, whether or not it can be set. */
const SettingRule *settings_rule(const Settings *settings, const char *name);

/* Sorted by name. They last as long as `arena`. */
const Setting *settings_list(const Settings *settings, Arena *arena, size_t *count);

/* settings_undo goes back to a mark, or with 0 to the start of the transaction. */
size_t settings_mark(Settings *settings);
void settings_undo(Settings *settings, size_t mark);
void settings_commit(Settings *settings);

/* Appends a ParameterStatus for each value that the client has not heard of. */
void settings_report(Settings *settings, Buffer *out);

#endif
