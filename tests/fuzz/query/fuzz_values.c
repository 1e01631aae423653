/* The first byte chooses a type. The rest is read as its text and as its binary form. What is taken
 * must survive a round trip through the other. */
#include "query/engine/duck_error.h"
#include "query/values/codec.h"
#include "query/values/input.h"
#include "query/values/output.h"
#include "query/values/parameter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const BaseType extensions[] = {
    {.oid = OID_FIRST_USER, .name = "hstore", .form = FORM_TEXT},
    {.oid = OID_FIRST_USER, .name = "vector", .form = FORM_TEXT},
};

static void read_as_text(const Codec *codec, Slice text, const Conventions *style)
{
    Buffer binary = {0};
    Buffer printed = {0};
    Buffer again = {0};
    SqlError err;

    if (codec_encode(codec, text, style, &binary, &err)) {
        CHECK(codec_decode(codec, buffer_slice(&binary), style, &printed, &err));
        CHECK(codec_reprint(codec, buffer_slice(&printed), style, style, &again, &err));
        CHECK(slice_equal(buffer_slice(&printed), buffer_slice(&again)));
    } else {
        CHECK(strlen(err.state) == SQLSTATE_SIZE - 1 && binary.size == 0);
    }
    buffer_free(&binary);
    buffer_free(&printed);
    buffer_free(&again);
}

static void read_as_array(uint32_t oid, Slice text)
{
    Arena arena = {0};
    Buffer printed = {0};
    SqlType type = {.base = sql_type(oid == OID_BOX ? OID_BOX : OID_TEXT).base, .is_array = true};
    Datum list;
    Datum again;
    SqlError err;

    if (value_read_array(text, oid, &arena, &list, &err)) {
        value_append_typed(&printed, &list, &type, &conventions_of_lake);
        CHECK(value_read_array(buffer_slice(&printed), oid, &arena, &again, &err));
        CHECK(again.count == list.count);
        for (size_t i = 0; i < list.count; i++)
            CHECK(
                again.items[i].is_null == list.items[i].is_null &&
                (list.items[i].is_null || slice_equal(again.items[i].bytes, list.items[i].bytes)));
    }
    buffer_free(&printed);
    arena_free(&arena);
}

static void read_as_the_rest(SqlType type, Slice bytes)
{
    Buffer out = {0};
    SqlError err;

    (void)!parameter_of_type_to_text(type, bytes, &out, &err);
    type.is_array = true;
    (void)!parameter_of_type_to_text(type, bytes, &out, &err);
    (void)!value_inet_key(bytes, &out, &err);
    out.size = 0;
    buffer_append_slice(&out, bytes);
    duck_error_unpack(buffer_text(&out), 0, &err);
    buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count;
    const BaseType *types = base_types(&count);
    Conventions style;
    SqlError err;

    if (size == 0)
        return 0;
    size_t choice = (data[0] & 0x7FU) % (count + COUNT_OF(extensions));
    const BaseType *base = choice < count ? &types[choice] : &extensions[choice - count];
    Slice bytes = slice_make(data + 1, size - 1);
    ValueStyle settings = {.time_zone = data[0] < 0x80 ? "UTC" : "AAA3BBB",
                           .iso_intervals = data[0] < 0x80,
                           .extra_float_digits = 1,
                           .now_us = 1};

    CHECK(conventions_resolve(&settings, &style, &err));
    if (codec_of_type(base) != NULL)
        read_as_text(codec_of_type(base), bytes, &style);
    read_as_array(base->oid, bytes);
    read_as_the_rest((SqlType){.base = base}, bytes);
    return 0;
}
