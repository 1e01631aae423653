#include "codec/thrift.h"

enum {
    ID_DELTA_MAX = 15,
    LIST_COUNT_FOLLOWS = 15,
    UUID_SIZE = 16,
    SKIP_DEPTH_MAX = 32,
};

static void put_header(ThriftWriter *writer, int id, ThriftType type)
{
    int delta = id - writer->last_id;

    if (delta > 0 && delta <= ID_DELTA_MAX) {
        buffer_append_byte(writer->out, (uint8_t)((unsigned)delta << 4 | type));
    } else {
        buffer_append_byte(writer->out, (uint8_t)type);
        buffer_append_zigzag(writer->out, id);
    }
    writer->last_id = id;
}

void thrift_end(ThriftWriter *writer)
{
    buffer_append_byte(writer->out, THRIFT_STOP);
}

void thrift_put_bool(ThriftWriter *writer, int id, bool value)
{
    put_header(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_put_i32(ThriftWriter *writer, int id, int32_t value)
{
    put_header(writer, id, THRIFT_I32);
    buffer_append_zigzag(writer->out, value);
}

void thrift_put_i64(ThriftWriter *writer, int id, int64_t value)
{
    put_header(writer, id, THRIFT_I64);
    buffer_append_zigzag(writer->out, value);
}

void thrift_put_binary(ThriftWriter *writer, int id, Slice value)
{
    put_header(writer, id, THRIFT_BINARY);
    thrift_append_binary(writer->out, value);
}

void thrift_put_empty_struct(ThriftWriter *writer, int id)
{
    ThriftWriter empty = thrift_put_struct(writer, id);

    thrift_end(&empty);
}

ThriftWriter thrift_put_struct(ThriftWriter *writer, int id)
{
    put_header(writer, id, THRIFT_STRUCT);
    return thrift_begin(writer->out);
}

void thrift_put_list(ThriftWriter *writer, int id, ThriftType element, size_t count)
{
    put_header(writer, id, THRIFT_LIST);
    buffer_append_byte(writer->out,
                       (uint8_t)(MIN_OF(count, (size_t)LIST_COUNT_FOLLOWS) << 4 | element));
    if (count >= LIST_COUNT_FOLLOWS)
        buffer_append_varint(writer->out, count);
}

void thrift_append_bool(Buffer *out, bool value)
{
    buffer_append_byte(out, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_append_binary(Buffer *out, Slice value)
{
    buffer_append_varint(out, value.size);
    buffer_append_slice(out, value);
}

bool thrift_next(ThriftReader *reader)
{
    uint8_t header = reader_u8(reader->input);

    if (header == THRIFT_STOP)
        return false;
    int64_t id = header >> 4 ? reader->id + (header >> 4) : reader_zigzag(reader->input);

    if (id < INT16_MIN || id > INT16_MAX)
        reader_fail(reader->input);
    if (reader->input->failed)
        return false;
    reader->id = (int)id;
    reader->type = (ThriftType)(header & 0x0F);
    return true;
}

/* Every element takes a byte at least, which bounds the loops and allocations of our callers. */
static size_t checked_count(Reader *input, uint64_t count)
{
    if (count <= input->left)
        return count;
    reader_fail(input);
    return 0;
}

static size_t read_list_header(Reader *input, ThriftType *element)
{
    uint8_t header = reader_u8(input);
    uint64_t count = header >> 4;

    *element = (ThriftType)(header & 0x0F);
    return checked_count(input, count == LIST_COUNT_FOLLOWS ? reader_varint(input) : count);
}

static void skip_value(Reader *input, ThriftType type, unsigned depth);

static void skip_field(ThriftReader *reader, unsigned depth)
{
    /* A boolean field has its value in its header. */
    if (reader->type != THRIFT_TRUE && reader->type != THRIFT_FALSE)
        skip_value(reader->input, reader->type, depth);
}

static void skip_fields(ThriftReader reader, unsigned depth)
{
    while (thrift_next(&reader))
        skip_field(&reader, depth);
}

static void skip_list(Reader *input, unsigned depth)
{
    ThriftType element;

    for (size_t left = read_list_header(input, &element); left > 0 && !input->failed; left--)
        skip_value(input, element, depth);
}

static void skip_map(Reader *input, unsigned depth)
{
    size_t left = checked_count(input, reader_varint(input));
    uint8_t types = left > 0 ? reader_u8(input) : 0;

    for (; left > 0 && !input->failed; left--) {
        skip_value(input, (ThriftType)(types >> 4), depth);
        skip_value(input, (ThriftType)(types & 0x0F), depth);
    }
}

static void skip_value(Reader *input, ThriftType type, unsigned depth)
{
    if (depth > SKIP_DEPTH_MAX) {
        reader_fail(input);
        return;
    }
    switch (type) {
    case THRIFT_TRUE:
    case THRIFT_FALSE:
    case THRIFT_I8:
        reader_u8(input);
        break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64:
        reader_varint(input);
        break;
    case THRIFT_DOUBLE:
        reader_slice(input, sizeof(double));
        break;
    case THRIFT_UUID:
        reader_slice(input, UUID_SIZE);
        break;
    case THRIFT_BINARY:
        reader_slice(input, reader_varint(input));
        break;
    case THRIFT_LIST:
    case THRIFT_SET:
        skip_list(input, depth + 1);
        break;
    case THRIFT_MAP:
        skip_map(input, depth + 1);
        break;
    case THRIFT_STRUCT:
        skip_fields(thrift_fields(input), depth + 1);
        break;
    default:
        reader_fail(input);
    }
}

void thrift_skip(ThriftReader *reader)
{
    skip_field(reader, 0);
}

void thrift_copy(ThriftReader *reader, ThriftWriter *writer)
{
    Reader value = *reader->input;

    thrift_skip(reader);
    put_header(writer, reader->id, reader->type);
    buffer_append_slice(writer->out, reader_slice(&value, value.left - reader->input->left));
}

void thrift_skip_struct(ThriftReader reader)
{
    skip_fields(reader, 0);
}

static void expect(ThriftReader *reader, ThriftType type)
{
    if (reader->type != type)
        reader_fail(reader->input);
}

static int64_t get_number(ThriftReader *reader, ThriftType type, int64_t least, int64_t most)
{
    expect(reader, type);
    int64_t value = reader_zigzag(reader->input);

    if (value >= least && value <= most)
        return value;
    reader_fail(reader->input);
    return 0;
}

bool thrift_get_bool(ThriftReader *reader)
{
    if (reader->type == THRIFT_TRUE)
        return true;
    expect(reader, THRIFT_FALSE);
    return false;
}

int32_t thrift_get_i32(ThriftReader *reader)
{
    return (int32_t)get_number(reader, THRIFT_I32, INT32_MIN, INT32_MAX);
}

uint32_t thrift_get_u31(ThriftReader *reader)
{
    return (uint32_t)get_number(reader, THRIFT_I32, 0, INT32_MAX);
}

uint64_t thrift_get_u63(ThriftReader *reader)
{
    return (uint64_t)get_number(reader, THRIFT_I64, 0, INT64_MAX);
}

Slice thrift_get_binary(ThriftReader *reader)
{
    expect(reader, THRIFT_BINARY);
    return reader_slice(reader->input, reader_varint(reader->input));
}

ThriftReader thrift_get_struct(ThriftReader *reader)
{
    expect(reader, THRIFT_STRUCT);
    return thrift_fields(reader->input);
}

size_t thrift_get_struct_list(ThriftReader *reader)
{
    ThriftType element;

    expect(reader, THRIFT_LIST);
    size_t count = read_list_header(reader->input, &element);

    /* Some writers give an empty list no element type. */
    if (count == 0 || element == THRIFT_STRUCT)
        return count;
    reader_fail(reader->input);
    return 0;
}
