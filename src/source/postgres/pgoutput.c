/* Each parse_ function reads all of its message, and leaves it to pgoutput_parse to notice that the
 * bytes ran out. */
#include "source/postgres/pgoutput.h"

/* The protocol counts time from the year 2000. */
#define POSTGRES_EPOCH_US INT64_C(946684800000000)

enum {
    TIME_SIZE = 8,
    OID_SIZE = 4,
    COLUMN_IN_IDENTITY = 1,
    TRUNCATE_OPTIONS = 3, /* CASCADE and RESTART IDENTITY */
};

static bool unknown(Error *err, const char *what, uint8_t code)
{
    return error_set(err, ERROR_FATAL, "it has an unknown %s, 0x%02X", what, code);
}

static void skip(Reader *reader, uint64_t size)
{
    (void)reader_slice(reader, size);
}

static bool parse_column_count(Reader *reader, size_t *count, Error *err)
{
    *count = reader_u16_be(reader);
    if (*count > PG_COLUMNS_MAX)
        return error_set(err, ERROR_FATAL, "it has %zu columns, and a table has at most %d", *count,
                         PG_COLUMNS_MAX);
    return true;
}

static bool parse_tuple(Reader *reader, Cell *cells, size_t *count, Error *err)
{
    if (!parse_column_count(reader, count, err))
        return false;
    for (size_t i = 0; i < *count; i++) {
        uint8_t form = reader_u8(reader);

        if (LIKELY(form == 't'))
            cells[i] = (Cell){VALUE_PRESENT, reader_slice(reader, reader_u32_be(reader))};
        else if (form == 'n')
            cells[i] = (Cell){.state = VALUE_NULL};
        else if (form == 'u')
            cells[i] = (Cell){.state = VALUE_UNCHANGED};
        else if (form == 'b')
            return error_set(err, ERROR_FATAL, "it has a binary value, and we asked for text");
        else
            return unknown(err, "form of value", form);
    }
    return true;
}

static bool parse_row(PgoutputParser *parser, Reader *reader, PgoutputMessage *out, Error *err)
{
    out->row.oid = reader_u32_be(reader);
    out->row.before = NULL;
    out->row.after = NULL;

    uint8_t role = reader_u8(reader);
    if (out->kind != PGOUTPUT_INSERT && (role == 'K' || role == 'O')) {
        out->row.before = parser->before;
        if (!parse_tuple(reader, parser->before, &out->row.cell_count, err))
            return false;
        if (out->kind == PGOUTPUT_DELETE)
            return true;
        role = reader_u8(reader);
    }
    if (role != 'N' || out->kind == PGOUTPUT_DELETE)
        return unknown(err, "kind of row", role);

    size_t count;
    if (!parse_tuple(reader, parser->after, &count, err))
        return false;
    if (out->row.before != NULL && count != out->row.cell_count)
        return error_set(err, ERROR_FATAL, "its old row has %zu values and its new row has %zu",
                         out->row.cell_count, count);
    out->row.after = parser->after;
    out->row.cell_count = count;
    return true;
}

static bool parse_relation(PgoutputParser *parser, Reader *reader, PgoutputMessage *out, Error *err)
{
    out->relation.oid = reader_u32_be(reader);
    (void)reader_text(reader); /* the schema */
    (void)reader_text(reader); /* the table */

    uint8_t identity = reader_u8(reader);
    if (identity != 'd' && identity != 'n' && identity != 'f' && identity != 'i')
        return unknown(err, "replica identity", identity);
    out->relation.identity = (char)identity;
    out->relation.columns = parser->columns;
    if (!parse_column_count(reader, &out->relation.column_count, err))
        return false;

    for (size_t i = 0; i < out->relation.column_count; i++) {
        PgoutputColumn *column = &parser->columns[i];
        uint8_t flags = reader_u8(reader);

        if ((flags & ~COLUMN_IN_IDENTITY) != 0)
            return unknown(err, "column flag", flags);
        column->in_identity = flags == COLUMN_IN_IDENTITY;
        column->name = reader_text(reader);
        column->type_oid = reader_u32_be(reader);
        column->type_modifier = (int32_t)reader_u32_be(reader);
    }
    return true;
}

static bool parse_begin(Reader *reader, PgoutputMessage *out)
{
    out->begin.commit_start = reader_u64_be(reader);
    out->begin.commit_time = reader_u64_be(reader);
    out->begin.xid = reader_u32_be(reader);
    return true;
}

static bool parse_commit(Reader *reader, PgoutputMessage *out, Error *err)
{
    uint8_t flags = reader_u8(reader);

    out->commit.start = reader_u64_be(reader);
    out->commit.end = reader_u64_be(reader);
    skip(reader, TIME_SIZE);
    return flags == 0 || unknown(err, "commit flag", flags);
}

static bool parse_truncate(Reader *reader, PgoutputMessage *out, Error *err)
{
    uint32_t count = reader_u32_be(reader);
    uint8_t options = reader_u8(reader);

    out->truncate.count = count;
    out->truncate.oids = reader_over(reader_slice(reader, (uint64_t)count * OID_SIZE));
    return (options & ~TRUNCATE_OPTIONS) == 0 || unknown(err, "TRUNCATE option", options);
}

static bool parse_origin(Reader *reader)
{
    skip(reader, sizeof(Lsn));
    (void)reader_text(reader); /* the origin's name */
    return true;
}

static bool parse_type(Reader *reader)
{
    skip(reader, OID_SIZE);
    (void)reader_text(reader); /* the schema */
    (void)reader_text(reader); /* the type */
    return true;
}

static bool parse_message(Reader *reader)
{
    skip(reader, 1 + sizeof(Lsn)); /* whether it is transactional, and where it is */
    (void)reader_text(reader);     /* the prefix */
    skip(reader, reader_u32_be(reader));
    return true;
}

static bool parse_data(PgoutputParser *parser, Reader *reader, PgoutputMessage *out, Error *err)
{
    skip(reader, 2 * sizeof(Lsn) + TIME_SIZE);
    uint8_t code = reader_u8(reader);

    switch (code) {
    case 'I':
        out->kind = PGOUTPUT_INSERT;
        return parse_row(parser, reader, out, err);
    case 'U':
        out->kind = PGOUTPUT_UPDATE;
        return parse_row(parser, reader, out, err);
    case 'D':
        out->kind = PGOUTPUT_DELETE;
        return parse_row(parser, reader, out, err);
    case 'B':
        out->kind = PGOUTPUT_BEGIN;
        return parse_begin(reader, out);
    case 'C':
        out->kind = PGOUTPUT_COMMIT;
        return parse_commit(reader, out, err);
    case 'R':
        out->kind = PGOUTPUT_RELATION;
        return parse_relation(parser, reader, out, err);
    case 'T':
        out->kind = PGOUTPUT_TRUNCATE;
        return parse_truncate(reader, out, err);
    case 'O':
        out->kind = PGOUTPUT_ORIGIN;
        return parse_origin(reader);
    case 'Y':
        out->kind = PGOUTPUT_TYPE;
        return parse_type(reader);
    case 'M':
        out->kind = PGOUTPUT_MESSAGE;
        return parse_message(reader);
    default: /* streamed and two-phase transactions among them: we do not ask for those */
        return unknown(err, "kind", code);
    }
}

static bool parse_frame(PgoutputParser *parser, Reader *reader, PgoutputMessage *out, Error *err)
{
    uint8_t code = reader_u8(reader);

    if (code == 'w')
        return parse_data(parser, reader, out, err);
    if (code != 'k')
        return unknown(err, "frame", code);
    out->kind = PGOUTPUT_KEEPALIVE;
    out->keepalive.sent = reader_u64_be(reader);
    skip(reader, TIME_SIZE);
    out->keepalive.wants_reply = reader_u8(reader) != 0;
    return true;
}

bool pgoutput_parse(PgoutputParser *parser, Slice bytes, PgoutputMessage *out, Error *err)
{
    Reader reader = reader_over(bytes);
    bool understood = parse_frame(parser, &reader, out, err);

    if (LIKELY(understood && !reader.failed && reader.left == 0))
        return true;
    if (reader.failed)
        error_set(err, ERROR_FATAL, "it is cut short");
    else if (understood)
        error_set(err, ERROR_FATAL, "it has %zu bytes left over", reader.left);
    error_wrap(err, "cannot read a replication message of %zu bytes", bytes.size);
    return error_hint(err, "check that the slot's plugin is pgoutput, and connect straight to "
                           "Postgres 14 or later, with no proxy in between");
}

static void append_u64_be(Buffer *out, uint64_t value)
{
    uint64_t swapped = __builtin_bswap64(value);

    buffer_append(out, &swapped, sizeof swapped);
}

int64_t pgoutput_time_us(uint64_t time)
{
    return (int64_t)(time + (uint64_t)POSTGRES_EPOCH_US);
}

void pgoutput_append_status(Buffer *out, Lsn received, Lsn flushed, int64_t now_us,
                            bool wants_reply)
{
    buffer_append_byte(out, 'r');
    append_u64_be(out, received);
    append_u64_be(out, flushed);
    append_u64_be(out, flushed); /* applied: what the lake holds, readers see */
    append_u64_be(out, (uint64_t)(now_us - POSTGRES_EPOCH_US));
    buffer_append_byte(out, wants_reply);
}
