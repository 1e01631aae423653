/* Lexemes are in order and come once, and so are the positions of each. */
#include "base/arena.h"
#include "base/scan.h"
#include "query/values/codec.h"
#include "query/values/lexeme.h"
#include "row/print.h"

enum {
    POSITION_BITS = 14, /* the weight is above them */
    POSITION_MAX = (1 << POSITION_BITS) - 1,
    POSITIONS_MAX = 256,
};

typedef struct {
    Slice lexeme;
    unsigned position; /* 0 for none */
    unsigned weight;
} Mention;

typedef LIST(Mention) Mentions;

static bool take_positions(Slice *text, Mention mention, Mentions *out)
{
    do {
        uint64_t position;

        if (!scan_unsigned(text, INT32_MAX, &position) || position == 0)
            return false;
        mention.position = (unsigned)MIN_OF(position, POSITION_MAX);
        if (!lexeme_take_weight(text, &mention.weight))
            mention.weight = 0;
        LIST_PUSH(out, mention);
    } while (scan_byte(text, ','));
    return text->size == 0 || ascii_is_space(text->data[0]);
}

static bool parse_mentions(Slice text, Arena *arena, Mentions *out)
{
    Buffer lexeme = {0};
    bool ok = true;

    for (; ok && !scan_end(&text); lexeme.size = 0) {
        ok = lexeme_take(&text, "", &lexeme);
        Mention mention = {.lexeme = arena_slice(arena, buffer_slice(&lexeme))};

        LIST_PUSH(out, mention);
        ok = ok && (!scan_byte(&text, ':') || take_positions(&text, mention, out));
    }
    buffer_free(&lexeme);
    return ok;
}

/* At one position the greatest weight comes first. */
static int compare_mentions(const void *left, const void *right)
{
    const Mention *a = left;
    const Mention *b = right;
    int order = slice_compare(a->lexeme, b->lexeme);

    if (order != 0)
        return order;
    return a->position != b->position ? (int)a->position - (int)b->position
                                      : (int)b->weight - (int)a->weight;
}

/* Returns how many of the mentions are of that lexeme. */
static size_t append_lexeme(Buffer *out, const Mention *mentions, size_t count)
{
    uint16_t positions[POSITIONS_MAX];
    uint16_t kept = 0;
    size_t used = 1; /* the first has no position */

    for (; used < count && slice_equal(mentions[used].lexeme, mentions[0].lexeme); used++)
        if (mentions[used].position != mentions[used - 1].position && kept < POSITIONS_MAX)
            positions[kept++] =
                (uint16_t)(mentions[used].weight << POSITION_BITS | mentions[used].position);
    buffer_append_slice(out, mentions[0].lexeme);
    buffer_append_byte(out, '\0');
    append_be16(out, kept);
    for (size_t i = 0; i < kept; i++)
        append_be16(out, positions[i]);
    return used;
}

bool encode_tsvector(const Coding *coding, Slice text)
{
    Arena arena = {0};
    Mentions mentions = {0};
    size_t count_at = coding->out->size;
    uint32_t count = 0;
    bool ok = parse_mentions(text, &arena, &mentions);

    if (mentions.count > 0)
        qsort(mentions.items, mentions.count, sizeof(Mention), compare_mentions);
    append_be32(coding->out, 0);
    for (size_t i = 0; i < mentions.count; count++)
        i += append_lexeme(coding->out, mentions.items + i, mentions.count - i);
    store_be32(coding->out->data + count_at, count);
    free(mentions.items);
    arena_free(&arena);
    return ok || sql_fail(coding->err, SQLSTATE_SYNTAX_ERROR, "syntax error in tsvector");
}

bool decode_tsvector(const Coding *coding, Reader *binary)
{
    static const char *const weights[] = {"", "C", "B", "A"};
    uint32_t count = reader_u32_be(binary);

    for (uint32_t i = 0; i < count && !binary->failed; i++) {
        buffer_append_text(coding->out, i > 0 ? " " : "");
        lexeme_print(coding->out, reader_text(binary));
        for (unsigned j = 0, end = reader_u16_be(binary); j < end && !binary->failed; j++) {
            uint16_t position = reader_u16_be(binary);

            buffer_append_byte(coding->out, j == 0 ? ':' : ',');
            print_integer(coding->out, position & POSITION_MAX);
            buffer_append_text(coding->out, weights[position >> POSITION_BITS]);
        }
    }
    return true;
}
