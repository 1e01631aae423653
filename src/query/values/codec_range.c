/* Ranges are brought to Postgres's normal form: those of whole numbers and dates are [a,b), and a
 * multirange's are in order and apart. A codec's detail is the oid of the bounds. */
#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "query/values/quoting.h"

enum {
    RANGE_EMPTY = 1,
    RANGE_INCLUDES = 2, /* for the lower bound; the upper one's is the next bit */
    RANGE_UNBOUNDED = 8,
    LOWER = 0,
    UPPER = 1,
};

typedef struct {
    bool is_bounded;
    bool is_included;
    Slice binary;
} Bound;

typedef struct {
    uint32_t subtype;
    bool is_empty;
    Bound bounds[2];
} Range;

typedef LIST(Range) Ranges;

static int64_t integer_of(Slice binary)
{
    Reader reader = reader_over(binary);

    return binary.size == 4 ? (int32_t)reader_u32_be(&reader) : (int64_t)reader_u64_be(&reader);
}

static int compare_values(uint32_t subtype, Slice a, Slice b)
{
    if (subtype == OID_NUMERIC)
        return numeric_binary_compare(a, b);
    return (integer_of(a) > integer_of(b)) - (integer_of(a) < integer_of(b));
}

/* A bound is a cut just before its value, or just after. */
static int compare_bounds(const Range *a, int a_side, const Range *b, int b_side)
{
    const Bound *left = &a->bounds[a_side];
    const Bound *right = &b->bounds[b_side];

    if (!left->is_bounded || !right->is_bounded)
        return (left->is_bounded ? 0 : 2 * a_side - 1) - (right->is_bounded ? 0 : 2 * b_side - 1);
    int order = compare_values(a->subtype, left->binary, right->binary);

    return order != 0 ? order : (left->is_included == a_side) - (right->is_included == b_side);
}

/* Up to a comma or a closing bracket that is not quoted. */
static bool take_bound_text(Slice *text, Buffer *out)
{
    bool is_quoted = false;

    while (text->size > 0 && (is_quoted || !ascii_is_among(text->data[0], ",)]"))) {
        uint8_t byte = scan_next(text);

        if (byte == '\\' && text->size > 0)
            buffer_append_byte(out, scan_next(text));
        else if (byte != '"' || (is_quoted && scan_byte(text, '"')))
            buffer_append_byte(out, byte);
        else
            is_quoted = !is_quoted;
    }
    return text->size > 0;
}

static bool take_bound(const Coding *coding, Slice *text, Arena *arena, Bound *out)
{
    Buffer plain = {0};
    Buffer binary = {0};

    out->is_bounded = !ascii_is_among(scan_peek(text), ",)]");
    bool ok =
        !out->is_bounded || (take_bound_text(text, &plain) &&
                             codec_encode(codec_of_oid(coding->codec->detail), buffer_slice(&plain),
                                          coding->style, &binary, coding->err));

    out->binary = arena_slice(arena, buffer_slice(&binary));
    buffer_free(&plain);
    buffer_free(&binary);
    return ok;
}

static bool make_half_open(Range *range, int side, Arena *arena, SqlError *err)
{
    Bound *bound = &range->bounds[side];
    int64_t most = bound->binary.size == 4 ? INT32_MAX : INT64_MAX;
    int64_t value = integer_of(bound->binary);

    if (!bound->is_bounded || bound->is_included != side ||
        (range->subtype == OID_DATE && (value == most || value == -most - 1)))
        return true;
    if (value == most)
        return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "%s out of range",
                        codec_of_oid(range->subtype)->name);
    uint64_t next = __builtin_bswap64((uint64_t)(value + 1));
    size_t size = bound->binary.size;

    bound->binary = arena_slice(arena, slice_make((uint8_t *)&next + sizeof next - size, size));
    bound->is_included = !bound->is_included;
    return true;
}

static bool normalise(Range *range, Arena *arena, SqlError *err)
{
    const Bound *bounds = range->bounds;
    uint32_t subtype = range->subtype;
    bool is_discrete = subtype == OID_INT4 || subtype == OID_INT8 || subtype == OID_DATE;

    if (bounds[LOWER].is_bounded && bounds[UPPER].is_bounded &&
        compare_values(subtype, bounds[LOWER].binary, bounds[UPPER].binary) > 0)
        return sql_fail(err, SQLSTATE_DATA_EXCEPTION,
                        "range lower bound must be less than or equal to range upper bound");
    if (is_discrete && compare_bounds(range, LOWER, range, UPPER) < 0 &&
        (!make_half_open(range, LOWER, arena, err) || !make_half_open(range, UPPER, arena, err)))
        return false;
    range->is_empty = compare_bounds(range, LOWER, range, UPPER) >= 0;
    return true;
}

static bool take_range(const Coding *coding, Slice *text, Arena *arena, Range *out)
{
    scan_spaces(text);
    *out = (Range){.subtype = coding->codec->detail, .is_empty = scan_word(text, "empty")};
    if (out->is_empty)
        return true;
    out->bounds[LOWER].is_included = scan_byte(text, '[');
    if ((!out->bounds[LOWER].is_included && !scan_byte(text, '(')) ||
        !take_bound(coding, text, arena, &out->bounds[LOWER]) || !scan_byte(text, ',') ||
        !take_bound(coding, text, arena, &out->bounds[UPPER]))
        return false;
    out->bounds[UPPER].is_included = scan_byte(text, ']');
    return (out->bounds[UPPER].is_included || scan_byte(text, ')')) &&
           normalise(out, arena, coding->err);
}

static void append_range(Buffer *out, const Range *range)
{
    size_t flags_at = out->size;

    buffer_append_byte(out, range->is_empty ? RANGE_EMPTY : 0);
    for (int side = LOWER; !range->is_empty && side <= UPPER; side++) {
        const Bound *bound = &range->bounds[side];
        int flag = !bound->is_bounded ? RANGE_UNBOUNDED : bound->is_included ? RANGE_INCLUDES : 0;

        out->data[flags_at] |= (uint8_t)(flag << side);
        if (bound->is_bounded) {
            append_be32(out, (uint32_t)bound->binary.size);
            buffer_append_slice(out, bound->binary);
        }
    }
}

bool encode_range(const Coding *coding, Slice text)
{
    Arena arena = {0};
    Range range;
    bool ok = take_range(coding, &text, &arena, &range) && scan_end(&text);

    if (ok)
        append_range(coding->out, &range);
    arena_free(&arena);
    return ok;
}

static bool take_ranges(const Coding *coding, Slice *text, Arena *arena, Ranges *out)
{
    if (!scan_symbol(text, '{'))
        return false;
    if (scan_symbol(text, '}'))
        return true;
    do {
        Range range;

        if (!take_range(coding, text, arena, &range))
            return false;
        if (!range.is_empty)
            LIST_PUSH(out, range);
    } while (scan_symbol(text, ','));
    return scan_byte(text, '}');
}

static int compare_starts(const void *a, const void *b)
{
    return compare_bounds(a, LOWER, b, LOWER);
}

static void merge(Ranges *ranges)
{
    size_t last = 0;

    if (ranges->count == 0)
        return;
    qsort(ranges->items, ranges->count, sizeof(Range), compare_starts);
    for (size_t i = 1; i < ranges->count; i++) {
        const Range *next = &ranges->items[i];

        if (compare_bounds(&ranges->items[last], UPPER, next, LOWER) < 0)
            ranges->items[++last] = *next;
        else if (compare_bounds(&ranges->items[last], UPPER, next, UPPER) < 0)
            ranges->items[last].bounds[UPPER] = next->bounds[UPPER];
    }
    ranges->count = last + 1;
}

bool encode_multirange(const Coding *coding, Slice text)
{
    Arena arena = {0};
    Ranges ranges = {0};
    bool ok = take_ranges(coding, &text, &arena, &ranges) && scan_end(&text);

    merge(&ranges);
    append_be32(coding->out, (uint32_t)ranges.count);
    for (size_t i = 0; i < ranges.count; i++) {
        size_t start = length_begin(coding->out);

        append_range(coding->out, &ranges.items[i]);
        length_end(coding->out, start);
    }
    free(ranges.items);
    arena_free(&arena);
    return ok;
}

static bool print_bound(const Coding *coding, Reader *binary, unsigned flags)
{
    size_t start = coding->out->size;

    if ((flags & RANGE_UNBOUNDED) != 0)
        return true;
    if (!codec_decode(codec_of_oid(coding->codec->detail),
                      reader_slice(binary, reader_u32_be(binary)), coding->style, coding->out,
                      coding->err))
        return false;
    quote_bound(coding->out, start);
    return true;
}

static bool includes(unsigned flags)
{
    return (flags & (RANGE_INCLUDES | RANGE_UNBOUNDED)) == RANGE_INCLUDES;
}

bool decode_range(const Coding *coding, Reader *binary)
{
    unsigned flags = reader_u8(binary);

    if ((flags & RANGE_EMPTY) != 0) {
        buffer_append_text(coding->out, "empty");
        return true;
    }
    buffer_append_byte(coding->out, includes(flags) ? '[' : '(');
    bool ok = print_bound(coding, binary, flags);

    buffer_append_byte(coding->out, ',');
    ok = ok && print_bound(coding, binary, flags >> UPPER);
    buffer_append_byte(coding->out, includes(flags >> UPPER) ? ']' : ')');
    return ok;
}

bool decode_multirange(const Coding *coding, Reader *binary)
{
    uint32_t count = reader_u32_be(binary);
    bool ok = true;

    buffer_append_byte(coding->out, '{');
    for (uint32_t i = 0; ok && i < count; i++) {
        Reader range = reader_over(reader_slice(binary, reader_u32_be(binary)));

        buffer_append_text(coding->out, i > 0 ? "," : "");
        ok = decode_range(coding, &range) && !range.failed && range.left == 0 &&
             codec_check_size(coding->out, coding->err);
    }
    buffer_append_byte(coding->out, '}');
    return ok;
}
