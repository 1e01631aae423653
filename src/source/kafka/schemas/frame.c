#include "source/kafka/schemas/frame.h"

#include "base/reader.h"

enum {
    MAGIC_ID = 0,
    MAGIC_GUID = 1,
};

static const struct {
    const char *names[MESSAGE_PART_COUNT];
    SchemaIdKind kind;
} headers[] = {
    {{"__key_schema_id", "__value_schema_id"}, SCHEMA_ID_GUID},
    {{"apicurio.key.globalId", "apicurio.value.globalId"}, SCHEMA_ID_GLOBAL},
    {{"apicurio.key.contentId", "apicurio.value.contentId"}, SCHEMA_ID_CONTENT},
};

static Slice bytes_of(const Message *message, MessagePart part)
{
    return part == MESSAGE_KEY ? message->key : message->value;
}

static bool find_header(const Message *message, MessagePart part, SchemaIdKind *kind, Slice *out)
{
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (message_header(message, headers[i].names[part], out)) {
            *kind = headers[i].kind;
            return true;
        }
    }
    return false;
}

bool message_is_framed(const Message *message, MessagePart part)
{
    Slice bytes = bytes_of(message, part);
    SchemaIdKind kind;
    Slice header;

    if (bytes.data == NULL)
        return false;
    return (bytes.size > 0 && bytes.data[0] == MAGIC_ID) ||
           find_header(message, part, &kind, &header);
}

static bool parse_header(Slice header, SchemaId *id)
{
    Reader bytes = reader_over(header);

    if (id->kind != SCHEMA_ID_GUID) {
        id->number = reader_u64_be(&bytes);
        return !bytes.failed && bytes.left == 0;
    }
    uint8_t magic = reader_u8(&bytes);

    if (magic == MAGIC_ID) {
        *id = (SchemaId){SCHEMA_ID_SHORT, reader_u32_be(&bytes)};
    } else {
        id->number = (Uint128)reader_u64_be(&bytes) << 64;
        id->number |= reader_u64_be(&bytes);
    }
    return magic <= MAGIC_GUID && !bytes.failed && bytes.left == 0;
}

/* No registry gives the id 0, so four zeroes are the first half of a long one. */
static bool parse_prefix(Frame *frame)
{
    Reader bytes = reader_over(frame->body);

    (void)reader_u8(&bytes);
    frame->id = (SchemaId){SCHEMA_ID_SHORT, reader_u32_be(&bytes)};
    if (frame->id.number == 0)
        frame->id = (SchemaId){SCHEMA_ID_LONG, reader_u32_be(&bytes)};
    frame->body = reader_slice(&bytes, bytes.left);
    return !bytes.failed && frame->id.number > 0 && frame->id.number <= INT32_MAX;
}

bool frame_parse(const Message *message, MessagePart part, Frame *out, Error *err)
{
    Slice header;

    *out = (Frame){.body = bytes_of(message, part)};
    out->is_in_header = find_header(message, part, &out->id.kind, &header);
    if (out->is_in_header && !parse_header(header, &out->id))
        return error_set(err, ERROR_FATAL, "the header that names its Avro schema is malformed");
    if (!out->is_in_header && !parse_prefix(out))
        return error_set(err, ERROR_FATAL,
                         "it starts with a zero byte, as Avro does, but no schema's id follows");
    return true;
}
