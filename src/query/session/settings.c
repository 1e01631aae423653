#include "query/session/settings.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "query/session/message.h"

/* A value with its text, shared by the slots and the log. */
typedef struct {
    size_t references;
    size_t size;
    SettingValue value;
    char bytes[];
} Kept;

typedef struct {
    Kept *lasting;
    Kept *local; /* hides the other until the transaction ends; may be NULL */
} Standing;

typedef struct {
    const SettingRule *rule;
    char *name;
    Kept *fallback;
    Standing now;
    Kept *reported;
    uint64_t logged_in; /* the stretch in which its earlier standing was last logged */
} Slot;

typedef struct {
    size_t slot;
    Standing before;
} Undo;

struct Settings {
    Session *session;
    LIST(Slot) slots;
    LIST(Undo) log;
    uint64_t stretch; /* counts the runs of changes with no mark between them */
    size_t bytes;
};

static Kept *keep(Settings *settings, SettingValue value)
{
    size_t text_size = strlen(value.text) + 1;
    size_t size = sizeof(Kept) + text_size;
    Kept *kept = memory_zeroed(1, size);

    kept->size = size;
    kept->value.number = value.number;
    kept->value.text = memcpy(kept->bytes, value.text, text_size);
    settings->bytes += size;
    return kept;
}

static void assign(Settings *settings, Kept **place, Kept *value)
{
    Kept *old = *place;

    if (value == old)
        return;
    if (value != NULL)
        value->references++;
    *place = value;
    if (old != NULL && --old->references == 0) {
        settings->bytes -= old->size;
        free(old);
    }
}

static void assign_standing(Settings *settings, Standing *place, Standing value)
{
    assign(settings, &place->lasting, value.lasting);
    assign(settings, &place->local, value.local);
}

static Kept *current(const Slot *slot)
{
    return slot->now.local != NULL ? slot->now.local : slot->now.lasting;
}

static void change(Settings *settings, Slot *slot, Kept *value, SettingScope scope)
{
    if (scope == SCOPE_DEFAULT) {
        assign(settings, &slot->fallback, value);
    } else if (slot->logged_in != settings->stretch) {
        Undo undo = {.slot = (size_t)(slot - settings->slots.items)};

        assign_standing(settings, &undo.before, slot->now);
        LIST_PUSH(&settings->log, undo);
        slot->logged_in = settings->stretch;
    }
    if (scope == SCOPE_TRANSACTION || (scope == SCOPE_SESSION && slot->rule->is_local))
        assign(settings, &slot->now.local, value);
    else
        assign_standing(settings, &slot->now, (Standing){.lasting = value});
}

static Slot *add_slot(Settings *settings, const SettingRule *rule, const char *name)
{
    SettingValue value = {.text = rule->fallback, .number = strtoll(rule->fallback, NULL, 10)};

    LIST_PUSH(&settings->slots, (Slot){.rule = rule, .name = text_copy(name)});
    Slot *slot = &settings->slots.items[settings->slots.count - 1];
    change(settings, slot, keep(settings, value), SCOPE_DEFAULT);
    return slot;
}

static Slot *find(const Settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->slots.count; i++)
        if (strcasecmp(settings->slots.items[i].name, name) == 0)
            return &settings->slots.items[i];
    return NULL;
}

Settings *settings_create(Session *session)
{
    Settings *settings = NEW(Settings);
    size_t count;
    const SettingRule *rules = setting_rules(&count);

    *settings = (Settings){.session = session, .stretch = 1};
    for (size_t i = 0; i < count; i++)
        add_slot(settings, &rules[i], rules[i].name);
    return settings;
}

void settings_free(Settings *settings)
{
    settings_undo(settings, 0);
    for (size_t i = 0; i < settings->slots.count; i++) {
        Slot *slot = &settings->slots.items[i];

        assign_standing(settings, &slot->now, (Standing){0});
        assign(settings, &slot->fallback, NULL);
        assign(settings, &slot->reported, NULL);
        free(slot->name);
    }
    free(settings->slots.items);
    free(settings->log.items);
    free(settings);
}

void settings_preset(Settings *settings, const char *name, SettingValue value)
{
    Slot *slot = find(settings, name);

    CHECK(slot != NULL);
    change(settings, slot, keep(settings, value), SCOPE_DEFAULT);
}

static bool unrecognized(const char *name, SqlError *err)
{
    return sql_fail(err, SQLSTATE_UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"",
                    name);
}

/* Two or more identifiers, with dots between them. */
static bool is_custom_name(const char *name)
{
    bool is_first = true;

    for (const unsigned char *at = (const unsigned char *)name; *at != '\0'; at++) {
        bool is_letter = isalpha(*at) || *at == '_' || *at >= 0x80;

        if (!is_letter && (is_first || !(isdigit(*at) || *at == '$' || *at == '.')))
            return false;
        is_first = *at == '.';
    }
    return !is_first;
}

static bool find_or_add(Settings *settings, const char *name, Slot **out, SqlError *err)
{
    *out = find(settings, name);
    if (*out != NULL)
        return true;
    if (strchr(name, '.') == NULL || strncasecmp(name, "walberg.", strlen("walberg.")) == 0)
        return unrecognized(name, err);
    if (!is_custom_name(name) || strlen(name) > KIB)
        return sql_fail(err, SQLSTATE_INVALID_NAME, "invalid configuration parameter name \"%s\"",
                        name);
    if (settings->slots.count >= SETTINGS_MAX)
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a session can have at most %d settings",
                        SETTINGS_MAX);
    *out = add_slot(settings, &setting_rule_custom, name);
    return true;
}

static bool check_room(const Settings *settings, const char *text, SqlError *err)
{
    if (strlen(text) > SETTING_TEXT_MAX)
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a setting can hold at most %zu bytes",
                        SETTING_TEXT_MAX);
    if (settings->bytes + strlen(text) <= SETTINGS_BYTES_MAX)
        return true;
    sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a session's settings can hold at most %zu bytes",
             SETTINGS_BYTES_MAX);
    return sql_hint(err, "reset some, or end the transaction");
}

bool settings_set(Settings *settings, const char *name, const char *text, SettingScope scope,
                  SqlError *err)
{
    Slot *slot;

    if (!find_or_add(settings, name, &slot, err))
        return false;
    if (slot->rule->check == NULL)
        return sql_fail(err, SQLSTATE_CANNOT_CHANGE_SETTING, "parameter \"%s\" cannot be changed",
                        slot->name);
    if (text == NULL) {
        if (slot->now.local != NULL || slot->now.lasting != slot->fallback)
            change(settings, slot, slot->fallback, scope);
        return true;
    }
    Arena arena = {0};
    Proposal proposal = {settings->session, slot->rule, &arena, {.text = text}};
    bool ok = check_room(settings, text, err) && slot->rule->check(&proposal, err);

    if (ok)
        change(settings, slot, keep(settings, proposal.value), scope);
    arena_free(&arena);
    return ok;
}

void settings_reset_all(Settings *settings)
{
    for (size_t i = 0; i < settings->slots.count; i++) {
        Slot *slot = &settings->slots.items[i];

        if (!slot->rule->is_local &&
            (slot->now.local != NULL || slot->now.lasting != slot->fallback))
            change(settings, slot, slot->fallback, SCOPE_SESSION);
    }
}

/* A setting of the transaction's that has not been set has the value of its default_ twin. */
static const SettingValue *value_of(const Settings *settings, const Slot *slot)
{
    if (slot->rule->is_local && slot->now.local == NULL) {
        char *twin = text_format("default_%s", slot->name);

        slot = find(settings, twin);
        free(twin);
        CHECK(slot != NULL);
    }
    return &current(slot)->value;
}

const SettingValue *settings_get(const Settings *settings, const char *name)
{
    const Slot *slot = find(settings, name);

    CHECK(slot != NULL);
    return value_of(settings, slot);
}

bool settings_show(const Settings *settings, const char *name, Setting *out, SqlError *err)
{
    const Slot *slot = find(settings, name);

    if (slot == NULL)
        return unrecognized(name, err);
    *out = (Setting){.name = slot->name, .value = value_of(settings, slot)->text};
    return true;
}

const SettingRule *settings_rule(const Settings *settings, const char *name)
{
    const Slot *slot = find(settings, name);

    return slot != NULL ? slot->rule : &setting_rule_custom;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const Setting *)a)->name, ((const Setting *)b)->name);
}

const Setting *settings_list(const Settings *settings, Arena *arena, size_t *count)
{
    Setting *list = ARENA_ARRAY(arena, Setting, settings->slots.count);

    *count = settings->slots.count;
    for (size_t i = 0; i < *count; i++) {
        const Slot *slot = &settings->slots.items[i];

        list[i] = (Setting){.name = arena_text(arena, slot->name),
                            .value = arena_text(arena, value_of(settings, slot)->text)};
    }
    qsort(list, *count, sizeof *list, compare_names);
    return list;
}

size_t settings_mark(Settings *settings)
{
    settings->stretch++;
    return settings->log.count;
}

void settings_undo(Settings *settings, size_t mark)
{
    for (settings->stretch++; settings->log.count > mark; settings->log.count--) {
        Undo *undo = &settings->log.items[settings->log.count - 1];

        assign_standing(settings, &settings->slots.items[undo->slot].now, undo->before);
        assign_standing(settings, &undo->before, (Standing){0});
    }
}

void settings_commit(Settings *settings)
{
    for (settings->stretch++; settings->log.count > 0; settings->log.count--) {
        Undo *undo = &settings->log.items[settings->log.count - 1];

        assign(settings, &settings->slots.items[undo->slot].now.local, NULL);
        assign_standing(settings, &undo->before, (Standing){0});
    }
}

void settings_report(Settings *settings, Buffer *out)
{
    for (size_t i = 0; i < settings->slots.count; i++) {
        Slot *slot = &settings->slots.items[i];
        Kept *value = current(slot);

        if (!slot->rule->is_reported ||
            (slot->reported != NULL && text_equal(slot->reported->value.text, value->value.text)))
            continue;
        size_t start = message_begin(out, 'S');

        message_text(out, slot->name);
        message_text(out, value->value.text);
        message_end(out, start);
        assign(settings, &slot->reported, value);
    }
}
