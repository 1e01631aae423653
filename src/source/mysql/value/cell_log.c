/* The cells of the binlog, which are much as the server stores them. */
#include "base/memory.h"
#include "base/reader.h"
#include "codec/compression.h"
#include "row/column_number.h"
#include "row/hex.h"
#include "row/print.h"
#include "row/uuid_text.h"
#include "source/mysql/value/cell.h"
#include "source/mysql/value/json.h"
#include "source/mysql/value/moment.h"
#include "source/mysql/value/number.h"

enum {
    YEAR_BIAS = 1900,
    INET4_SIZE = 4,
    INET6_SIZE = 16,
    INET6_WORDS = 8,

    /* In the first byte of a value of a COMPRESSED column, which is 0 if the rest is plain. */
    METHOD_MASK = 0xF0,
    METHOD_ZLIB = 0x80,
    LACKS_ZLIB_HEADER = 0x08,
    LENGTH_SIZE_MASK = 0x07,
};

/* The parameters of a MyCellRead that has no use for some of them. */
#define READ_PARAMETERS                                      \
    __attribute__((unused)) const MyCell *cell, Slice bytes, \
        __attribute__((unused)) MyScratch *scratch, Column *out

static Int128 integer_of(const MyCell *cell, Slice bytes)
{
    bool is_signed = cell->type->kind == MYSQL_INTEGER && !cell->type->is_unsigned;

    return is_signed ? (Int128)my_signed(bytes) : (Int128)my_little_endian(bytes);
}

static const char *read_integer(READ_PARAMETERS)
{
    if (UNLIKELY(bytes.size * 8 != cell->type->bits))
        return value_reject(out, REASON_UNREADABLE);
    column_append_whole(out, integer_of(cell, bytes));
    return NULL;
}

static bool spell_integer(const MyCell *cell, Slice *bytes, Buffer *room)
{
    print_decimal(room, integer_of(cell, *bytes), 0);
    return my_spelled_in(room, bytes);
}

/* These two are for numbers that the lake holds in the same bytes. */
static const char *read_four(READ_PARAMETERS)
{
    if (UNLIKELY(bytes.size != sizeof(int32_t)))
        return value_reject(out, REASON_UNREADABLE);
    column_append_fixed(out, bytes.data, sizeof(int32_t));
    return NULL;
}

static const char *read_eight(READ_PARAMETERS)
{
    if (UNLIKELY(bytes.size != sizeof(int64_t)))
        return value_reject(out, REASON_UNREADABLE);
    column_append_fixed(out, bytes.data, sizeof(int64_t));
    return NULL;
}

/* MariaDB's YEAR(2) has no year 0000. */
static bool spell_year(const MyCell *cell, Slice *bytes, Buffer *room)
{
    uint64_t stored = my_little_endian(*bytes);

    digits_write(buffer_extend(room, 4), stored || cell->type->length ? stored + YEAR_BIAS : 0, 4);
    return my_spelled_in(room, bytes);
}

static bool unpack_real(const MyCell *cell, Slice bytes, double *out)
{
    bool is_float = cell->type->kind == MYSQL_FLOAT;
    float narrow;

    if (UNLIKELY(bytes.size != (is_float ? sizeof narrow : sizeof *out)))
        return false;
    if (is_float) {
        memcpy(&narrow, bytes.data, sizeof narrow);
        *out = narrow;
    } else {
        memcpy(out, bytes.data, sizeof *out);
    }
    if (*out == 0 && cell->has_one_zero)
        *out = 0;
    return true;
}

static const char *read_real(READ_PARAMETERS)
{
    double value;

    if (UNLIKELY(!unpack_real(cell, bytes, &value)))
        return value_reject(out, REASON_UNREADABLE);
    column_append_real(out, value);
    return NULL;
}

static bool spell_real(const MyCell *cell, Slice *bytes, Buffer *room)
{
    double value;

    return unpack_real(cell, *bytes, &value) &&
           my_print_real(room, value, cell->type->kind == MYSQL_FLOAT) &&
           my_spelled_in(room, bytes);
}

static DecimalDigits digits_of(const MyCell *cell)
{
    return (DecimalDigits){(int32_t)cell->type->length, (int32_t)cell->type->scale};
}

static const char *read_decimal(READ_PARAMETERS)
{
    Int128 value;

    if (UNLIKELY(!my_decimal_unpack(bytes, digits_of(cell), &value)))
        return value_reject(out, REASON_UNREADABLE);
    column_append_whole(out, value);
    return NULL;
}

static bool spell_decimal(const MyCell *cell, Slice *bytes, Buffer *room)
{
    return my_decimal_print(*bytes, digits_of(cell), room) && my_spelled_in(room, bytes);
}

static const char *read_moment(READ_PARAMETERS)
{
    MyMoment moment;

    if (UNLIKELY(!my_moment_unpack(cell->stored_as, cell->type->length, bytes, &moment)))
        return value_reject(out, REASON_UNREADABLE);
    return my_moment_append(&moment, out);
}

static const char *read_timestamp(READ_PARAMETERS)
{
    int64_t instant_us;

    if (UNLIKELY(!my_timestamp_unpack(cell->type->length, bytes, &instant_us)))
        return value_reject(out, REASON_UNREADABLE);
    if (UNLIKELY(instant_us == 0))
        return value_reject(out, REASON_NO_SUCH_DAY);
    column_append_int64(out, instant_us);
    return NULL;
}

static bool spell_moment(const MyCell *cell, Slice *bytes, Buffer *room)
{
    MyMoment moment;

    if (!my_moment_unpack(cell->stored_as, cell->type->length, *bytes, &moment))
        return false;
    my_moment_print(&moment, cell->type->kind, cell->type->length, room);
    return my_spelled_in(room, bytes);
}

/* The number 0 is what the server stores for a value that is no label. */
static bool spell_enum(const MyCell *cell, Slice *bytes, Buffer *room)
{
    uint64_t number = my_little_endian(*bytes);

    (void)room;
    if (number > cell->label_count)
        return false;
    *bytes = number > 0 ? cell->labels[number - 1] : (Slice){0};
    return true;
}

/* No comma follows an empty label that comes first. */
static bool spell_set(const MyCell *cell, Slice *bytes, Buffer *room)
{
    for (uint64_t members = my_little_endian(*bytes); members != 0; members &= members - 1) {
        size_t at = (size_t)__builtin_ctzll(members);

        if (at >= cell->label_count)
            return false;
        if (room->size > 0)
            my_charset_append_comma(cell->charset, room);
        buffer_append_slice(room, cell->labels[at]);
    }
    return my_spelled_in(room, bytes);
}

static bool spell_json(const MyCell *cell, Slice *bytes, Buffer *room)
{
    (void)cell;
    return my_json_print(*bytes, room) && my_spelled_in(room, bytes);
}

/* The log leaves out the zeroes that end a value of a fixed size. */
static bool pad(Slice bytes, size_t size, uint8_t *out)
{
    if (bytes.size > size)
        return false;
    memset(out, 0, size);
    if (bytes.size > 0)
        memcpy(out, bytes.data, bytes.size);
    return true;
}

static bool spell_padded(const MyCell *cell, Slice *bytes, Buffer *room)
{
    size_t size = cell->type->length;

    return bytes->size == size ||
           (pad(*bytes, size, buffer_extend(room, size)) && my_spelled_in(room, bytes));
}

/* The log has it in the order of its text, whichever the table has. */
static bool spell_uuid(const MyCell *cell, Slice *bytes, Buffer *room)
{
    uint8_t uuid[UUID_SIZE];

    (void)cell;
    if (!pad(*bytes, sizeof uuid, uuid))
        return false;
    hex_append_uuid(room, uuid);
    return my_spelled_in(room, bytes);
}

static void print_inet4(Buffer *out, const uint8_t *address)
{
    buffer_printf(out, "%u.%u.%u.%u", address[0], address[1], address[2], address[3]);
}

/* Unlike inet_ntop, MariaDB shortens even one word of zeroes. */
static void print_inet6(Buffer *out, const uint8_t *address)
{
    unsigned words[INET6_WORDS];
    size_t gap_at = INET6_WORDS;
    size_t gap_size = 0;

    for (size_t i = 0, run = 0; i < INET6_WORDS; i++) {
        words[i] = (unsigned)my_big_endian(slice_make(address + 2 * i, 2));
        run = words[i] == 0 ? run + 1 : 0;
        if (run > gap_size) {
            gap_size = run;
            gap_at = i + 1 - run;
        }
    }
    if (gap_at == 0 && (gap_size == 6 || (gap_size == 5 && words[5] == 0xFFFF))) {
        buffer_append_text(out, gap_size == 6 ? "::" : "::ffff:");
        print_inet4(out, address + INET6_SIZE - INET4_SIZE);
        return;
    }
    for (size_t i = 0; i < INET6_WORDS; i++) {
        if (i == gap_at)
            buffer_append_text(out, "::");
        else if (i < gap_at || i >= gap_at + gap_size)
            buffer_printf(out, "%s%x", i == 0 || i == gap_at + gap_size ? "" : ":", words[i]);
    }
}

static bool spell_inet(const MyCell *cell, Slice *bytes, Buffer *room)
{
    bool is_short = cell->type->kind == MYSQL_INET4;
    uint8_t address[INET6_SIZE];

    if (!pad(*bytes, is_short ? INET4_SIZE : INET6_SIZE, address))
        return false;
    (is_short ? print_inet4 : print_inet6)(room, address);
    return my_spelled_in(room, bytes);
}

static bool spell_compressed(const MyCell *cell, Slice *bytes, Buffer *room)
{
    Reader reader = reader_over(*bytes);
    uint8_t head = reader_u8(&reader); /* an empty value has none */
    bool is_plain = (head & METHOD_MASK) == 0;
    uint64_t size = is_plain ? 0 : my_big_endian(reader_slice(&reader, head & LENGTH_SIZE_MASK));
    Error unused;

    (void)cell;
    *bytes = reader_slice(&reader, reader.left);
    if (is_plain)
        return true;
    return (head & METHOD_MASK) == METHOD_ZLIB && size <= GIB &&
           decompress_exact(&(Decompressor){0},
                            head & LACKS_ZLIB_HEADER ? COMPRESSION_DEFLATE : COMPRESSION_GZIP,
                            *bytes, size, room, &unused) &&
           my_spelled_in(room, bytes);
}

/* NULL if it needs none of the log's own. */
static MyCellSpell *find_spelling(const MyCell *cell, const Field *field)
{
    static MyCellSpell *const spellings[] = {
        [MYSQL_INTEGER] = spell_integer,  [MYSQL_YEAR] = spell_year,
        [MYSQL_DECIMAL] = spell_decimal,  [MYSQL_FLOAT] = spell_real,
        [MYSQL_DOUBLE] = spell_real,      [MYSQL_BINARY] = spell_padded,
        [MYSQL_JSON] = spell_json,        [MYSQL_ENUM] = spell_integer,
        [MYSQL_SET] = spell_integer,      [MYSQL_DATE] = spell_moment,
        [MYSQL_TIME] = spell_moment,      [MYSQL_DATETIME] = spell_moment,
        [MYSQL_TIMESTAMP] = spell_moment, [MYSQL_INET4] = spell_inet,
        [MYSQL_INET6] = spell_inet,       [MYSQL_UUID] = spell_uuid,
    };

    if (cell->stored_as == BINLOG_TYPE_COMPRESSED_BLOB ||
        cell->stored_as == BINLOG_TYPE_COMPRESSED_VARCHAR)
        return spell_compressed;
    if (my_cell_is_label(cell->type, field))
        return cell->type->kind == MYSQL_ENUM ? spell_enum : spell_set;
    return spellings[cell->type->kind];
}

/* For the lake's usual type, unless that is a string. NULL if there is none. */
static MyCellRead *find_shortcut(const MyCell *cell)
{
    const MysqlType *type = cell->type;

    switch (type->kind) {
    case MYSQL_INTEGER:
        if (type->is_unsigned || type->bits < 32)
            return read_integer;
        return type->bits == 32 ? read_four : read_eight;
    case MYSQL_DECIMAL:
        return read_decimal;
    case MYSQL_FLOAT:
    case MYSQL_DOUBLE:
        return read_real;
    case MYSQL_DATE:
    case MYSQL_DATETIME:
    case MYSQL_TIMESTAMP:
        return cell->stored_as == BINLOG_TYPE_TIMESTAMP ? read_timestamp : read_moment;
    default:
        return NULL;
    }
}

MyCell my_log_cell(MyFlavor flavor, const MysqlType *type, const MyCharset *charset,
                   const BinlogColumn *logged, const Field *field)
{
    MyCell cell = my_cell_make(type, charset, field);

    cell.stored_as = logged->type;
    cell.has_one_zero = flavor == MY_FLAVOR_MARIADB;
    cell.labels = logged->labels;
    cell.label_count = logged->label_count;
    if (my_cell_has_twin_labels(type, field))
        cell.number_of_twin = my_little_endian;
    MyCellSpell *spell = find_spelling(&cell, field);
    MyCellRead *shortcut = find_shortcut(&cell);

    if (spell != NULL)
        cell.spell = spell;
    if (shortcut != NULL && cell.parse != NULL && type_equal(field->type, mysql_type_in_lake(type)))
        cell.read = shortcut;
    return cell;
}
