#include "query/sql/builtin.h"

#include <pthread.h>
#include <string.h>

#include "base/memory.h"
#include "query/sql/builtins/tables.h"

static const BuiltinTable *const tables[] = {
    &arithmetic_builtins,
    &array_builtins,
    &catalog_alias_builtins,
    &catalog_builtins,
    &catalog_keyword_builtins,
    &catalog_type_builtins,
    &collecting_builtins,
    &datetime_builtins,
    &json_builtins,
    &like_builtins,
    &math_builtins,
    &network_builtins,
    &pattern_builtins,
    &range_builtins,
    &session_builtins,
    &statistics_builtins,
    &text_builtins,
    &totals_builtins,
    &window_builtins,
};

/* Made once, and kept for the life of the process. */
static LIST(const Builtin *) sorted;
static pthread_once_t sorted_once = PTHREAD_ONCE_INIT;

/* The first row whose name is not before `name`, or with `past` the first that is after it. */
static size_t search(const char *name, bool past)
{
    size_t low = 0;
    size_t high = sorted.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(sorted.items[middle]->name, name) < (int)past)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Overloads keep the order of the tables. */
static void sort_rows(void)
{
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t i = 0; i < tables[table]->count; i++) {
            const Builtin *row = &tables[table]->rows[i];
            size_t place = search(row->name, true);

            LIST_PUSH(&sorted, row);
            for (size_t at = sorted.count - 1; at > place; at--)
                sorted.items[at] = sorted.items[at - 1];
            sorted.items[place] = row;
        }
    }
}

const Builtin *const *builtin_all(size_t *count)
{
    CHECK(pthread_once(&sorted_once, sort_rows) == 0);
    *count = sorted.count;
    return sorted.items;
}

const Builtin *const *builtin_find(const char *name, size_t *count)
{
    const Builtin *const *all = builtin_all(count);
    size_t first = search(name, false);

    *count = search(name, true) - first;
    return all + first;
}
