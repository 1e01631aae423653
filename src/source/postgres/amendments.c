#include "source/postgres/amendments.h"

#include "source/postgres/publication.h"
#include "source/postgres/sql.h"

/* The second lock holds up the application's writes, also while we wait for it. */
#define EXCLUDE_WRITERS_SQL                                                                      \
    "lock table only %s in share update exclusive mode; set local lock_timeout = '200ms'; lock " \
    "table only %s in share mode;"

/* Waiting for one table while we hold another could put the application into a deadlock. */
#define LOCK_AT_ONCE_SQL "lock table %s in share update exclusive mode nowait;"

enum {
    VERSION_MAJOR_STEP = 10000,
    TABLES_PER_STATEMENT = 50, /* a statement keeps its locks until it ends */
};

#define SQLSTATE_DIVISION_BY_ZERO "22012"

static void add(Amendments *amendments, const Relation *relation, Publication which,
                bool is_addition)
{
    LIST_PUSH(&amendments->list,
              (Amendment){
                  .oid = relation->oid,
                  .publication = which,
                  .is_addition = is_addition,
                  .is_relief = !is_addition && which == PUBLICATION_CHANGES && relation->wanted &&
                               !relation_has_identity(relation),
                  .sql_name = arena_text(&amendments->arena, relation->sql_name),
                  .label = arena_text(&amendments->arena, relation->label),
              });
}

typedef struct {
    bool is_wanted[PUBLICATION_COUNT];
    bool is_renewed;
} Wish;

static Wish *list_wishes(const Plan *plan, const bool *is_renewed)
{
    const Catalog *catalog = &plan->catalog;
    Wish *wishes = NEW_ARRAY(Wish, catalog->relation_count);

    for (size_t i = 0; i < plan->tables.count; i++) {
        const PgTable *table = plan->tables.items[i];

        for (size_t leaf = 0; leaf < table->leaf_count; leaf++) {
            Wish *wish =
                &wishes[catalog_relation(catalog, table->leaves[leaf].oid) - catalog->relations];

            wish->is_wanted[table->publication] = true;
            wish->is_renewed = is_renewed != NULL && is_renewed[i];
        }
    }
    return wishes;
}

void amendments_plan(Amendments *amendments, const Plan *plan, const bool *is_renewed)
{
    const Catalog *catalog = &plan->catalog;
    Wish *wishes = list_wishes(plan, is_renewed);

    for (int step = 0; step < 2 * PUBLICATION_COUNT; step++) {
        Publication which = (Publication)(step % PUBLICATION_COUNT);
        bool is_addition = step >= PUBLICATION_COUNT;

        for (size_t i = 0; i < catalog->relation_count; i++) {
            bool is_member = catalog->relations[i].memberships[which] != 0;
            bool is_listed = is_member || catalog->relations[i].is_narrowed[which];
            bool is_wanted = wishes[i].is_wanted[which];
            bool stays = is_member && is_wanted && !wishes[i].is_renewed;

            if (!stays && (is_addition ? is_wanted : is_listed))
                add(amendments, &catalog->relations[i], which, is_addition);
        }
    }
    free(wishes);
}

static void explain_refusal(const Server *server, const Connection *connection,
                            const Amendment *amendment, Error *err)
{
    if (connection_failed_with(connection, SQLSTATE_NO_PRIVILEGE))
        error_hint(err,
                   "only its owner can publish a table: run GRANT <the owner's role> TO %s, or "
                   "leave the table out with --exclude-tables",
                   server->user);
    if (connection_failed_with(connection, SQLSTATE_LOCK_NOT_AVAILABLE))
        error_hint(err, "wait for the statement that holds the table, or leave the table out with "
                        "--exclude-tables");
    /* These mean that the catalog has changed since we read it. */
    if (connection_failed_with(connection, SQLSTATE_UNDEFINED_TABLE) ||
        connection_failed_with(connection, SQLSTATE_UNDEFINED_SCHEMA) ||
        connection_failed_with(connection, SQLSTATE_UNDEFINED_OBJECT) ||
        connection_failed_with(connection, SQLSTATE_DUPLICATE_OBJECT) ||
        connection_failed_with(connection, SQLSTATE_DIVISION_BY_ZERO))
        error_set(err, ERROR_RETRY, "it has just been changed");
    error_wrap(err, "cannot change the publication \"%s\" for %s",
               server->publications[amendment->publication], amendment->label);
}

/* Before the minor releases of 2025, if a transaction wrote a table both before and after that was
 * added, the server would go on taking the table as unpublished, and drop its changes in silence.
 */
static bool must_exclude_writers(const Connection *connection)
{
    static const int first_safe[] = {140019, 150014, 160010, 170006};
    int version = connection_version(connection);

    for (size_t i = 0; i < COUNT_OF(first_safe); i++)
        if (version / VERSION_MAJOR_STEP == first_safe[i] / VERSION_MAJOR_STEP)
            return version < first_safe[i];
    return false;
}

/* Tables go by name here. So once they are locked, the last statement fails the transaction if a
 * name has passed to another table, whose updates Postgres might then refuse. */
static bool alter(const Server *server, Connection *connection, const Amendment *items,
                  size_t count, bool excludes_writers, Error *err)
{
    Arena arena = {0};
    Buffer names = {0};
    Buffer checks = {0};

    for (size_t i = 0; i < count; i++) {
        buffer_printf(&names, "%sonly %s", i > 0 ? ", " : "", items[i].sql_name);
        buffer_printf(&checks, " and %s::regclass = %u", sql_literal(&arena, items[i].sql_name),
                      items[i].oid);
    }
    const char *locks =
        count > 1 ? arena_printf(&arena, LOCK_AT_ONCE_SQL, buffer_text(&names)) : "";

    if (excludes_writers)
        locks = arena_printf(&arena, EXCLUDE_WRITERS_SQL, items->sql_name, items->sql_name);
    bool ok = connection_query(
        connection, NULL, err,
        LOCK_TIMEOUT_SQL "%s alter publication \"%s\" %s table %s; select 1 / (true%s)::int", locks,
        server->publications[items->publication], items->is_addition ? "add" : "drop",
        buffer_text(&names), buffer_text(&checks));

    buffer_free(&names);
    buffer_free(&checks);
    arena_free(&arena);
    return ok;
}

static size_t count_alike(const Amendments *amendments, size_t first)
{
    const Amendment *items = amendments->list.items + first;
    size_t count = 1;

    while (count < MIN_OF(amendments->list.count - first, TABLES_PER_STATEMENT) &&
           items[count].is_addition == items->is_addition &&
           items[count].publication == items->publication)
        count++;
    return count;
}

bool amendments_make(Amendments *amendments, const Server *server, Connection *connection,
                     bool has_slot, Error *err)
{
    size_t singly_until = 0; /* those of a statement that failed are tried one by one */

    for (size_t next = 0; next < amendments->list.count;) {
        Amendment *first = &amendments->list.items[next];
        bool excludes_writers = first->is_addition && has_slot && must_exclude_writers(connection);
        size_t count = excludes_writers || next < singly_until ? 1 : count_alike(amendments, next);

        if (alter(server, connection, first, count, excludes_writers, err)) {
            next += count;
        } else if (err->kind == ERROR_CANCELLED || PQstatus(connection->pg) != CONNECTION_OK) {
            return false;
        } else if (count > 1) {
            singly_until = next + count;
        } else {
            explain_refusal(server, connection, first, err);
            first->failure = memcpy(ARENA_NEW(&amendments->arena, Error), err, sizeof *err);
            next++;
        }
    }
    return true;
}

void amendments_free(Amendments *amendments)
{
    free(amendments->list.items);
    arena_free(&amendments->arena);
    *amendments = (Amendments){0};
}
