#include "source/mysql/catalog/choice.h"

#include "base/scan.h"
#include "base/text.h"

enum {
    STAMP_DIGITS = 14 /* as in _orders_20240131235959_del */
};

int my_choice_by_name(const void *a, const void *b)
{
    return my_name_compare(*(const MyName *)a, *(const MyName *)b);
}

bool my_catalog_is_system(const MyServer *server, const char *space)
{
    static const char *const spaces[] = {"mysql", "sys", "information_schema",
                                         "performance_schema"};

    if (server->flavor == MY_FLAVOR_TIDB && text_equal_in_any_case(space, "metrics_schema"))
        return true;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (server->flavor == MY_FLAVOR_TIDB ? text_equal_in_any_case(space, spaces[i])
                                             : text_equal(space, spaces[i]))
            return true;
    return false;
}

static bool spells_space(const char *pattern, const char *space)
{
    return text_starts_with(pattern, space) && pattern[strlen(space)] == '.';
}

static bool may_match(const MyServer *server, const char *pattern, const char *space)
{
    size_t plain_size = strcspn(pattern, "*");

    return spells_space(pattern, space) ||
           (pattern[plain_size] == '*' && strncmp(pattern, space, plain_size) == 0 &&
            !my_catalog_is_system(server, space));
}

bool my_choice_may_have(const MyServer *server, const char *space)
{
    TextList include = server->options->selection->include;
    const char *database = server->address.database;

    for (size_t i = 0; i < include.count; i++)
        if (may_match(server, include.items[i], space))
            return true;
    if (include.count > 0)
        return false;
    if (database == NULL)
        return !my_catalog_is_system(server, space);
    return server->folds_names ? text_equal_in_any_case(space, database)
                               : text_equal(space, database);
}

bool my_catalog_selects(const MyServer *server, MyName table)
{
    const Selection *selection = server->options->selection;

    if (!my_choice_may_have(server, table.space))
        return false;
    char *label = text_format("%s.%s", table.space, table.name);
    bool is_included = selection->include.count == 0;

    for (size_t i = 0; !is_included && i < selection->include.count; i++)
        is_included = may_match(server, selection->include.items[i], table.space) &&
                      text_matches(selection->include.items[i], label);
    is_included = is_included && !selection_excludes(selection, label);
    free(label);
    return is_included;
}

bool my_choice_names(const MyServer *server, MyName table)
{
    char *label = text_format("%s.%s", table.space, table.name);
    bool is_named = selection_names(server->options->selection, label);

    free(label);
    return is_named;
}

static bool cut_end(Slice *name, const char *end)
{
    size_t size = strlen(end);

    if (name->size <= size || memcmp(name->data + name->size - size, end, size) != 0)
        return false;
    name->size -= size;
    return true;
}

static bool cut_stamp(Slice *name)
{
    if (name->size <= STAMP_DIGITS)
        return false;
    Slice stamp = slice_make(name->data + name->size - STAMP_DIGITS, STAMP_DIGITS);

    name->size -= STAMP_DIGITS;
    return scan_while(&stamp, ascii_is_digit).size == STAMP_DIGITS && cut_end(name, "_");
}

/* The tools put one underscore in front, or more until the name is free. */
static bool has_base(const char *space, Slice stem, const MyName *all, size_t count)
{
    bool is_found = false;

    while (!is_found && scan_byte(&stem, '_')) {
        char *name = text_format("%.*s", (int)stem.size, (const char *)stem.data);

        is_found = bsearch(&(MyName){space, name}, all, count, sizeof *all, my_choice_by_name);
        free(name);
    }
    return is_found;
}

bool my_choice_is_working_table(MyName table, const MyName *all, size_t count)
{
    static const char *const ends[] = {"_gho", "_ghc", "_ghk", "_del", "_new", "_old"};

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Slice stem = slice_of_text(table.name);

        if (cut_end(&stem, ends[i]))
            return has_base(table.space, stem, all, count) ||
                   (cut_stamp(&stem) && has_base(table.space, stem, all, count));
    }
    return false;
}
