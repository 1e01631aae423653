#include "codec/avro/datum_reader.h"

#include "base/text.h"
#include "codec/avro/binary.h"

_Static_assert((int)AVRO_DEPTH_MAX <= (int)DATUM_DEPTH_MAX, "the schema bounds the tree's depth");

typedef struct {
    Reader bytes;
    Document *document;
    size_t values_left; /* so that values that take no bytes cannot fill the memory */
    const char *fault;
} Decoder;

static void decode(Decoder *decoder, const AvroType *type, Slice name);

static void fail(Decoder *decoder, const char *fault)
{
    if (!decoder->bytes.failed)
        decoder->fault = fault;
    reader_fail(&decoder->bytes);
}

static Slice take_string(Decoder *decoder)
{
    Slice text = avro_take_bytes(&decoder->bytes);

    if (UNLIKELY(!text_is_utf8(text)))
        fail(decoder, "has a string that is not UTF-8");
    return text;
}

static size_t take_index(Decoder *decoder, size_t count)
{
    uint64_t index = (uint64_t)reader_zigzag(&decoder->bytes);

    if (UNLIKELY(index >= count))
        fail(decoder, "has a choice that its schema lacks");
    return index;
}

static size_t decode_fields(Decoder *decoder, const AvroType *type)
{
    for (size_t i = 0; i < type->member_count && !decoder->bytes.failed; i++)
        decode(decoder, type->members[i].type, type->members[i].name);
    return type->member_count;
}

static size_t decode_items(Decoder *decoder, const AvroType *type)
{
    size_t count = 0;

    for (size_t run; (run = avro_take_run_size(&decoder->bytes)) > 0;)
        for (; run > 0 && !decoder->bytes.failed; run--, count++)
            decode(decoder, type->members[0].type,
                   type->kind == AVRO_MAP ? take_string(decoder) : (Slice){0});
    return count;
}

static void decode_members(Decoder *decoder, const AvroType *type, Datum *parent)
{
    size_t index = decoder->document->nodes.count - 1;

    parent->kind = type->kind == AVRO_ARRAY ? DATUM_ARRAY : DATUM_OBJECT;
    size_t count =
        type->kind == AVRO_RECORD ? decode_fields(decoder, type) : decode_items(decoder, type);

    if (decoder->bytes.failed)
        return;
    if (type->kind == AVRO_RECORD)
        document_close_distinct(decoder->document, index, count);
    else
        document_close(decoder->document, index, count);
}

static void decode_long(Decoder *decoder, const AvroType *type, Datum *out)
{
    if (type->symbols == NULL) {
        out->kind = DATUM_INTEGER;
        out->integer = reader_zigzag(&decoder->bytes);
        return;
    }
    size_t index = take_index(decoder, type->symbol_count);

    out->kind = DATUM_STRING;
    if (!decoder->bytes.failed)
        out->text = type->symbols[index];
}

static void decode_fixed(Decoder *decoder, const AvroType *type, Datum *out)
{
    float narrow;

    out->kind = type->is_real ? DATUM_REAL : DATUM_BYTES;
    if (!type->is_real) {
        out->text = reader_slice(&decoder->bytes, type->fixed_size);
    } else if (type->fixed_size == sizeof narrow) {
        reader_copy(&decoder->bytes, &narrow, sizeof narrow);
        out->real = narrow;
    } else {
        reader_copy(&decoder->bytes, &out->real, sizeof out->real);
    }
}

static void decode_boolean(Decoder *decoder, Datum *out)
{
    uint8_t byte = reader_u8(&decoder->bytes);

    if (byte > 1)
        fail(decoder, "has a boolean that is neither 0 nor 1");
    out->kind = DATUM_BOOLEAN;
    out->boolean = byte == 1;
}

static void decode(Decoder *decoder, const AvroType *type, Slice name)
{
    while (type->kind == AVRO_UNION) {
        size_t branch = take_index(decoder, type->member_count);

        if (decoder->bytes.failed)
            return;
        type = type->members[branch].type;
    }
    Datum *out =
        decoder->values_left > 0 ? document_add(decoder->document, name, DATUM_NULL) : NULL;

    if (UNLIKELY(out == NULL)) {
        fail(decoder, "has too many values");
        return;
    }
    decoder->values_left--;
    switch (type->kind) {
    case AVRO_NULL:
    case AVRO_UNION:
        break;
    case AVRO_BOOLEAN:
        decode_boolean(decoder, out);
        break;
    case AVRO_LONG:
        decode_long(decoder, type, out);
        break;
    case AVRO_BYTES:
        out->kind = type->is_text ? DATUM_STRING : DATUM_BYTES;
        out->text = type->is_text ? take_string(decoder) : avro_take_bytes(&decoder->bytes);
        break;
    case AVRO_FIXED:
        decode_fixed(decoder, type, out);
        break;
    case AVRO_RECORD:
    case AVRO_ARRAY:
    case AVRO_MAP:
        decode_members(decoder, type, out);
        break;
    }
}

bool avro_read_datum(const AvroType *type, Slice bytes, Document *out, Error *err)
{
    Decoder decoder = {
        .bytes = reader_over(bytes),
        .document = out,
        .values_left = type->type_count + bytes.size * type->depth,
        .fault = "is cut short, or defies its schema",
    };

    document_clear(out);
    decode(&decoder, type, (Slice){0});
    if (decoder.bytes.left > 0)
        fail(&decoder, "goes on past the end of its schema");
    return !decoder.bytes.failed || error_set(err, ERROR_FATAL, "its Avro %s", decoder.fault);
}
