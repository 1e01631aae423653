#include "cmd/settings.h"

#include <ctype.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/thread.h"
#include "cmd/agreement.h"
#include "cmd/remembered.h"
#include "cmd/source_fit.h"
#include "cmd/value.h"
#include "cmd/yaml_tree.h"

#define CONFIG_BYTES_MAX (4 * MIB)

static const char *variable_name(Arena *arena, const Option *option)
{
    char *name = arena_printf(arena, "WALBERG_%s", option->name);

    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    return name;
}

static void add_variables(Loader *loader, Given *given)
{
    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        if (given->values[at] != NULL || !option_is_flag(&option_table[at]))
            continue;
        const char *name = variable_name(&loader->arena, &option_table[at]);
        const char *text = host_variable(loader->host, name);

        if (text == NULL)
            continue;
        given->values[at] = ARENA_NEW(&loader->arena, Node);
        *given->values[at] = (Node){.kind = NODE_TEXT, .text = text, .origin = name};
    }
}

static bool refuse_key(const Node *entry, Error *err)
{
    Suggestion suggestion = suggestion_for(entry->key);

    for (size_t at = 0; at < OPTIONS_TOTAL; at++)
        suggestion_offer(&suggestion, option_table[at].name);
    suggestion_format(&suggestion, "key",
                      "check its indentation; the keys are the options in walberg --help, "
                      "table-options and views",
                      err);
    return node_locate(entry, err);
}

static bool add_entry(Node *entry, Given *given, Error *err)
{
    size_t index = option_find(entry->key);

    if (index == OPTIONS_TOTAL)
        return refuse_key(entry, err);
    if (index == option_find("config")) {
        error_set(err, ERROR_USAGE, "a file cannot name another");
        error_hint(err, "put all the options in one file");
        return node_blame_secret(entry, err);
    }
    /* A key with no value is unset, but a list of tables left empty must not turn into "all". */
    bool is_set = entry->kind != NODE_NOTHING || option_table[index].type == OPTION_TABLES;

    if (is_set && given->values[index] == NULL)
        given->values[index] = entry;
    return true;
}

static bool read_tree(Loader *loader, const char *path, Node *out, Error *err)
{
    Buffer bytes = {0};
    bool ok = loader->host->read_file(path, CONFIG_BYTES_MAX, &bytes, err);

    if (ok) {
        ok = yaml_tree_parse(&loader->arena, path, buffer_slice(&bytes), out, err);
    } else {
        err->kind = ERROR_USAGE;
        error_hint(err, "--config and WALBERG_CONFIG name a YAML file that this user can read");
    }
    buffer_free(&bytes);
    return ok;
}

/* Reads on past a bad key, since log-format may follow it. */
static bool add_file(Loader *loader, const char *path, Given *given, Error *err)
{
    Node root;
    Error later;
    bool ok = true;

    if (!read_tree(loader, path, &root, err))
        return false;
    if (root.kind == NODE_NOTHING)
        return true;
    if (!node_expect(&root, NODE_MAP, "a map of options", err))
        return false;
    for (size_t at = 0; at < root.count; at++)
        if (!add_entry(&root.items[at], given, ok ? err : &later))
            ok = false;
    return ok;
}

static bool apply(Loader *loader, const Given *given, size_t index, Settings *out, Error *err)
{
    const Option *option = &option_table[index];
    Node fallback = {.kind = NODE_TEXT, .text = option->fallback, .origin = option->name};

    if (given->values[index] != NULL)
        return value_apply(loader, option, given->values[index], out, err);
    return option->fallback == NULL || value_apply(loader, option, &fallback, out, err);
}

static bool refuse_flag(const Command *command, const Option *option, Error *err)
{
    Suggestion suggestion = suggestion_for(option->name);

    for (size_t at = 0; at < OPTIONS_TOTAL; at++)
        if ((option_table[at].commands & command->id) != 0 && option_is_flag(&option_table[at]))
            suggestion_offer(&suggestion, option_table[at].name);
    error_set(err, ERROR_USAGE, "--%s is not an option of %s", option->name, command->name);
    if (suggestion.nearest != NULL)
        return error_hint(
            err, "did you mean --%s? If not, leave it out; walberg help %s lists the options",
            suggestion.nearest, command->name);
    return error_hint(err, "leave it out; walberg help %s lists the options", command->name);
}

static bool check_flags(const Command *command, const Given *flags, Error *err)
{
    for (size_t at = 0; at < OPTIONS_TOTAL; at++)
        if (flags->values[at] != NULL && (option_table[at].commands & command->id) == 0)
            return refuse_flag(command, &option_table[at], err);
    return true;
}

static bool check_required(Loader *loader, const Command *command, const Given *given,
                           const Settings *settings, Error *err)
{
    if (command->operand != NULL && given->operand == NULL) {
        error_set(err, ERROR_USAGE, "%s needs a %s", command->name, command->operand);
        return error_hint(err, "write walberg %s %s", command->name, command->operand);
    }
    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        const Option *option = &option_table[at];
        bool is_left_to_server =
            at == option_find("warehouse") && settings->pipeline.catalog.kind == CATALOG_REST;

        if ((option->required_by & command->id) == 0 || given->values[at] != NULL ||
            is_left_to_server)
            continue;
        error_set(err, ERROR_USAGE, "--%s is required", option->name);
        return error_hint(err, "give it as in --%s %s, in %s, or in the --config file",
                          option->name, option->example, variable_name(&loader->arena, option));
    }
    return true;
}

static bool find_cache_folder(Loader *loader, const char **out, Error *err)
{
    const char *base = host_variable(loader->host, "XDG_CACHE_HOME");

    /* The XDG specification says to ignore a relative path. */
    if (base != NULL && base[0] == '/') {
        *out = arena_printf(&loader->arena, "%s/walberg", base);
        return true;
    }
    if (host_resolve_path(loader, "~/.cache/walberg", out, err))
        return true;
    error_wrap(err, "no place for the cache");
    return error_hint(err, "give --cache-dir, or set XDG_CACHE_HOME");
}

/* After a failure, even an earlier one that `ok` tells of, it reads only the log's format. */
static bool apply_all(bool ok, Loader *loader, unsigned commands, const Given *given, Settings *out,
                      Error *err)
{
    Error later;

    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        bool is_wanted =
            ok ? at != option_find("config") && (option_table[at].commands & commands) == commands
               : at == option_find("log-format");

        if (is_wanted && !apply(loader, given, at, out, ok ? err : &later))
            ok = false;
    }
    return ok;
}

bool settings_load(Loader *loader, const Command *command, const Given *flags, Settings *out,
                   Error *err)
{
    Given given = *flags;

    *out = (Settings){
        .operand = given.operand, .log_level = LOG_INFO, .pipeline.jobs = thread_core_count()};
    add_variables(loader, &given);
    bool ok = apply(loader, &given, option_find("config"), out, err) &&
              (out->config_path == NULL || add_file(loader, out->config_path, &given, err)) &&
              (command == NULL || check_flags(command, flags, err));

    ok = apply_all(ok, loader, command != NULL ? command->id : FOR_ALL, &given, out, err);
    if (!ok || command == NULL)
        return ok;
    if (!check_required(loader, command, &given, out, err) ||
        !source_fit_check(command->id, &given, out, err) ||
        !agreement_check(command->id, out, err) ||
        ((command->id & FOR_REMEMBERING) != 0 &&
         !remembered_format(loader, &given, &out->pipeline.options, err)))
        return false;
    return (command->id & FOR_LAKE) == 0 || out->pipeline.cache_folder != NULL ||
           find_cache_folder(loader, &out->pipeline.cache_folder, err);
}
