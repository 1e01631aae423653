/* A shape is a list of numbers in brackets of some kind. A codec's detail is how many there are, or
 * 0 for any number of points. */
#include <math.h>

#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "row/print.h"

enum {
    BRACKETS_MAX = 3
};

typedef LIST(double) Numbers;

static bool is_in_number(int byte)
{
    return ascii_is_digit(byte) || ascii_is_letter(byte) || ascii_is_among(byte, "+-.");
}

static bool parse_numbers(const Coding *coding, Slice text, Numbers *out)
{
    static const char openers[] = "([{<";
    char closers[BRACKETS_MAX];
    size_t depth = 0;

    do {
        double number;

        while (!scan_end(&text) && depth < BRACKETS_MAX && ascii_is_among(text.data[0], openers))
            closers[depth++] = ")]}>"[strchr(openers, scan_next(&text)) - openers];
        if (!input_double(scan_while(&text, is_in_number), coding->codec->name, &number,
                          coding->err))
            return false;
        LIST_PUSH(out, number);
        while (depth > 0 && scan_symbol(&text, closers[depth - 1]))
            depth--;
    } while (scan_symbol(&text, ','));
    return depth == 0 && text.size == 0;
}

/* NaN is the greatest. */
static void put_greater_first(double *a, double *b)
{
    double first = *a;

    if (first < *b || isnan(*b)) {
        *a = *b;
        *b = first;
    }
}

/* Turns two points into A, B and C of Ax + By + C = 0. */
static bool join_points(double *n)
{
    bool is_upright = n[0] == n[2];
    double slope = is_upright ? 0 : (n[1] - n[3]) / (n[0] - n[2]) + 0.0;
    double constant = is_upright ? n[0] : n[1] - slope * n[0];
    bool is_line = !is_upright || n[1] != n[3];

    n[0] = is_upright ? -1 : slope;
    n[1] = is_upright ? 0 : -1;
    n[2] = constant + 0.0;
    return is_line;
}

/* Brings them into Postgres's order, and returns whether they make such a shape. */
static bool settle(const Codec *codec, Numbers *numbers)
{
    double *n = numbers->items;

    if (codec->oid == OID_LINE && numbers->count == 4 && join_points(n))
        numbers->count = 3;
    if (codec->detail == 0 || numbers->count != codec->detail)
        return codec->detail == 0 && numbers->count % 2 == 0;
    if (codec->oid == OID_BOX) {
        put_greater_first(&n[0], &n[2]);
        put_greater_first(&n[1], &n[3]);
    }
    if (codec->oid == OID_LINE)
        return n[0] != 0 || n[1] != 0;
    return codec->oid != OID_CIRCLE || !(n[2] < 0);
}

bool encode_shape(const Coding *coding, Slice text)
{
    Numbers numbers = {0};
    bool ok = parse_numbers(coding, text, &numbers) && settle(coding->codec, &numbers);

    if (coding->codec->oid == OID_PATH) /* whether it is closed */
        buffer_append_byte(coding->out, !scan_symbol(&text, '['));
    if (coding->codec->detail == 0)
        append_be32(coding->out, (uint32_t)(numbers.count / 2));
    for (size_t i = 0; i < numbers.count; i++)
        append_be_double(coding->out, numbers.items[i]);
    free(numbers.items);
    return ok;
}

/* Each # in `pattern` stands for a number. */
static void print_pattern(const Coding *coding, Reader *binary, const char *pattern)
{
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '#')
            print_double(coding->out, reader_be_double(binary), coding->style->extra_float_digits);
        else
            buffer_append_byte(coding->out, (uint8_t)*pattern);
    }
}

static const char *pattern_of(uint32_t oid)
{
    switch (oid) {
    case OID_POINT:
        return "(#,#)";
    case OID_LSEG:
        return "[(#,#),(#,#)]";
    case OID_BOX:
        return "(#,#),(#,#)";
    case OID_LINE:
        return "{#,#,#}";
    case OID_CIRCLE:
        return "<(#,#),#>";
    default:
        UNREACHABLE();
    }
}

bool decode_shape(const Coding *coding, Reader *binary)
{
    if (coding->codec->detail != 0) {
        print_pattern(coding, binary, pattern_of(coding->codec->oid));
        return true;
    }
    bool is_closed = coding->codec->oid == OID_POLYGON || reader_u8(binary) != 0;
    uint32_t count = reader_u32_be(binary);

    buffer_append_byte(coding->out, is_closed ? '(' : '[');
    for (uint32_t i = 0; i < count && !binary->failed; i++)
        print_pattern(coding, binary, i > 0 ? ",(#,#)" : "(#,#)");
    buffer_append_byte(coding->out, is_closed ? ')' : ']');
    return count > 0;
}
