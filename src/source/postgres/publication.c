#include "source/postgres/publication.h"

#include <inttypes.h>

#include "base/log.h"

#define OUR_COMMENT "Kept by walberg; changing it stops the mirror."
#define MARK_FORMAT OUR_COMMENT " Slot %s, start %016" PRIx64 "."
#define COMMENT_SQL "obj_description(pg_publication.oid, 'pg_publication')"

/* Longer than deadlock_timeout's usual second, after which autovacuum gives way to us. */
#define LOCK_TIMEOUT_SQL "set local lock_timeout = '2s';"

/* The second lock holds up the application's writes, also while we wait for it. */
#define EXCLUDE_WRITERS_SQL                                                                      \
    "lock table only %s in share update exclusive mode; set local lock_timeout = '200ms'; lock " \
    "table only %s in share mode;"

enum {
    VERSION_MAJOR_STEP = 10000,
    TABLES_PER_STATEMENT = 50, /* a statement keeps its locks until it ends */
};

typedef enum {
    STATE_MISSING,
    STATE_FOREIGN,
    STATE_ALTERED,
    STATE_INTACT,
} State;

typedef LIST(const Relation *) RelationList;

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
    for (Publication which = 0; which < PUBLICATION_COUNT; which++) {
        State state;

        if (!read_state(server, which, &state, err))
            return false;
        if (state == STATE_INTACT)
            continue;
        error_set(err, ERROR_GAP,
                  "the publication \"%s\" was %s, which leaves a gap in the changes",
                  server->publications[which], state == STATE_MISSING ? "dropped" : "altered");
        return error_hint(err, HINT_START_OVER);
    }
    return true;
}

bool publications_check_unshared(Server *server, Error *err)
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

bool publications_make(Server *server, uint64_t token, bool *made, Error *err)
{
    State states[PUBLICATION_COUNT];

    for (Publication which = 0; which < PUBLICATION_COUNT; which++) {
        if (!read_state(server, which, &states[which], err))
            return false;
        if (states[which] != STATE_FOREIGN)
            continue;
        error_set(err, ERROR_USAGE, "a publication \"%s\" exists, and walberg did not make it",
                  server->publications[which]);
        return error_hint(err, "choose another --name, or drop that publication");
    }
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

static bool explain_refusal(const Server *server, const char *name, const char *tables, Error *err)
{
    const Connection *control = &server->control;

    if (connection_failed_with(control, SQLSTATE_NO_PRIVILEGE))
        error_hint(err,
                   "only its owner can publish a table: run GRANT <the owner's role> TO %s, or "
                   "leave the table out with --exclude-tables",
                   server->user);
    if (connection_failed_with(control, SQLSTATE_LOCK_NOT_AVAILABLE))
        error_hint(err, "wait for the statement that holds the table, or leave the table out with "
                        "--exclude-tables");
    /* These mean that the catalog has changed since we read it. */
    if (connection_failed_with(control, SQLSTATE_UNDEFINED_TABLE) ||
        connection_failed_with(control, SQLSTATE_UNDEFINED_OBJECT) ||
        connection_failed_with(control, SQLSTATE_DUPLICATE_OBJECT))
        err->kind = ERROR_RETRY;
    return error_wrap(err, "cannot change the publication \"%s\" for %s", name, tables);
}

/* Before the minor releases of 2025, if a transaction wrote a table both before and after that was
 * added, the server would go on taking the table as unpublished, and drop its changes in silence.
 */
static bool must_exclude_writers(const Server *server)
{
    static const int first_safe[] = {140019, 150014, 160010, 170006};
    int version = connection_version(&server->control);

    for (size_t i = 0; i < COUNT_OF(first_safe); i++)
        if (version / VERSION_MAJOR_STEP == first_safe[i] / VERSION_MAJOR_STEP)
            return version < first_safe[i];
    return false;
}

static bool alter(Server *server, Publication which, const char *verb, const RelationList *list,
                  bool excludes_writers, Error *err)
{
    const char *name = server->publications[which];
    size_t step = excludes_writers ? 1 : TABLES_PER_STATEMENT;
    Arena arena = {0};
    bool ok = true;

    for (size_t first = 0; ok && first < list->count; first += step) {
        size_t end = MIN_OF(first + step, list->count);
        const char *tables = list->items[first]->sql_name;
        const char *label = list->items[first]->label;
        const char *lock =
            excludes_writers ? arena_printf(&arena, EXCLUDE_WRITERS_SQL, tables, tables) : "";

        for (size_t i = first + 1; i < end; i++) {
            tables = arena_printf(&arena, "%s, only %s", tables, list->items[i]->sql_name);
            label = arena_printf(&arena, "%s, %s", label, list->items[i]->label);
        }
        ok = connection_query(&server->control, NULL, err,
                              LOCK_TIMEOUT_SQL "%s alter publication \"%s\" %s table only %s", lock,
                              name, verb, tables) ||
             explain_refusal(server, name, label, err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return ok;
}

static bool fill_one(Server *server, Publication which, const Plan *plan, const bool *resumed,
                     bool excludes_writers, Error *err)
{
    const Catalog *catalog = &plan->catalog;
    bool *stays = NEW_ARRAY(bool, catalog->relation_count);
    RelationList added = {0};
    RelationList dropped = {0};

    for (size_t i = 0; i < plan->tables.count; i++) {
        const PgTable *table = &plan->tables.items[i];

        for (size_t leaf = 0; table->publication == which && leaf < table->leaf_count; leaf++) {
            if (resumed[i])
                stays[table->leaves[leaf] - catalog->relations] = true;
            else
                LIST_PUSH(&added, table->leaves[leaf]);
        }
    }
    for (size_t i = 0; i < catalog->relation_count; i++)
        if (catalog->relations[i].memberships[which] != 0 && !stays[i])
            LIST_PUSH(&dropped, &catalog->relations[i]);
    bool ok = alter(server, which, "drop", &dropped, false, err) &&
              alter(server, which, "add", &added, excludes_writers, err);

    free(stays);
    free(added.items);
    free(dropped.items);
    return ok;
}

bool publications_fill(Server *server, const Plan *plan, const bool *resumed, bool has_slot,
                       Error *err)
{
    bool excludes_writers = has_slot && must_exclude_writers(server);

    return fill_one(server, PUBLICATION_CHANGES, plan, resumed, excludes_writers, err) &&
           fill_one(server, PUBLICATION_INSERTS, plan, resumed, excludes_writers, err);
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

static bool relieve(Server *server, const Relation *relation, Error *err)
{
    const char *name = server->publications[PUBLICATION_CHANGES];

    log_warn(
        "%s has lost its key, so Postgres refuses updates to it while it is published: taking it "
        "out of the publication \"%s\"",
        relation->label, name);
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
