#include "source/postgres/replicas.h"

#include "base/log.h"
#include "source/postgres/slot.h"

/* A standby that synchronizes slots has a slot here and sends feedback, which sets that slot's
 * xmin. Once it has a copy of a logical slot, it sets catalog_xmin too. Where the setting names any
 * standby, the others without such a copy are taken to be for reading only. */
#define CANDIDATES_SQL                                                               \
    "select string_agg(slot_name, ', ' order by slot_name) filter (where"            \
    "  slot_name <> all(awaited) and (catalog_xmin is not null or awaited = '{}'))," \
    " count(*) > 0 and exists (select from pg_replication_slots"                     \
    "  where slot_name = '%s' and not failover)"                                     \
    " from pg_replication_slots, string_to_array(lower(translate("                   \
    "  current_setting('synchronized_standby_slots'), ' \"', '')), ',') awaited"     \
    " where slot_type = 'physical' and (xmin is not null or catalog_xmin is not null)"

static bool check_synchronous(Server *server, Error *err)
{
    PGresult *result;
    Error warning;

    if (!connection_query_row(&server->control, &result, err,
                              "select current_setting('synchronous_standby_names'),"
                              " current_setting('application_name')"))
        return false;
    const char *names = PQgetvalue(result, 0, 0);
    const char *our_name = PQgetvalue(result, 0, 1);

    if (strchr(names, '*') != NULL ||
        (our_name[0] != '\0' && strcasestr(names, our_name) != NULL)) {
        error_set(
            &warning, ERROR_FATAL,
            "synchronous_standby_names matches walberg's connection, so Postgres may take its "
            "acknowledgements for a standby's");
        error_hint(&warning, "list the real standbys by name in that setting");
        log_error(LOG_WARN, &warning);
    }
    PQclear(result);
    return true;
}

static void warn_of_unawaited(const char *slots)
{
    Error warning;

    error_set(&warning, ERROR_FATAL,
              "synchronized_standby_slots does not name %s, so the lake can get ahead of that "
              "standby, and a failover to it can leave a gap",
              slots);
    error_hint(&warning, "if it may be promoted, add its slot to that setting and reload");
    log_error(LOG_WARN, &warning);
}

static void warn_of_plain_slot(const char *slot)
{
    Error warning;

    error_set(&warning, ERROR_FATAL,
              "the replication slot \"%s\" is not a failover slot, so a failover would leave a gap",
              slot);
    error_hint(&warning,
               "stop walberg, and on a connection with replication=database run: "
               "ALTER_REPLICATION_SLOT %s (FAILOVER)",
               slot);
    log_error(LOG_WARN, &warning);
}

static bool check_failover(Server *server, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&server->control, &result, err, CANDIDATES_SQL, server->slot))
        return error_wrap(err, "looking for the source's standbys");
    if (result_bool(result, 0, 1))
        warn_of_plain_slot(server->slot);
    if (!PQgetisnull(result, 0, 0))
        warn_of_unawaited(PQgetvalue(result, 0, 0));
    PQclear(result);
    return true;
}

bool replicas_check(Server *server, Error *err)
{
    return check_synchronous(server, err) &&
           (connection_version(&server->control) < VERSION_WITH_FAILOVER ||
            check_failover(server, err));
}
