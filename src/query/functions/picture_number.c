/* to_char() of a number, with the symbols of the locale C. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/scan.h"
#include "query/functions/numeric.h"
#include "query/functions/picture.h"

typedef enum {
    MARK_NINE,
    MARK_ZERO,
    MARK_POINT,
    MARK_COMMA,
    MARK_TRIM,
    MARK_CURRENCY,
    MARK_MINUS,
    MARK_PLUS,
    MARK_SIGN,
    MARK_ANCHORED_SIGN,
    MARK_BRACKETS,
    MARK_ORDINAL,
    MARK_IGNORED,
    MARK_UNSUPPORTED,
    MARK_LITERAL,
} Mark;

typedef struct {
    unsigned counts[MARK_LITERAL + 1];
    size_t whole; /* the places before the point */
    size_t fraction;
    size_t first_zero;    /* the place from which leading zeroes are shown */
    size_t kept_fraction; /* the places up to the last 0 */
    size_t sign_place;    /* of an S */
} Layout;

static Mark take_mark(Picture *picture, Slice *text)
{
    static const struct {
        const char *keyword;
        Mark mark;
    } keywords[] = {
        {"9", MARK_NINE},         {"0", MARK_ZERO},          {".", MARK_POINT},
        {"D", MARK_POINT},        {",", MARK_COMMA},         {"G", MARK_COMMA},
        {"FM", MARK_TRIM},        {"L", MARK_CURRENCY},      {"MI", MARK_MINUS},
        {"PL", MARK_PLUS},        {"PR", MARK_BRACKETS},     {"SG", MARK_SIGN},
        {"SP", MARK_IGNORED},     {"S", MARK_ANCHORED_SIGN}, {"TH", MARK_ORDINAL},
        {"B", MARK_IGNORED},      {"C", MARK_IGNORED},       {"EEEE", MARK_UNSUPPORTED},
        {"RN", MARK_UNSUPPORTED}, {"V", MARK_UNSUPPORTED},
    };

    *text = picture->rest;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (picture_take_keyword(picture, keywords[i].keyword))
            return keywords[i].mark;
    *text = picture_take_literal(picture);
    return MARK_LITERAL;
}

static bool lay_out(Slice text, Layout *out, SqlError *err)
{
    const unsigned *counts = out->counts;
    bool is_misplaced = false;

    *out = (Layout){.first_zero = SIZE_MAX};
    for (Picture picture = {.rest = text}; picture.rest.size > 0;) {
        Mark mark = take_mark(&picture, &text);

        if (mark == MARK_ZERO && counts[MARK_POINT] == 0)
            out->first_zero = MIN_OF(out->first_zero, out->whole);
        if (mark <= MARK_ZERO)
            ++*(counts[MARK_POINT] > 0 ? &out->fraction : &out->whole);
        if (mark == MARK_ZERO)
            out->kept_fraction = out->fraction;
        if (mark == MARK_ANCHORED_SIGN)
            out->sign_place = out->whole;
        is_misplaced |= mark <= MARK_ZERO && counts[MARK_BRACKETS] > 0;
        out->counts[mark]++;
    }
    unsigned loose_signs = counts[MARK_MINUS] + counts[MARK_PLUS] + counts[MARK_SIGN];

    if (counts[MARK_UNSUPPORTED] > 0)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "to_char does not support EEEE, RN or V");
    if (is_misplaced || counts[MARK_POINT] > 1 ||
        counts[MARK_ANCHORED_SIGN] + (counts[MARK_BRACKETS] > 0) + (loose_signs > 0) > 1)
        return sql_fail(
            err, SQLSTATE_SYNTAX_ERROR,
            "a number's pattern may have one point and one kind of sign, and no digit after PR");
    return true;
}

/* A float shows no more digits than it has, so it may cut the layout short. */
static bool spell(const Datum *value, Layout *layout, Buffer *out, SqlError *err)
{
    size_t digits = value->kind == DATUM_FLOAT ? FLT_DIG : DBL_DIG;

    if (value->kind == DATUM_TEXT)
        return numeric_round(value->bytes, (int64_t)layout->fraction, ROUND_NEAREST, out, err);
    size_t whole = isinf(value->real) ? strlen("Infinity")
                                      : (size_t)snprintf(NULL, 0, "%.0f", fabs(value->real));

    layout->fraction = MIN_OF(layout->fraction, digits - MIN_OF(whole, digits));
    if (!isfinite(value->real))
        return numeric_of_double(value->real, DBL_DIG, out, err);
    buffer_printf(out, "%.*f", (int)layout->fraction, value->real);
    return true;
}

/* The characters for the places of the digits and the point, with a space where there is none. */
static void fill_places(const Layout *layout, Slice number, Buffer *places)
{
    buffer_reserve(places, layout->whole + number.size);
    const uint8_t *point = memchr(number.data, '.', number.size);
    size_t whole = point ? (size_t)(point - number.data) : number.size;

    if (whole > layout->whole) {
        memset(buffer_extend(places, layout->whole + 1 + layout->fraction), '#',
               layout->whole + 1 + layout->fraction);
        places->data[layout->whole] = '.';
        return;
    }
    for (size_t place = 0; place < layout->whole - whole; place++)
        buffer_append_byte(places, place >= layout->first_zero ? '0' : ' ');
    buffer_append_slice(places, number);
    bool has_fraction = point != NULL;

    if (point != NULL && layout->counts[MARK_TRIM] > 0) {
        size_t end = places->size;

        while (end > layout->whole + 1 + layout->kept_fraction && places->data[end - 1] == '0')
            places->data[--end] = ' ';
        has_fraction = end > layout->whole + 1;
    }
    if (number.data[0] == '0' && layout->first_zero == SIZE_MAX && has_fraction)
        places->data[layout->whole - 1] = ' ';
}

typedef struct {
    const char *before;
    const char *after;
} Signs;

static Signs signs_of(const Layout *layout, bool is_negative)
{
    const unsigned *counts = layout->counts;
    const char *blank = counts[MARK_TRIM] > 0 ? "" : " ";
    const char *sign = is_negative ? "-" : "+";

    if (counts[MARK_MINUS] + counts[MARK_SIGN] > 0)
        return (Signs){"", ""};
    if (counts[MARK_ANCHORED_SIGN] > 0)
        return layout->sign_place == layout->whole ? (Signs){"", sign} : (Signs){sign, ""};
    if (counts[MARK_BRACKETS] > 0)
        return is_negative ? (Signs){"<", ">"} : (Signs){blank, blank};
    return (Signs){is_negative ? "-" : blank, ""};
}

static void draw(Picture picture, const Layout *layout, Buffer *places, bool is_negative,
                 Buffer *out)
{
    const char *blank = layout->counts[MARK_TRIM] > 0 ? "" : " ";
    size_t place_count = layout->whole + layout->counts[MARK_POINT] + layout->fraction;
    Signs signs = signs_of(layout, is_negative);
    bool follows_digit = false;
    Slice text;

    for (size_t place = 0; picture.rest.size > 0;) {
        Mark mark = take_mark(&picture, &text);

        if (mark <= MARK_POINT) {
            if (place == places->size) /* Postgres stops where the digits run out */
                return;
            char shown[] = {(char)places->data[place++], '\0'};

            follows_digit = shown[0] != ' ' && shown[0] != '.';
            buffer_append_text(out, shown[0] == ' ' ? blank : signs.before);
            buffer_append_text(out, shown[0] == ' ' ? "" : shown);
            signs.before = shown[0] == ' ' ? signs.before : "";
            buffer_append_text(out, place == place_count ? signs.after : "");
        } else if (mark == MARK_COMMA) {
            buffer_append_text(out, follows_digit ? "," : blank);
        } else if (mark == MARK_CURRENCY) {
            buffer_append_text(out, " ");
        } else if (mark >= MARK_MINUS && mark <= MARK_SIGN) {
            buffer_append_text(out, mark == (is_negative ? MARK_PLUS : MARK_MINUS) ? blank
                                    : is_negative                                  ? "-"
                                                                                   : "+");
        } else if (mark == MARK_ORDINAL && !is_negative && layout->counts[MARK_POINT] == 0 &&
                   ascii_is_digit(places->data[places->size - 1])) {
            picture_append_ordinal(places, text.data[0] == 'T');
            places->size -= 2;
            buffer_append(out, places->data + places->size, 2);
        } else if (mark == MARK_LITERAL) {
            buffer_append_slice(out, text);
        }
    }
}

bool number_picture_write(Slice picture, const Datum *value, Buffer *out, SqlError *err)
{
    Layout layout;
    Buffer spelled = {0};
    Buffer places = {0};
    bool is_valid = lay_out(picture, &layout, err) && spell(value, &layout, &spelled, err);

    if (is_valid) {
        Slice number = buffer_slice(&spelled);
        bool is_negative = scan_byte(&number, '-');

        fill_places(&layout, number, &places);
        draw((Picture){.rest = picture}, &layout, &places, is_negative, out);
        if (layout.counts[MARK_ORDINAL] > 0 && layout.counts[MARK_POINT] == 0 && !is_negative &&
            ascii_is_letter(places.data[places.size - 1]))
            is_valid = sql_fail(err, SQLSTATE_INVALID_TEXT, "only a finite number has an ordinal");
    }
    buffer_free(&spelled);
    buffer_free(&places);
    return is_valid;
}
