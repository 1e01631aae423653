/* A tsquery is sent as a tree: each operator, then its right operand, then its left one. */
#include "base/arena.h"
#include "base/scan.h"
#include "query/values/codec.h"
#include "query/values/lexeme.h"

enum {
    TERMS_MAX = 1024, /* with the brackets; this bounds every recursion here */
    DISTANCE_MAX = 16384,
    ITEM_LEXEME = 1,
    ITEM_OPERATOR = 2,
};

typedef enum {
    TERM_LEXEME,
    TERM_NOT,
    TERM_AND,
    TERM_OR,
    TERM_PHRASE,
} TermKind;

static const int priorities[] = {
    [TERM_LEXEME] = 5, [TERM_NOT] = 4, [TERM_PHRASE] = 3, [TERM_AND] = 2, [TERM_OR] = 1};

typedef struct Term Term;

struct Term {
    TermKind kind;
    const char *lexeme;
    uint8_t weights; /* a bit for each */
    bool is_prefix;
    uint16_t distance;
    Term *left; /* NULL for NOT */
    Term *right;
};

typedef struct {
    Arena arena;
    uint32_t count;
    uint32_t bracket_count;
} Tree;

/* NULL if there are too many. */
static Term *add_term(Tree *tree, Term term)
{
    if (++tree->count + tree->bracket_count > TERMS_MAX)
        return NULL;
    return memcpy(ARENA_NEW(&tree->arena, Term), &term, sizeof term);
}

static bool close_tree(Tree *tree, bool ok, SqlError *err)
{
    arena_free(&tree->arena);
    if (tree->count + tree->bracket_count > TERMS_MAX)
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a tsquery may have %d parts", TERMS_MAX);
    return ok;
}

static Term *take_lexeme(Tree *tree, Slice *text)
{
    Buffer lexeme = {0};
    Term term = {.kind = TERM_LEXEME};
    bool ok = lexeme_take(text, "!&|()<", &lexeme);
    unsigned weight;

    term.lexeme = arena_slice_text(&tree->arena, buffer_slice(&lexeme));
    buffer_free(&lexeme);
    for (bool has_more = scan_byte(text, ':'); has_more;) {
        if (lexeme_take_weight(text, &weight))
            term.weights |= (uint8_t)(1 << weight);
        else
            term.is_prefix |= has_more = scan_byte(text, '*');
    }
    return ok ? add_term(tree, term) : NULL;
}

static bool take_operator(Slice *text, Term *out)
{
    uint64_t distance = 1;

    if (scan_symbol(text, '&'))
        out->kind = TERM_AND;
    else if (scan_byte(text, '|'))
        out->kind = TERM_OR;
    else if (scan_byte(text, '<') &&
             (scan_byte(text, '-') || scan_unsigned(text, DISTANCE_MAX, &distance)) &&
             scan_byte(text, '>'))
        out->kind = TERM_PHRASE;
    out->distance = (uint16_t)distance;
    return out->kind != TERM_LEXEME;
}

static Term *take_terms(Tree *tree, Slice *text, int priority);

static Term *take_operand(Tree *tree, Slice *text)
{
    if (scan_symbol(text, '!')) {
        Term *term = add_term(tree, (Term){.kind = TERM_NOT});

        return term != NULL && (term->right = take_operand(tree, text)) != NULL ? term : NULL;
    }
    if (!scan_byte(text, '('))
        return take_lexeme(tree, text);
    Term *term = ++tree->bracket_count <= TERMS_MAX ? take_terms(tree, text, 0) : NULL;

    return scan_symbol(text, ')') ? term : NULL;
}

/* As long as the operators bind closer than `priority`. */
static Term *take_terms(Tree *tree, Slice *text, int priority)
{
    Term *term = take_operand(tree, text);

    while (term != NULL) {
        Slice rest = *text;
        Term next = {.left = term};

        if (!take_operator(&rest, &next) || priorities[next.kind] <= priority)
            break;
        *text = rest;
        next.right = take_terms(tree, text, priorities[next.kind]);
        term = next.right != NULL ? add_term(tree, next) : NULL;
    }
    return term;
}

static void append_term(Buffer *out, const Term *term)
{
    if (term == NULL)
        return;
    if (term->kind == TERM_LEXEME) {
        buffer_append(out, (uint8_t[]){ITEM_LEXEME, term->weights, term->is_prefix}, 3);
        buffer_append(out, term->lexeme, strlen(term->lexeme) + 1);
        return;
    }
    buffer_append(out, (uint8_t[]){ITEM_OPERATOR, (uint8_t)term->kind}, 2);
    if (term->kind == TERM_PHRASE)
        append_be16(out, term->distance);
    append_term(out, term->right);
    append_term(out, term->left);
}

bool encode_tsquery(const Coding *coding, Slice text)
{
    Tree tree = {0};
    const Term *root = NULL;
    bool ok = scan_end(&text) ||
              ((root = take_terms(&tree, &text, 0)) != NULL && scan_end(&text)) ||
              sql_fail(coding->err, SQLSTATE_SYNTAX_ERROR, "syntax error in tsquery");

    append_be32(coding->out, tree.count);
    append_term(coding->out, root);
    return close_tree(&tree, ok, coding->err);
}

static Term *read_term(Tree *tree, Reader *binary)
{
    uint8_t item = reader_u8(binary);
    uint8_t detail = reader_u8(binary);
    Term *term = add_term(tree, (Term){.kind = TERM_LEXEME, .weights = detail});

    if (term != NULL && item == ITEM_LEXEME) {
        term->is_prefix = reader_u8(binary) != 0;
        term->lexeme = reader_text(binary);
        return term;
    }
    if (term == NULL || item != ITEM_OPERATOR || detail < TERM_NOT || detail > TERM_PHRASE)
        return NULL;
    term->kind = detail;
    term->distance = detail == TERM_PHRASE ? reader_u16_be(binary) : 0;
    if ((term->right = read_term(tree, binary)) == NULL)
        return NULL;
    return detail == TERM_NOT || (term->left = read_term(tree, binary)) != NULL ? term : NULL;
}

static void print_lexeme(Buffer *out, const Term *term)
{
    lexeme_print(out, term->lexeme);
    buffer_append_text(out, term->is_prefix ? ":*" : term->weights != 0 ? ":" : "");
    for (int weight = 3; weight >= 0; weight--)
        if ((term->weights >> weight & 1) != 0)
            buffer_append_byte(out, (uint8_t)('D' - weight));
}

static void print_term(Buffer *out, const Term *term, int outer_priority)
{
    int priority = priorities[term->kind];

    if (term->kind == TERM_LEXEME) {
        print_lexeme(out, term);
        return;
    }
    buffer_append_text(out, priority < outer_priority ? "( " : "");
    if (term->left != NULL)
        print_term(out, term->left, priority);
    if (term->kind != TERM_PHRASE)
        buffer_append_text(out, term->kind == TERM_NOT   ? "!"
                                : term->kind == TERM_AND ? " & "
                                                         : " | ");
    else if (term->distance == 1)
        buffer_append_text(out, " <-> ");
    else
        buffer_printf(out, " <%d> ", term->distance);
    print_term(out, term->right, priority + (term->kind == TERM_PHRASE));
    buffer_append_text(out, priority < outer_priority ? " )" : "");
}

bool decode_tsquery(const Coding *coding, Reader *binary)
{
    Tree tree = {0};
    uint32_t count = reader_u32_be(binary);
    const Term *root = count > 0 ? read_term(&tree, binary) : NULL;

    if (root != NULL)
        print_term(coding->out, root, 0);
    return close_tree(&tree, (root != NULL || count == 0) && tree.count == count, coding->err);
}
