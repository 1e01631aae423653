#include "pipeline/troubles.h"

#include "base/clock.h"
#include "pipeline/naming.h"

enum {
    FORGIVEN_AFTER_MS = 60 * 60 * 1000
};

static Trouble *find(const Troubles *troubles, TableName name)
{
    for (size_t i = 0; i < troubles->list.count; i++)
        if (naming_compare(troubles->list.items[i]->name, name) == 0)
            return troubles->list.items[i];
    return NULL;
}

void troubles_add(Troubles *troubles, TableName name, const Error *err)
{
    Trouble *trouble = find(troubles, name);
    int64_t now_ms = clock_monotonic_ms();

    if (trouble == NULL) {
        trouble = ARENA_NEW(&troubles->arena, Trouble);
        trouble->name = (TableName){arena_text(&troubles->arena, name.space),
                                    arena_text(&troubles->arena, name.name)};
        LIST_PUSH(&troubles->list, trouble);
    }
    trouble->error = *err;
    trouble->count = now_ms - trouble->last_ms > FORGIVEN_AFTER_MS ? 1 : trouble->count + 1;
    trouble->last_ms = now_ms;
    trouble->is_open = true;
}

Trouble *troubles_find(const Troubles *troubles, TableName name)
{
    Trouble *trouble = find(troubles, name);

    return trouble != NULL && trouble->is_open ? trouble : NULL;
}

bool troubles_say_failing(const Troubles *troubles, TableName name)
{
    const Trouble *trouble = troubles_find(troubles, name);

    return trouble != NULL && trouble->error.kind != ERROR_DECISION;
}

void troubles_free(Troubles *troubles)
{
    free(troubles->list.items);
    arena_free(&troubles->arena);
}
