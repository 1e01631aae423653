/* What a session does with each of the frontend's messages. */
#ifndef WALBERG_QUERY_SESSION_REQUESTS_H
#define WALBERG_QUERY_SESSION_REQUESTS_H

#include "query/session/state.h"

typedef struct {
    Session *session;
    Reader body;
    Arena arena;
    const char *query; /* the text that the position of a failure is in, or NULL */
} Request;

typedef bool RequestHandler(Request *request, SqlError *err);

RequestHandler handle_query, handle_parse, handle_bind, handle_describe, handle_execute,
    handle_close;

#endif
