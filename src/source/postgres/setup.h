/* Makes and removes what a pipeline keeps in the source.
 *
 * Publications come before the slot, because the server looks a publication up as of each change,
 * and fails on a change that is older than it. Until a process holds the slot, an advisory lock
 * keeps the others out. It is not held for longer, so that a paused process can be replaced. */
#ifndef WALBERG_SOURCE_POSTGRES_SETUP_H
#define WALBERG_SOURCE_POSTGRES_SETUP_H

#include "source/postgres/slot.h"
#include "source/postgres/tracker.h"

/* Fails if the start would abandon the lake's slot, or take what is another pipeline's. It changes
 * nothing. */
MUST_CHECK bool setup_check(const Tracker *tracker, const Resumption *from, Error *err);

/* `slot` is as it was read before the lake was. `*start` is the lake's position; if that is 0, it
 * is set to where the stream can begin. Once the stream is open, call setup_end. */
MUST_CHECK bool setup_begin(Tracker *tracker, const SlotState *slot, bool is_first, Lsn *start,
                            SourceFootprint *footprint, Error *err);
MUST_CHECK bool setup_end(Server *server, Lsn start, Error *err);

/* As source_leave. */
MUST_CHECK bool setup_leave(const SourceOptions *options, const SourceFootprint *footprint,
                            Error *err);

#endif
