#include "source/kafka/debezium/placeholder.h"

#include <openssl/evp.h>

#include "base/text.h"
#include "codec/base64.h"
#include "row/hex.h"

#define DEFAULT_TEXT "__debezium_unavailable_value"
#define HEX_PREFIX "hex:"

static Slice keep(Buffer *text, Arena *arena)
{
    Slice kept = arena_slice(arena, buffer_slice(text));

    text->size = 0;
    return kept;
}

static Slice bytes_of(const char *text, Arena *arena)
{
    if (text_starts_with(text, HEX_PREFIX)) {
        Slice digits = slice_of_text(text + strlen(HEX_PREFIX));
        uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, digits.size / 2);

        if (digits.size % 2 == 0 && hex_parse(digits.data, digits.size / 2, bytes))
            return slice_make(bytes, digits.size / 2);
    }
    return arena_slice(arena, slice_of_text(text));
}

/* Of version 3. There is none where OpenSSL is set to refuse MD5. */
static void append_uuid_of(Buffer *out, Slice name)
{
    uint8_t digest[EVP_MAX_MD_SIZE];

    if (EVP_Digest(name.data, name.size, digest, NULL, EVP_md5(), NULL) != 1)
        return;
    digest[6] = (digest[6] & 0x0F) | 0x30;
    digest[8] = (digest[8] & 0x3F) | 0x80;
    hex_append_uuid(out, digest);
}

Placeholder placeholder_make(const char *text, Arena *arena)
{
    Placeholder made = {.bytes = bytes_of(text != NULL ? text : DEFAULT_TEXT, arena)};
    Buffer spelling = {0};

    text_append_utf8(&spelling, made.bytes);
    made.text = keep(&spelling, arena);
    base64_format(made.bytes, &spelling);
    made.base64 = arena_slice(arena, buffer_slice(&spelling));
    for (uint8_t *at = spelling.data; at < spelling.data + spelling.size; at++)
        *at = *at == '+' ? '-' : *at == '/' ? '_' : *at;
    made.base64_url = keep(&spelling, arena);
    hex_append(&spelling, made.bytes);
    made.hex = keep(&spelling, arena);
    append_uuid_of(&spelling, made.bytes);
    made.uuid = keep(&spelling, arena);

    buffer_append_byte(&spelling, '{');
    text_append_json(&spelling, made.text);
    buffer_append_byte(&spelling, ':');
    text_append_json(&spelling, made.text);
    buffer_append_byte(&spelling, '}');
    made.json_map = keep(&spelling, arena);
    buffer_free(&spelling);
    return made;
}

static bool is_scalar(const Placeholder *placeholder, const Datum *datum)
{
    if (datum->kind == DATUM_BYTES)
        return slice_equal(datum->text, placeholder->bytes);
    return datum->kind == DATUM_STRING && (slice_equal(datum->text, placeholder->text) ||
                                           slice_equal(datum->text, placeholder->base64) ||
                                           slice_equal(datum->text, placeholder->base64_url) ||
                                           slice_equal(datum->text, placeholder->hex) ||
                                           slice_equal(datum->text, placeholder->json_map));
}

/* Java's bytes are signed. */
static bool is_numbers(const Placeholder *placeholder, const Datum *array)
{
    if (array->count != placeholder->bytes.size)
        return false;
    for (size_t i = 0; i < array->count; i++) {
        const Datum *element = &array[1 + i];

        if (element->kind != DATUM_INTEGER ||
            element->integer != (int8_t)placeholder->bytes.data[i])
            return false;
    }
    return true;
}

static bool is_lone_element(const Placeholder *placeholder, const Datum *element)
{
    return is_scalar(placeholder, element) ||
           (element->kind == DATUM_STRING && placeholder->uuid.size > 0 &&
            slice_equal(element->text, placeholder->uuid));
}

bool placeholder_is_spelled(const Placeholder *placeholder, const Datum *datum)
{
    const Datum *first = datum + 1;

    if (datum->kind == DATUM_ARRAY)
        return (datum->count == 1 && is_lone_element(placeholder, first)) ||
               is_numbers(placeholder, datum);
    if (datum->kind == DATUM_OBJECT)
        return datum->count == 1 && slice_equal(first->name, placeholder->text) &&
               is_scalar(placeholder, first);
    return is_scalar(placeholder, datum);
}
