/* Types as text, and back. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "row/schema.h"

#define PLAIN_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define CUT_MARK "..."

static const char *const primitive_names[] = {
    [TYPE_BOOLEAN] = "boolean",     [TYPE_INT] = "int",
    [TYPE_LONG] = "long",           [TYPE_FLOAT] = "float",
    [TYPE_DOUBLE] = "double",       [TYPE_DECIMAL] = "decimal",
    [TYPE_DATE] = "date",           [TYPE_TIME] = "time",
    [TYPE_TIMESTAMP] = "timestamp", [TYPE_TIMESTAMPTZ] = "timestamptz",
    [TYPE_UUID] = "uuid",           [TYPE_STRING] = "string",
    [TYPE_BINARY] = "binary",
};

static void append_name(Buffer *out, const char *name)
{
    if (name[0] != '\0' && name[strspn(name, PLAIN_NAME_CHARACTERS)] == '\0') {
        buffer_append_text(out, name);
        return;
    }
    buffer_append_byte(out, '"');
    for (; *name != '\0'; name++) {
        if (*name == '"')
            buffer_append_byte(out, '"');
        buffer_append_byte(out, (uint8_t)*name);
    }
    buffer_append_byte(out, '"');
}

static void append_type(Buffer *out, Type type)
{
    if (type.is_list) {
        buffer_append_text(out, "list<");
        append_type(out, type_element(type));
        buffer_append_byte(out, '>');
    } else if (type.kind == TYPE_STRUCT) {
        buffer_append_text(out, "struct<");
        for (size_t i = 0; i < type.members->count; i++) {
            buffer_append_text(out, i > 0 ? ", " : "");
            append_name(out, type.members->fields[i].name);
            buffer_append_text(out, ": ");
            append_type(out, type.members->fields[i].type);
        }
        buffer_append_byte(out, '>');
    } else {
        buffer_append_text(out, primitive_names[type.kind]);
        if (type.kind == TYPE_DECIMAL)
            buffer_printf(out, "(%u,%u)", type.precision, type.scale);
    }
}

const char *type_text(Type type, Arena *arena)
{
    Buffer text = {0};

    append_type(&text, type);
    const char *kept = arena_slice_text(arena, buffer_slice(&text));

    buffer_free(&text);
    return kept;
}

const char *type_format(Type type, char out[TYPE_TEXT_SIZE])
{
    Buffer text = {0};

    append_type(&text, type);
    if (text.size >= TYPE_TEXT_SIZE) {
        text.size = TYPE_TEXT_SIZE - sizeof CUT_MARK;
        while ((text.data[text.size] & 0xC0) == 0x80) /* within a character */
            text.size--;
        buffer_append_text(&text, CUT_MARK);
    }
    (void)snprintf(out, TYPE_TEXT_SIZE, "%.*s", (int)text.size, (const char *)text.data);
    buffer_free(&text);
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
    for (size_t kind = 0; kind < COUNT_OF(primitive_names); kind++) {
        if (take(text, primitive_names[kind])) {
            *out = (Type){.kind = (TypeKind)kind};
            return out->kind != TYPE_DECIMAL || take_digits(text, out);
        }
    }
    return false;
}

/* After the opening quote. */
static bool take_quoted(const char **text, Buffer *out)
{
    for (const char *at = *text; *at != '\0'; at++) {
        if (*at == '"' && *++at != '"') {
            *text = at;
            return true;
        }
        buffer_append_byte(out, (uint8_t)*at);
    }
    return false;
}

static bool take_name(const char **text, Arena *arena, const char **out)
{
    Buffer name = {0};
    bool ok;

    if (take(text, "\"")) {
        ok = take_quoted(text, &name);
    } else {
        *text += strspn(*text, " ");
        size_t size = strspn(*text, PLAIN_NAME_CHARACTERS);

        buffer_append(&name, *text, size);
        *text += size;
        ok = size > 0;
    }
    *out = arena_slice_text(arena, buffer_slice(&name));
    buffer_free(&name);
    return ok;
}

static bool take_type(const char **text, size_t depth, Arena *arena, Type *out);

static bool take_members(const char **text, size_t depth, Arena *arena, Type *out)
{
    LIST(Field) members = {0};
    bool ok;

    do {
        Field member = {0};

        ok = take_name(text, arena, &member.name) &&
             schema_find(&(Schema){members.items, members.count}, member.name) == NULL &&
             take(text, ":") && take_type(text, depth, arena, &member.type);
        LIST_PUSH(&members, member);
    } while (ok && take(text, ","));
    if (ok)
        *out = type_copy(type_struct_of(&(Schema){members.items, members.count}), arena);
    free(members.items);
    return ok;
}

/* `depth` counts the lists and structs around it. */
static bool take_type(const char **text, size_t depth, Arena *arena, Type *out)
{
    bool may_nest = depth < TYPE_DEPTH_MAX;

    if (may_nest && take(text, "struct"))
        return take(text, "<") && take_members(text, depth + 1, arena, out) && take(text, ">");
    if (!may_nest || !take(text, "list"))
        return take_primitive(text, out);
    if (!take(text, "<") || !take_type(text, depth + 1, arena, out))
        return false;
    *out = type_list_of(*out, arena);
    return take(text, ">");
}

static bool take_all(const char *text, Arena *arena, Type *out)
{
    return take_type(&text, 0, arena, out) && text[strspn(text, " ")] == '\0';
}

static bool refuse(const char *text, const char *others, Error *err)
{
    error_set(err, ERROR_USAGE, "\"%s\" is not a type", text);
    return error_hint(err,
                      "use boolean, int, long, float, double, decimal(P,S) with S <= P <= 38, "
                      "date, time, timestamp, timestamptz, uuid, string, binary%s",
                      others);
}

bool type_parse_nested(const char *text, Arena *arena, Type *out, Error *err)
{
    return take_all(text, arena, out) || refuse(text, ", list<T> or struct<name: T, ...>", err);
}

bool type_parse(const char *text, Type *out, Error *err)
{
    Arena arena = {0};
    bool ok = take_all(text, &arena, out) && !type_is_nested(*out);

    arena_free(&arena);
    if (!ok)
        *out = (Type){0};
    return ok || refuse(text, " or list<T>", err);
}
