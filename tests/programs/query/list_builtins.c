/* Prints a line for each function and operator: its group, name, arguments and kind. */
#include <stdio.h>

#include "base/check.h"
#include "query/sql/builtins/tables.h"

static const char *group_of(const Builtin *row)
{
    static const struct {
        const char *name;
        const BuiltinTable *table;
    } groups[] = {
        {"Numbers", &arithmetic_builtins},
        {"Numbers", &math_builtins},
        {"Text and bytes", &text_builtins},
        {"Patterns", &like_builtins},
        {"Patterns", &pattern_builtins},
        {"Dates and times", &datetime_builtins},
        {"JSON", &json_builtins},
        {"Arrays and series", &array_builtins},
        {"Networks", &network_builtins},
        {"Ranges", &range_builtins},
        {"Aggregates", &totals_builtins},
        {"Aggregates", &collecting_builtins},
        {"Aggregates", &statistics_builtins},
        {"Windows", &window_builtins},
        {"Session", &session_builtins},
    };

    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < groups[group].table->count; i++)
            if (row == &groups[group].table->rows[i])
                return groups[group].name;
    return "Catalog";
}

int main(void)
{
    static const char *const kinds[] = {
        [BUILTIN_SCALAR] = "scalar",       [BUILTIN_VOLATILE] = "volatile",
        [BUILTIN_AGGREGATE] = "aggregate", [BUILTIN_ORDERED] = "ordered",
        [BUILTIN_WINDOW] = "window",       [BUILTIN_SET] = "set",
    };
    size_t count;
    const Builtin *const *rows = builtin_all(&count);

    for (size_t i = 0; i < count; i++)
        printf("%s\t%s\t%s\t%s\n", group_of(rows[i]), rows[i]->name, rows[i]->arguments,
               kinds[rows[i]->kind]);
    return 0;
}
