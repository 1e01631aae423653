#include "cmd/terms.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"

#define SPACES " \t\r\n"
#define NO_BREAK_SPACE "\xC2\xA0" /* as pasted from a web page */
#define QUOTES "\"`"
#define WORD_ENDS SPACES QUOTES "',;=()[]"

typedef struct {
    Arena *arena;
    const char *next; /* never at a space */
    TermsKind kind;
} Parser;

typedef struct {
    const char *text;
    bool is_quoted;
} Word;

static const struct {
    const char *name;
    TransformKind kind;
} spellings[] = {
    {"identity", TRANSFORM_IDENTITY}, {"year", TRANSFORM_YEAR},      {"years", TRANSFORM_YEAR},
    {"month", TRANSFORM_MONTH},       {"months", TRANSFORM_MONTH},   {"day", TRANSFORM_DAY},
    {"days", TRANSFORM_DAY},          {"date", TRANSFORM_DAY},       {"hour", TRANSFORM_HOUR},
    {"hours", TRANSFORM_HOUR},        {"date_hour", TRANSFORM_HOUR}, {"bucket", TRANSFORM_BUCKET},
    {"truncate", TRANSFORM_TRUNCATE},
};

static void advance(Parser *parser, size_t size)
{
    for (parser->next += size;; parser->next += strlen(NO_BREAK_SPACE)) {
        parser->next += strspn(parser->next, SPACES);
        if (!text_starts_with(parser->next, NO_BREAK_SPACE))
            return;
    }
}

static size_t word_size(const char *text)
{
    size_t size = 0;

    while (strchr(WORD_ENDS, text[size]) == NULL && !text_starts_with(text + size, NO_BREAK_SPACE))
        size++;
    return size;
}

static bool take_sign(Parser *parser, char sign)
{
    if (*parser->next != sign)
        return false;
    advance(parser, 1);
    return true;
}

static bool take_keyword(Parser *parser, const char *keyword)
{
    size_t size = strlen(keyword);

    if (word_size(parser->next) != size || strncasecmp(parser->next, keyword, size) != 0)
        return false;
    advance(parser, size);
    return true;
}

static bool refuse(const Parser *parser, const char *wanted, Error *err)
{
    if (*parser->next == '\0')
        error_set(err, ERROR_USAGE, "it ends where %s should come", wanted);
    else
        error_set(err, ERROR_USAGE, "expected %s", wanted);
    return error_hint(err, "write it like %s, with double quotes around an odd name",
                      parser->kind == TERMS_OF_ORDER ? "total desc nulls first,days(created_at),id"
                                                     : "region,days(created_at),bucket(id,16)");
}

static bool expect_sign(Parser *parser, char sign, Error *err)
{
    if (take_sign(parser, sign))
        return true;
    if (sign != ')' || *parser->next != '\0')
        return refuse(parser, (const char[]){sign, '\0'}, err);
    error_set(err, ERROR_USAGE, "a parenthesis is not closed");
    return error_hint(err, "close it; inside YAML's { } a comma ends a value that has no quotes");
}

/* Two quotes in a row stand for one. */
static bool take_quoted(Parser *parser, Word *out, Error *err)
{
    char quote = *parser->next;
    const char *next = parser->next + 1;
    Buffer name = {0};

    for (; *next != '\0' && (*next != quote || next[1] == quote); next++) {
        next += *next == quote;
        buffer_append_byte(&name, (uint8_t)*next);
    }
    *out = (Word){arena_slice_text(parser->arena, buffer_slice(&name)), true};
    buffer_free(&name);
    if (*next == '\0') {
        error_set(err, ERROR_USAGE, "a quote is not closed");
        return error_hint(err, "close it; inside quotes, write a quote twice");
    }
    advance(parser, (size_t)(next + 1 - parser->next));
    return out->text[0] != '\0' || refuse(parser, "a name between the quotes", err);
}

static bool take_word(Parser *parser, const char *wanted, Word *out, Error *err)
{
    size_t size = word_size(parser->next);

    if (strspn(parser->next, QUOTES) > 0)
        return take_quoted(parser, out, err);
    *out = (Word){arena_slice_text(parser->arena, slice_make(parser->next, size)), false};
    advance(parser, size);
    return size > 0 || refuse(parser, wanted, err);
}

static bool find_transform(const char *name, TransformKind *out, Error *err)
{
    Suggestion suggestion = suggestion_for(name);

    for (size_t at = 0; at < COUNT_OF(spellings); at++) {
        *out = spellings[at].kind;
        if (strcasecmp(name, spellings[at].name) == 0)
            return true;
        suggestion_offer(&suggestion, spellings[at].name);
    }
    /* The name is not quoted, since a reference may have yielded it. */
    error_set(err, ERROR_USAGE, "unknown transform");
    if (suggestion.nearest != NULL)
        return error_hint(err, "did you mean %s?", suggestion.nearest);
    return error_hint(err, "there are identity, year, month, day, hour, bucket and truncate");
}

static bool is_number(Word word)
{
    const char *digits = word.text + (word.text[0] == '-');

    return !word.is_quoted && digits[strspn(digits, "0123456789")] == '\0';
}

static bool set_width(Word word, Transform *transform, Error *err)
{
    int64_t width;

    if (!word.is_quoted && text_to_int64(word.text, &width) && width >= 1 && width <= INT32_MAX) {
        transform->width = (int32_t)width;
        return true;
    }
    error_set(err, ERROR_USAGE, "%s takes a column and a whole number from 1 to %d",
              transform_name(transform->kind), INT32_MAX);
    return error_hint(err, "write it like %s(id,16)", transform_name(transform->kind));
}

/* Spark has the width first, and Trino last. */
static bool take_column_and_width(Parser *parser, NamedTerm *term, Error *err)
{
    Word first;
    Word second = {.text = ""};

    if (!take_word(parser, "a column", &first, err) ||
        (take_sign(parser, ',') && !take_word(parser, "a second argument", &second, err)))
        return false;
    if (*parser->next == '\0')
        return expect_sign(parser, ')', err);
    if (is_number(first) && second.text[0] != '\0' && is_number(second)) {
        error_set(err, ERROR_USAGE, "%s has two numbers, and no column",
                  transform_name(term->transform.kind));
        return error_hint(err, "put double quotes around a name that is made of digits");
    }
    term->column = is_number(first) ? second.text : first.text;
    return set_width(is_number(first) && second.text[0] != '\0' ? first : second, &term->transform,
                     err);
}

/* After the transform's name. Iceberg itself prints bucket[16](id). */
static bool take_arguments(Parser *parser, NamedTerm *term, Error *err)
{
    Transform *transform = &term->transform;
    bool has_width = transform->kind == TRANSFORM_BUCKET || transform->kind == TRANSFORM_TRUNCATE;
    Word word;

    if (has_width && take_sign(parser, '[') &&
        !(take_word(parser, "a number", &word, err) && set_width(word, transform, err) &&
          expect_sign(parser, ']', err)))
        return false;
    if (!expect_sign(parser, '(', err))
        return false;
    if (has_width && transform->width == 0)
        return take_column_and_width(parser, term, err) && expect_sign(parser, ')', err);
    if (!take_word(parser, "a column", &word, err))
        return false;
    term->column = word.text;
    return expect_sign(parser, ')', err);
}

/* As in Iceberg, NULL is the least value unless the term says otherwise. */
static bool take_direction(Parser *parser, NamedTerm *term, Error *err)
{
    const char *start = parser->next;

    term->descends = !take_keyword(parser, "asc") && take_keyword(parser, "desc");
    term->puts_nulls_last = term->descends;
    if (take_keyword(parser, "nulls")) {
        term->puts_nulls_last = take_keyword(parser, "last");
        if (!term->puts_nulls_last && !take_keyword(parser, "first"))
            return refuse(parser, "first or last", err);
    }
    if (parser->kind == TERMS_OF_ORDER || parser->next == start)
        return true;
    error_set(err, ERROR_USAGE, "a partition has no direction");
    return error_hint(err, "asc, desc and nulls belong in --sort");
}

static bool take_term(Parser *parser, NamedTerm *term, Error *err)
{
    Word word;

    if (!take_word(parser, "a column or a transform", &word, err))
        return false;
    if (word.is_quoted || strspn(parser->next, "([") == 0)
        term->column = word.text;
    else if (!find_transform(word.text, &term->transform.kind, err) ||
             !take_arguments(parser, term, err))
        return false;
    return take_direction(parser, term, err);
}

static bool take_terms(Parser *parser, NamedTerms *out, Error *err)
{
    NamedTerm *terms = ARENA_ARRAY(parser->arena, NamedTerm, TERMS_MAX);

    out->items = terms;
    do {
        if (out->count == TERMS_MAX) {
            error_set(err, ERROR_USAGE, "it has more than %d terms", TERMS_MAX);
            return error_hint(err, "keep those that queries filter by most");
        }
        if (!take_term(parser, &terms[out->count++], err))
            return false;
    } while (take_sign(parser, ','));
    return true;
}

bool terms_parse(Arena *arena, const char *text, TermsKind kind, NamedTerms *out, Error *err)
{
    Parser parser = {arena, text, kind};

    advance(&parser, 0);
    Parser none = parser;

    *out = (NamedTerms){.pattern = out->pattern};
    if (take_keyword(&none, "none") && *none.next == '\0')
        return true;
    bool is_enclosed = take_sign(&parser, '(');

    return take_terms(&parser, out, err) && (!is_enclosed || expect_sign(&parser, ')', err)) &&
           (*parser.next == '\0' || refuse(&parser, "a comma between two terms", err));
}
