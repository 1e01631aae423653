#include "support/binlog_script.h"
#include "support/seed_file.h"

enum {
    BY_GTIDS,
    BY_DOMAINS,
    BY_OFFSETS,
};

static void write_rows(Buffer *script)
{
    script_hex(script, BINLOG_EVENT_TAGGED_GTID, MYSQL_TAGGED_GTID);
    script_query(script, "BEGIN");
    script_table_event(script, BINLOG_EVENT_TABLE_MAP, MYSQL_WIDE_MAP);
    script_table_event(script, BINLOG_EVENT_INSERT, MYSQL_WIDE_ROW);
    script_table_event(script, BINLOG_EVENT_TABLE_MAP, NARROW_MAP);
    script_table_event(script, BINLOG_EVENT_UPDATE, "020001ffff00010000000002000000");
    script_query(script, "ROLLBACK TO `s`");
    script_commit(script);
    script_gtid(script, 2);
    script_query(script, "drop table k");
}

static void write_payloads(Buffer *script)
{
    Buffer inner = {0};

    script_gtid(script, 1);
    script_hex(script, BINLOG_EVENT_PAYLOAD, MYSQL_PAYLOAD);
    script_gtid(script, 2);
    script_query(script, "XA COMMIT X'7a',X'',1");
    script_gtid(script, 3);
    script_query(&inner, "BEGIN");
    script_insert(&inner, 1);
    script_commit(&inner);
    script_add(script, SCRIPT_PACKED, 0, &inner);
}

static void write_xa(Buffer *script)
{
    for (unsigned xid = 1; xid <= 3; xid++) {
        script_gtid(script, xid);
        script_xa(script, "START", xid);
        script_insert(script, xid);
        script_insert(script, xid);
        script_prepare(script, xid, xid == 3);
    }
    script_gtid(script, 4);
    script_xa(script, "COMMIT", 1);
    script_gtid(script, 5);
    script_xa(script, "ROLLBACK", 2);
}

static void write_mariadb(Buffer *script)
{
    script_domain(script, 0, 1, "4c0100000001007201ff");
    script_table_event(script, BINLOG_EVENT_TABLE_MAP, MARIADB_WIDE_MAP);
    script_table_event(script, BINLOG_EVENT_INSERT_V1, MARIADB_WIDE_ROW);
    script_deflated_insert(script, 1);
    script_prepare(script, 1, false);
    script_domain(script, 0, 2, "8d01000000010072");
    script_xa(script, "COMMIT", 1);
    script_domain(script, 2, 1, "29040a00000000000000");
    script_deflated_query(script, "alter table k add c int");
    script_hex(script, BINLOG_EVENT_INCIDENT, "0100046c6f7374");
    script_domain(script, 2, 2, "0c");
}

static void write_files(Buffer *script)
{
    script_hole(script, UINT32_MAX - 200);
    script_transaction(script, 0, 1);
    script_hex(script, BINLOG_EVENT_HEARTBEAT, "622e31");
    script_gtid(script, 0);
    script_query(script, "BEGIN");
    script_insert(script, 2);
    script_file(script, "b.2", false);
    script_hex(script, BINLOG_EVENT_STOP, "");
    script_hex(script, BINLOG_EVENT_INCIDENT, "0100046c6f7374");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint8_t counting;
        void (*write)(Buffer *script);
    } SEEDS[] = {
        {"rows", BY_GTIDS, write_rows},     {"payloads", BY_GTIDS, write_payloads},
        {"xa", BY_OFFSETS, write_xa},       {"mariadb", BY_DOMAINS, write_mariadb},
        {"files", BY_OFFSETS, write_files},
    };

    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++) {
        Buffer script = {0};

        buffer_append_byte(&script, SEEDS[i].counting);
        script_file(&script, "b.1", true);
        SEEDS[i].write(&script);
        seed_file_write(argv[1], SEEDS[i].name, &script);
    }
    return 0;
}
