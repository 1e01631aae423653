/* A map has each column's type, then what each type needs to give a value's size, and then fields
 * of metadata. Most of those speak only of the columns of some class, in order. */
#include "base/scan.h"
#include "source/mysql/binlog/maps.h"

enum {
    COLUMNS_MAX = 8192,
    LABELS_MAX = 1 << 20, /* in all columns */
    FRACTION_DIGITS_MAX = 6,
    DECIMAL_DIGITS_MAX = 65,
};

typedef enum {
    METADATA_SIGNEDNESS = 1,
    METADATA_USUAL_CHARSET = 2,
    METADATA_CHARSETS = 3,
    METADATA_NAMES = 4,
    METADATA_SET_LABELS = 5,
    METADATA_ENUM_LABELS = 6,
    METADATA_KEY = 8,
    METADATA_KEY_WITH_PREFIXES = 9,
    METADATA_USUAL_LABEL_CHARSET = 10,
    METADATA_LABEL_CHARSETS = 11,
} Metadata;

typedef enum {
    CLASS_OTHER,
    CLASS_NUMBER,
    CLASS_STRING,
    CLASS_LABELLED,
} Class;

typedef struct {
    BinlogColumn *columns;
    size_t count;
    bool is_mariadb;
    size_t label_count;
    Arena *arena;
} Reading;

static const Error LACKS_METADATA = {
    .kind = ERROR_GAP,
    .message = "the binlog has rows without the names of their columns, because "
               "binlog_row_metadata was not FULL",
    .hint = "run SET GLOBAL binlog_row_metadata = FULL, and keep that in the server's "
            "settings" THEN_MEND_GAP,
};

static const Error HAS_UNKNOWN_TYPE = {
    .kind = ERROR_GAP,
    .message = "the binlog has rows with a type of column that walberg does not know",
    .hint = "leave the table out with --exclude-tables, or change that column" THEN_MEND_GAP,
};

static const Error IS_MALFORMED = {
    .kind = ERROR_GAP,
    .message = "the binlog has rows whose description is malformed",
    .hint = CURE_LOG_GAP,
};

static Class class_of(const Reading *reading, const BinlogColumn *column)
{
    switch (column->type) {
    case BINLOG_TYPE_TINY:
    case BINLOG_TYPE_SHORT:
    case BINLOG_TYPE_INT24:
    case BINLOG_TYPE_LONG:
    case BINLOG_TYPE_LONGLONG:
    case BINLOG_TYPE_FLOAT:
    case BINLOG_TYPE_DOUBLE:
    case BINLOG_TYPE_DECIMAL:
    case BINLOG_TYPE_YEAR:
        return CLASS_NUMBER;
    case BINLOG_TYPE_STRING:
    case BINLOG_TYPE_VARCHAR:
    case BINLOG_TYPE_BLOB:
    case BINLOG_TYPE_VECTOR:
    case BINLOG_TYPE_COMPRESSED_VARCHAR:
    case BINLOG_TYPE_COMPRESSED_BLOB:
        return CLASS_STRING;
    case BINLOG_TYPE_GEOMETRY:
        return reading->is_mariadb ? CLASS_STRING : CLASS_OTHER;
    case BINLOG_TYPE_ENUM:
    case BINLOG_TYPE_SET:
        return CLASS_LABELLED;
    default:
        return CLASS_OTHER;
    }
}

/* Nine digits take four bytes. */
static uint8_t size_of_digits(uint32_t count)
{
    return (uint8_t)(count / 9 * 4 + (count % 9 + 1) / 2);
}

static void read_decimal(Reader *sizes, BinlogColumn *column)
{
    column->length = reader_u8(sizes);
    column->scale = reader_u8(sizes);
    if (column->length > DECIMAL_DIGITS_MAX || column->scale > column->length)
        reader_fail(sizes);
    else
        column->size =
            size_of_digits(column->length - column->scale) + size_of_digits(column->scale);
}

static void read_time(Reader *sizes, uint8_t whole_size, BinlogColumn *column)
{
    column->scale = reader_u8(sizes);
    if (column->scale > FRACTION_DIGITS_MAX)
        reader_fail(sizes);
    column->size = (uint8_t)(whole_size + (column->scale + 1) / 2);
}

static void read_bit(Reader *sizes, BinlogColumn *column)
{
    column->length = reader_u8(sizes);
    column->length += 8U * reader_u8(sizes);
    if (column->length > 64)
        reader_fail(sizes);
    column->size = (uint8_t)((column->length + 7) / 8);
}

static void read_blob(Reader *sizes, BinlogColumn *column)
{
    column->prefix_size = reader_u8(sizes);
    if (column->prefix_size > sizeof(uint32_t))
        reader_fail(sizes);
    else
        column->length = (uint32_t)((UINT64_C(1) << (8 * column->prefix_size)) - 1);
}

static void set_string_length(BinlogColumn *column, uint32_t length)
{
    column->length = length;
    column->prefix_size = length > UINT8_MAX ? 2 : 1;
}

/* The first byte is the real type, with the two high bits of the length inverted into it. */
static void read_string(Reader *sizes, BinlogColumn *column)
{
    uint8_t first = reader_u8(sizes);
    uint8_t second = reader_u8(sizes);

    if ((first | 0x30) == BINLOG_TYPE_STRING) {
        set_string_length(column, (uint32_t)(~first & 0x30) << 4 | second);
    } else if ((first == BINLOG_TYPE_ENUM && second <= 2) ||
               (first == BINLOG_TYPE_SET && second <= 8)) {
        column->type = first;
        column->size = second;
    } else {
        reader_fail(sizes);
    }
}

/* Returns whether the type is known. */
static bool read_size(Reader *sizes, uint8_t type, BinlogColumn *column)
{
    static const uint8_t FIXED_SIZES[] = {
        [BINLOG_TYPE_TINY] = 1,          [BINLOG_TYPE_SHORT] = 2,    [BINLOG_TYPE_INT24] = 3,
        [BINLOG_TYPE_LONG] = 4,          [BINLOG_TYPE_LONGLONG] = 8, [BINLOG_TYPE_YEAR] = 1,
        [BINLOG_TYPE_DATE] = 3,          [BINLOG_TYPE_OLD_TIME] = 3, [BINLOG_TYPE_OLD_DATETIME] = 8,
        [BINLOG_TYPE_OLD_TIMESTAMP] = 4,
    };

    column->type = type;
    switch (type) {
    case BINLOG_TYPE_FLOAT:
    case BINLOG_TYPE_DOUBLE:
        column->size = type == BINLOG_TYPE_FLOAT ? sizeof(float) : sizeof(double);
        (void)reader_u8(sizes); /* the same */
        return true;
    case BINLOG_TYPE_DECIMAL:
        read_decimal(sizes, column);
        return true;
    case BINLOG_TYPE_TIME:
        read_time(sizes, 3, column);
        return true;
    case BINLOG_TYPE_TIMESTAMP:
        read_time(sizes, 4, column);
        return true;
    case BINLOG_TYPE_DATETIME:
        read_time(sizes, 5, column);
        return true;
    case BINLOG_TYPE_BIT:
        read_bit(sizes, column);
        return true;
    case BINLOG_TYPE_STRING:
        read_string(sizes, column);
        return true;
    case BINLOG_TYPE_VARCHAR:
    case BINLOG_TYPE_COMPRESSED_VARCHAR:
        set_string_length(column, (uint32_t)binlog_take_number(sizes, 2));
        return true;
    case BINLOG_TYPE_BLOB:
    case BINLOG_TYPE_COMPRESSED_BLOB:
    case BINLOG_TYPE_GEOMETRY:
    case BINLOG_TYPE_JSON:
    case BINLOG_TYPE_VECTOR:
        read_blob(sizes, column);
        return true;
    default:
        column->size = type < COUNT_OF(FIXED_SIZES) ? FIXED_SIZES[type] : 0;
        return column->size > 0;
    }
}

static void read_signedness(const Reading *reading, Reader *field)
{
    size_t seen = 0;
    uint8_t bits = 0;

    for (size_t i = 0; i < reading->count; i++) {
        if (class_of(reading, &reading->columns[i]) != CLASS_NUMBER)
            continue;
        if (seen % 8 == 0)
            bits = reader_u8(field);
        reading->columns[i].is_unsigned = (bits << seen++ % 8 & 0x80) != 0;
    }
}

static uint32_t take_collation(Reader *field)
{
    uint64_t collation = my_take_packed(field);

    if (collation > UINT16_MAX)
        reader_fail(field);
    return (uint32_t)collation;
}

static void read_charsets(const Reading *reading, Class class, Reader *field)
{
    for (size_t i = 0; i < reading->count; i++)
        if (class_of(reading, &reading->columns[i]) == class)
            reading->columns[i].collation = take_collation(field);
}

/* The usual one is followed by the exceptions, each with its place in the class. */
static void read_usual_charset(const Reading *reading, Class class, Reader *field)
{
    uint32_t usual = take_collation(field);
    uint64_t seen = 0;

    for (size_t i = 0; i < reading->count; i++) {
        Reader ahead = *field;

        if (class_of(reading, &reading->columns[i]) != class)
            continue;
        reading->columns[i].collation = usual;
        if (ahead.left > 0 && my_take_packed(&ahead) == seen) {
            reading->columns[i].collation = take_collation(&ahead);
            *field = ahead;
        }
        seen++;
    }
}

/* MariaDB enforces a long unique key by a hash, in a column that its catalog does not show. */
static bool may_be_hidden(const Reading *reading, const BinlogColumn *column)
{
    Slice name = slice_of_text(column->name);

    return reading->is_mariadb && column->type == BINLOG_TYPE_LONGLONG &&
           scan_word(&name, "DB_ROW_HASH_") && scan_while(&name, ascii_is_digit).size > 0 &&
           name.size == 0;
}

static void read_names(const Reading *reading, Reader *field)
{
    for (size_t i = 0; i < reading->count; i++) {
        BinlogColumn *column = &reading->columns[i];

        column->name = arena_slice_text(reading->arena, reader_slice(field, my_take_packed(field)));
        column->may_be_hidden = may_be_hidden(reading, column);
    }
}

static void read_labels(Reading *reading, BinlogType type, Reader *field)
{
    for (size_t i = 0; i < reading->count; i++) {
        if (reading->columns[i].type != type)
            continue;
        uint64_t count = my_take_packed(field);

        if (count > field->left || count > LABELS_MAX - reading->label_count) {
            reader_fail(field);
            return;
        }
        Slice *labels = ARENA_ARRAY(reading->arena, Slice, count);

        for (size_t k = 0; k < count; k++)
            labels[k] = reader_slice(field, my_take_packed(field));
        reading->columns[i].labels = labels;
        reading->columns[i].label_count = count;
        reading->label_count += count;
    }
}

static void read_key(const Reading *reading, bool has_prefixes, Reader *field)
{
    for (unsigned place = 1; field->left > 0; place++) {
        uint64_t index = my_take_packed(field);

        if (has_prefixes)
            (void)my_take_packed(field);
        if (index < reading->count)
            reading->columns[index].key_place = place;
        else
            reader_fail(field);
    }
}

/* A field that we read must come out even: else we count other columns than the server did. */
static bool read_field(Reading *reading, uint8_t kind, Reader field)
{
    switch (kind) {
    case METADATA_SIGNEDNESS:
        read_signedness(reading, &field);
        break;
    case METADATA_USUAL_CHARSET:
        read_usual_charset(reading, CLASS_STRING, &field);
        break;
    case METADATA_CHARSETS:
        read_charsets(reading, CLASS_STRING, &field);
        break;
    case METADATA_USUAL_LABEL_CHARSET:
        read_usual_charset(reading, CLASS_LABELLED, &field);
        break;
    case METADATA_LABEL_CHARSETS:
        read_charsets(reading, CLASS_LABELLED, &field);
        break;
    case METADATA_NAMES:
        read_names(reading, &field);
        break;
    case METADATA_SET_LABELS:
        read_labels(reading, BINLOG_TYPE_SET, &field);
        break;
    case METADATA_ENUM_LABELS:
        read_labels(reading, BINLOG_TYPE_ENUM, &field);
        break;
    case METADATA_KEY:
    case METADATA_KEY_WITH_PREFIXES:
        read_key(reading, kind == METADATA_KEY_WITH_PREFIXES, &field);
        break;
    default: /* such as kinds of geometry, and visibility */
        return true;
    }
    return !field.failed && field.left == 0;
}

static const Error *read_metadata(Reading *reading, Reader *body)
{
    uint64_t seen = 0;

    while (body->left > 0) {
        uint8_t kind = reader_u8(body);
        uint64_t bit = kind <= METADATA_LABEL_CHARSETS ? UINT64_C(1) << kind : 0;
        Slice field = reader_slice(body, my_take_packed(body));

        if (body->failed || (seen & bit) != 0 || !read_field(reading, kind, reader_over(field)))
            return &IS_MALFORMED;
        seen |= bit;
    }
    if ((seen & 1U << METADATA_NAMES) == 0)
        return &LACKS_METADATA;
    for (size_t i = 0; i < reading->count; i++) {
        const BinlogColumn *column = &reading->columns[i];
        Class class = class_of(reading, column);

        if ((class == CLASS_NUMBER && (seen & 1U << METADATA_SIGNEDNESS) == 0) ||
            ((class == CLASS_STRING || class == CLASS_LABELLED) && column->collation == 0) ||
            (class == CLASS_LABELLED && column->label_count == 0))
            return &IS_MALFORMED;
    }
    return NULL;
}

static const Error *read_columns(Reading *reading, Reader *body)
{
    Slice types = reader_slice(body, my_take_packed(body));
    Reader sizes = reader_over(reader_slice(body, my_take_packed(body)));
    Slice nullable = reader_slice(body, (types.size + 7) / 8);

    if (body->failed || types.size == 0 || types.size > COLUMNS_MAX)
        return &IS_MALFORMED;
    reading->count = types.size;
    reading->columns = ARENA_ARRAY(reading->arena, BinlogColumn, types.size);
    for (size_t i = 0; i < types.size; i++) {
        BinlogColumn *column = &reading->columns[i];

        if (!read_size(&sizes, types.data[i], column))
            return &HAS_UNKNOWN_TYPE;
        if (sizes.failed || column->size + column->prefix_size == 0)
            return &IS_MALFORMED;
        column->is_nullable = binlog_has_bit(nullable, i);
    }
    return sizes.left > 0 ? &IS_MALFORMED : read_metadata(reading, body);
}

static const char *take_name(Reader *body)
{
    uint64_t size = my_take_packed(body);
    const char *name = reader_text(body);

    if (strlen(name) != size)
        reader_fail(body);
    return name;
}

bool binlog_map_read(Slice bytes, bool is_mariadb, Arena *arena, TableMap *out)
{
    Reader body = reader_over(bytes);
    Reading reading = {.is_mariadb = is_mariadb, .arena = arena};

    *out = (TableMap){0};
    out->table.space = take_name(&body);
    out->table.name = take_name(&body);
    if (body.failed)
        return false;
    out->obstacle = read_columns(&reading, &body);
    if (out->obstacle == NULL) {
        out->columns = reading.columns;
        out->count = reading.count;
    }
    return true;
}
