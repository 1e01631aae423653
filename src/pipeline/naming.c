#include "pipeline/naming.h"

#include "base/text.h"
#include "lake/log_layout.h"

#define SCHEMA_MARK "{schema}"
#define TABLE_MARK "{table}"

static const char *expand(const char *pattern, const SourceTable *table, NameCase name_case,
                          Arena *arena)
{
    Buffer name = {0};
    Buffer valid = {0};

    while (*pattern != '\0') {
        if (text_starts_with(pattern, SCHEMA_MARK)) {
            buffer_append_text(&name, table->space);
            pattern += strlen(SCHEMA_MARK);
        } else if (text_starts_with(pattern, TABLE_MARK)) {
            buffer_append_text(&name, table->name);
            pattern += strlen(TABLE_MARK);
        } else {
            buffer_append_byte(&name, (uint8_t)*pattern++);
        }
    }
    text_append_utf8(&valid, buffer_slice(&name));
    name.size = 0;
    (name_case == NAME_CASE_LOWER ? text_append_lower : buffer_append_text)(&name,
                                                                            buffer_text(&valid));
    const char *result = arena_text(arena, buffer_text(&name));

    buffer_free(&name);
    buffer_free(&valid);
    return result;
}

static LakeNames name_table(const PipelineConfig *config, const SourceTable *table, Arena *arena)
{
    TableOptions options = selection_options(&config->selection, table->label, arena);
    const char *space =
        options.target_namespace ? options.target_namespace : config->namespace_template;
    const char *name = options.target_table ? options.target_table : config->table_template;
    const char *log_space = config->changes_namespace_template;
    TableName mirror = {expand(space, table, config->name_case, arena),
                        expand(name, table, config->name_case, arena)};
    LakeNames names = {0};

    if (options.mode != MODE_APPEND)
        names.mirror = mirror;
    if (options.mode != MODE_UPSERT)
        names.log = (TableName){log_space ? expand(log_space, table, config->name_case, arena)
                                          : mirror.space,
                                arena_printf(arena, "%s" LOG_SUFFIX, mirror.name)};
    return names;
}

bool naming_check_system(Error *err)
{
    if (text_utf8_locale() != (locale_t)0)
        return true;
    error_set(err, ERROR_FATAL, "this system has no C.UTF-8 locale");
    return error_hint(err, "install the package that has it: libc-bin on Debian and Ubuntu");
}

bool naming_apply_all(const PipelineConfig *config, const SourceTable *table, Arena *arena,
                      LakeNames *names, Error *err)
{
    *names = name_table(config, table, arena);
    bool is_of_log = text_equal(names->log.space, config->system_namespace);

    if (!is_of_log && !text_equal(names->mirror.space, config->system_namespace))
        return true;
    error_set(err, ERROR_USAGE, "%s would go into %s, the namespace of walberg's own tables",
              table->label, config->system_namespace);
    return error_hint(err, "choose another %s or --system-namespace",
                      is_of_log && config->changes_namespace_template ? "--changes-namespace"
                                                                      : "--namespace");
}

bool naming_apply(const PipelineConfig *config, const SourceTable *table, Arena *arena,
                  TableName *name, Error *err)
{
    LakeNames names;
    bool ok = naming_apply_all(config, table, arena, &names, err);

    *name = names.mirror.name != NULL ? names.mirror : names.log;
    return ok;
}

int naming_compare(TableName a, TableName b)
{
    int order = strcmp(a.space, b.space);

    return order != 0 ? order : strcmp(a.name, b.name);
}

bool naming_refuse_both(const Mirror *mirror, const Mirror *other, Error *err)
{
    TableName name = mirror->name;

    if (mirror->is_log != other->is_log) {
        const Mirror *log = mirror->is_log ? mirror : other;
        const Mirror *rows = mirror->is_log ? other : mirror;

        error_set(err, ERROR_USAGE, "the change log of %s and the mirror of %s would both be %s.%s",
                  log->label, rows->label, name.space, name.name);
        return error_hint(err, "keep the logs apart with --changes-namespace, or give one of the "
                               "tables its own `target` under table-options");
    }
    error_set(err, ERROR_USAGE, "%s and %s would both be mirrored as %s.%s", mirror->label,
              other->label, name.space, name.name);
    return error_hint(err, "give one its own `target` under table-options, or change --namespace, "
                           "--table-name or --name-case");
}
