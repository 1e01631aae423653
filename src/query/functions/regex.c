/* PCRE2's backtracking finds where a match starts. Its other matcher, which follows all paths at
 * once, then finds where Postgres would end it. If that is elsewhere, backtracking runs again and
 * is held to that end, to learn the groups. */
#include "query/functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "base/memory.h"

enum {
    CACHED_COUNT = 16,
    WORKSPACE_INTS = 16384,
    BACKTRACKING_KIB_MAX = 64 * 1024,
};

struct Regex {
    Buffer source;
    unsigned flags;
    PerlPattern perl;
    pcre2_code *code;
    pcre2_match_data *groups;
    pcre2_match_data *extent;
    pcre2_match_context *context;
    size_t wanted_end;
};

typedef struct {
    Regex regexes[CACHED_COUNT];
    size_t next;
    int workspace[WORKSPACE_INTS];
} Cache;

static pthread_key_t cache_key;

static void regex_free(Regex *regex)
{
    buffer_free(&regex->source);
    buffer_free(&regex->perl.text);
    pcre2_code_free(regex->code);
    pcre2_match_data_free(regex->groups);
    pcre2_match_data_free(regex->extent);
    pcre2_match_context_free(regex->context);
    *regex = (Regex){0};
}

static void free_cache(void *memory)
{
    Cache *cache = memory;

    for (size_t i = 0; i < CACHED_COUNT; i++)
        regex_free(&cache->regexes[i]);
    free(cache);
}

static void make_cache_key(void)
{
    CHECK(pthread_key_create(&cache_key, free_cache) == 0);
}

static Cache *thread_cache(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    CHECK(pthread_once(&once, make_cache_key) == 0);
    if (pthread_getspecific(cache_key) == NULL)
        CHECK(pthread_setspecific(cache_key, NEW(Cache)) == 0);
    return pthread_getspecific(cache_key);
}

static bool fail_with(int code, SqlError *err)
{
    PCRE2_UCHAR problem[256];

    pcre2_get_error_message(code, problem, sizeof problem);
    if (code == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "a lookbehind must have a fixed length");
    if (code < 0)
        return sql_fail(err, SQLSTATE_TOO_COMPLEX, "regular expression failed: %s", problem);
    return sql_fail(err, SQLSTATE_INVALID_REGEX, "invalid regular expression: %s", problem);
}

static bool compile(Regex *regex, Slice pattern, unsigned flags, SqlError *err)
{
    int problem;
    size_t offset;

    if (!regex_translate(pattern, flags, &regex->perl, err))
        return false;
    buffer_append_text(&regex->perl.text, "(?C)");
    regex->code =
        pcre2_compile(regex->perl.text.data, regex->perl.text.size,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_NO_AUTO_POSSESS, &problem, &offset, NULL);
    if (regex->code == NULL)
        return fail_with(problem, err);
    /* Where the system forbids it, the interpreter serves. */
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->groups = memory_require(pcre2_match_data_create_from_pattern(regex->code, NULL));
    regex->extent = memory_require(pcre2_match_data_create(1, NULL));
    regex->context = memory_require(pcre2_match_context_create(NULL));
    pcre2_set_heap_limit(regex->context, BACKTRACKING_KIB_MAX);
    buffer_append_slice(&regex->source, pattern);
    regex->flags = flags;
    return true;
}

Regex *regex_get(Slice pattern, unsigned flags, SqlError *err)
{
    Cache *cache = thread_cache();

    for (Regex *regex = cache->regexes; regex < cache->regexes + CACHED_COUNT; regex++)
        if (regex->code && regex->flags == flags &&
            slice_equal(buffer_slice(&regex->source), pattern))
            return regex;
    Regex *regex = &cache->regexes[cache->next++ % CACHED_COUNT];

    regex_free(regex);
    return compile(regex, pattern, flags, err) ? regex : NULL;
}

size_t regex_group_count(const Regex *regex)
{
    return pcre2_get_ovector_count(regex->groups) - 1;
}

Span regex_group(const Regex *regex, size_t group)
{
    const size_t *offsets = pcre2_get_ovector_pointer(regex->groups);

    if (group > regex_group_count(regex) || offsets[2 * group] == PCRE2_UNSET)
        return (Span){0};
    return (Span){true, offsets[2 * group], offsets[2 * group + 1]};
}

static int backtrack(Regex *regex, Slice text, size_t start, uint32_t options)
{
    int outcome = pcre2_match(regex->code, text.data, text.size, start,
                              options | PCRE2_NO_UTF_CHECK, regex->groups, regex->context);

    return outcome == PCRE2_ERROR_JIT_STACKLIMIT
               ? backtrack(regex, text, start, options | PCRE2_NO_JIT)
               : outcome;
}

static int follow_all_paths(Regex *regex, Slice text, size_t start, uint32_t options)
{
    return pcre2_dfa_match(regex->code, text.data, text.size, start, options | PCRE2_NO_UTF_CHECK,
                           regex->extent, regex->context, thread_cache()->workspace,
                           WORKSPACE_INTS);
}

static int misses_wanted_end(pcre2_callout_block *block, void *regex)
{
    return block->current_position != ((const Regex *)regex)->wanted_end;
}

static int correct_end(Regex *regex, Slice text)
{
    Span found = regex_group(regex, 0);
    bool is_longest = regex->perl.preference == PREFERS_LONGEST;

    if (regex->perl.preference == PREFERS_ANY || regex->perl.has_back_reference ||
        found.end == (is_longest ? text.size : found.start))
        return 1;
    int outcome = follow_all_paths(regex, text, found.start,
                                   PCRE2_ANCHORED | (is_longest ? 0 : PCRE2_DFA_SHORTEST));

    if (outcome < 0)
        return outcome;
    regex->wanted_end = pcre2_get_ovector_pointer(regex->extent)[1];
    if (regex->wanted_end == found.end)
        return outcome;
    pcre2_set_callout(regex->context, misses_wanted_end, regex);
    outcome = backtrack(regex, text, found.start, PCRE2_ANCHORED);
    pcre2_set_callout(regex->context, NULL, NULL);
    return outcome;
}

bool regex_search(Regex *regex, Slice text, size_t start, bool locates, bool *is_found,
                  SqlError *err)
{
    text = text.size == 0 ? slice_of_text("") : text;
    int outcome = backtrack(regex, text, start, 0);

    /* Backtracking may give up where the other matcher does not. */
    if (outcome < 0 && outcome != PCRE2_ERROR_NOMATCH && !regex->perl.has_back_reference) {
        int other = follow_all_paths(regex, text, start, PCRE2_DFA_SHORTEST);

        outcome = locates && other >= 0 ? outcome : other;
    }
    *is_found = outcome >= 0;
    if (outcome == PCRE2_ERROR_NOMATCH)
        return true;
    if (outcome >= 0 && locates)
        outcome = correct_end(regex, text);
    return outcome >= 0 || fail_with(outcome, err);
}
