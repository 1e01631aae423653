#include "query/functions/characters.h"
#include "query/functions/regex.h"
#include "query/functions/tables.h"

/* The matches in a text, one after another. */
typedef struct {
    Regex *regex;
    Slice text;
    bool is_global;
    size_t start; /* past the end once there are no more */
    bool has_failed;
    SqlError *err;
} Search;

static bool check_least(int64_t value, int64_t least, const char *name, SqlError *err)
{
    return value >= least || sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                                      "invalid value for parameter \"%s\": %d", name, (int)value);
}

/* Every function has the text, the pattern and the flags as its first arguments. */
static bool search_begin(const Datum *in, int64_t position, bool may_be_global, Search *search,
                         SqlError *err)
{
    unsigned flags = 0;

    if (!check_least(position, 1, "start", err) || !regex_read_flags(in[2].bytes, &flags, err))
        return false;
    *search = (Search){.text = in[0].bytes, .is_global = flags & REGEX_GLOBAL, .err = err};
    if (search->is_global && !may_be_global)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "this function does not support the \"global\" option");
    search->start = position > 1 && (size_t)position > characters_count(search->text) + 1
                        ? SIZE_MAX
                        : characters_skip(search->text, 0, position - 1);
    search->regex = regex_get(in[1].bytes, flags, err);
    return search->regex != NULL;
}

static bool search_next(Search *search)
{
    bool is_found = false;

    if (search->start <= search->text.size)
        search->has_failed =
            !regex_search(search->regex, search->text, search->start, true, &is_found, search->err);
    if (!is_found || search->has_failed)
        return false;
    Span match = regex_group(search->regex, 0);

    search->start = match.end;
    if (match.start == match.end)
        search->start = MAX_OF(characters_skip(search->text, match.end, 1), match.end + 1);
    return true;
}

static Datum group_text(const Search *search, size_t group)
{
    Span span = regex_group(search->regex, group);

    return (Datum){DATUM_TEXT, !span.is_set,
                   .bytes = slice_between(search->text, span.start, span.end)};
}

/* The groups, or else the whole match. */
static Datum groups_list(const Search *search, Arena *arena)
{
    size_t count = regex_group_count(search->regex);
    Datum *items = ARENA_ARRAY(arena, Datum, MAX_OF(count, 1));

    for (size_t i = 0; i < MAX_OF(count, 1); i++)
        items[i] = group_text(search, i + (count > 0));
    return (Datum){DATUM_LIST, .items = items, .count = MAX_OF(count, 1)};
}

static bool give_nothing(const Search *search, Datum *result)
{
    return !search->has_failed && give_null(result);
}

ROW_FUNCTION(like)
{
    Search search;
    bool is_found;

    return search_begin(in, 1, false, &search, err) &&
           regex_search(search.regex, search.text, 0, false, &is_found, err) &&
           give_integer(result, is_found);
}

ROW_FUNCTION(match)
{
    Search search;

    if (!search_begin(in, 1, false, &search, err))
        return false;
    if (!search_next(&search))
        return give_nothing(&search, result);
    *result = groups_list(&search, call->arena);
    return true;
}

ROW_FUNCTION(matches)
{
    Search search;
    Items items = {0};

    if (!search_begin(in, 1, true, &search, err))
        return false;
    while ((items.count == 0 || search.is_global) && search_next(&search))
        if (!result_fits(items.count * regex_group_count(search.regex) * sizeof(Datum), err) ||
            !items_add(&items, call->arena, groups_list(&search, call->arena), err))
            return false;
    return !search.has_failed && give_items(result, items);
}

ROW_FUNCTION(count_matches)
{
    Search search;

    if (!search_begin(in, in[3].integer, false, &search, err))
        return false;
    while (search_next(&search))
        result->integer++;
    return !search.has_failed;
}

/* The further arguments are where to start, which match, and which of its groups. */
static bool find_group(const Datum *in, Span *span, SqlError *err)
{
    Search search;

    *span = (Span){0};
    if (!check_least(in[4].integer, 1, "n", err) ||
        !check_least(in[5].integer, 0, "subexpr", err) ||
        !search_begin(in, in[3].integer, false, &search, err))
        return false;
    for (int64_t i = 0; i < in[4].integer; i++)
        if (!search_next(&search))
            return !search.has_failed;
    bool is_whole = in[5].integer == 1 && regex_group_count(search.regex) == 0;

    *span = regex_group(search.regex, is_whole ? 0 : (size_t)in[5].integer);
    return true;
}

ROW_FUNCTION(substring)
{
    Span span;

    if (!find_group(in, &span, err))
        return false;
    return span.is_set ? give_bytes(result, slice_between(in[0].bytes, span.start, span.end))
                       : give_null(result);
}

ROW_FUNCTION(position)
{
    Span span;

    if (in[6].integer != 0 && in[6].integer != 1)
        return check_least(in[6].integer, INT64_MAX, "endoption", err);
    if (!find_group(in, &span, err))
        return false;
    Slice before = slice_make(in[0].bytes.data, in[6].integer ? span.end : span.start);

    return give_integer(result, span.is_set ? (int64_t)characters_count(before) + 1 : 0);
}

static bool append_replacement(const Search *search, Slice replacement, Buffer *out)
{
    for (size_t at = 0; at < replacement.size; at++) {
        bool is_escape = replacement.data[at] == '\\' && at + 1 < replacement.size;
        uint8_t next = is_escape ? replacement.data[at + 1] : 0;
        bool is_group = next == '&' || (next >= '1' && next <= '9');

        if (is_group)
            buffer_append_slice(out,
                                group_text(search, next == '&' ? 0 : next - (size_t)'0').bytes);
        else
            buffer_append_byte(out, replacement.data[at]);
        at += is_group || next == '\\';
        if (!result_fits(out->size, search->err))
            return false;
    }
    return true;
}

/* Then come the replacement, where to start, and perhaps which match, with 0 for all. */
ROW_FUNCTION(replace)
{
    Search search;
    size_t copied = 0;

    if ((call->argument_count > 5 && !check_least(in[5].integer, 0, "n", err)) ||
        !search_begin(in, in[4].integer, true, &search, err))
        return false;
    int64_t wanted = call->argument_count > 5 ? in[5].integer : !search.is_global;

    for (int64_t number = 1; (wanted == 0 || number <= wanted) && search_next(&search); number++) {
        Span found = regex_group(search.regex, 0);

        if (number < wanted)
            continue;
        buffer_append_slice(call->out, slice_between(search.text, copied, found.start));
        if (!append_replacement(&search, in[3].bytes, call->out))
            return false;
        copied = found.end;
    }
    buffer_append_slice(call->out, slice_from(search.text, copied));
    return !search.has_failed;
}

/* An empty match does not split at either end, or right after another match. */
ROW_FUNCTION(split)
{
    Search search;
    Items items = {0};
    size_t start = 0;

    if (!search_begin(in, 1, false, &search, err))
        return false;
    while (search_next(&search)) {
        Span found = regex_group(search.regex, 0);

        if (found.start == search.text.size || found.end == start)
            continue;
        if (!items_add(&items, call->arena,
                       datum_text(slice_between(search.text, start, found.start)), err))
            return false;
        start = found.end;
    }
    return !search.has_failed &&
           items_add(&items, call->arena, datum_text(slice_from(search.text, start)), err) &&
           give_items(result, items);
}

ROW_FUNCTION(of_similar)
{
    return regex_of_similar(in[0].bytes, in[1].bytes, call->out, err);
}

#define SEARCH "VARCHAR,VARCHAR,VARCHAR"

static const Function rows[] = {
    {"wb_regex_like", SEARCH, "BOOLEAN", .row = like},
    {"wb_regex_match", SEARCH, "VARCHAR[]", .row = match},
    {"wb_regex_matches", SEARCH, "VARCHAR[][]", .row = matches},
    {"wb_regex_count", SEARCH ",INTEGER", "INTEGER", .row = count_matches},
    {"wb_regex_substring", SEARCH ",INTEGER,INTEGER,INTEGER", "VARCHAR", .row = substring},
    {"wb_regex_position", SEARCH ",INTEGER,INTEGER,INTEGER,INTEGER", "INTEGER", .row = position},
    {"wb_regex_replace", SEARCH ",VARCHAR,INTEGER", "VARCHAR", .row = replace},
    {"wb_regex_replace", SEARCH ",VARCHAR,INTEGER,INTEGER", "VARCHAR", .row = replace},
    {"wb_regex_split", SEARCH, "VARCHAR[]", .row = split},
    {"wb_regex_of_similar", "VARCHAR,VARCHAR", "VARCHAR", .row = of_similar},
};

const FunctionTable regex_functions = FUNCTION_TABLE(rows);
