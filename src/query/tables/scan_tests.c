#include "query/tables/scan_tests.h"

#include <math.h>

#include "base/log.h"
#include "base/reader.h"
#include "query/tables/duck_text.h"
#include "store/file_location.h"

enum {
    /* DuckDB skips a local file by its footer. Of fewer, that costs less than a query to the
     * engine.
     */
    LOCAL_FILES_MIN = 4,
    BOUND_VALUES_MAX = 1000,
};

/* A bound that is worked out. */
typedef struct {
    size_t scan;
    ColumnTest test;
    TestValue *values;
    bool is_known;
} Question;

typedef LIST(Question) Questions;

static bool is_worth_pruning(const MomentTable *table)
{
    if (table->snapshot == NULL)
        return false;
    int64_t files_min = file_location_is_local(table->version->location) ? LOCAL_FILES_MIN : 1;

    return table->snapshot->file_count < 0 || table->snapshot->file_count >= files_min;
}

/* The text of a whole number in the lake's unit, or of a double; or the bytes. */
static void append_value(Buffer *sql, Type type, const char *value)
{
    static const char *const forms[TYPE_BINARY + 1][2] = {
        [TYPE_BOOLEAN] = {"CAST(", " AS INTEGER)"},
        [TYPE_FLOAT] = {"CAST(", " AS DOUBLE)"},
        [TYPE_DATE] = {"", " - DATE '1970-01-01'"},
        [TYPE_TIME] = {"epoch_us(", ")"},
        [TYPE_TIMESTAMP] = {"epoch_us(", ")"},
        [TYPE_TIMESTAMPTZ] = {"epoch_us(", ")"},
        [TYPE_UUID] = {"unhex(replace(CAST(", " AS VARCHAR), '-', ''))"},
    };
    const char *const *form = forms[type.kind];
    bool is_binary = type.kind == TYPE_BINARY || type.kind == TYPE_UUID;

    buffer_printf(sql, "%s%sCAST(%s AS ", is_binary ? "" : "encode(CAST(", form[0] ? form[0] : "",
                  value);
    duck_append_type(sql, type);
    buffer_printf(sql, ")%s%s, ", form[1] ? form[1] : "", is_binary ? "" : " AS VARCHAR))");
}

static void ask(const Scan *scan, size_t index, Arena *arena, Questions *questions, Buffer *sql)
{
    static const TestKind kinds[] = {[BOUND_AT_LEAST] = TEST_AT_LEAST,
                                     [BOUND_AT_MOST] = TEST_AT_MOST,
                                     [BOUND_ONE_OF] = TEST_ONE_OF};
    const MomentTable *table = (const MomentTable *)scan->relation;

    for (size_t i = 0; is_worth_pruning(table) && i < scan->bound_count; i++) {
        const Bound *bound = &scan->bounds[i];
        const TableColumn *column = &table->columns.items[bound->column];

        if (column->shape != SHAPE_PLAIN || bound->value_count == 0 ||
            bound->value_count > BOUND_VALUES_MAX)
            continue;
        TestValue *values = ARENA_ARRAY(arena, TestValue, bound->value_count);
        ColumnTest test = {column, kinds[bound->kind], values, bound->value_count};

        LIST_PUSH(questions, (Question){index, test, values, true});
        for (size_t value = 0; value < bound->value_count; value++)
            append_value(sql, column->type, bound->values[value]);
    }
}

/* A decimal has as many digits after its point as its column, so the point is passed over. */
static bool parse_number(const char *text, Int128 *out)
{
    bool is_negative = *text == '-';

    *out = 0;
    for (const char *at = text + is_negative; *at != '\0'; at++) {
        if (*at == '.')
            continue;
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, *at - '0', out))
            return false;
    }
    *out = is_negative ? -*out : *out;
    return *text != '\0';
}

static bool parse_value(Slice message, TypeKind kind, Arena *arena, TestValue *out)
{
    Reader row = reader_over(message);
    char *end;

    reader_slice(&row,
                 1 + sizeof(uint32_t) + sizeof(uint16_t)); /* type, length, count of columns */
    out->bytes = arena_slice(arena, reader_slice(&row, reader_u32_be(&row)));
    const char *text = (const char *)out->bytes.data;

    if (row.failed) /* as by the length of a NULL */
        return false;
    if (kind != TYPE_FLOAT && kind != TYPE_DOUBLE)
        return kind == TYPE_STRING || kind == TYPE_BINARY || kind == TYPE_UUID ||
               parse_number(text, &out->number);
    out->real = strtod(text, &end);
    return end != text && *end == '\0' && !isnan(out->real);
}

static bool take_answers(Rows *rows, const Interrupt *interrupt, const Questions *questions,
                         Arena *arena, SqlError *err)
{
    Slice message;

    for (size_t i = 0; i < questions->count; i++) {
        Question *question = &questions->items[i];

        for (size_t value = 0; value < question->test.value_count; value++) {
            if (!rows_next(rows, interrupt, &message, err))
                return false;
            question->is_known &= parse_value(message, question->test.column->type.kind, arena,
                                              &question->values[value]);
        }
    }
    /* The last row asked for is NULL. Taking the end too leaves the worker free at once. */
    while (rows_next(rows, interrupt, &message, err))
        if (message.size == 0)
            return true;
    return false;
}

static void hand_out(const Questions *questions, Arena *arena, ColumnTests *out)
{
    ColumnTest *tests = ARENA_ARRAY(arena, ColumnTest, questions->count);

    for (size_t i = 0; i < questions->count; i++) {
        const Question *question = &questions->items[i];

        if (!question->is_known)
            continue;
        if (out[question->scan].count++ == 0)
            out[question->scan].items = tests;
        *tests++ = question->test;
    }
}

bool scan_tests_evaluate(Engine *engine, const Translation *translation, const ValueStyle *style,
                         const Interrupt *interrupt, Arena *arena, ColumnTests *out, SqlError *err)
{
    Questions questions = {0};
    Buffer sql = {0};
    Rows *rows = NULL;

    buffer_append_text(&sql, "SELECT unnest([");
    for (size_t i = 0; i < translation->scan_count; i++)
        ask(&translation->scans[i], i, arena, &questions, &sql);
    buffer_append_text(&sql, "NULL])");
    Output bytes = {sql_type(OID_BYTEA), .binary = true};
    EngineQuery query = {buffer_text(&sql), &bytes, 1, .style = *style};
    bool ok = questions.count == 0 || (engine_run(engine, &query, interrupt, &rows, err) &&
                                       take_answers(rows, interrupt, &questions, arena, err));

    /* The query itself will say what is wrong with a value, if it ever comes to use it. */
    if (ok)
        hand_out(&questions, arena, out);
    else
        log_debug("no files are skipped, as a bound failed: %s", err->error.message);
    rows_close(rows);
    free(questions.items);
    buffer_free(&sql);
    return ok || interrupt_check(interrupt, err);
}
