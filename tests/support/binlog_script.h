/* A script is a binlog without its headers and checksums, so a fuzzer's changes get past those.
 * Each step has a type, flags, a size as a varint, and a body. */
#ifndef WALBERG_TESTS_SUPPORT_BINLOG_SCRIPT_H
#define WALBERG_TESTS_SUPPORT_BINLOG_SCRIPT_H

#include <zlib.h>

#include "row/hex.h"
#include "source/mysql/binlog/compressed.h"

enum {
    SCRIPT_RAW = 0,      /* the body is sent as it is */
    SCRIPT_HOLE = 254,   /* the server leaves out as many bytes as the body says */
    SCRIPT_PACKED = 255, /* the body is a script, to be sent as a compressed payload */

    SCRIPT_TIME = 1767225600,
    SCRIPT_SERVER = 7,
    SCRIPT_TABLE_ID = 108,
};

#define SCRIPT_UUID "3e11fa47-71ca-11e1-9e33-c80aa9429562"

/* What MySQL 8.4.2 and MariaDB 10.11 have logged, after the id and the flags, of
 *
 *   d.t (y year, a int unsigned, g geometry, b bit(10), i bigint, c char(100),
 *        v varchar(5) charset latin1, e enum('x', 'y') charset gbk, s set('p'), j json,
 *        n decimal(12, 3) unsigned, d datetime(3), x text, primary key (i, v(2)))
 *
 * MySQL's has two functional indexes, and MariaDB's a unique key on x. The row has a = 2, i = 1,
 * c = '' and v = 'v'. */
#define MYSQL_WIDE_MAP                                                                         \
    "0164000174000d0d03ff1008fe0ffefef5f612fc10040201ee900500f701f801040c030302af1f0101d00205" \
    "fcff000108070100041a017901610167016201690163017601650173016a016e016401780b041cfcff000503" \
    "010170060502017801790904040006020c02fff8"
#define MYSQL_WIDE_ROW "02000dffff8d1f02000000010000000000000000000176"
#define MARIADB_WIDE_MAP                                                                       \
    "0164000174000e0d03ff1008fe0ffefefcf612fc0810040201ee900500f701f801040c030302af3f0101d803" \
    "053f2d082e2d0701000428017901610167016201690163017601650173016a016e016401780d44425f524f57" \
    "5f484153485f310b021c2d050301017006050201780179090404000602"
#define MARIADB_WIDE_ROW "0eff3f8dff02000000010000000000000000000176"

/* SCRIPT_UUID:blue_1:300, first committed at SCRIPT_TIME and 123456 microseconds. */
#define MYSQL_TAGGED_GTID                                                                        \
    "028a000002027c22e9038ee22903228503790266210314a502845502c4046109060c626c75655f3108040a140c" \
    "7fc0137354ed63060e7f4022224648470610b5031293d009"

/* All of an XA transaction X'7a',X'',1 up to its prepare. It inserts 50 and 51 into d.k. */
#define MYSQL_PAYLOAD                                                                            \
    "0201000303fc22010101a60028b52ffd602200e5040092071c27902bc301ffffff78373dbb738f85229613ef47" \
    "b2154b8420fdc77d10dd9e6d792895d1d97bcb1498ff03e20199223fe35f9cb55bc2b069e03a945e7defb6ed5c" \
    "1bebb3b7f28d01065192e289513ef17244092d4964553092cf33c1d99b178b034c99612f7c27ec5cfd44d33088" \
    "92021200bb40df04007510b098415ce10833a33d18065880d572400ce4d50ae672c6594c83a6012603f002"

/* d.k (a int primary key) */
#define NARROW_MAP "016400016b000103000001010004020161080100"

static inline void put_number(Buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

static inline void put_hex(Buffer *out, const char *digits)
{
    size_t size = strlen(digits) / 2;

    CHECK(hex_parse((const uint8_t *)digits, size, buffer_extend(out, size)));
}

/* As MariaDB compresses the end of an event. */
static inline void put_deflated(Buffer *out, Slice bytes)
{
    uLongf size = compressBound(bytes.size);

    buffer_append_byte(out, 0x84);
    put_number(out, __builtin_bswap32((uint32_t)bytes.size), 4);
    CHECK(compress(buffer_reserve(out, size), &size, bytes.data, bytes.size) == Z_OK);
    out->size += size;
}

/* Empties `body`. */
static inline void script_add(Buffer *script, uint8_t type, uint8_t flags, Buffer *body)
{
    buffer_append_byte(script, type);
    buffer_append_byte(script, flags);
    buffer_append_varint(script, body->size);
    buffer_append_slice(script, buffer_slice(body));
    buffer_free(body);
}

static inline void script_hex(Buffer *script, uint8_t type, const char *digits)
{
    Buffer body = {0};

    put_hex(&body, digits);
    script_add(script, type, 0, &body);
}

static inline void script_hole(Buffer *script, uint32_t size)
{
    Buffer body = {0};

    put_number(&body, size, 4);
    script_add(script, SCRIPT_HOLE, 0, &body);
}

static inline void script_rotate(Buffer *script, const char *name)
{
    Buffer body = {0};

    put_number(&body, BINLOG_FIRST_OFFSET, 8);
    buffer_append_text(&body, name);
    script_add(script, BINLOG_EVENT_ROTATE, 0, &body);
}

/* It ends at 85. */
static inline void script_file(Buffer *script, const char *name, bool has_checksums)
{
    Buffer body = {0};

    script_rotate(script, name);
    put_number(&body, 4, 2);
    memset(buffer_extend(&body, 54), 0, 54);
    buffer_append_byte(&body, BINLOG_HEADER_SIZE);
    buffer_append_byte(&body, has_checksums);
    script_add(script, BINLOG_EVENT_FORMAT, 0, &body);
}

/* With 0 it is anonymous. It was committed here a second after it first was. */
static inline void script_gtid(Buffer *script, uint64_t number)
{
    Buffer body = {0};

    put_hex(&body, "003e11fa4771ca11e19e33c80aa9429562");
    put_number(&body, number, 8);
    put_hex(&body, "0200000000000000000100000000000000");
    put_number(&body, (SCRIPT_TIME * UINT64_C(1000000) + 1000042) | UINT64_C(1) << 55, 7);
    put_number(&body, SCRIPT_TIME * UINT64_C(1000000) + 42, 7);
    script_add(script, number > 0 ? BINLOG_EVENT_GTID : BINLOG_EVENT_ANONYMOUS_GTID, 0, &body);
}

/* `rest` is in hex, from the flags on. */
static inline void script_domain(Buffer *script, uint32_t domain, uint64_t sequence,
                                 const char *rest)
{
    Buffer body = {0};

    put_number(&body, sequence, 8);
    put_number(&body, domain, 4);
    put_hex(&body, rest);
    script_add(script, BINLOG_EVENT_DOMAIN_GTID, 0, &body);
}

/* In the database d, with sql_mode 4 and the collation 8. */
static inline void put_query_head(Buffer *body)
{
    put_hex(body, "09000000000000000100001a00"
                  "000000000001040000000000000006037374640408002d002d006400");
}

static inline void script_query(Buffer *script, const char *sql)
{
    Buffer body = {0};

    put_query_head(&body);
    buffer_append_text(&body, sql);
    script_add(script, BINLOG_EVENT_QUERY, 0, &body);
}

static inline void script_deflated_query(Buffer *script, const char *sql)
{
    Buffer body = {0};

    put_query_head(&body);
    put_deflated(&body, slice_of_text(sql));
    script_add(script, BINLOG_EVENT_COMPRESSED_QUERY, 0, &body);
}

/* With the flag that ends a statement, which a map does not heed. */
static inline Buffer table_event_body(uint64_t id, const char *digits)
{
    Buffer body = {0};

    put_number(&body, id, BINLOG_TABLE_ID_SIZE);
    put_number(&body, 1, 2);
    put_hex(&body, digits);
    return body;
}

static inline void script_table_event(Buffer *script, uint8_t type, const char *digits)
{
    Buffer body = table_event_body(SCRIPT_TABLE_ID, digits);

    script_add(script, type, 0, &body);
}

/* Into d.k. */
static inline void script_insert(Buffer *script, uint32_t value)
{
    Buffer body = table_event_body(SCRIPT_TABLE_ID, "020001ff00");

    script_table_event(script, BINLOG_EVENT_TABLE_MAP, NARROW_MAP);
    put_number(&body, value, 4);
    script_add(script, BINLOG_EVENT_INSERT, 0, &body);
}

static inline void script_deflated_insert(Buffer *script, uint8_t value)
{
    Buffer body = table_event_body(SCRIPT_TABLE_ID, "0101");
    const uint8_t image[] = {0xFE, value, 0, 0, 0};

    script_table_event(script, BINLOG_EVENT_TABLE_MAP, NARROW_MAP);
    put_deflated(&body, slice_make(image, sizeof image));
    script_add(script, BINLOG_EVENT_COMPRESSED_INSERT_V1, 0, &body);
}

static inline void script_commit(Buffer *script)
{
    script_hex(script, BINLOG_EVENT_XID, "0100000000000000");
}

static inline void script_transaction(Buffer *script, uint64_t number, uint32_t value)
{
    script_gtid(script, number);
    script_query(script, "BEGIN");
    script_insert(script, value);
    script_commit(script);
}

static inline void script_xa(Buffer *script, const char *verb, unsigned xid)
{
    Buffer sql = {0};

    buffer_printf(&sql, "XA %s X'%04x',X'',1", verb, xid);
    script_query(script, buffer_text(&sql));
    buffer_free(&sql);
}

static inline void script_prepare(Buffer *script, unsigned xid, bool is_one_phase)
{
    script_xa(script, "END", xid);
    script_hex(script, BINLOG_EVENT_XA_PREPARE, is_one_phase ? "01" : "00");
}

/* Plays a script as a server would. Zero it, and give it a reader. */
typedef struct {
    Reader steps;
    uint64_t offset;
    bool lacks_checksums;
    Buffer event;
} ScriptPlayer;

static inline BinlogEvent script_take_step(Reader *steps)
{
    BinlogEvent step = {.type = reader_u8(steps)};

    step.flags = reader_u8(steps);
    step.body = reader_slice(steps, reader_varint(steps));
    return step;
}

static inline void put_event(Buffer *out, const BinlogEvent *step, size_t size, uint64_t end)
{
    put_number(out, SCRIPT_TIME, 4);
    buffer_append_byte(out, step->type);
    put_number(out, SCRIPT_SERVER, 4);
    put_number(out, size, 4);
    put_number(out, end, 4);
    put_number(out, step->flags, 2);
    buffer_append_slice(out, step->body);
}

static inline void put_payload(Buffer *out, Slice script)
{
    Compressor compressor = {0};
    Buffer events = {0};

    for (Reader steps = reader_over(script); steps.left > 0;) {
        BinlogEvent step = script_take_step(&steps);

        put_event(&events, &step, BINLOG_HEADER_SIZE + step.body.size, 0);
    }
    Slice plain = buffer_slice(&events);

    put_hex(out, "0201000309fe");
    put_number(out, plain.size, 8);
    buffer_append_byte(out, 0);
    compress_zstd(&compressor, &plain, 1, out);
    compressor_free(&compressor);
    buffer_free(&events);
}

/* Makes the next event, if there is one. */
static inline bool script_play(ScriptPlayer *player)
{
    BinlogEvent step = script_take_step(&player->steps);
    Buffer payload = {0};

    for (; step.type == SCRIPT_HOLE; step = script_take_step(&player->steps)) {
        Reader body = reader_over(step.body);

        player->offset += reader_u32_le(&body);
    }
    player->event.size = 0;
    if (player->steps.failed || step.type == SCRIPT_RAW) {
        buffer_append_slice(&player->event, step.body);
        return !player->steps.failed;
    }
    if (step.type == SCRIPT_PACKED) {
        put_payload(&payload, step.body);
        step = (BinlogEvent){.type = BINLOG_EVENT_PAYLOAD, .body = buffer_slice(&payload)};
    }
    if (step.type == BINLOG_EVENT_FORMAT && step.body.size > 0)
        player->lacks_checksums = step.body.data[step.body.size - 1] == 0;
    bool has_checksum = !player->lacks_checksums || step.type == BINLOG_EVENT_FORMAT;
    size_t size = BINLOG_HEADER_SIZE + step.body.size + (has_checksum ? BINLOG_CHECKSUM_SIZE : 0);

    player->offset += step.type == BINLOG_EVENT_HEARTBEAT ? 0 : size;
    put_event(&player->event, &step, size, player->offset);
    if (has_checksum)
        put_number(&player->event, crc32_z(0, player->event.data, player->event.size), 4);
    if (step.type == BINLOG_EVENT_ROTATE)
        player->offset = BINLOG_FIRST_OFFSET;
    buffer_free(&payload);
    return true;
}

#endif
