#include "source/postgres/server.h"

#include <ctype.h>
#include <xxhash.h>

#include "base/text.h"
#include "source/postgres/sql.h"

#define SLOT_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    SLOT_NAME_MAX = 63,
    SLOT_HASH_SIZE = 9, /* an underscore and eight digits */
    VERSION_WITH_GENERATED_COLUMNS = 180000,
};

/* Slots are shared by a cluster's databases, so where folding loses something a hash keeps the
 * names of two databases apart. */
static char *default_slot(Arena *arena, const char *pipeline, const char *database)
{
    char *name = arena_printf(arena, "%s_%s", pipeline, database);
    unsigned hash = (unsigned)XXH3_64bits(name, strlen(name));
    bool lossy = strlen(name) > SLOT_NAME_MAX;

    for (char *next = name; *next != '\0'; next++) {
        unsigned char byte = (unsigned char)*next;
        char folded = isalnum(byte) ? (char)tolower(byte) : '_';

        lossy |= folded != *next;
        *next = folded;
    }
    if (!lossy)
        return name;
    return arena_printf(arena, "%.*s_%08x", SLOT_NAME_MAX - SLOT_HASH_SIZE, name, hash);
}

static bool check_abilities(const char *wal_level, bool is_standby, Error *err)
{
    if (is_standby) {
        error_set(err, ERROR_RETRY, "the source is a standby, and walberg reads only a primary");
        return error_hint(err, HINT_FIND_PRIMARY);
    }
    if (strcmp(wal_level, "logical") != 0) {
        error_set(err, ERROR_FATAL, "the source has wal_level = %s, which is too low", wal_level);
        return error_hint(err, "run ALTER SYSTEM SET wal_level = logical, and restart Postgres");
    }
    return true;
}

static bool read_facts(Server *server, const SourceOptions *options, const PGresult *facts,
                       Error *err)
{
    Arena *arena = &server->arena;
    const char *database = PQgetvalue(facts, 0, 4);

    server->address = connection_address(&server->control, options->address, arena);
    server->life = arena_text(arena, PQgetvalue(facts, 0, 6));
    server->encoding_name = arena_text(arena, PQgetvalue(facts, 0, 2));
    if (!check_abilities(PQgetvalue(facts, 0, 0), result_bool(facts, 0, 1), err) ||
        !encoding_open(server->encoding_name, &server->encoding, err))
        return false;
    server->user = sql_identifier(arena, server_to_utf8(server, arena, PQgetvalue(facts, 0, 3)));
    server->database = sql_identifier(arena, server_to_utf8(server, arena, database));
    server->database_oid = result_oid(facts, 0, 5);
    server->publishes_generated =
        connection_version(&server->control) >= VERSION_WITH_GENERATED_COLUMNS;
    server->slot = options->slot ? options->slot : default_slot(arena, options->pipeline, database);
    server->channel = arena_printf(arena, "%s_requests", options->pipeline);
    server->publications[PUBLICATION_CHANGES] =
        arena_printf(arena, "%s_changes", options->pipeline);
    server->publications[PUBLICATION_INSERTS] =
        arena_printf(arena, "%s_inserts", options->pipeline);
    return true;
}

/* Our connections do no conversion, so the server is asked to. */
static bool name_given(Server *server, const char *name, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&server->control, &result, err, "select convert_from(%s, 'UTF8')",
                              sql_bytes(&server->arena, name))) {
        if (err->kind != ERROR_FATAL)
            return false;
        err->kind = ERROR_USAGE;
        error_wrap(err, "--publication cannot be a name in this database");
        return error_hint(err, "give one that pg_publication lists");
    }
    server->given = arena_text(&server->arena, PQgetvalue(result, 0, 0));
    PQclear(result);
    return true;
}

/* The default name changes with the database's, while the slot stays. */
static bool find_lake_slot(Server *server, const SourceOptions *options, Error *err)
{
    const char *name = options->lake_slot;
    PGresult *result;

    if (name == NULL || name[strspn(name, SLOT_LETTERS)] != '\0')
        return true;
    if (!connection_query(&server->control, &result, err,
                          "select datoid = %u, active from pg_replication_slots"
                          " where slot_name = '%s' and plugin = 'pgoutput'",
                          server->database_oid, name))
        return error_wrap(err, "reading the replication slot \"%s\"", name);
    bool is_here = PQntuples(result) > 0 && result_bool(result, 0, 0);

    if (is_here && options->slot == NULL)
        server->slot = arena_text(&server->arena, name);
    else if (is_here && !text_equal(name, server->slot))
        server->lake_slot = LAKE_SLOT_PASSED_BY;
    else if (!is_here && PQntuples(result) > 0 && result_bool(result, 0, 1))
        server->lake_slot = LAKE_SLOT_ELSEWHERE;
    PQclear(result);
    return true;
}

bool server_open(Server *server, const SourceOptions *options, Error *err)
{
    PGresult *facts;

    *server = (Server){0};
    if (!connection_open(&server->control, options->address, CONNECTION_SQL, options->cancel,
                         err) ||
        !connection_query_row(
            &server->control, &facts, err,
            "select current_setting('wal_level'), pg_is_in_recovery(),"
            " current_setting('server_encoding'), current_user, datname, oid,"
            " pg_postmaster_start_time() from pg_database where datname = current_database()"))
        return false;
    bool ok = read_facts(server, options, facts, err);
    PQclear(facts);
    return ok && find_lake_slot(server, options, err) &&
           (options->publication == NULL || name_given(server, options->publication, err));
}

void server_close(Server *server)
{
    connection_close(&server->control);
    encoding_close(server->encoding);
    arena_free(&server->arena);
}

static bool check_same_life(const Server *server, const char *life, Error *err)
{
    if (strcmp(life, server->life) == 0)
        return true;
    error_set(err, ERROR_RETRY,
              "the source has restarted, or --source now leads to another server");
    return error_hint(err,
                      "if that recurs, give --source an address that leads only to the primary");
}

bool server_connect(const Server *server, Connection *connection, ConnectionKind kind,
                    const Flag *cancel, Error *err)
{
    PGresult *result = NULL;
    bool ok = connection_open(connection, server->address, kind, cancel, err) &&
              connection_query_row(connection, &result, err, "select pg_postmaster_start_time()");

    if (ok) {
        ok = check_same_life(server, PQgetvalue(result, 0, 0), err);
        PQclear(result);
    }
    if (!ok)
        connection_close(connection);
    return ok;
}

/* Committing a message also flushes the asynchronous commits before it, which the stream would not
 * have yet, and which pg_current_wal_lsn() would miss. */
bool server_mark(Server *server, Lsn *out, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&server->control, &result, err,
                              "select pg_logical_emit_message(true, 'walberg', 'now')")) {
        if (connection_failed_with(&server->control, SQLSTATE_NO_PRIVILEGE))
            error_hint(err, "grant EXECUTE on pg_logical_emit_message to walberg's user");
        return error_wrap(err, "marking the present in the log");
    }
    bool ok = lsn_parse(PQgetvalue(result, 0, 0), out);

    PQclear(result);
    return ok || error_set(err, ERROR_FATAL, "Postgres gave no position for a message in its log");
}

bool server_now(Server *server, char **position, Error *err)
{
    char text[LSN_TEXT_SIZE];
    Lsn mark;

    if (!server_mark(server, &mark, err))
        return false;
    *position = text_copy(lsn_format(mark, text));
    return true;
}

const char *server_publication_names(const Server *server, Arena *arena)
{
    if (server->given != NULL)
        return sql_literal(arena, sql_identifier(arena, server->given));
    return arena_printf(arena, "'\"%s\",\"%s\"'", server->publications[PUBLICATION_CHANGES],
                        server->publications[PUBLICATION_INSERTS]);
}

char *server_to_utf8(Server *server, Arena *arena, const char *name)
{
    Buffer text = {0};

    (void)encoding_append_utf8(server->encoding, slice_of_text(name), &text);
    char *copy = arena_slice_text(arena, buffer_slice(&text));
    buffer_free(&text);
    return copy;
}
