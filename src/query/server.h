/* The query server: the Postgres protocol in front of the lake. It runs on threads of its own. */
#ifndef WALBERG_QUERY_SERVER_H
#define WALBERG_QUERY_SERVER_H

#include <stdio.h>

#include "query/catalog/directory.h"

/* What the user asked for. It borrows everything. */
typedef struct {
    const char *address;    /* HOST:PORT; NULL if nothing listens */
    const char *users_path; /* NULL lets in anyone, on a loopback address only */
    const char *tls_certificate_path;
    const char *tls_key_path;
    int64_t timeout_ms;
    uint64_t memory_bytes;
    int64_t connections_max;
    const char *as_of; /* the default of walberg.as_of; may be NULL */
    ServingViews views;
} QueryConfig;

typedef struct QueryServer QueryServer;

/* Returns once it listens. All that it is given must outlive it. */
MUST_CHECK bool query_server_start(const QueryConfig *config, const ShelfOptions *lake,
                                   QueryServer **out, Error *err);

/* Ends all queries and connections, and frees it. Takes NULL. */
void query_server_stop(QueryServer *server);

typedef enum {
    PRINT_TABLE,
    PRINT_CSV,
} PrintStyle;

/* Runs the statements of `sql` with no server, and prints their rows. */
MUST_CHECK bool query_print(const QueryConfig *config, const ShelfOptions *lake, const char *sql,
                            PrintStyle style, const Flag *stop, FILE *out, Error *err);

#endif
