/* SET, RESET and SHOW. */
#include <strings.h>

#include "base/text.h"
#include "query/session/commands.h"

#define OFFSET_US_MAX INT64_C(604800000000)

bool set_transaction_modes(Session *session, const Tree *modes, const char *prefix,
                           SettingScope scope, SqlError *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < tree_count(modes); i++) {
        const Tree *mode = tree_body(tree_item(modes, i));
        const Tree *constant = tree_body(tree_get(mode, "arg"));
        const char *value = tree_text(tree_get(constant, "sval"), "sval");
        char *name = text_format("%s%s", prefix, tree_text(mode, "defname"));

        if (value == NULL)
            value = tree_number(tree_get(constant, "ival"), "ival") != 0 ? "on" : "off";
        ok = settings_set(session->settings, name, value, scope, err);
        free(name);
    }
    return ok;
}

/* Of SET TIME ZONE INTERVAL '2:00' HOUR TO MINUTE. */
static bool append_offset(Session *session, Tree *interval, Arena *arena, Buffer *out,
                          SqlError *err)
{
    static const bool binary = true;
    Tree *select = select_of(memory_require(json_pack("[O]", interval)), NULL);
    Slice row;
    Slice value;
    bool ok = evaluate_row(session, select, &(Arguments){.binary = &binary, .binary_count = 1},
                           arena, &row, err);

    json_decref(select);
    if (!ok)
        return false;
    Reader reader = row_reader(row);

    (void)row_value(&reader, &value);
    reader = reader_over(value);
    int64_t offset_us = (int64_t)reader_u64_be(&reader);
    if (reader_u64_be(&reader) != 0 || offset_us < -OFFSET_US_MAX || offset_us > OFFSET_US_MAX)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "the interval of a time zone must be in hours and minutes");
    buffer_append_text(out, time_zone_of_offset(offset_us / 1000000, arena));
    return true;
}

static void append_name(Buffer *out, const char *name)
{
    bool is_plain = name[strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789")] == '\0' &&
                    name[0] != '\0' && strchr("0123456789", name[0]) == NULL;

    buffer_append_text(out, is_plain ? "" : "\"");
    for (const char *at = name; *at != '\0'; at++)
        buffer_printf(out, *at == '"' ? "\"%c" : "%c", *at);
    buffer_append_text(out, is_plain ? "" : "\"");
}

static void append_constant(Buffer *out, const Tree *constant, const SettingRule *rule)
{
    const char *text = tree_text(tree_get(constant, "sval"), "sval");

    if (tree_get(constant, "ival") != NULL)
        buffer_printf(out, "%lld", (long long)tree_number(tree_get(constant, "ival"), "ival"));
    else if (tree_get(constant, "fval") != NULL)
        buffer_append_text(out, tree_text(tree_get(constant, "fval"), "fval"));
    else if (rule->holds_names)
        append_name(out, text != NULL ? text : "");
    else
        buffer_append_text(out, text != NULL ? text : "");
}

static bool set_value(Session *session, Portal *portal, SettingScope scope, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const char *name = tree_text(body, "name");
    const Tree *values = tree_get(body, "args");
    const SettingRule *rule = settings_rule(session->settings, name);
    Buffer text = {0};
    bool ok = tree_count(values) == 1 || rule->is_list ||
              sql_fail(err, SQLSTATE_INVALID_PARAMETER, "SET %s takes only one argument", name);

    for (size_t i = 0; ok && i < tree_count(values); i++) {
        Tree *value = tree_item(values, i);

        buffer_append_text(&text, i > 0 ? ", " : "");
        if (tree_get(value, "A_Const") != NULL)
            append_constant(&text, tree_body(value), rule);
        else if (tree_get(value, "TypeCast") != NULL)
            ok = append_offset(session, value, &portal->arena, &text, err);
        else
            ok = sql_fail(err, SQLSTATE_SYNTAX_ERROR, "SET takes only constants");
    }
    ok = ok && settings_set(session->settings, name, buffer_text(&text), scope, err);
    buffer_free(&text);
    return ok;
}

static void warn_outside_block(Session *session, const char *what)
{
    if (!transaction_is_block(session))
        session_warn(session, SQLSTATE_NO_TRANSACTION, "%s can only be used in transaction blocks",
                     what);
}

static bool set_several(Session *session, const Tree *body, SettingScope scope, SqlError *err)
{
    const Tree *modes = tree_get(body, "args");

    if (tree_is(body, "name", "SESSION CHARACTERISTICS"))
        return set_transaction_modes(session, modes, "default_", scope, err);
    if (tree_is(body, "name", "TRANSACTION")) {
        warn_outside_block(session, "SET TRANSACTION");
        return set_transaction_modes(session, modes, "", SCOPE_TRANSACTION, err);
    }
    sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg does not support SET %s",
             tree_text(body, "name"));
    return sql_hint(err, "give the sessions the same walberg.as_of");
}

bool run_set(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const char *name = tree_text(body, "name");
    SettingScope scope = tree_flag(body, "is_local") ? SCOPE_TRANSACTION : SCOPE_SESSION;
    Setting now;

    if (tree_is(body, "kind", "VAR_SET_MULTI"))
        return set_several(session, body, scope, err);
    if (scope == SCOPE_TRANSACTION)
        warn_outside_block(session, "SET LOCAL");
    if (tree_is(body, "kind", "VAR_SET_VALUE"))
        return set_value(session, portal, scope, err);
    if (tree_is(body, "kind", "VAR_SET_CURRENT"))
        return settings_show(session->settings, name, &now, err) &&
               settings_set(session->settings, name, now.value, scope, err);
    if (!tree_is(body, "kind", "VAR_SET_DEFAULT"))
        portal->tag = "RESET";
    if (!tree_is(body, "kind", "VAR_RESET_ALL"))
        return settings_set(session->settings, name, NULL, scope, err);
    settings_reset_all(session->settings);
    return true;
}

static const char *shown_name(const Portal *portal)
{
    const char *name = tree_text(tree_body(portal->statement), "name");

    return strcasecmp(name, "all") == 0 ? NULL : name;
}

bool open_show(Session *session, Portal *portal, SqlError *err)
{
    static const char *const columns[] = {"name", "setting", "description"};
    Setting setting;

    if (shown_name(portal) == NULL)
        portal_shape_as_text(portal, columns, COUNT_OF(columns));
    else if (settings_show(session->settings, shown_name(portal), &setting, err))
        portal_shape_as_text(portal, &setting.name, 1);
    return portal->shape.has_rows;
}

bool run_show(Session *session, Portal *portal, SqlError *err)
{
    Setting one;
    size_t count;

    if (shown_name(portal) != NULL) {
        if (!settings_show(session->settings, shown_name(portal), &one, err))
            return false;
        message_text_row(&portal->stored, (Slice[]){slice_of_text(one.value)}, 1);
        return true;
    }
    const Setting *all = settings_list(session->settings, &portal->arena, &count);

    for (size_t i = 0; i < count; i++) {
        Slice values[] = {slice_of_text(all[i].name), slice_of_text(all[i].value), {0}};

        if (settings_rule(session->settings, all[i].name) != &setting_rule_custom)
            message_text_row(&portal->stored, values, COUNT_OF(values));
    }
    return true;
}
