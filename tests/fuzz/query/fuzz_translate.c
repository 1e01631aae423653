/* Any statement is translated or refused, and outside quotes its translation is only our own text.
 */
#include "base/text.h"
#include "query/sql/parse.h"
#include "query/sql/translate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t size_max, unsigned seed);

/* A few whole words, and what follows an opening parenthesis counts as one up to its end. */
static Slice pick_words(Slice text, unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % (text.size + 1);
    int words = rand_r(seed) % 3 + 1;
    int depth = 0;

    while (start > 0 && text.data[start - 1] != ' ' && text.data[start - 1] != '(')
        start--;
    size_t end = start;

    for (; end < text.size; end++) {
        depth += (text.data[end] == '(') - (text.data[end] == ')');
        if (depth < 0 ||
            (depth == 0 && (text.data[end] == ' ' || text.data[end] == ',') && --words == 0))
            break;
    }
    return slice_make(text.data + start, end - start);
}

/* The parser is not instrumented, so changes to single bytes seldom get past it. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t size_max, unsigned seed)
{
    Slice old = pick_words(slice_make(first, first_size), &seed);
    Slice new = pick_words(slice_make(second, second_size), &seed);
    size_t before = (size_t)(old.data - first);
    size_t after = first_size - before - old.size;

    if (before + new.size + after > size_max)
        return 0;
    memcpy(out, first, before);
    memcpy(out + before, new.data, new.size);
    memcpy(out + before + new.size, old.data + old.size, after);
    return before + new.size + after;
}

static const char *const labels[] = {"sad", "it's; ok"};
static const BaseType mood = {
    OID_FIRST_USER, OID_FIRST_USER + 1, "public", "mood", "mood", 4, 'E', FORM_TEXT,
    labels,         COUNT_OF(labels)};

static const Relation *table(void)
{
    static RelationColumn columns[8];
    static const Relation relation = {OID_FIRST_USER + 2, "public", "t", NULL, columns,
                                      COUNT_OF(columns)};

    columns[0] = (RelationColumn){"i", sql_type(OID_INT4), {.kind = TYPE_INT}, true, 1};
    columns[1] =
        (RelationColumn){"d", sql_type(OID_NUMERIC), .stored = {TYPE_DECIMAL, 12, .scale = 2}};
    columns[2] = (RelationColumn){"n", sql_type(OID_NUMERIC), .stored.kind = TYPE_STRING};
    columns[3] = (RelationColumn){"x", sql_type(OID_TEXT), .stored.kind = TYPE_STRING};
    columns[4] = (RelationColumn){"z", sql_type(OID_TIMESTAMPTZ), .stored.kind = TYPE_TIMESTAMPTZ};
    columns[5] = (RelationColumn){"j", sql_type(OID_JSONB), .stored.kind = TYPE_STRING};
    columns[6] = (RelationColumn){"m", {.base = &mood, .modifier = -1}, .stored.kind = TYPE_STRING};
    columns[7] =
        (RelationColumn){"a", columns[0].type, .stored = {.kind = TYPE_INT, .is_list = true}};
    columns[7].type.is_array = true;
    return &relation;
}

static bool find_relation(void *context, const char *schema, const char *name, const Relation **out,
                          SqlError *err)
{
    static const Relation view = {OID_FIRST_USER + 3, "public", "v",
                                  .definition = "select i, sum(d) as s from t group by 1"};
    static const Relation loop = {OID_FIRST_USER + 4, "public", "loop", .definition = "table loop"};

    (void)context, (void)err;
    *out = !text_equal(schema, "public") ? NULL
           : text_equal(name, "t")       ? table()
           : text_equal(name, "v")       ? &view
           : text_equal(name, "loop")    ? &loop
                                         : NULL;
    return true;
}

static bool find_type(void *context, const char *schema, const char *name, uint32_t oid,
                      const BaseType **out, SqlError *err)
{
    (void)context, (void)schema, (void)err;
    *out = text_equal(name, mood.name) || oid == mood.oid || oid == mood.array_oid ? &mood : NULL;
    return true;
}

static void check_text(const char *sql)
{
    bool quoted = false;
    int depth = 0;

    for (const char *at = sql; *at != '\0'; at++) {
        quoted ^= *at == '\'';
        if (quoted)
            continue;
        depth += (*at == '(') - (*at == ')');
        CHECK(depth >= 0 && *at >= ' ' && *at <= '~' && strchr(";\"$\\", *at) == NULL);
        CHECK(!text_starts_with(at, "--") && !text_starts_with(at, "/*"));
    }
    CHECK(!quoted && depth == 0);
}

static void translate(const Tree *select, bool describes, Arena *arena)
{
    static const Parameter parameters[] = {{0, "'); --$1"}, {OID_INT4, "-7"}, {0, NULL}};
    static const Setting settings[] = {{"server_version", "15.0"}, {"x.y", "$9'"}};
    static const char *const path[] = {"public", "$3'"};
    const TranslateRequest request = {
        .names = &(Names){NULL, find_relation, find_type},
        .session = &(SessionFacts){"o'$2", "lake", 1, path, COUNT_OF(path), settings,
                                   COUNT_OF(settings), .server_start_us = 0},
        .parameters = parameters,
        .parameter_count = COUNT_OF(parameters),
        .describes = describes,
    };
    Translation translation;
    SqlError err;

    if (sql_translate(select, &request, arena, &translation, &err))
        check_text(translation.sql);
    else
        CHECK(strlen(err.state) == SQLSTATE_SIZE - 1 && err.error.message[0] != '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_slice_text(&arena, slice_make(data, size));
    Script script;
    SqlError err;

    if (text_is_utf8(slice_of_text(text)) && script_parse(text, &script, &err)) {
        for (size_t i = 0; i < script.count; i++)
            translate(script_statement(&script, i), size % 2 == 0, &arena);
        script_free(&script);
    }
    arena_free(&arena);
    return 0;
}
