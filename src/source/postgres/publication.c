#include "source/postgres/publication.h"

#include <inttypes.h>

#include "base/log.h"

#define OUR_COMMENT "Kept by walberg; changing it stops the mirror."
#define MARK_FORMAT OUR_COMMENT " Slot %s, start %016" PRIx64 "."
#define COMMENT_SQL "obj_description(pg_publication.oid, 'pg_publication')"

typedef enum {
    STATE_MISSING,
    STATE_FOREIGN,
    STATE_ALTERED,
    STATE_INTACT,
} State;

static bool read_state(Server *server, Publication which, State *state, Error *err)
{
    const char *all = which == PUBLICATION_CHANGES ? "true" : "false";
    PGresult *result;

    if (!connection_query(&server->control, &result, err,
                          "select starts_with(" COMMENT_SQL ", '" OUR_COMMENT "'),"
                          " pubinsert and pubtruncate and pubupdate = %s and pubdelete = %s"
                          " and not pubviaroot %s from pg_publication where pubname = '%s'",
                          all, all, server->publishes_generated ? "and pubgencols = 's'" : "",
                          server->publications[which]))
        return false;
    if (PQntuples(result) == 0)
        *state = STATE_MISSING;
    else if (!result_bool(result, 0, 0))
        *state = STATE_FOREIGN;
    else
        *state = result_bool(result, 0, 1) ? STATE_INTACT : STATE_ALTERED;
    PQclear(result);
    return true;
}

bool publications_check(Server *server, Error *err)
{
    for (Publication which = 0; server->given == NULL && which < PUBLICATION_COUNT; which++) {
        State state;

        if (!read_state(server, which, &state, err))
            return false;
        if (state == STATE_INTACT)
            continue;
        error_set(err, ERROR_GAP,
                  "the publication \"%s\" was %s, which leaves a gap in the changes",
                  server->publications[which], state == STATE_MISSING ? "dropped" : "altered");
        return error_hint(err, CURE_LOG_GAP);
    }
    return true;
}

bool publications_exist(Server *server, bool *exist, Error *err)
{
    State state;

    if (!read_state(server, PUBLICATION_CHANGES, &state, err))
        return false;
    *exist = state != STATE_MISSING && state != STATE_FOREIGN;
    return true;
}

static bool check_unshared(Server *server, Error *err)
{
    const char *name = server->publications[PUBLICATION_CHANGES];
    PGresult *result;

    if (!connection_query(&server->control, &result, err,
                          "select slot_name from pg_publication, pg_replication_slots"
                          " where pubname = '%s' and slot_name <> '%s'"
                          " and strpos(" COMMENT_SQL ", ' Slot ' || slot_name || ',') > 0",
                          name, server->slot))
        return false;
    bool is_free = PQntuples(result) == 0;

    if (!is_free) {
        error_set(err, ERROR_USAGE,
                  "a pipeline of this name reads the publication \"%s\" through the slot \"%s\"",
                  name, PQgetvalue(result, 0, 0));
        error_hint(err, "give this pipeline its own --name, or drop that slot if it is not needed");
    }
    PQclear(result);
    return is_free;
}

static bool make_one(Server *server, Publication which, State state, uint64_t token, Error *err)
{
    const char *name = server->publications[which];
    const char *actions =
        which == PUBLICATION_CHANGES ? "insert, update, delete, truncate" : "insert, truncate";
    Buffer definition = {0};

    if (state != STATE_INTACT)
        buffer_printf(
            &definition,
            "%s publication \"%s\" %s (publish = '%s', publish_via_partition_root = false %s);",
            state == STATE_MISSING ? "create" : "alter", name,
            state == STATE_MISSING ? "with" : "set", actions,
            server->publishes_generated ? ", publish_generated_columns = stored" : "");
    bool ok = connection_query(&server->control, NULL, err,
                               "%s comment on publication \"%s\" is '" MARK_FORMAT "'",
                               buffer_text(&definition), name, server->slot, token);

    buffer_free(&definition);
    if (ok)
        return true;
    if (connection_failed_with(&server->control, SQLSTATE_NO_PRIVILEGE) && state == STATE_MISSING)
        error_hint(err, "run: GRANT CREATE ON DATABASE %s TO %s", server->database, server->user);
    else if (connection_failed_with(&server->control, SQLSTATE_NO_PRIVILEGE))
        error_hint(err, "run: ALTER PUBLICATION \"%s\" OWNER TO %s", name, server->user);
    return error_wrap(err, "cannot make the publication \"%s\"", name);
}

static bool read_own_states(Server *server, State states[PUBLICATION_COUNT], Error *err)
{
    for (Publication which = 0; which < PUBLICATION_COUNT; which++) {
        if (!read_state(server, which, &states[which], err))
            return false;
        if (states[which] != STATE_FOREIGN)
            continue;
        error_set(err, ERROR_USAGE, "a publication \"%s\" exists, and walberg did not make it",
                  server->publications[which]);
        return error_hint(err, "choose another --name, or drop that publication");
    }
    return true;
}

bool publications_check_free(Server *server, Error *err)
{
    State states[PUBLICATION_COUNT];

    return check_unshared(server, err) && read_own_states(server, states, err);
}

bool publications_make(Server *server, uint64_t token, bool *made, Error *err)
{
    State states[PUBLICATION_COUNT];

    if (!read_own_states(server, states, err))
        return false;
    for (Publication which = 0; which < PUBLICATION_COUNT; which++) {
        if (!make_one(server, which, states[which], token, err))
            return false;
        *made |= states[which] == STATE_MISSING;
    }
    return true;
}

bool publications_have_token(Server *server, uint64_t token, bool *has, Error *err)
{
    PGresult *result;

    if (!connection_query(&server->control, &result, err,
                          "select from pg_publication where pubname = '%s'"
                          " and " COMMENT_SQL " = '" MARK_FORMAT "'",
                          server->publications[PUBLICATION_CHANGES], server->slot, token))
        return false;
    *has = PQntuples(result) > 0;
    PQclear(result);
    return true;
}

static bool read_published(Server *server, Catalog *catalog, Error *err)
{
    if (!connection_query(&server->control, NULL, err, BEGIN_READING_SQL) ||
        !catalog_read_relations(catalog, server, err))
        return false;
    for (size_t i = 0; i < catalog->relation_count; i++)
        catalog->relations[i].wanted = catalog->relations[i].memberships[PUBLICATION_CHANGES] != 0;
    return catalog_read_details(catalog, server, err) &&
           connection_query(&server->control, NULL, err, "commit");
}

void publications_warn_of_relief(const Server *server, const char *label)
{
    log_warn("%s has lost its key, so Postgres refuses updates to it while it is published: taking "
             "it out of the publication \"%s\"",
             label, server->publications[PUBLICATION_CHANGES]);
}

static bool relieve(Server *server, const Relation *relation, Error *err)
{
    const char *name = server->publications[PUBLICATION_CHANGES];

    publications_warn_of_relief(server, relation->label);
    if (connection_query(&server->control, NULL, err, "alter publication \"%s\" drop table only %s",
                         name, relation->sql_name))
        return true;
    return error_hint(err,
                      "so that updates work again, run: ALTER PUBLICATION \"%s\" DROP TABLE %s",
                      name, relation->sql_name);
}

bool publications_relieve(Server *server, Error *err)
{
    Catalog catalog = {0};
    bool ok = read_published(server, &catalog, err);

    for (size_t i = 0; ok && i < catalog.relation_count; i++)
        if (catalog.relations[i].wanted && !relation_has_identity(&catalog.relations[i]))
            ok = relieve(server, &catalog.relations[i], err);
    catalog_free(&catalog);
    return ok;
}

bool publications_drop(Server *server, Error *err)
{
    for (Publication which = 0; which < PUBLICATION_COUNT; which++) {
        State state;

        if (!read_state(server, which, &state, err))
            return false;
        if (state != STATE_MISSING && state != STATE_FOREIGN &&
            !connection_query(&server->control, NULL, err,
                              LOCK_TIMEOUT_SQL "drop publication \"%s\"",
                              server->publications[which]))
            return error_wrap(err, "cannot drop the publication \"%s\"",
                              server->publications[which]);
    }
    return true;
}
