/* The engine's end of one worker process. For one thread at a time. */
#ifndef WALBERG_QUERY_ENGINE_PROCESS_H
#define WALBERG_QUERY_ENGINE_PROCESS_H

#include "query/engine/protocol.h"

typedef struct Process Process;

typedef struct {
    FrameKind kind;
    Slice body;
} Frame;

/* Returns once it is ready for a query. */
MUST_CHECK bool process_start(const EngineOptions *options, const Interrupt *interrupt,
                              Process **out, SqlError *err);

/* Kills it, waits for that, and removes its files. */
void process_end(Process *process);

MUST_CHECK bool process_send_query(Process *process, const EngineQuery *query,
                                   const Interrupt *interrupt, SqlError *err);

/* The next ROWS or END, valid until the next call. An ERROR, or the worker's death, fails. After an
 * interrupt it may be called again. */
MUST_CHECK bool process_receive(Process *process, const Interrupt *interrupt, Frame *out,
                                SqlError *err);

/* Takes over the memory that the last frame lies in. */
Buffer process_take_frame(Process *process);

/* Cancels any query that it runs. Returns whether it can take another. */
bool process_settle(Process *process);

/* For one that has been idle: it may have died, or lost its folder with the rest of the cache. */
bool process_is_usable(const Process *process);

#endif
