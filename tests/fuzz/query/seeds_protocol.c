#include "protocol_input.h"
#include "support/seed_file.h"

#define STARTUP(more) "\0\0\3\0\0user\0ann\0" more "\0" PACKET_MARK
#define START STARTUP("")
#define ASK_TLS "\0\x04\xD2\x16\x2F" PACKET_MARK
#define QUERY(sql) "Q" sql "\0" PACKET_MARK
#define PARSE(name, sql) "P" name "\0" sql "\0\0\0" PACKET_MARK
#define BIND(portal, name) "B" portal "\0" name "\0\0\0\0\0\0\0" PACKET_MARK
#define EXECUTE(portal) "E" portal "\0\0\0\0\1" PACKET_MARK
#define RUN(sql) PARSE("", sql) BIND("", "") "DP\0" PACKET_MARK EXECUTE("")
#define SYNC "S" PACKET_MARK
#define PROOF ",p=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
#define SEED(flags, bytes)              \
    {                                   \
        flags, bytes, sizeof(bytes) - 1 \
    }

static const struct {
    uint8_t flags;
    const char *bytes;
    size_t size;
} seeds[] = {
    SEED(0, "\0\0\0\x10\0\3\0\0user\0a\0\0S\0\0\0\4X\0\0\0\4"),
    SEED(0, "\0\0\0\x10\x04\xD2\x16\x2E\0\0\0\1\0\0\0\2"),
    SEED(ADDS_LENGTHS, STARTUP("options\0-c a.b=\\ c --work-mem=1MB\0_pq_.x\0y\0DateStyle\0iso\0")),
    SEED(ADDS_LENGTHS | WITH_USERS,
         START "pSCRAM-SHA-256\0\0\0\0\x09n,,n=,r=a" PACKET_MARK "pc=biws,r=a" PROOF),
    SEED(ADDS_LENGTHS | WITH_USERS | WITH_TLS | FROM_AFAR,
         ASK_TLS START "pSCRAM-SHA-256-PLUS\0\xFF\xFF\xFF\xFF" PACKET_MARK
                       "pp=tls-server-end-point,,n=,r=a" PACKET_MARK "pc=cD10,r=a" PROOF),
    SEED(ADDS_LENGTHS, START QUERY("set time zone 'a-1<bcd>,M3.5.0/2:30,J60'; set time zone -3.5")
                           QUERY("set timezone = 'europe/oslo'; set search_path = a, 'B'; show all")
                               QUERY("set statement_timeout = '1.5 s'; reset all; discard all")),
    SEED(ADDS_LENGTHS, START QUERY("begin read only; savepoint a; set local a.b = 1") RUN("show x")
                           SYNC QUERY("rollback to a; release a") RUN("commit and chain") SYNC),
    SEED(ADDS_LENGTHS,
         START "Ps\0select $1, $2\0\0\1\0\0\0\x17" PACKET_MARK "DSs\0" PACKET_MARK
               "Bp\0s\0\0\1\0\1\0\2\0\0\0\4\0\0\0\7\0\0\0\1x\0\1\0\1" PACKET_MARK EXECUTE(
                   "p") "H" PACKET_MARK "CPp\0" PACKET_MARK "CSs\0" PACKET_MARK SYNC),
    SEED(ADDS_LENGTHS, START QUERY("declare c cursor with hold for values (1), (2), (3)")
                           RUN("fetch 2 c") QUERY("move absolute 3 c") RUN("close all") SYNC),
    SEED(ADDS_LENGTHS, START QUERY("prepare p(int) as select $1; explain verbose execute p(1)")
                           RUN("execute p(2)") RUN("deallocate p") SYNC),
    SEED(ADDS_LENGTHS,
         START QUERY("copy (select 'a,b' x, null) to stdout (format csv, header, force_quote (x))")
             QUERY("copy t from stdin") "dx" PACKET_MARK "c" PACKET_MARK "F"),
    SEED(ADDS_LENGTHS, START QUERY("select set_config('walberg.as_of', 'yesterday', false)")
                           QUERY("set time zone interval '2' hour")),
};

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        char name[32];
        Buffer bytes = {0};

        (void)snprintf(name, sizeof name, "seed-%zu", i);
        buffer_append_byte(&bytes, seeds[i].flags);
        buffer_append(&bytes, seeds[i].bytes, seeds[i].size);
        seed_file_write(argv[1], name, &bytes);
    }
    return 0;
}
