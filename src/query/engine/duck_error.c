#include "query/engine/duck_error.h"

#include "base/text.h"
#include "query/engine/protocol.h"

#define HINT_MARK "\x1f"
#define KIND_END " Error: "
#define OUR_KIND "Invalid Input" KIND_END

/* The first that matches counts. */
static const struct {
    const char *pattern; /* as text_matches takes it, of the first line */
    const char *state;
    const char *message; /* NULL for DuckDB's */
    const char *hint;
} rules[] = {
    {"INTERRUPT Error*", SQLSTATE_CANCELLED, "canceling statement due to user request", NULL},
    {"Out of Memory Error: failed to offload*", SQLSTATE_DISK_FULL,
     "the query needs more temporary files than its limit, which follows from --query-memory",
     "ask for less at once, or raise --query-memory"},
    {"Out of Memory Error*", SQLSTATE_OUT_OF_MEMORY, NULL, NULL},
    {"*Error: std::bad_alloc", SQLSTATE_OUT_OF_MEMORY, NULL, NULL},
    {"IO Error*No space left*", SQLSTATE_DISK_FULL,
     "the disk is too full for the query's "
     "temporary files",
     "make room in --cache-dir, or raise --query-memory"},
    {"IO Error*", SQLSTATE_IO_ERROR, NULL, NULL},
    {"Permission Error*", SQLSTATE_NO_PRIVILEGE, NULL, NULL},
    {"Conversion Error: Type *can't be cast*out of range*INT16", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "smallint out of range", NULL},
    {"Conversion Error: Type *can't be cast*out of range*INT32", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "integer out of range", NULL},
    {"Conversion Error: Type *can't be cast*out of range*INT64", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "bigint out of range", NULL},
    {"Out of Range Error: Overflow in * of INT16*", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "smallint out of range", NULL},
    {"Out of Range Error: Overflow in * of INT32*", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "integer out of range", NULL},
    {"Out of Range Error: Overflow in * of INT64*", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "bigint out of range", NULL},
    {"Conversion Error: Could not convert string*", SQLSTATE_INVALID_TEXT, NULL, NULL},
    {"Conversion Error: invalid * field format*", SQLSTATE_INVALID_DATETIME, NULL, NULL},
    {"Conversion Error: Could not cast value * to DECIMAL*", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "numeric field overflow", NULL},
    {"Conversion Error: Casting value * to type DECIMAL*", SQLSTATE_NUMBER_OUT_OF_RANGE,
     "numeric field overflow", NULL},
    {"Conversion Error: Failed to cast decimal*", SQLSTATE_NUMBER_OUT_OF_RANGE, NULL, NULL},
    {"Conversion Error: Type *can't be cast*", SQLSTATE_NUMBER_OUT_OF_RANGE, NULL, NULL},
    {"Conversion Error: *imestamp*", SQLSTATE_DATETIME_OVERFLOW, NULL, NULL},
    {"Conversion Error: *ate *range*", SQLSTATE_DATETIME_OVERFLOW, NULL, NULL},
    {"Conversion Error*", SQLSTATE_INVALID_TEXT, NULL, NULL},
    {"Out of Range Error: *imestamp*", SQLSTATE_DATETIME_OVERFLOW, NULL, NULL},
    {"Out of Range Error: *nterval*", SQLSTATE_DATETIME_OVERFLOW, NULL, NULL},
    {"Out of Range Error: Date*", SQLSTATE_DATETIME_OVERFLOW, NULL, NULL},
    {"Out of Range Error: Cannot create a string*", SQLSTATE_LIMIT_EXCEEDED, NULL, NULL},
    {"Out of Range Error*", SQLSTATE_NUMBER_OUT_OF_RANGE, NULL, NULL},
    {"Decimal Error*", SQLSTATE_NUMBER_OUT_OF_RANGE, NULL, NULL},
    {"Divide by Zero Error*", SQLSTATE_DIVISION_BY_ZERO, "division by zero", NULL},
    {OUR_KIND "More than one row returned*", SQLSTATE_CARDINALITY_VIOLATION,
     "more than one row returned by a subquery used as an expression", NULL},
    {OUR_KIND "Overflow in *", SQLSTATE_NUMBER_OUT_OF_RANGE, NULL, NULL},
    {OUR_KIND "missing *", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "unexpected )*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "trailing \\*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "invalid escape sequence*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "invalid character class*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "invalid perl operator*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "*repetition *", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {OUR_KIND "pattern too large*", SQLSTATE_INVALID_REGEX, NULL, NULL},
    {"*Error: Like pattern must not end with escape*", SQLSTATE_INVALID_ESCAPE,
     "LIKE pattern must not end with escape character", NULL},
    {"*Error: Invalid escape string*", SQLSTATE_INVALID_ESCAPE, "invalid escape string", NULL},
    {OUR_KIND "*.parquet*", SQLSTATE_DATA_CORRUPTED, NULL, NULL},
    {OUR_KIND "*", SQLSTATE_INVALID_PARAMETER, NULL, NULL},
    {"Binder Error: *GROUP BY clause*", SQLSTATE_GROUPING_ERROR, NULL, NULL},
    {"Binder Error: *aggregate*", SQLSTATE_GROUPING_ERROR, NULL, NULL},
    {"Binder Error: LIMIT/OFFSET cannot be negative*", SQLSTATE_INVALID_LIMIT, NULL, NULL},
    {"*Error: Max expression depth*", SQLSTATE_TOO_COMPLEX, "the query is nested too deeply", NULL},
    {"Parser Error: memory exhausted*", SQLSTATE_TOO_COMPLEX, "the query is nested too deeply",
     NULL},
    {"Binder Error*", SQLSTATE_NOT_SUPPORTED, NULL,
     "walberg's engine cannot run this form of query; try another"},
    {"Not implemented Error*", SQLSTATE_NOT_SUPPORTED, NULL, NULL},
    {"*", SQLSTATE_INTERNAL, NULL, NULL},
};

void duck_error_pack(const SqlError *error, Buffer *out)
{
    buffer_printf(out, "[%s] %s" HINT_MARK "%s" HINT_MARK, error->state, error->error.message,
                  error->error.hint);
}

/* Of a line that may have been cut anywhere, and may show bytes of any kind. */
static char *as_utf8(Buffer *out, const char *text, size_t size)
{
    out->size = 0;
    text_append_utf8(out, slice_make(text, MIN_OF(size, ERROR_TEXT_MAX - 1)));
    if (out->size >= ERROR_TEXT_MAX)
        for (out->size = ERROR_TEXT_MAX - 1; (out->data[out->size] & 0xC0) == 0x80;)
            out->size--;
    return buffer_text(out);
}

static bool is_ours(const char *text)
{
    return text[0] == '[' &&
           strspn(text + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == SQLSTATE_SIZE - 1 &&
           text_starts_with(text + SQLSTATE_SIZE, "] ");
}

static void unpack_ours(const char *text, Buffer *line, SqlError *err)
{
    char state[SQLSTATE_SIZE] = {0};
    const char *message = text + SQLSTATE_SIZE + 2;
    size_t size = strcspn(message, HINT_MARK);
    const char *hint = message + size + (message[size] != '\0');

    memcpy(state, text + 1, SQLSTATE_SIZE - 1);
    sql_error_format(err, state, "%s", as_utf8(line, message, size));
    error_hint(&err->error, "%s", as_utf8(line, hint, strcspn(hint, HINT_MARK)));
}

static void unpack_theirs(const char *line, uint64_t memory_bytes, SqlError *err)
{
    const char *kind_end = strstr(line, KIND_END);
    const char *cause = kind_end != NULL ? kind_end + strlen(KIND_END) : line;
    size_t i = 0;

    while (!text_matches(rules[i].pattern, line))
        i++;
    sql_error_format(err, rules[i].state, "%s", rules[i].message ? rules[i].message : cause);
    if (rules[i].hint != NULL)
        error_hint(&err->error, "%s", rules[i].hint);
    if (strcmp(err->state, SQLSTATE_OUT_OF_MEMORY) == 0)
        engine_fail_for_memory(memory_bytes, err);
}

bool duck_error_unpack(const char *text, uint64_t memory_bytes, SqlError *err)
{
    Buffer line = {0};

    if (text_starts_with(text, OUR_KIND) && is_ours(text + strlen(OUR_KIND)))
        unpack_ours(text + strlen(OUR_KIND), &line, err);
    else
        unpack_theirs(as_utf8(&line, text, strcspn(text, "\n")), memory_bytes, err);
    buffer_free(&line);
    return false;
}
