/* The functions that give a changed copy of JSON. Most leave a draft for jsonb_normalize. */
#include "query/functions/characters.h"
#include "query/functions/json_path.h"
#include "query/functions/tables.h"

enum {
    INDENT_SPACES = 4
};

static bool finish_draft(const Invocation *call, SqlError *err)
{
    Slice draft = arena_slice(call->arena, buffer_slice(call->out));

    call->out->size = 0;
    return jsonb_normalize(draft, call->arena, call->out, err);
}

/* Adds to the object or array that `out` ends within. */
static void append_member(Buffer *out, Slice key, Slice value)
{
    if ((out->data[out->size - 1] | 0x20) != '{')
        buffer_append_byte(out, ',');
    buffer_append_slice(out, key);
    buffer_append_text(out, key.size > 0 ? ":" : "");
    buffer_append_slice(out, value);
}

static void append_closer(Buffer *out, bool is_object)
{
    buffer_append_byte(out, is_object ? '}' : ']');
}

ROW_FUNCTION(concatenate)
{
    bool merges =
        json_kind(in[0].bytes) == JSON_KIND_OBJECT && json_kind(in[1].bytes) == JSON_KIND_OBJECT;

    buffer_append_byte(call->out, merges ? '{' : '[');
    for (size_t i = 0; i < 2; i++) {
        if (!merges && json_kind(in[i].bytes) == JSON_KIND_OBJECT)
            append_member(call->out, (Slice){0}, in[i].bytes);
        else
            for (JsonCursor cursor = json_enter(in[i].bytes); json_next(&cursor);)
                append_member(call->out, cursor.key, cursor.value);
    }
    append_closer(call->out, merges);
    return finish_draft(call, err);
}

static bool expect_container(Slice value, SqlError *err)
{
    return !json_is_scalar(value) ||
           sql_fail(err, SQLSTATE_INVALID_PARAMETER, "cannot change a part of a scalar");
}

static bool is_listed(Slice name, const Datum *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!names->items[i].is_null && slice_equal(names->items[i].bytes, name))
            return true;
    return false;
}

ROW_FUNCTION(remove_names)
{
    JsonCursor cursor = json_enter(in[0].bytes);

    if (!expect_container(in[0].bytes, err))
        return false;
    buffer_append_byte(call->out, in[0].bytes.data[0]);
    while (json_next(&cursor)) {
        Slice name = cursor.has_keys ? cursor.key : cursor.value;
        bool is_string = json_kind(name) == JSON_KIND_STRING;

        if (is_string && !json_unquote(name, call->arena, &name, err))
            return false;
        if (!is_string || !is_listed(name, &in[1]))
            append_member(call->out, cursor.key, cursor.value);
    }
    append_closer(call->out, cursor.has_keys);
    return finish_draft(call, err);
}

/* Drafts `whole` with `container`, which lies in it, changed. `old` is the value of one of its
 * members, and `value` takes its place unless it is empty. If there is no such member, `value` is
 * added under `key`, perhaps first. */
typedef struct {
    Slice container;
    Slice old;
    Slice key;
    Slice value;
    bool goes_first;
} Edit;

static bool apply_edit(const Invocation *call, Slice whole, Edit edit, SqlError *err)
{
    size_t start = (size_t)(json_inside(edit.container).data - whole.data);
    JsonCursor cursor = json_enter(edit.container);
    bool adds = edit.old.size == 0 && edit.value.size > 0;

    buffer_append(call->out, whole.data, start);
    if (adds && edit.goes_first)
        append_member(call->out, edit.key, edit.value);
    while (json_next(&cursor)) {
        Slice value = cursor.value.data == edit.old.data ? edit.value : cursor.value;

        if (value.size > 0)
            append_member(call->out, cursor.key, value);
    }
    if (adds && !edit.goes_first)
        append_member(call->out, edit.key, edit.value);
    buffer_append_slice(call->out, slice_from(whole, start + json_inside(edit.container).size));
    return finish_draft(call, err);
}

ROW_FUNCTION(remove_element)
{
    if (json_kind(in[0].bytes) != JSON_KIND_ARRAY)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "only an array's elements have numbers");
    return apply_edit(call, in[0].bytes,
                      (Edit){in[0].bytes, .old = json_at(in[0].bytes, in[1].integer).value}, err);
}

/* With two arguments it removes what the path leads to. The others are the new value, and whether
 * to add it if the last step is missing. */
ROW_FUNCTION(edit_path)
{
    bool adds = call->argument_count > 2 && in[3].integer;
    JsonCursor found = {.value = in[0].bytes};
    Edit edit = {0};
    int64_t index = 0;

    if (!expect_container(in[0].bytes, err))
        return false;
    if (in[1].count == 0 || (!adds && json_length(in[0].bytes) == 0))
        return give_bytes(result, in[0].bytes);
    for (size_t i = 0; i < in[1].count; i++) {
        const Datum *step = &in[1].items[i];

        edit.container = found.value;
        if (step->is_null && found.value.size > 0)
            return sql_fail(err, SQLSTATE_NULL_NOT_ALLOWED, "path element at position %zu is null",
                            i + 1);
        if (json_is_scalar(edit.container))
            return give_bytes(result, in[0].bytes);
        if (json_kind(edit.container) == JSON_KIND_ARRAY &&
            !json_read_index(step->bytes, call->arena, &index))
            return sql_fail(err, SQLSTATE_INVALID_TEXT,
                            "path element at position %zu is not an integer", i + 1);
        if (!json_find(edit.container, step->bytes, call->arena, &found, err))
            return false;
    }
    edit.old = found.value;
    edit.goes_first = index < 0;
    if (call->argument_count > 2 && (adds || edit.old.size > 0))
        edit.value = in[2].bytes;
    if (json_kind(edit.container) == JSON_KIND_OBJECT) {
        json_quote(in[1].items[in[1].count - 1].bytes, call->out);
        edit.key = arena_slice(call->arena, buffer_slice(call->out));
        call->out->size = 0;
    }
    return apply_edit(call, in[0].bytes, edit, err);
}

static bool append_stripped(const Invocation *call, Slice value, unsigned depth, SqlError *err)
{
    JsonCursor cursor = json_enter(value);
    const char *separator = "";

    if (json_kind(value) == JSON_KIND_STRING)
        return jsonb_normalize(value, call->arena, call->out, err);
    buffer_append(call->out, value.data, json_is_scalar(value) ? value.size : 1);
    if (json_is_scalar(value))
        return true;
    while (json_next(&cursor)) {
        if (cursor.has_keys && json_kind(cursor.value) == JSON_KIND_NULL)
            continue;
        buffer_append_text(call->out, separator);
        separator = ",";
        if (cursor.has_keys && !jsonb_normalize(cursor.key, call->arena, call->out, err))
            return false;
        buffer_append_text(call->out, cursor.has_keys ? ":" : "");
        if (!json_allows_depth(depth + 1, err) ||
            !append_stripped(call, cursor.value, depth + 1, err))
            return false;
    }
    append_closer(call->out, cursor.has_keys);
    return true;
}

ROW_FUNCTION(strip_nulls)
{
    return append_stripped(call, json_trim(in[0].bytes), 0, err);
}

static bool append_pretty(Buffer *out, Slice value, unsigned depth, SqlError *err)
{
    JsonCursor cursor = json_enter(value);
    int indent = (int)depth * INDENT_SPACES;

    buffer_append(out, value.data, json_is_scalar(value) ? value.size : 1);
    if (json_is_scalar(value))
        return true;
    for (const char *separator = ""; json_next(&cursor); separator = ",") {
        buffer_printf(out, "%s\n%*s", separator, indent + INDENT_SPACES, "");
        buffer_append_slice(out, cursor.key);
        buffer_append_text(out, cursor.has_keys ? ": " : "");
        if (!json_allows_depth(depth + 1, err) || !result_fits(out->size, err) ||
            !append_pretty(out, cursor.value, depth + 1, err))
            return false;
    }
    buffer_printf(out, "\n%*s", indent, "");
    append_closer(out, cursor.has_keys);
    return true;
}

ROW_FUNCTION(pretty)
{
    return append_pretty(call->out, in[0].bytes, 0, err);
}

static const Function rows[] = {
    {"wb_jsonb_concat", "VARCHAR,VARCHAR", "VARCHAR", .row = concatenate},
    {"wb_jsonb_remove_names", "VARCHAR,VARCHAR[]", "VARCHAR", .row = remove_names},
    {"wb_jsonb_remove_element", "VARCHAR,INTEGER", "VARCHAR", .row = remove_element},
    {"wb_jsonb_remove_path", "VARCHAR,VARCHAR[]", "VARCHAR", .row = edit_path},
    {"wb_jsonb_set", "VARCHAR,VARCHAR[],VARCHAR,BOOLEAN", "VARCHAR", .row = edit_path},
    {"wb_json_strip_nulls", "VARCHAR", "VARCHAR", .row = strip_nulls},
    {"wb_jsonb_pretty", "VARCHAR", "VARCHAR", .row = pretty},
};

const FunctionTable json_editing_functions = FUNCTION_TABLE(rows);
