#include "row/type.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    size_t width;
} kinds[] = {
    [TYPE_BOOLEAN] = {"boolean", 1},     [TYPE_INT] = {"int", 4},
    [TYPE_LONG] = {"long", 8},           [TYPE_FLOAT] = {"float", 4},
    [TYPE_DOUBLE] = {"double", 8},       [TYPE_DECIMAL] = {"decimal", 16},
    [TYPE_DATE] = {"date", 4},           [TYPE_TIME] = {"time", 8},
    [TYPE_TIMESTAMP] = {"timestamp", 8}, [TYPE_TIMESTAMPTZ] = {"timestamptz", 8},
    [TYPE_UUID] = {"uuid", 16},          [TYPE_STRING] = {"string", 0},
    [TYPE_BINARY] = {"binary", 0},
};

size_t type_width(Type type)
{
    if (type.is_list)
        return 0;
    if (type.kind == TYPE_DECIMAL && type.precision <= 18)
        return type.precision <= 9 ? 4 : 8;
    return kinds[type.kind].width;
}

bool type_equal(Type a, Type b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale &&
           a.is_list == b.is_list;
}

bool type_promotes(Type from, Type to)
{
    if (from.is_list != to.is_list)
        return false;
    if (from.kind == to.kind)
        return from.scale == to.scale && from.precision <= to.precision;
    return (from.kind == TYPE_INT && to.kind == TYPE_LONG) ||
           (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE);
}

const char *type_format(Type type, char out[TYPE_TEXT_SIZE])
{
    char digits[sizeof "(255,255)"] = "";

    if (type.kind == TYPE_DECIMAL)
        (void)snprintf(digits, sizeof digits, "(%u,%u)", type.precision, type.scale);
    (void)snprintf(out, TYPE_TEXT_SIZE, "%s%s%s%s", type.is_list ? "list<" : "",
                   kinds[type.kind].name, digits, type.is_list ? ">" : "");
    return out;
}

/* Passes over spaces and then `token`, unless that is only the start of a longer word. */
static bool take(const char **text, const char *token)
{
    const char *start = *text + strspn(*text, " ");
    size_t size = strlen(token);

    if (strncasecmp(start, token, size) != 0)
        return false;
    if (isalpha((unsigned char)token[0]) && isalpha((unsigned char)start[size]))
        return false;
    *text = start + size;
    return true;
}

static bool take_number(const char **text, uint8_t *out)
{
    const char *start = *text + strspn(*text, " ");
    size_t size = strspn(start, "0123456789");

    if (size == 0 || size > 2)
        return false;
    *out = (uint8_t)(size == 1 ? start[0] - '0' : (start[0] - '0') * 10 + start[1] - '0');
    *text = start + size;
    return true;
}

static bool take_digits(const char **text, Type *out)
{
    return take(text, "(") && take_number(text, &out->precision) && take(text, ",") &&
           take_number(text, &out->scale) && take(text, ")") && out->precision >= 1 &&
           out->precision <= DECIMAL_PRECISION_MAX && out->scale <= out->precision;
}

static bool take_primitive(const char **text, Type *out)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (take(text, kinds[kind].name)) {
            out->kind = (TypeKind)kind;
            return out->kind != TYPE_DECIMAL || take_digits(text, out);
        }
    }
    return false;
}

bool type_parse(const char *text, Type *out, Error *err)
{
    const char *next = text;

    *out = (Type){.is_list = take(&next, "list")};
    bool ok = out->is_list ? take(&next, "<") && take_primitive(&next, out) && take(&next, ">")
                           : take_primitive(&next, out);
    if (ok && next[strspn(next, " ")] == '\0')
        return true;
    error_set(err, ERROR_USAGE, "\"%s\" is not a type", text);
    return error_hint(err, "use boolean, int, long, float, double, decimal(P,S) with S <= P <= 38, "
                           "date, time, timestamp, timestamptz, uuid, string, binary or list<T>");
}
