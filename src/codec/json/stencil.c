#include "codec/json/stencil.h"

#include "base/text.h"
#include "codec/json/word.h"

enum {
    NODE_COUNT_MAX = 1024,
    GAP_BYTES_MAX = 16384, /* all together */
    /* Where texts keep differing, only one in nine is tried and learned. */
    MISS_DEBT = 8,
    DEBT_MAX = 64,
};

/* One for each node. Its gap is what lies between the last value and its own. */
typedef struct {
    uint16_t gap_size;
    uint16_t name_start; /* within the gap; 0 if it has no name */
    uint16_t name_size;
    uint16_t count; /* these three are of an array or an object, whose own value is empty */
    uint16_t span;
    uint16_t kind; /* DATUM_NULL for any plain value */
} Step;

struct Stencil {
    size_t step_count;
    size_t tail_size; /* the gap after the last value */
    Step steps[];     /* and then the gaps' bytes */
};

static inline bool is_same(const uint8_t *a, const uint8_t *b, size_t size)
{
    if (size < 8) {
        while (size > 0 && a[size - 1] == b[size - 1])
            size--;
        return size == 0;
    }
    uint64_t differences = json_load(a + size - 8) ^ json_load(b + size - 8);

    for (size_t at = 0; at < size - 8; at += 8)
        differences |= json_load(a + at) ^ json_load(b + at);
    return differences == 0;
}

/* Up to a quote, a backslash, a control character, or a byte that is not ASCII. */
static inline const uint8_t *skip_plain(const uint8_t *at, const uint8_t *end)
{
    for (; end - at >= 8; at += 8) {
        uint64_t bytes = json_load(at);
        /* The first xor makes the quote 0x20, and leaves the control characters below it. */
        uint64_t others = (((bytes ^ EACH_BYTE(0x02)) - EACH_BYTE(0x21)) |
                           ((bytes ^ EACH_BYTE('\\')) - EACH_BYTE(0x01)) | bytes) &
                          EACH_BYTE(0x80);

        if (others != 0)
            return at + __builtin_ctzll(others) / 8;
    }
    while (at < end && *at >= ' ' && *at < 0x80 && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* 0 for \u, which is left to the parser with those that are no escapes. */
static uint8_t unescape(uint8_t letter)
{
    static const uint8_t meanings[UINT8_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

    return meanings[letter];
}

/* For one with escapes, or that is not ASCII. It is copied to `texts`. */
static const uint8_t *read_odd_string(const uint8_t *at, const uint8_t *end, Buffer *texts,
                                      Datum *out)
{
    /* The first makes room for all that can follow, so none moves. */
    uint8_t *start = buffer_reserve(texts, (size_t)(end - at));
    uint8_t *next = start;
    uint8_t seen = 0;

    for (; at < end && *at != '"'; at++) {
        uint8_t byte = *at;

        if (byte < ' ' || (byte == '\\' && (++at == end || (byte = unescape(*at)) == 0)))
            return NULL;
        *next++ = byte;
        seen |= byte;
    }
    out->text = slice_make(start, (size_t)(next - start));
    texts->size += out->text.size;
    return at < end && (seen < 0x80 || text_is_utf8(out->text)) ? at + 1 : NULL;
}

/* Returns where it ends, or NULL. */
SPECIALISED const uint8_t *read_plain(const uint8_t *at, const uint8_t *end, Buffer *texts,
                                      Datum *out)
{
    if (at == end)
        return NULL;
    if (*at != '"')
        return json_read_word(at, end, out);
    const uint8_t *stop = skip_plain(++at, end);

    out->kind = DATUM_STRING;
    if (UNLIKELY(stop == end || *stop != '"'))
        return read_odd_string(at, end, texts, out);
    out->text = slice_make(at, (size_t)(stop - at));
    return stop + 1;
}

static bool apply(const Stencil *stencil, Slice text, Document *document)
{
    const Step *last = stencil->steps + stencil->step_count;
    const uint8_t *gap = (const uint8_t *)last;
    const uint8_t *at = text.data;
    const uint8_t *end = text.data + text.size;
    Datum *node = document->nodes.items;

    /* A document's room never shrinks while it keeps its stencils. */
    CHECK(stencil->step_count <= document->nodes.capacity);
    for (const Step *step = stencil->steps; step < last; step++, node++) {
        size_t gap_size = step->gap_size;

        if ((size_t)(end - at) < gap_size || !is_same(at, gap, gap_size))
            return false;
        node->name =
            slice_make(step->name_start != 0 ? at + step->name_start : NULL, step->name_size);
        node->span = step->span;
        at += gap_size;
        gap += gap_size;
        if (step->kind != DATUM_NULL) {
            node->kind = step->kind;
            node->text = (Slice){0};
            node->count = step->count;
        } else if ((at = read_plain(at, end, &document->texts, node)) == NULL) {
            return false;
        }
    }
    return (size_t)(end - at) == stencil->tail_size && is_same(at, gap, stencil->tail_size);
}

static void put_first(Document *document, size_t from)
{
    Stencil *stencil = document->stencils[from];

    for (; from > 0; from--)
        document->stencils[from] = document->stencils[from - 1];
    document->stencils[0] = stencil;
}

bool stencil_read(Slice text, Document *document)
{
    if (document->stencil_debt > DEBT_MAX || text.size == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(document->stencils) && document->stencils[i] != NULL; i++) {
        if (apply(document->stencils[i], text, document)) {
            document->nodes.count = document->stencils[i]->step_count;
            document->stencil_debt -= document->stencil_debt > 0;
            put_first(document, i);
            return true;
        }
        document->texts.size = 0;
    }
    return false;
}

static const uint8_t *skip_among(const uint8_t *at, const uint8_t *end, const char *bytes)
{
    while (at < end && *at != '\0' && strchr(bytes, *at) != NULL)
        at++;
    return at;
}

/* Moves `*next` past the node's gap. It fails where the tree does not show the text as it is: for a
 * name that had escapes, or that came twice. */
static bool cut_gap(const Datum *node, const uint8_t **next, const uint8_t *end, Step *out)
{
    const uint8_t *start = *next;
    const uint8_t *at = skip_among(start, end, " \t\r\n,]}");
    bool has_members = node->kind == DATUM_ARRAY || node->kind == DATUM_OBJECT;

    *out = (Step){.span = (uint16_t)node->span, .kind = DATUM_NULL};
    if (node->name.data != NULL) {
        if (at == end || node->name.data != at + 1)
            return false;
        out->name_start = (uint16_t)(at + 1 - start);
        out->name_size = (uint16_t)node->name.size;
        at = skip_among(at + node->name.size + 2, end, " \t\r\n:");
    }
    if (has_members) {
        if (at == end || *at++ != (node->kind == DATUM_ARRAY ? '[' : '{'))
            return false;
        out->kind = (uint16_t)node->kind;
        out->count = (uint16_t)node->count;
    }
    out->gap_size = (uint16_t)(at - start);
    *next = at;
    return at - start <= GAP_BYTES_MAX;
}

/* `out` is to hold the stencil, with its gaps. */
static bool cut(Slice text, const Document *document, Buffer *out, Buffer *scratch)
{
    size_t count = document->nodes.count;
    size_t head_size = sizeof(Stencil) + count * sizeof(Step);
    const uint8_t *at = text.data;
    const uint8_t *end = text.data + text.size;

    buffer_extend(out, head_size);
    for (size_t i = 0; i < count; i++) {
        Step step;
        Datum value;

        if (!cut_gap(&document->nodes.items[i], &at, end, &step))
            return false;
        ((Stencil *)out->data)->steps[i] = step;
        buffer_append(out, at - step.gap_size, step.gap_size);
        if (out->size - head_size > GAP_BYTES_MAX ||
            (step.kind == DATUM_NULL && (at = read_plain(at, end, scratch, &value)) == NULL))
            return false;
    }
    if (end - at > GAP_BYTES_MAX)
        return false;
    buffer_append(out, at, (size_t)(end - at));
    ((Stencil *)out->data)->step_count = count;
    ((Stencil *)out->data)->tail_size = (size_t)(end - at);
    return true;
}

void stencil_learn(Slice text, Document *document)
{
    const size_t oldest = COUNT_OF(document->stencils) - 1;
    Buffer stencil = {0};
    Buffer scratch = {0};

    if (document->stencil_debt > DEBT_MAX) {
        document->stencil_debt--;
        return;
    }
    document->stencil_debt += MISS_DEBT;
    if (document->nodes.count <= NODE_COUNT_MAX && cut(text, document, &stencil, &scratch)) {
        free(document->stencils[oldest]);
        document->stencils[oldest] = (Stencil *)stencil.data;
        put_first(document, oldest);
    } else {
        buffer_free(&stencil);
    }
    buffer_free(&scratch);
}
