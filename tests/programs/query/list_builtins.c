/* Prints a line for each function and operator on values: its group, name, arguments and kind. Those
 * about the catalog or the session are left out. */
#include <stdio.h>

#include "base/check.h"
#include "query/sql/builtins/tables.h"

#define GROUP(name) {#name, &name##_builtins}

int main(void)
{
    static const struct {
        const char *name;
        const BuiltinTable *table;
    } groups[] = {
        GROUP(arithmetic), GROUP(array), GROUP(collecting), GROUP(datetime), GROUP(json), GROUP(like),
        GROUP(math), GROUP(network), GROUP(pattern), GROUP(range), GROUP(statistics), GROUP(text),
        GROUP(totals), GROUP(window),
    };
    static const char *const kinds[] = {
        [BUILTIN_SCALAR] = "scalar", [BUILTIN_VOLATILE] = "volatile", [BUILTIN_AGGREGATE] = "aggregate",
        [BUILTIN_ORDERED] = "ordered", [BUILTIN_WINDOW] = "window", [BUILTIN_SET] = "set",
    };

    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        for (size_t i = 0; i < groups[group].table->count; i++) {
            const Builtin *row = &groups[group].table->rows[i];

            printf("%s\t%s\t%s\t%s\n", groups[group].name, row->name, row->arguments, kinds[row->kind]);
        }
    }
    return 0;
}
