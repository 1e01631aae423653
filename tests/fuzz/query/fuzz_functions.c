/* Calls a function of the workers, and so reaches their parsers: of numerics, JSON, regular
 * expressions, pictures, formats and encodings. The input is lines: the name, then the arguments.
 */
#include "base/scan.h"
#include "base/text.h"
#include "query/engine/function.h"
#include "query/functions/characters.h"
#include "query/values/input.h"

enum {
    ARGUMENTS_MAX = 8,
    INPUT_BYTES_MAX = 400,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Slice take_until(Slice *text, const char *mark)
{
    Slice part = scan_bytes(text, slice_find(*text, 0, slice_of_text(mark)));

    scan_word(text, mark);
    return part;
}

static bool read_argument(Slice type, Slice text, const Invocation *call, Datum *out)
{
    static const struct {
        const char *name;
        Form form;
    } forms[] = {
        {"DOUBLE", FORM_FLOAT8},       {"TIMESTAMPTZ", FORM_TIMESTAMPTZ},
        {"INTERVAL", FORM_INTERVAL},   {"BOOLEAN", FORM_BOOL},
        {"INTEGER", FORM_INT4},        {"BIGINT", FORM_INT8},
        {"DATE", FORM_DATE},           {"TIME", FORM_TIME},
        {"TIMESTAMP", FORM_TIMESTAMP},
    };
    SqlError err;

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (slice_is(type, forms[i].name))
            return value_read(forms[i].form, text, call->style, out, &err);
    if (slice_is(type, "VARCHAR[]"))
        return value_read_array(text, OID_TEXT, call->arena, out, &err);
    *out = (Datum){slice_is(type, "BLOB") ? DATUM_BYTES : DATUM_TEXT,
                   .bytes = arena_slice(call->arena, text)};
    return slice_is(type, "VARCHAR") || slice_is(type, "BLOB");
}

/* One of the types that the translator passes for an ANY. */
static const char *stand_in(const char *name, bool other)
{
    if (strstr(name, "_time_") || strstr(name, "_extract") || strstr(name, "_date_"))
        return other ? "INTERVAL" : "TIMESTAMPTZ";
    return strcmp(name, "wb_join") == 0 ? "VARCHAR[]" : other ? "DOUBLE" : "VARCHAR";
}

static void call_function(const Function *function, Slice lines, Arena *arena)
{
    Buffer out = {0};
    Invocation call = {&(Conventions){.now_us = 1}, function->detail, 0, &out, arena};
    Datum arguments[ARGUMENTS_MAX];
    Datum result = {0};
    SqlError err;

    for (Slice types = slice_of_text(function->arguments); types.size > 0; call.argument_count++) {
        Slice type = take_until(&types, ",");

        if (slice_is(type, "ANY"))
            type = slice_of_text(stand_in(function->name, lines.size % 2));
        if (!read_argument(type, take_until(&lines, "\n"), &call, &arguments[call.argument_count]))
            return;
    }
    if (function->row(&call, arguments, &result, &err) && strcmp(function->result, "VARCHAR") == 0)
        CHECK(text_is_utf8(result.bytes.data ? result.bytes : buffer_slice(&out)));
    buffer_free(&out);
}

/* These do as much work as they are asked to. */
static bool is_slow(const Function *function)
{
    return function->is_volatile || strstr(function->name, "_series") != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice lines = slice_make(data, size);
    Slice name = take_until(&lines, "\n");
    Arena arena = {0};
    size_t count;
    const FunctionTable *const *tables = function_tables(&count);

    if (size > INPUT_BYTES_MAX || !text_is_utf8(lines))
        return 0;
    for (size_t i = 0; i < count; i++)
        for (const Function *row = tables[i]->rows; row < tables[i]->rows + tables[i]->count; row++)
            if (row->row != NULL && slice_is(name, row->name) && !is_slow(row))
                call_function(row, lines, &arena);
    arena_free(&arena);
    return 0;
}
