#include "query/catalog/system.h"

#include <stdio.h>

#include "base/text.h"

enum {
    TYPE_NAME_SIZE = 32
};

static const SystemGroup *const groups[] = {&pg_catalog_group, &pg_catalog_empty_group,
                                            &information_schema_group};

const SystemGroup *const *system_groups(size_t *count)
{
    *count = COUNT_OF(groups);
    return groups;
}

const SystemRelation *system_find(const char *schema, const char *name)
{
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        if (!text_equal(schema, groups[group]->schema))
            continue;
        for (size_t at = 0; at < groups[group]->count; at++)
            if (text_equal(name, groups[group]->relations[at].name))
                return &groups[group]->relations[at];
    }
    return NULL;
}

static Slice take_until(const char **next, const char *ends)
{
    Slice taken = slice_make(*next, strcspn(*next, ends));

    *next += taken.size;
    return taken;
}

static bool skip(const char **next, const char *text)
{
    bool is_there = text_starts_with(*next, text);

    if (is_there)
        *next += strlen(text);
    return is_there;
}

bool system_next_column(const char **list, SystemColumn *out)
{
    char type_name[TYPE_NAME_SIZE];

    if (**list == '\0')
        return false;
    out->name = take_until(list, " =;");
    Slice type = skip(list, " ") ? take_until(list, "[=;") : slice_of_text("name");

    (void)snprintf(type_name, sizeof type_name, "%.*s", (int)type.size, (const char *)type.data);
    out->type =
        (SqlType){.base = base_type_named(type_name), .is_array = skip(list, "[]"), .modifier = -1};
    CHECK(out->type.base != NULL);
    out->expression = skip(list, "=") ? take_until(list, ";") : slice_of_text("null");
    if (out->expression.size == 0)
        out->expression = out->name;
    CHECK(skip(list, "; ") || **list == '\0');
    return true;
}

void system_append_definition(Buffer *out, const SystemRelation *relation)
{
    const char *list = relation->columns;
    const char *separator = "select ";

    for (SystemColumn column; system_next_column(&list, &column); separator = ", ") {
        buffer_printf(out, "%s(", separator);
        buffer_append_slice(out, column.expression);
        buffer_printf(out, ")::pg_catalog.%s%s as ", column.type.base->name,
                      column.type.is_array ? "[]" : "");
        buffer_append_slice(out, column.name);
    }
    if (relation->from == NULL)
        buffer_append_text(out, " where false");
    else if (relation->from[0] != '\0')
        buffer_printf(out, " from %s", relation->from);
}
