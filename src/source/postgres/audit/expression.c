#include "source/postgres/audit/expression.h"

#include "row/decimal.h"
#include "row/postgres_oids.h"

#define FINITE_PATTERN "([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?"
#define UUID_PATTERN "^([0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}) *$"
#define ELEMENT "elements.element"

/* As the type's output function prints it, which a cast to text need not. A composite of NULLs "is
 * null" too, so that test will not do. */
static const char *printed(const char *value, uint32_t oid, Arena *arena)
{
    if (oid == OID_TEXT || oid == OID_VARCHAR || oid == OID_BPCHAR)
        return value;
    if (oid == OID_UUID || oid == OID_NUMERIC || oid == OID_JSONB) /* the same, but faster */
        return arena_printf(arena, "%s::text", value);
    return arena_printf(arena, "(case when num_nulls(%s) = 0 then concat(%s) end)", value, value);
}

/* The column's own collation may be one that patterns do not work with. */
static const char *printed_if(const char *value, uint32_t oid, const char *pattern, Arena *arena)
{
    const char *text = printed(value, oid, arena);

    return arena_printf(arena,
                        "(case when %s collate \"C\" ~* '%s' then btrim(%s) collate \"C\" end)",
                        text, pattern, text);
}

/* An exponent that the server would refuse is as good as one that no column can hold. */
static const char *as_numeric(const char *value, uint32_t oid, Arena *arena)
{
    if (oid == OID_NUMERIC)
        return value;
    return arena_printf(arena,
                        "regexp_replace(%s, '(?<=[eE]|[eE][+-])0*[1-9][0-9]{3,}', '999')::numeric",
                        printed_if(value, oid, "^ *[+-]?" FINITE_PATTERN " *$", arena));
}

/* The server's own rounding of a float takes halves to the even side. */
static const char *float_as_integer(const char *value, Arena *arena)
{
    const char *whole =
        arena_printf(arena, "(trunc(%s::float8) + trunc(2 * (%s::float8 - trunc(%s::float8))))",
                     value, value, value);

    return arena_printf(arena, "(case when %s >= -(2 ^ 63) and %s < 2 ^ 63 then %s::int8 end)",
                        whole, whole, whole);
}

static Expression exact_number(const char *value, uint32_t oid, Type lake, Arena *arena)
{
    bool is_integer = lake.kind != TYPE_DECIMAL;

    if (is_integer && (oid == OID_INT2 || oid == OID_INT4 || oid == OID_INT8))
        return (Expression){value, WIRE_INTEGER};
    if (is_integer && (oid == OID_BOOL || oid == OID_OID))
        return (Expression){arena_printf(arena, "%s::%s", value, oid == OID_BOOL ? "int4" : "int8"),
                            WIRE_INTEGER};
    if (is_integer && (oid == OID_FLOAT4 || oid == OID_FLOAT8))
        return (Expression){float_as_integer(value, arena), WIRE_INTEGER};
    return (Expression){
        arena_printf(arena, "round(%s, %u)", as_numeric(value, oid, arena), lake.scale),
        WIRE_NUMERIC};
}

static Expression float_number(const char *value, uint32_t oid, Type lake, Arena *arena)
{
    if (oid == OID_FLOAT4 || (oid == OID_FLOAT8 && lake.kind == TYPE_DOUBLE))
        return (Expression){value, WIRE_FLOAT};
    return (Expression){
        printed_if(value, oid, "^ *[+-]?(" FINITE_PATTERN "|nan|inf|infinity) *$", arena),
        WIRE_SPELLED_FLOAT};
}

static Expression plain(const char *value, uint32_t oid, Type lake, Arena *arena)
{
    switch (lake.kind) {
    case TYPE_BOOLEAN:
        return (Expression){value, WIRE_BOOL};
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DECIMAL:
        return exact_number(value, oid, lake, arena);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return float_number(value, oid, lake, arena);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return (Expression){value, oid == OID_DATE ? WIRE_DATE : WIRE_TIMESTAMP};
    case TYPE_TIME:
        return (Expression){value, WIRE_TIME};
    case TYPE_UUID:
        if (oid != OID_UUID)
            value = arena_printf(arena, "%s::uuid", printed_if(value, oid, UUID_PATTERN, arena));
        return (Expression){value, WIRE_UUID};
    case TYPE_BINARY:
        return (Expression){oid == OID_BYTEA ? value : printed(value, oid, arena), WIRE_BYTES};
    case TYPE_STRING:
        return (Expression){printed(value, oid, arena), WIRE_TEXT};
    case TYPE_STRUCT:
    case TYPE_LIST:
        break;
    }
    UNREACHABLE();
}

Expression expression_make(const char *column, uint32_t oid, Type lake, Arena *arena)
{
    if (!lake.is_list)
        return plain(column, oid, lake, arena);
    Expression element = plain(ELEMENT, oid, lake, arena);

    if (strcmp(element.sql, ELEMENT) == 0)
        return (Expression){column, element.wire};
    return (Expression){arena_printf(arena,
                                     "(case when %s is not null then array(select %s"
                                     " from (select unnest(%s) as element) elements) end)",
                                     column, element.sql, column),
                        element.wire};
}

static bool has_digits_for(int32_t modifier, Type lake)
{
    DecimalDigits digits = decimal_digits(modifier);

    return digits.precision > 0 && lake.scale >= digits.scale &&
           lake.precision - lake.scale >= digits.precision - digits.scale;
}

bool expression_is_lossless(uint32_t oid, int32_t modifier, Type lake)
{
    static const struct {
        uint32_t oid;
        TypeKind kind;
    } pairs[] = {
        {OID_BOOL, TYPE_BOOLEAN},
        {OID_INT2, TYPE_INT},
        {OID_INT4, TYPE_INT},
        {OID_INT8, TYPE_LONG},
        {OID_OID, TYPE_LONG},
        {OID_FLOAT4, TYPE_FLOAT},
        {OID_FLOAT8, TYPE_DOUBLE},
        {OID_DATE, TYPE_DATE},
        {OID_TIMESTAMP, TYPE_TIMESTAMP},
        {OID_TIMESTAMPTZ, TYPE_TIMESTAMPTZ},
        {OID_BYTEA, TYPE_BINARY},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i].oid == oid && pairs[i].kind == lake.kind)
            return true;
    return lake.kind == TYPE_STRING ||
           (oid == OID_NUMERIC && lake.kind == TYPE_DECIMAL && has_digits_for(modifier, lake));
}
