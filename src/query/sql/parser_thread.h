/* The only threads that enter libpg_query. They last as long as the process, because the library
 * takes a thread-specific key for each new thread and never gives it back: a thread for each
 * connection would use up all 1024. One takes the long texts, in turn, since a text of 1 MiB can
 * need over 300 MiB, and 64 MiB of stack. The other keeps short texts from waiting for those. */
#ifndef WALBERG_QUERY_SQL_PARSER_THREAD_H
#define WALBERG_QUERY_SQL_PARSER_THREAD_H

#include "query/failure.h"

typedef bool ParserTask(void *argument, SqlError *err);

/* Runs the task on the thread for a text of that size, and waits for it. Any thread may call. */
MUST_CHECK bool parser_thread_run(size_t text_size, ParserTask *task, void *argument,
                                  SqlError *err);

#endif
