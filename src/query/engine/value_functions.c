#include "query/engine/value_functions.h"

#include "query/values/input.h"
#include "query/values/output.h"
#include "row/calendar.h"

/* (state, message) */
static bool fail(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    (void)result;
    return sql_fail(err, arena_slice_text(call->arena, arguments[0].bytes), "%s",
                    arena_slice_text(call->arena, arguments[1].bytes));
}

/* (value, oid) */
static bool print(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    (void)result;
    (void)err;
    value_append_text(call->out, &arguments[0], (uint32_t)arguments[1].integer, call->style);
    return true;
}

static bool read_form(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    return value_read(*(const Form *)call->detail, arguments[0].bytes, call->style, result, err);
}

static bool read_bytea(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    (void)result;
    return value_read_bytea(arguments[0].bytes, call->out, err);
}

/* (text, oid) */
static bool read_text(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    (void)result;
    return value_normalise((uint32_t)arguments[1].integer, arguments[0].bytes, call->style,
                           call->out, err);
}

/* (text, the elements' oid) */
static bool read_array(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    return value_read_array(arguments[0].bytes, (uint32_t)arguments[1].integer, call->arena, result,
                            err);
}

static bool inet_key(const Invocation *call, const Datum *arguments, Datum *result, SqlError *err)
{
    (void)result;
    return value_inet_key(arguments[0].bytes, call->out, err);
}

static bool is_finite(int64_t instant_us)
{
    return instant_us > -TIMESTAMP_INFINITY && instant_us < TIMESTAMP_INFINITY;
}

/* From UTC to the session's clocks, or back. */
static bool shift(const Zone *zone, bool to_local, const int64_t *from, size_t count,
                  Vector *result, SqlError *err)
{
    int64_t *to = result->data;

    memcpy(to, from, count * sizeof *to);
    if (zone_is_utc(zone))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (vector_is_null(result, i) || !is_finite(from[i]))
            continue;
        int64_t seconds = floor_divide(from[i], SECOND_US);
        int32_t change = to_local ? zone_offset_at(zone, seconds)->seconds
                                  : -zone_offset_of_local(zone, seconds);

        if (__builtin_add_overflow(from[i], change * SECOND_US, &to[i]) || !is_finite(to[i]))
            return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "timestamp out of range");
    }
    return true;
}

static bool local(const Invocation *call, const Vector *arguments, size_t count, Vector *result,
                  SqlError *err)
{
    return shift(&call->style->zone, true, arguments[0].data, count, result, err);
}

static bool instant(const Invocation *call, const Vector *arguments, size_t count, Vector *result,
                    SqlError *err)
{
    return shift(&call->style->zone, false, arguments[0].data, count, result, err);
}

#define READER(name, type, form)                                                  \
    {                                                                             \
        "wb_in_" name, "VARCHAR", type, .row = read_form, .detail = &(const Form) \
        {                                                                         \
            form                                                                  \
        }                                                                         \
    }

static const Function functions[] = {
    {"wb_fail", "VARCHAR,VARCHAR", "VARCHAR", .row = fail},
    {"wb_text", "ANY,BIGINT", "VARCHAR", .row = print, .takes_any_value = true},
    READER("bool", "BOOLEAN", FORM_BOOL),
    READER("int2", "SMALLINT", FORM_INT2),
    READER("int4", "INTEGER", FORM_INT4),
    READER("int8", "BIGINT", FORM_INT8),
    READER("oid", "BIGINT", FORM_OID),
    READER("float4", "FLOAT", FORM_FLOAT4),
    READER("float8", "DOUBLE", FORM_FLOAT8),
    READER("date", "DATE", FORM_DATE),
    READER("time", "TIME", FORM_TIME),
    READER("timestamp", "TIMESTAMP", FORM_TIMESTAMP),
    READER("timestamptz", "TIMESTAMPTZ", FORM_TIMESTAMPTZ),
    READER("interval", "INTERVAL", FORM_INTERVAL),
    {"wb_in_bytea", "VARCHAR", "BLOB", .row = read_bytea},
    {"wb_in_text", "VARCHAR,BIGINT", "VARCHAR", .row = read_text},
    {"wb_in_array", "VARCHAR,BIGINT", "VARCHAR[]", .row = read_array},
    {"wb_inet_key", "VARCHAR", "BLOB", .row = inet_key},
    {"wb_local", "TIMESTAMPTZ", "TIMESTAMP", .vector = local},
    {"wb_instant", "TIMESTAMP", "TIMESTAMPTZ", .vector = instant},
};

const FunctionTable value_functions = FUNCTION_TABLE(functions);
