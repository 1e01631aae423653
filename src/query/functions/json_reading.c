/* The functions that look into JSON. */
#include "query/functions/json.h"
#include "query/functions/json_path.h"
#include "query/functions/tables.h"

static const char *const kind_names[] = {"null", "string", "number", "boolean", "array", "object"};

ROW_FUNCTION(read_json)
{
    return json_check(in[0].bytes, err) && give_bytes(result, in[0].bytes);
}

ROW_FUNCTION(read_jsonb)
{
    return json_check(in[0].bytes, err) &&
           jsonb_normalize(json_trim(in[0].bytes), call->arena, call->out, err);
}

ROW_FUNCTION(key)
{
    return jsonb_key(in[0].bytes, call->arena, call->out, err);
}

ROW_FUNCTION(kind)
{
    return give_bytes(result, slice_of_text(kind_names[json_kind(json_trim(in[0].bytes))]));
}

static bool expect_kind(Slice value, JsonKind wanted, SqlError *err)
{
    return json_kind(value) == wanted ||
           sql_fail(err, SQLSTATE_INVALID_PARAMETER, "expected a JSON %s, but found a JSON %s",
                    kind_names[wanted], kind_names[json_kind(value)]);
}

/* As it is if the row has no detail, and otherwise as text. An empty value is a missing one. */
static bool give_value(const Invocation *call, Slice value, Datum *result, SqlError *err)
{
    bool as_text = call->detail != NULL;

    if (value.size == 0 || (as_text && json_kind(value) == JSON_KIND_NULL))
        return give_null(result);
    if (as_text && json_kind(value) == JSON_KIND_STRING)
        return json_unquote(value, call->arena, &result->bytes, err);
    return give_bytes(result, value);
}

ROW_FUNCTION(member)
{
    Slice value = json_trim(in[0].bytes);
    JsonCursor found;

    if (json_kind(value) != JSON_KIND_OBJECT)
        return give_null(result);
    return json_find(value, in[1].bytes, call->arena, &found, err) &&
           give_value(call, found.value, result, err);
}

/* The third argument says whether a scalar counts as an array of one, as it does in jsonb. */
ROW_FUNCTION(element)
{
    Slice value = json_trim(in[0].bytes);

    if (json_kind(value) != JSON_KIND_ARRAY && !(in[2].integer && json_is_scalar(value)))
        return give_null(result);
    return give_value(call, json_at(value, in[1].integer).value, result, err);
}

ROW_FUNCTION(follow_path)
{
    JsonCursor found = {.value = json_trim(in[0].bytes)};

    for (size_t i = 0; i < in[1].count; i++) {
        if (in[1].items[i].is_null || json_is_scalar(found.value))
            return give_null(result);
        if (!json_find(found.value, in[1].items[i].bytes, call->arena, &found, err))
            return false;
    }
    return give_value(call, found.value, result, err);
}

ROW_FUNCTION(length)
{
    Slice value = json_trim(in[0].bytes);

    return expect_kind(value, JSON_KIND_ARRAY, err) &&
           give_integer(result, (int64_t)json_length(value));
}

static bool give_all(const Invocation *call, Slice text, JsonKind wanted, bool gives_keys,
                     Datum *result, SqlError *err)
{
    Items items = {0};

    if (!expect_kind(json_trim(text), wanted, err))
        return false;
    for (JsonCursor cursor = json_enter(json_trim(text)); json_next(&cursor);) {
        Datum item = {.kind = DATUM_TEXT};

        if (!give_value(call, gives_keys ? cursor.key : cursor.value, &item, err) ||
            !items_add(&items, call->arena, item, err))
            return false;
    }
    return give_items(result, items);
}

ROW_FUNCTION(elements)
{
    return give_all(call, in[0].bytes, JSON_KIND_ARRAY, false, result, err);
}

ROW_FUNCTION(keys)
{
    return give_all(call, in[0].bytes, JSON_KIND_OBJECT, true, result, err);
}

ROW_FUNCTION(values)
{
    return give_all(call, in[0].bytes, JSON_KIND_OBJECT, false, result, err);
}

ROW_FUNCTION(contains)
{
    bool does;

    return jsonb_contains(in[0].bytes, in[1].bytes, &does, err) && give_integer(result, does);
}

/* Whether any of the names is a key or a string element, or with the third argument all of them. */
ROW_FUNCTION(has_names)
{
    bool needs_all = in[2].integer;

    for (size_t i = 0; i < in[1].count; i++) {
        bool is_found = false;

        if (in[1].items[i].is_null)
            continue;
        call->out->size = 0;
        json_quote(in[1].items[i].bytes, call->out);
        for (JsonCursor cursor = json_enter(in[0].bytes); !is_found && json_next(&cursor);)
            is_found =
                slice_equal(cursor.has_keys ? cursor.key : cursor.value, buffer_slice(call->out));
        if (is_found != needs_all)
            return give_integer(result, is_found);
    }
    return give_integer(result, needs_all);
}

#define AS_TEXT .detail = "as text"

static const Function rows[] = {
    {"wb_in_json", "VARCHAR", "VARCHAR", .row = read_json},
    {"wb_in_jsonb", "VARCHAR", "VARCHAR", .row = read_jsonb},
    {"wb_jsonb_key", "VARCHAR", "BLOB", .row = key},
    {"wb_json_kind", "VARCHAR", "VARCHAR", .row = kind},
    {"wb_json_member", "VARCHAR,VARCHAR", "VARCHAR", .row = member},
    {"wb_json_member_text", "VARCHAR,VARCHAR", "VARCHAR", .row = member, AS_TEXT},
    {"wb_json_element", "VARCHAR,INTEGER,BOOLEAN", "VARCHAR", .row = element},
    {"wb_json_element_text", "VARCHAR,INTEGER,BOOLEAN", "VARCHAR", .row = element, AS_TEXT},
    {"wb_json_path", "VARCHAR,VARCHAR[]", "VARCHAR", .row = follow_path},
    {"wb_json_path_text", "VARCHAR,VARCHAR[]", "VARCHAR", .row = follow_path, AS_TEXT},
    {"wb_json_length", "VARCHAR", "INTEGER", .row = length},
    {"wb_json_elements", "VARCHAR", "VARCHAR[]", .row = elements},
    {"wb_json_elements_text", "VARCHAR", "VARCHAR[]", .row = elements, AS_TEXT},
    {"wb_json_keys", "VARCHAR", "VARCHAR[]", .row = keys, AS_TEXT},
    {"wb_json_values", "VARCHAR", "VARCHAR[]", .row = values},
    {"wb_json_values_text", "VARCHAR", "VARCHAR[]", .row = values, AS_TEXT},
    {"wb_jsonb_contains", "VARCHAR,VARCHAR", "BOOLEAN", .row = contains},
    {"wb_jsonb_has", "VARCHAR,VARCHAR[],BOOLEAN", "BOOLEAN", .row = has_names},
};

const FunctionTable json_reading_functions = FUNCTION_TABLE(rows);
