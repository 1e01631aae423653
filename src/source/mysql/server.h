/* The server that a source has reached, and what stays true of it for as long as that lasts. */
#ifndef WALBERG_SOURCE_MYSQL_SERVER_H
#define WALBERG_SOURCE_MYSQL_SERVER_H

#include "source/mysql/connection.h"
#include "source/mysql/value/charset.h"
#include "source/mysql_position.h"
#include "source/source.h"

/* An identity is one of these, with the server's server_uuid or server_id. */
#define MY_IDENTITY_MYSQL "mysql:"
#define MY_IDENTITY_MARIADB "mariadb:"

typedef enum {
    MY_FLAVOR_MYSQL,
    MY_FLAVOR_MARIADB,
    MY_FLAVOR_TIDB,
} MyFlavor;

/* Any thread may read it, but `control` is for the one that opened it. Zeroed is closed. */
typedef struct {
    const SourceOptions *options;
    MyAddress address;
    size_t host; /* the one that answered */
    MyConnection *control;
    MyCharsets *charsets;

    MyFlavor flavor;
    unsigned version;     /* 80402 for 8.4.2 */
    const char *identity; /* of this server, and not of its replicas */
    const char *account;  /* ours, quoted for a GRANT */
    bool folds_names;     /* of tables and databases, by lower_case_table_names */
    bool has_log;         /* without one, its position is in a file that no server has */

    /* Of its positions: the best that it has, until the lake's turns out to be another. */
    MyPositionKind counting;
    MyPosition reached;  /* when it was opened, counted in the best way */
    const char *writers; /* MariaDB's last GTID then of each domain and server; else NULL */
    Arena arena;
} MyServer;

/* Close it even after a failure. */
MUST_CHECK bool my_server_open(MyServer *server, const SourceOptions *options, Error *err);
void my_server_close(MyServer *server);

/* Another connection. ERROR_RETRY if another server now answers at that address. Any thread. */
MUST_CHECK bool my_server_connect(const MyServer *server, const Flag *cancel, MyConnection **out,
                                  Error *err);

/* A position that covers every commit which a client has been told of. It may be asked inside a
 * transaction, and is not that transaction's own, but for TiDB. */
MUST_CHECK bool my_server_now(const MyServer *server, MyConnection *connection, MyPosition *out,
                              Error *err);

/* SHOW BINARY LOG STATUS, by whichever name it has here. No row if the log is off. */
MUST_CHECK bool my_server_log_status(const MyServer *server, MyConnection *connection, Arena *arena,
                                     MyRows *out, Error *err);

/* The one that it takes. */
const char *my_server_monitor_privilege(const MyServer *server);

/* As `writers`, but now. */
MUST_CHECK bool my_server_read_writers(MyConnection *connection, Arena *arena, const char **out,
                                       Error *err);

/* As the server writes one, which for `none` is "". */
MUST_CHECK bool my_server_parse_position(const char *text, MyPosition *out, Error *err);

/* Refuses settings and missing grants that forbid reading the binlog, each with the statement that
 * mends it. */
MUST_CHECK bool my_server_check_log(const MyServer *server, Error *err);

#endif
