/* What a message says, whatever its format. */
#ifndef WALBERG_SOURCE_KAFKA_EVENT_H
#define WALBERG_SOURCE_KAFKA_EVENT_H

#include "row/changes.h"
#include "source/kafka/message.h"
#include "source/kafka/shape.h"

typedef enum {
    EVENT_INSERT,
    EVENT_READ, /* a row of a snapshot */
    EVENT_UPDATE,
    EVENT_DELETE,
    EVENT_TOMBSTONE, /* a delete that has only its key, and may just repeat the one before it */
    EVENT_TRUNCATE,
    EVENT_DDL,
    EVENT_WATERMARK,
    EVENT_BEGIN,
    EVENT_END,
    EVENT_NOTICE, /* known to change no table, as a heartbeat is */
} EventKind;

typedef enum {
    DDL_ADD_COLUMN,
    DDL_DROP_COLUMN,
    DDL_CHANGE_COLUMN, /* its name or its type */
    DDL_CREATE_TABLE,  /* the steps after it add its columns, where the statement names them */
    DDL_TRUNCATE,
    DDL_DROP_TABLE,
    DDL_DROP_SPACE, /* `table` is empty */
    DDL_RENAME_TABLE,
    DDL_UNFOLLOWABLE, /* it changes rows in a way that the stream does not show */
} DdlKind;

/* ByLogicalTableRouter adds this column to the keys of the tables that it merges. */
#define SHARD_FIELD "__dbz__physicalTableIdentifier"

/* One step of a statement. Names may differ in case from those that rows have. */
typedef struct {
    DdlKind kind;
    Slice space;
    Slice table;
    const char *column;      /* as it was named; MySQL ignores its case */
    const ShapeField *field; /* as it is from now on; NULL if it only gets the name in `detail` */
    const Datum *initial;    /* what the rows that are there get in a new column; NULL for NULL */
    const char *detail;      /* the new `space.table`, or what cannot be followed */
} DdlStep;

/* How an event stands to those of its topic that were delivered before it. */
typedef enum {
    AGE_UNKNOWN,
    AGE_NEWEST,
    AGE_OLDER,
} EventAge;

/* It borrows from its message and its decoder. Zeroed is fit for decoding into, again and again. */
typedef struct {
    EventKind kind;
    const Message *message;

    /* Of a change to a table. Both are UTF-8 with no NUL, and not empty. */
    Slice space;
    Slice table;
    const Shape *shape;     /* NULL if the types are to be inferred */
    const Datum *key;       /* an object of the key's columns and values, or NULL */
    const Shape *key_shape; /* NULL unless `key` is declared apart */
    const Datum *key_names; /* instead of `key`: an array of their names, or NULL */
    const Datum *before;    /* these two are objects, or NULL */
    const Datum *after;
    bool has_sparse_before; /* it lacks the columns that an update left as they were */
    ChangeCommit commit;

    /* Of Debezium. Each is NULL where the message has none. */
    const Datum *origin;      /* `source` */
    const Datum *transaction; /* that member of a change, or all of a BEGIN or an END */
    const Datum *added;       /* an object of the fields that flattening added to the row */
    bool may_be_stray;        /* it was taken for a flattened row only because it is an object */

    /* Of TiCDC. */
    uint64_t commit_ts; /* or the watermark */
    const DdlStep *steps;
    size_t step_count;
    Slice statement;
    Slice row_id;    /* TiDB's own name for the row; may be empty */
    int64_t sent_ms; /* by TiCDC's clock */

    EventAge age; /* set by the sequencer */

    Document documents[2]; /* the rest is the decoder's */
    Arena arena;
} Event;

static inline void event_free(Event *event)
{
    document_free(&event->documents[0]);
    document_free(&event->documents[1]);
    arena_free(&event->arena);
}

#endif
