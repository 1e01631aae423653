/* The replication connection: reads transactions, and tells the server how far we are.
 *
 * A thread of its own sends the status, so that the server hears from us on time however long the
 * reader stays away. A reader that stays away pushes back through the socket. */
#ifndef WALBERG_SOURCE_POSTGRES_STREAM_H
#define WALBERG_SOURCE_POSTGRES_STREAM_H

#include "source/postgres/tracker.h"
#include "source/postgres/witness.h"

typedef struct Stream Stream;

/* Takes over `connection`, a replication one. It gives the transactions that commit after the
 * recheck, once that has passed. `tracker` must outlive the stream. */
MUST_CHECK bool stream_open(Connection *connection, Tracker *tracker, const Recheck *recheck,
                            Stream **out, Error *err);

/* Gives the server a moment to take in the last acknowledgement. Takes NULL. */
void stream_close(Stream *stream);

/* For one thread. They mean what their namesakes in source.h mean. */
MUST_CHECK bool stream_read(Stream *stream, const ChangeSink *sink, const ReadLimits *limits,
                            bool *received, Error *err);
MUST_CHECK bool stream_check(Stream *stream, const ChangeSink *sink, bool will_commit, Error *err);
bool stream_wants_check(const Stream *stream);
const char *stream_position(const Stream *stream);
bool stream_in_transaction(const Stream *stream);
const char *stream_evidence(Stream *stream);

/* For any thread. */
void stream_acknowledge(Stream *stream, Lsn durable);

#endif
