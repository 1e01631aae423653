/* Takes the binlog's transactions to the tables. Its calls mean what their namesakes in source.h
 * mean. */
#ifndef WALBERG_SOURCE_MYSQL_STREAM_H
#define WALBERG_SOURCE_MYSQL_STREAM_H

#include "source/mysql/tracker.h"

typedef struct MyStream MyStream;

/* `evidence`, which may be NULL, is that of `from`. */
MUST_CHECK bool my_stream_open(MyTracker *tracker, const MyPosition *from, const char *evidence,
                               MyStream **out, Error *err);

/* Takes NULL. */
void my_stream_close(MyStream *stream);

MUST_CHECK bool my_stream_read(MyStream *stream, const ChangeSink *sink, const ReadLimits *limits,
                               bool *received, Error *err);

/* As binlog_watch. */
MUST_CHECK bool my_stream_watch(MyStream *stream, Error *err);

const MyPosition *my_stream_place(const MyStream *stream);
const char *my_stream_position(const MyStream *stream); /* the same as text */
bool my_stream_in_transaction(const MyStream *stream);
const char *my_stream_evidence(MyStream *stream);

#endif
