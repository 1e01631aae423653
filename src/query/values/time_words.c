#include "query/values/time_words.h"

#include <math.h>

#include "row/calendar.h"
#include "row/number_text.h"

bool time_word_is(Slice name, const char *names)
{
    size_t matched = 0;
    bool differs = false;

    for (;; names++) {
        if (*names != ' ' && *names != '\0') {
            differs = differs || matched == name.size ||
                      ascii_lower(name.data[matched++]) != (uint8_t)*names;
            continue;
        }
        if (!differs && matched == name.size)
            return true;
        if (*names == '\0')
            return false;
        matched = 0;
        differs = false;
    }
}

unsigned time_word_month(Slice name)
{
    static const char *const months[] = {
        "jan january",  "feb february", "mar march",  "apr april",          "may",
        "jun june",     "jul july",     "aug august", "sep sept september", "oct october",
        "nov november", "dec december",
    };

    for (unsigned i = 0; i < COUNT_OF(months); i++)
        if (time_word_is(name, months[i]))
            return i + 1;
    return 0;
}

bool time_word_is_weekday(Slice name)
{
    return time_word_is(name, "sun sunday mon monday tue tues tuesday wed weds wednesday "
                              "thu thur thurs thursday fri friday sat saturday");
}

/* Digits may follow these at once. After any other they belong to a zone's name, as in UTC+3. */
static bool is_keyword(Slice name)
{
    return time_word_is(name, "t j y m d h mm s am pm ad bc at on jd julian") ||
           time_word_month(name) != 0 || time_word_is_weekday(name);
}

static void take_run(Slice *text, bool takes_letters, const char *others)
{
    for (int byte = scan_peek(text); ascii_is_digit(byte) || ascii_is_among(byte, others) ||
                                     (takes_letters && ascii_is_letter(byte));
         byte = scan_peek(text))
        (void)scan_next(text);
}

static TimeWordKind take_numeric(Slice *text)
{
    (void)scan_while(text, ascii_is_digit);
    if (scan_peek(text) == ':') {
        take_run(text, false, ":.");
        return WORD_CLOCK;
    }
    if (!ascii_is_among(scan_peek(text), "-/."))
        return WORD_NUMBER;
    const char joint[] = {(char)scan_next(text), '\0'};
    bool has_digits = scan_while(text, ascii_is_digit).size > 0;

    if (has_digits && scan_peek(text) != joint[0])
        return joint[0] == '.' ? WORD_NUMBER : WORD_JOINED;
    take_run(text, !has_digits, joint);
    return WORD_JOINED;
}

static TimeWordKind take_alphabetic(Slice *text)
{
    Slice name = scan_while(text, ascii_is_letter);
    int next = scan_peek(text);

    if (!ascii_is_among(next, "-/.") &&
        (!(next == '+' || ascii_is_digit(next)) || is_keyword(name)))
        return WORD_NAME;
    take_run(text, true, "+-/_.:");
    return WORD_JOINED;
}

static bool take_word(Slice *text, TimeWord *out)
{
    out->sign = (char)(ascii_is_among(scan_peek(text), "+-") ? scan_next(text) : 0);
    scan_spaces(text);
    Slice start = *text;
    int first = scan_peek(text);

    if (out->sign != 0 && ascii_is_digit(first)) {
        out->kind = WORD_SIGNED;
        take_run(text, false, ":.-");
    } else if (out->sign != 0) {
        out->kind = WORD_NAME;
        (void)scan_while(text, ascii_is_letter);
    } else if (scan_byte(text, '.')) {
        out->kind = WORD_NUMBER;
        (void)scan_while(text, ascii_is_digit);
    } else {
        out->kind = ascii_is_digit(first) ? take_numeric(text) : take_alphabetic(text);
    }
    out->text = scan_since(start, text);
    return out->text.size > 0;
}

static bool is_gap(int byte)
{
    if (ascii_is_digit(byte) || ascii_is_letter(byte) || byte == '+' || byte == '-' || byte == '.')
        return false;
    return ascii_is_space(byte) || (byte > ' ' && byte <= '~');
}

bool time_words_split(Slice text, TimeWords *out)
{
    out->count = 0;
    if (scan_trimmed(text).size > TIME_TEXT_SIZE_MAX)
        return false;
    for ((void)scan_while(&text, is_gap); text.size > 0; (void)scan_while(&text, is_gap))
        if (out->count == TIME_WORDS_MAX || !take_word(&text, &out->items[out->count++]))
            return false;
    return true;
}

double time_word_fraction(Slice *text)
{
    Slice start = *text;
    NumberText number;

    if (!scan_byte(text, '.') || scan_while(text, ascii_is_digit).size == 0)
        return 0;
    CHECK(number_text_parse(scan_since(start, text), &number));
    return number_text_to_double(&number);
}

/* Postgres reads no digits as 0. */
static bool take_part(Slice *text, uint64_t *out)
{
    *out = 0;
    return !ascii_is_digit(scan_peek(text)) || scan_unsigned(text, INT64_MAX, out);
}

TimeFault time_word_clock(Slice text, Clock *out)
{
    uint64_t parts[3] = {0};
    size_t count = 0;

    do {
        if (!take_part(&text, &parts[count++]))
            return FAULT_FIELD;
    } while (count < COUNT_OF(parts) && scan_byte(&text, ':'));
    bool lacks_hours = count == 2 && scan_peek(&text) == '.';
    uint64_t minutes = parts[lacks_hours ? 0 : 1];
    uint64_t seconds = parts[lacks_hours ? 1 : 2];
    int64_t fraction_us = llrint(time_word_fraction(&text) * SECOND_US);

    if (count < 2 || text.size > 0)
        return FAULT_SYNTAX;
    if (minutes > 59 || seconds > 60)
        return FAULT_FIELD;
    out->hours = lacks_hours ? 0 : parts[0];
    out->rest_us = (int64_t)(minutes * 60 + seconds) * SECOND_US + fraction_us;
    return FAULT_NONE;
}
