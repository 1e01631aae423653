#include "source/kafka/follower/names.h"

#include "base/text.h"

bool names_check(Slice name, Error *err)
{
    if (name.size <= NAME_BYTES_MAX)
        return true;
    error_set(err, ERROR_FATAL, "it has a name of more than %d bytes", NAME_BYTES_MAX);
    return error_hint(err, "have its producer send shorter names");
}

/* Passes over the start that the two share, in any letter case. */
static void skip_shared(const char **a, const char **b)
{
    while (**a != '\0' && **b != '\0') {
        const char *next_a = *a;
        const char *next_b = *b;

        if (text_take_lower(&next_a) != text_take_lower(&next_b))
            return;
        *a = next_a;
        *b = next_b;
    }
}

static bool is_taken(Sibling wanted, const Siblings *siblings)
{
    for (size_t i = 0; i < siblings->count; i++) {
        const char *own = wanted.name;
        const char *other = siblings->items[i].name;

        skip_shared(&own, &other);
        if (*own == '\0' ? *other == '\0' || (*other == '.' && wanted.has_members)
                         : *own == '.' && *other == '\0' && siblings->items[i].has_members)
            return true;
    }
    return false;
}

/* Starting there saves a search for each number that is taken. */
static size_t count_numbered(const char *stem, const Siblings *siblings)
{
    size_t count = 0;

    for (size_t i = 0; i < siblings->count; i++) {
        const char *own = stem;
        const char *other = siblings->items[i].name;

        skip_shared(&own, &other);
        count += *own == '\0' && other[0] == '_' && other[1] >= '0' && other[1] <= '9';
    }
    return count;
}

static void replace_by_underscore(char *name, size_t size, char unwanted)
{
    for (size_t i = 0; i < size; i++)
        if (name[i] == unwanted)
            name[i] = '_';
}

const char *names_choose(Slice wanted, bool has_members, const Siblings *siblings, Arena *arena)
{
    char *stem = arena_slice_text(arena, wanted.size > 0 ? wanted : slice_of_text("_"));
    Sibling chosen = {stem, has_members};

    replace_by_underscore(stem, wanted.size, '\0');
    if (!is_taken(chosen, siblings))
        return stem;
    replace_by_underscore(stem, wanted.size, '.');
    for (size_t number = 2 + count_numbered(stem, siblings); is_taken(chosen, siblings); number++)
        chosen.name = arena_printf(arena, "%s_%zu", stem, number);
    return chosen.name;
}
