/* What an engine and its workers say to each other. They are the same program, so structures go as
 * they lie in memory.
 *
 * The engine sends SETUP once, and the worker answers END or ERROR. Then for each QUERY the worker
 * sends any number of ROWS, and END or ERROR. A second socket carries the number of a query to
 * cancel, counted from 1, and in the other direction whatever the worker prints as it dies. */
#ifndef WALBERG_QUERY_ENGINE_PROTOCOL_H
#define WALBERG_QUERY_ENGINE_PROTOCOL_H

#include <limits.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "query/engine/engine.h"

#define WORKER_ARGUMENT "--internal-query-worker"

/* Of a DataRow, as in Postgres. */
#define ROW_SIZE_MAX GIB
#define FRAME_SIZE_MAX (2 * GIB)

enum {
    WORKER_DATA_DESCRIPTOR = 3,
    WORKER_CONTROL_DESCRIPTOR = 4,
    /* base/memory.h ends a process with this status too. */
    WORKER_OUT_OF_MEMORY_STATUS = 1,
};

typedef enum {
    FRAME_SETUP, /* a WorkerSetup */
    FRAME_QUERY,
    FRAME_ROWS,  /* whole DataRow messages */
    FRAME_END,   /* the last of them */
    FRAME_ERROR, /* an SqlError */
} FrameKind;

typedef struct {
    uint16_t kind;
    uint16_t is_spent; /* the worker should get no more queries */
    uint32_t size;     /* of what follows */
} FrameHeader;

typedef struct {
    uint64_t memory_bytes;
    char spill_folder[PATH_MAX]; /* which need not exist; empty for none */
} WorkerSetup;

void query_pack(const EngineQuery *query, Buffer *out);

/* The result borrows from `bytes` and `arena`. Its types have no labels and no modifiers. */
void query_unpack(Slice bytes, Arena *arena, EngineQuery *out);

/* These fail. */
bool engine_fail_for_memory(uint64_t memory_bytes, SqlError *err);
bool engine_fail_for_library(SqlError *err, const char *cause);

/* Runs until the engine is gone. */
_Noreturn void worker_serve(void);

#endif
