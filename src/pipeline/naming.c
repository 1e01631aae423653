#include "pipeline/naming.h"

#include <wchar.h>
#include <wctype.h>

#include "base/text.h"

#define SCHEMA_MARK "{schema}"
#define TABLE_MARK "{table}"

/* Names are valid UTF-8, and the thread's locale is a UTF-8 one. */
static char *to_lower(Arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    wchar_t *wide = ARENA_ARRAY(arena, wchar_t, size);
    size_t room = size * MB_CUR_MAX;
    char *lower = arena_alloc(arena, room, 1);

    CHECK(mbstowcs(wide, text, size) < size);
    for (wchar_t *next = wide; *next != 0; next++)
        *next = (wchar_t)towlower((wint_t)*next);
    CHECK(wcstombs(lower, wide, room) < room);
    return lower;
}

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
    const char *result = name_case == NAME_CASE_LOWER ? to_lower(arena, buffer_text(&valid))
                                                      : arena_text(arena, buffer_text(&valid));
    buffer_free(&name);
    buffer_free(&valid);
    return result;
}

static TableName name_table(const PipelineConfig *config, const SourceTable *table, Arena *arena)
{
    TableOptions options = selection_options(&config->selection, table->label, arena);
    const char *space =
        options.target_namespace ? options.target_namespace : config->namespace_template;
    const char *name = options.target_table ? options.target_table : config->table_template;

    return (TableName){expand(space, table, config->name_case, arena),
                       expand(name, table, config->name_case, arena)};
}

bool naming_check_system(Error *err)
{
    if (text_utf8_locale() != (locale_t)0)
        return true;
    error_set(err, ERROR_FATAL, "this system has no C.UTF-8 locale");
    return error_hint(err, "install the package that has it: libc-bin on Debian and Ubuntu");
}

bool naming_apply(const PipelineConfig *config, const SourceTable *table, Arena *arena,
                  TableName *name, Error *err)
{
    locale_t before = uselocale(text_utf8_locale());

    *name = name_table(config, table, arena);
    uselocale(before);
    if (strcmp(name->space, config->system_namespace) != 0)
        return true;
    error_set(err, ERROR_USAGE, "%s would go into %s, the namespace of walberg's own tables",
              table->label, config->system_namespace);
    return error_hint(err, "choose another --namespace or --system-namespace");
}

int naming_compare(TableName a, TableName b)
{
    int order = strcmp(a.space, b.space);

    return order != 0 ? order : strcmp(a.name, b.name);
}

bool naming_refuse_both(const char *label, const char *other_label, TableName name, Error *err)
{
    error_set(err, ERROR_USAGE, "%s and %s would both be mirrored as %s.%s", label, other_label,
              name.space, name.name);
    return error_hint(err, "give one its own `target` under table-options, or change --namespace, "
                           "--table-name or --name-case");
}
