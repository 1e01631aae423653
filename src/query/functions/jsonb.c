/* What sets jsonb apart from json: one spelling, an order, and containment. */
#include "query/functions/json.h"
#include "query/functions/numeric.h"
#include "query/functions/tables.h"

typedef struct {
    Slice name;
    Slice value;
} Member;

typedef struct {
    Arena *arena;
    Buffer *out;
    SqlError *err;
} Writer;

/* Short keys come first. Of equal ones the last counts, so they keep their order. */
static int compare_members(const void *left, const void *right)
{
    const Member *a = left;
    const Member *b = right;

    if (a->name.size != b->name.size)
        return a->name.size < b->name.size ? -1 : 1;
    int order = slice_compare(a->name, b->name);

    return order != 0 ? order : (a->value.data > b->value.data) - (a->value.data < b->value.data);
}

static bool normalize(const Writer *writer, Slice value, unsigned depth);

static bool normalize_object(const Writer *writer, Slice object, unsigned depth)
{
    size_t count = json_length(object);

    if (!result_fits(count * sizeof(Member), writer->err))
        return false;
    Member *members = ARENA_ARRAY(writer->arena, Member, count);
    Member *next = members;
    const char *separator = "";

    for (JsonCursor cursor = json_enter(object); json_next(&cursor); next++) {
        next->value = cursor.value;
        if (!json_unquote(cursor.key, writer->arena, &next->name, writer->err))
            return false;
    }
    qsort(members, count, sizeof *members, compare_members);
    buffer_append_byte(writer->out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && slice_equal(members[i].name, members[i + 1].name))
            continue;
        buffer_append_text(writer->out, separator);
        json_quote(members[i].name, writer->out);
        buffer_append_text(writer->out, ": ");
        if (!normalize(writer, members[i].value, depth + 1))
            return false;
        separator = ", ";
    }
    buffer_append_byte(writer->out, '}');
    return true;
}

static bool normalize_array(const Writer *writer, Slice array, unsigned depth)
{
    const char *separator = "";

    buffer_append_byte(writer->out, '[');
    for (JsonCursor cursor = json_enter(array); json_next(&cursor); separator = ", ") {
        buffer_append_text(writer->out, separator);
        if (!normalize(writer, cursor.value, depth + 1))
            return false;
    }
    buffer_append_byte(writer->out, ']');
    return true;
}

static bool normalize(const Writer *writer, Slice value, unsigned depth)
{
    if (!json_allows_depth(depth, writer->err) || !result_fits(writer->out->size, writer->err))
        return false;
    switch (json_kind(value)) {
    case JSON_KIND_OBJECT:
        return normalize_object(writer, value, depth);
    case JSON_KIND_ARRAY:
        return normalize_array(writer, value, depth);
    case JSON_KIND_NUMBER:
        return numeric_normalize(value, writer->out, writer->err);
    case JSON_KIND_STRING:
        if (!json_unquote(value, writer->arena, &value, writer->err))
            return false;
        json_quote(value, writer->out);
        return true;
    default:
        buffer_append_slice(writer->out, value);
        return true;
    }
}

bool jsonb_normalize(Slice value, Arena *arena, Buffer *out, SqlError *err)
{
    return normalize(&(Writer){arena, out, err}, value, 0);
}

static bool append_key(const Writer *writer, Slice value, unsigned depth)
{
    JsonKind kind = json_kind(value);

    /* Postgres puts an empty array before every scalar, if it is the whole value. */
    buffer_append_byte(writer->out, depth == 0 && slice_is(value, "[]") ? 0 : (uint8_t)(kind + 1));
    if (kind == JSON_KIND_NUMBER)
        return numeric_key(value, writer->out, writer->err);
    if (kind == JSON_KIND_STRING && !json_unquote(value, writer->arena, &value, writer->err))
        return false;
    if (kind < JSON_KIND_ARRAY) {
        buffer_append_slice(writer->out, value);
        buffer_append_byte(writer->out, 0);
        return true;
    }
    uint32_t count = __builtin_bswap32((uint32_t)json_length(value));

    buffer_append(writer->out, &count, sizeof count);
    for (JsonCursor cursor = json_enter(value); json_next(&cursor);)
        if (!json_allows_depth(depth + 1, writer->err) ||
            (cursor.has_keys && !append_key(writer, cursor.key, depth + 1)) ||
            !append_key(writer, cursor.value, depth + 1))
            return false;
    return true;
}

bool jsonb_key(Slice value, Arena *arena, Buffer *out, SqlError *err)
{
    return append_key(&(Writer){arena, out, err}, value, 0);
}

static Slice without_trailing_zeroes(Slice number)
{
    if (memchr(number.data, '.', number.size) == NULL)
        return number;
    while (number.data[number.size - 1] == '0')
        number.size--;
    number.size -= number.data[number.size - 1] == '.';
    return number;
}

static bool holds(Slice whole, Slice part, unsigned depth, unsigned *deepest);

static bool has_member(Slice whole, const JsonCursor *wanted, unsigned depth, unsigned *deepest)
{
    for (JsonCursor cursor = json_enter(whole); json_next(&cursor);)
        if (slice_equal(cursor.key, wanted->key) &&
            holds(cursor.value, wanted->value, depth + 1, deepest))
            return true;
    return false;
}

static bool holds(Slice whole, Slice part, unsigned depth, unsigned *deepest)
{
    *deepest = MAX_OF(*deepest, depth);
    if (json_kind(whole) != json_kind(part) || depth > JSON_NESTING_MAX)
        return false;
    if (json_kind(part) == JSON_KIND_NUMBER)
        return slice_equal(without_trailing_zeroes(whole), without_trailing_zeroes(part));
    if (json_is_scalar(part))
        return slice_equal(whole, part);
    for (JsonCursor wanted = json_enter(part); json_next(&wanted);)
        if (!has_member(whole, &wanted, depth, deepest))
            return false;
    return true;
}

bool jsonb_contains(Slice whole, Slice part, bool *contains, SqlError *err)
{
    unsigned deepest = 0;

    if (json_kind(whole) == JSON_KIND_ARRAY && json_is_scalar(part))
        *contains = has_member(whole, &(JsonCursor){.value = part}, 0, &deepest);
    else
        *contains = holds(whole, part, 0, &deepest);
    return json_allows_depth(deepest, err);
}
