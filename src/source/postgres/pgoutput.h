/* The messages of a logical replication stream: the walsender's frames, and in them version 1 of
 * pgoutput's protocol with text values. A parsed message borrows from the bytes and the parser. */
#ifndef WALBERG_SOURCE_POSTGRES_PGOUTPUT_H
#define WALBERG_SOURCE_POSTGRES_PGOUTPUT_H

#include "base/reader.h"
#include "source/lsn.h"
#include "source/postgres/tuple.h"

typedef enum {
    PGOUTPUT_KEEPALIVE,
    PGOUTPUT_BEGIN,
    PGOUTPUT_COMMIT,
    PGOUTPUT_ORIGIN,
    PGOUTPUT_TYPE,
    PGOUTPUT_MESSAGE,
    PGOUTPUT_RELATION,
    PGOUTPUT_INSERT,
    PGOUTPUT_UPDATE,
    PGOUTPUT_DELETE,
    PGOUTPUT_TRUNCATE,
} PgoutputKind;

typedef struct {
    const char *name; /* in the server's encoding */
    uint32_t type_oid;
    int32_t type_modifier;
    bool in_identity;
} PgoutputColumn;

typedef struct {
    PgoutputKind kind;
    union {
        struct {
            Lsn sent; /* the server has sent every commit that ends at or before this */
            bool wants_reply;
        } keepalive;
        struct {
            Lsn commit_start;
            uint64_t commit_time;
            uint32_t xid;
        } begin;
        struct {
            Lsn start;
            Lsn end;
        } commit;
        struct {
            uint32_t oid;
            char identity; /* as in pg_class.relreplident */
            const PgoutputColumn *columns;
            size_t column_count;
        } relation;
        struct {
            uint32_t oid;
            const Cell *before; /* the identity's values, with the rest NULL; NULL if not sent */
            const Cell *after;  /* NULL for a delete */
            size_t cell_count;  /* of each */
        } row;
        struct {
            Reader oids; /* `count` big-endian 32-bit numbers */
            size_t count;
        } truncate;
    };
} PgoutputMessage;

typedef struct {
    Cell before[PG_COLUMNS_MAX];
    Cell after[PG_COLUMNS_MAX];
    PgoutputColumn columns[PG_COLUMNS_MAX];
} PgoutputParser;

/* Parses one CopyData payload. Anything unknown, cut short or left over is an error. */
MUST_CHECK bool pgoutput_parse(PgoutputParser *parser, Slice bytes, PgoutputMessage *out,
                               Error *err);

/* A time of the protocol's, in microseconds since 1970. */
int64_t pgoutput_time_us(uint64_t time);

/* Appends a standby status update. A `flushed` of 0 confirms nothing. */
void pgoutput_append_status(Buffer *out, Lsn received, Lsn flushed, int64_t now_us,
                            bool wants_reply);

#endif
