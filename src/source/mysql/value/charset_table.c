/* Learns a character set by having the server convert each of its codes. No library's tables will
 * do: the server's differ from all of them in places, as latin1 does from both of its namesakes. */
#include "base/text.h"
#include "source/mysql/value/charset_parts.h"

#define DIGITS_SQL                                                                              \
    "(select 0 n union select 1 union select 2 union select 3 union select 4 union select 5 "   \
    "union select 6 union select 7 union select 8 union select 9 union select 10 union select " \
    "11 union select 12 union select 13 union select 14 union select 15)"

/* Codes of one length. */
typedef struct {
    size_t at;
    size_t count;
    const char *bytes_sql; /* of the nth */
} Section;

static const Section singles = {0, SINGLE_COUNT, "n"};
static const Section pairs = {PAIRS_AT, PAIR_COUNT, "128 + n div 256, n % 256"};
static const Section triples = {LONGER_AT, PAIR_COUNT, "143, 128 + n div 256, n % 256"};
static const Section quads = {
    LONGER_AT, QUAD_COUNT,
    "129 + n div 12600, 48 + n div 1260 % 10, 129 + n div 10 % 126, 48 + n % 10"};

typedef struct {
    MyConnection *connection;
    const char *quoted_name;
    uint32_t *codes;
    Arena scratch;
} Lesson;

/* 0 unless the text is one character. */
static uint32_t code_of_text(Slice text)
{
    if (text.size == 0 || !text_is_utf8(text))
        return 0;
    uint8_t lead = text.data[0];
    size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t point = size == 1 ? lead : lead & (0x7FU >> size);

    for (size_t at = 1; at < size; at++)
        point = point << 6 | (text.data[at] & 0x3FU);
    return size == text.size ? CODE_EXISTS | point : 0;
}

/* The server answers "?" for a code that Unicode lacks, or in tis620 and big5 U+FFFD. For bytes
 * that are no code it answers nothing, or a character for each. */
static uint32_t judge(const uint32_t *codes, size_t at, Slice text, bool comes_back)
{
    uint32_t code = code_of_text(text);
    uint32_t point = code & CODE_POINT_MASK;

    if (at < PAIRS_AT && code == 0)
        return CODE_LOST;
    if (at >= PAIRS_AT && at < LONGER_AT && codes[0x80 + (at - PAIRS_AT) / 256] != CODE_LOST)
        return 0; /* its first byte is a code already */
    if ((point == '?' && at != '?') || (point == REPLACEMENT_POINT && at < LONGER_AT))
        return CODE_LOST;
    return code == 0 || comes_back ? code : code | CODE_IS_TWIN;
}

static bool learn_section(Lesson *lesson, const Section *section, Error *err)
{
    const char *name = lesson->quoted_name;
    const char *numbers = section->count <= SINGLE_COUNT
                              ? "a.n * 16 + b.n n from " DIGITS_SQL " a, " DIGITS_SQL " b"
                              : "a.n * 4096 + b.n * 256 + c.n * 16 + d.n n from " DIGITS_SQL
                                " a, " DIGITS_SQL " b, " DIGITS_SQL " c, " DIGITS_SQL " d";
    const char *text =
        arena_printf(&lesson->scratch, "convert(convert(char(%s) using %s) using utf8mb4)",
                     section->bytes_sql, name);
    MyRows rows;

    if (!my_query(lesson->connection, &lesson->scratch, 2, &rows, err,
                  "select cast(%s as binary), cast(convert(%s using %s) as binary) = char(%s) "
                  "from (select %s) numbers where n < %zu order by n",
                  text, text, name, section->bytes_sql, numbers, section->count))
        return false;
    if (rows.count != section->count)
        return error_set(err, ERROR_FATAL, "the server answered for %zu of %zu codes", rows.count,
                         section->count);
    for (size_t i = 0; i < rows.count; i++)
        lesson->codes[section->at + i] = judge(lesson->codes, section->at + i, rows.cells[2 * i],
                                               slice_is(rows.cells[2 * i + 1], "1"));
    return true;
}

/* So far every code that does not come back is a twin. But one is none if it is the first to give
 * its character. Returns whether any are left. */
static bool settle_twins(uint32_t *codes, size_t count, Arena *scratch)
{
    bool *is_given = ARENA_ARRAY(scratch, bool, CODE_POINT_END);
    bool has_twins = false;

    for (size_t i = 0; i < count; i++)
        if ((codes[i] & ~(uint32_t)CODE_POINT_MASK) == CODE_EXISTS)
            is_given[codes[i] & CODE_POINT_MASK] = true;
    for (size_t i = 0; i < count; i++) {
        if ((codes[i] & CODE_IS_TWIN) == 0)
            continue;
        if (is_given[codes[i] & CODE_POINT_MASK])
            has_twins = true;
        else
            codes[i] &= ~(uint32_t)CODE_IS_TWIN;
        is_given[codes[i] & CODE_POINT_MASK] = true;
    }
    return has_twins;
}

static bool keeps_ascii(const uint32_t *codes)
{
    for (uint32_t byte = 0; byte < 0x80; byte++)
        if ((codes[byte] & CODE_POINT_MASK) != byte)
            return false;
    return true;
}

static bool find_form(Lesson *lesson, MyCharset *charset, Error *err)
{
    MyRows rows;

    if (!my_query(lesson->connection, &lesson->scratch, 1, &rows, err,
                  "select maxlen from information_schema.character_sets "
                  "where character_set_name = %s",
                  my_quote_text(&lesson->scratch, charset->name)))
        return false;
    const char *longest = rows.count > 0 ? my_cell(&rows, 0, 0) : NULL;

    if (text_equal(longest, "1") || text_equal(longest, "2"))
        charset->form = text_equal(longest, "1") ? FORM_SINGLE : FORM_DOUBLE;
    else if (text_equal(charset->name, "ujis") || text_equal(charset->name, "eucjpms"))
        charset->form = FORM_EUC;
    else if (text_equal(charset->name, "gb18030"))
        charset->form = FORM_GB18030;
    else {
        error_set(err, ERROR_DECISION, "walberg does not know how its codes are laid out");
        return error_hint(err, "convert the columns that have it to utf8mb4");
    }
    return true;
}

static bool learn(Lesson *lesson, MyCharset *charset, Arena *arena, Error *err)
{
    const Section *sections[] = {&singles, &pairs, charset->form == FORM_EUC ? &triples : &quads};
    size_t section_count = charset->form == FORM_SINGLE ? 1 : charset->form == FORM_DOUBLE ? 2 : 3;
    size_t count = sections[section_count - 1]->at + sections[section_count - 1]->count;

    lesson->codes = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < section_count; i++)
        if (!learn_section(lesson, sections[i], err))
            return false;
    charset->has_twins = settle_twins(lesson->codes, count, &lesson->scratch);
    charset->keeps_ascii = keeps_ascii(lesson->codes);
    charset->codes = lesson->codes;
    return true;
}

bool my_charset_learn(MyConnection *connection, const char *name, Arena *arena,
                      const MyCharset **out, Error *err)
{
    Lesson lesson = {.connection = connection};
    MyCharset *charset = ARENA_NEW(arena, MyCharset);

    charset->name = arena_text(arena, name);
    lesson.quoted_name = my_quote_name(&lesson.scratch, name);
    bool ok = find_form(&lesson, charset, err) && learn(&lesson, charset, arena, err);

    arena_free(&lesson.scratch);
    *out = charset;
    return ok || error_wrap(err, "reading the character set %s", name);
}
