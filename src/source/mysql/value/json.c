/* A document is a type and a value. An array or object has a count and its size in bytes, an offset
 * and a length for each key, and a type and an offset for each value. Counts and offsets take 2
 * bytes, or 4 in a large one, and a value that fits stands in place of its offset. Keys are stored
 * in the order that they print in. An update in place may leave gaps. */
#include "source/mysql/value/json.h"

#include "base/memory.h"
#include "base/reader.h"
#include "codec/base64.h"
#include "row/hex.h"
#include "row/print.h"
#include "row/time_scan.h"
#include "source/mysql/value/moment.h"
#include "source/mysql/value/number.h"

typedef enum {
    JSON_SMALL_OBJECT,
    JSON_LARGE_OBJECT,
    JSON_SMALL_ARRAY,
    JSON_LARGE_ARRAY,
    JSON_LITERAL,
    JSON_INT16,
    JSON_UINT16,
    JSON_INT32,
    JSON_UINT32,
    JSON_INT64,
    JSON_UINT64,
    JSON_DOUBLE,
    JSON_STRING,
    JSON_OPAQUE = 15, /* a value of SQL, after the number of its type */
} JsonType;

enum {
    DEPTH_MAX = 100, /* as in the server */
    OPAQUE_TEXT = 253,
    BASE64_LINE_BYTES = 57,
};

#define TEXT_SIZE_MAX GIB

typedef struct {
    Buffer *out;
    size_t end; /* that `out` may not pass */
    /* In a sound document no byte is read twice. Offsets that overlap use this up. */
    size_t unread;
} Printer;

static bool print_value(Printer *printer, uint8_t type, Slice room, unsigned depth);

static bool spend(Printer *printer, size_t size)
{
    return !__builtin_sub_overflow(printer->unread, size, &printer->unread);
}

static void print_escape(Buffer *out, uint8_t byte)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};

    if (letters[byte] != '\0') {
        buffer_append(out, (char[]){'\\', letters[byte]}, 2);
    } else {
        buffer_append_text(out, "\\u00");
        hex_append(out, slice_make(&byte, 1));
    }
}

/* Unlike text_append_json, it leaves DEL and all high bytes as they are. */
static bool print_string(Printer *printer, Slice text)
{
    Buffer *out = printer->out;
    size_t start = 0;

    buffer_append_byte(out, '"');
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];

        if (LIKELY(byte >= ' ' && byte != '"' && byte != '\\'))
            continue;
        if (out->size > printer->end)
            return false;
        buffer_append(out, text.data + start, at - start);
        print_escape(out, byte);
        start = at + 1;
    }
    if (start < text.size)
        buffer_append(out, text.data + start, text.size - start);
    buffer_append_byte(out, '"');
    return true;
}

static bool print_moment(Buffer *out, MysqlKind kind, Slice bytes)
{
    MyMoment moment;

    if (bytes.size != sizeof(int64_t) ||
        !my_moment_of_packed(my_signed(bytes), kind == MYSQL_TIME, &moment))
        return false;
    buffer_append_byte(out, '"');
    my_moment_print(&moment, kind, FRACTION_DIGITS_MAX, out);
    buffer_append_byte(out, '"');
    return true;
}

static void print_base64(Buffer *out, uint8_t type, Slice bytes)
{
    buffer_printf(out, "\"base64:type%u:", type);
    for (size_t at = 0; at < bytes.size; at += BASE64_LINE_BYTES) {
        buffer_append_text(out, at > 0 ? "\\n" : "");
        base64_format(slice_make(bytes.data + at, MIN_OF(bytes.size - at, BASE64_LINE_BYTES)), out);
    }
    buffer_append_byte(out, '"');
}

/* Dates and times go by the numbers of their old formats. */
static bool print_opaque(Printer *printer, uint8_t type, Slice bytes)
{
    switch (type) {
    case BINLOG_TYPE_DECIMAL:
        return bytes.size >= 2 &&
               my_decimal_print(slice_make(bytes.data + 2, bytes.size - 2),
                                (DecimalDigits){bytes.data[0], bytes.data[1]}, printer->out);
    case BINLOG_TYPE_DATE:
        return print_moment(printer->out, MYSQL_DATE, bytes);
    case BINLOG_TYPE_OLD_TIME:
        return print_moment(printer->out, MYSQL_TIME, bytes);
    case BINLOG_TYPE_OLD_DATETIME:
    case BINLOG_TYPE_OLD_TIMESTAMP:
        return print_moment(printer->out, MYSQL_DATETIME, bytes);
    case OPAQUE_TEXT:
        return print_string(printer, bytes);
    default:
        print_base64(printer->out, type, bytes);
        return true;
    }
}

static bool print_counted(Printer *printer, bool is_opaque, Slice room)
{
    Reader reader = reader_over(room);
    uint8_t type = is_opaque ? reader_u8(&reader) : OPAQUE_TEXT;
    Slice bytes = reader_slice(&reader, reader_varint(&reader));

    return !reader.failed && spend(printer, room.size - reader.left) &&
           print_opaque(printer, type, bytes);
}

/* It never looks like an integer. */
static bool print_real(Buffer *out, Slice bytes)
{
    size_t start = out->size;
    uint64_t bits = my_little_endian(bytes);
    double value;

    memcpy(&value, &bits, sizeof value);
    if (!my_print_real(out, value, false))
        return false;
    if (strpbrk(buffer_text(out) + start, ".e") == NULL)
        buffer_append_text(out, ".0");
    return true;
}

/* 0 if it varies, or if there is no such type. */
static size_t fixed_size(uint8_t type)
{
    static const uint8_t sizes[] = {
        [JSON_LITERAL] = 1, [JSON_INT16] = 2, [JSON_UINT16] = 2, [JSON_INT32] = 4,
        [JSON_UINT32] = 4,  [JSON_INT64] = 8, [JSON_UINT64] = 8, [JSON_DOUBLE] = 8,
    };

    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

static bool print_fixed(Buffer *out, uint8_t type, const uint8_t *value)
{
    static const char *const literals[] = {"null", "true", "false"};
    Slice bytes = slice_make(value, fixed_size(type));

    if (type == JSON_DOUBLE)
        return print_real(out, bytes);
    if (type == JSON_LITERAL && my_little_endian(bytes) >= COUNT_OF(literals))
        return false;
    if (type == JSON_LITERAL)
        buffer_append_text(out, literals[my_little_endian(bytes)]);
    else if (type == JSON_INT16 || type == JSON_INT32 || type == JSON_INT64)
        print_integer(out, my_signed(bytes));
    else
        my_print_unsigned(out, my_little_endian(bytes));
    return true;
}

typedef struct {
    Slice bytes;
    size_t width; /* of an offset */
    Reader keys;
    Reader values;
} Container;

static uint64_t take_number(Reader *reader, size_t width)
{
    return my_little_endian(reader_slice(reader, width));
}

static bool print_key(Printer *printer, Container *container)
{
    Reader whole = reader_over(container->bytes);

    (void)reader_slice(&whole, take_number(&container->keys, container->width));
    Slice key = reader_slice(&whole, take_number(&container->keys, 2));

    if (whole.failed || !spend(printer, key.size) || !print_string(printer, key))
        return false;
    buffer_append_text(printer->out, ": ");
    return true;
}

static bool print_element(Printer *printer, Container *container, unsigned depth)
{
    uint8_t type = reader_u8(&container->values);
    Slice place = reader_slice(&container->values, container->width);
    uint64_t offset = my_little_endian(place);
    Slice bytes = container->bytes;

    if (fixed_size(type) > 0 && fixed_size(type) <= place.size)
        return print_fixed(printer->out, type, place.data);
    return offset < bytes.size &&
           print_value(printer, type, slice_make(bytes.data + offset, bytes.size - offset), depth);
}

static bool print_container(Printer *printer, uint8_t type, Slice room, unsigned depth)
{
    bool is_object = type == JSON_SMALL_OBJECT || type == JSON_LARGE_OBJECT;
    size_t width = type == JSON_LARGE_OBJECT || type == JSON_LARGE_ARRAY ? 4 : 2;
    Reader head = reader_over(room);
    uint64_t count = take_number(&head, width);
    uint64_t size = take_number(&head, width);
    Container container = {.bytes = slice_make(room.data, size), .width = width};

    container.keys = reader_over(reader_slice(&head, is_object ? count * (width + 2) : 0));
    container.values = reader_over(reader_slice(&head, count * (1 + width)));
    size_t head_size = room.size - head.left;

    if (head.failed || size > room.size || head_size > size || depth > DEPTH_MAX ||
        !spend(printer, head_size))
        return false;
    buffer_append_byte(printer->out, is_object ? '{' : '[');
    for (uint64_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_append_text(printer->out, ", ");
        if ((is_object && !print_key(printer, &container)) ||
            !print_element(printer, &container, depth) || printer->out->size > printer->end)
            return false;
    }
    buffer_append_byte(printer->out, is_object ? '}' : ']');
    return true;
}

/* The value is at the start of `room`. */
static bool print_value(Printer *printer, uint8_t type, Slice room, unsigned depth)
{
    size_t size = fixed_size(type);

    if (type <= JSON_LARGE_ARRAY)
        return print_container(printer, type, room, depth + 1);
    if (type == JSON_STRING || type == JSON_OPAQUE)
        return print_counted(printer, type == JSON_OPAQUE, room);
    return size > 0 && size <= room.size && spend(printer, size) &&
           print_fixed(printer->out, type, room.data);
}

bool my_json_print(Slice document, Buffer *out)
{
    Printer printer = {.out = out, .end = out->size + TEXT_SIZE_MAX, .unread = document.size};

    /* This is what a NOT NULL column holds where nothing was put in. */
    if (document.size == 0) {
        buffer_append_text(out, "null");
        return true;
    }
    return print_value(&printer, document.data[0], slice_make(document.data + 1, document.size - 1),
                       0) &&
           out->size <= printer.end;
}
