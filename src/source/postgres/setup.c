#include "source/postgres/setup.h"

#include "base/log.h"
#include "source/postgres/publication.h"
#include "source/postgres/replicas.h"
#include "source/postgres/turn.h"

enum {
    MADE_PUBLICATIONS = 1 << 0,
    MADE_SLOT = 1 << 1,
};

static bool check_lake_slot(const Server *server, const char *name, const Resumption *from,
                            Error *err)
{
    if (server->lake_slot == LAKE_SLOT_PASSED_BY) {
        error_set(err, ERROR_USAGE, "the lake follows the replication slot \"%s\", and not \"%s\"",
                  name, server->slot);
        return error_hint(err,
                          "give --slot %s, or none; to give that slot up, first run: SELECT "
                          "pg_drop_replication_slot('%s')",
                          name, name);
    }
    if (server->lake_slot != LAKE_SLOT_ELSEWHERE || !from->is_of_other_source)
        return true;
    error_set(err, ERROR_DECISION,
              "the lake mirrors another database of this server, whose replication slot \"%s\" is "
              "in use",
              name);
    return error_hint(err, "check the database in --source; if it is right, first stop the walberg "
                           "that reads that slot");
}

bool setup_check(const Tracker *tracker, const Resumption *from, Error *err)
{
    Server *server = tracker->server;

    return check_lake_slot(server, tracker->options->lake_slot, from, err) &&
           (from->position != NULL || server->given != NULL ||
            publications_check_free(server, err));
}

/* Another client of the slot knows nothing of our lock. */
static bool check_slot_unchanged(Server *server, const SlotState *before, Error *err)
{
    SlotState now;

    return slot_read(server, &now, err) &&
           ((now.exists == before->exists && now.confirmed == before->confirmed &&
             now.user_pid == 0) ||
            error_set(err, ERROR_RETRY, "another process has just used the replication slot"));
}

/* A slot that is made while other transactions change the catalog can miss one of them, and then
 * fails with "could not map filenode". The server renews its view of the catalog at the next change
 * to it, so we make one where we can: the publications' comment. */
static bool make_slot(Server *server, SourceFootprint *footprint, Error *err)
{
    bool made = slot_create(server, err);
    SlotState slot;

    /* With no answer from the server it may exist all the same. */
    if (made || server->control.sqlstate[0] == '\0')
        footprint->made |= MADE_SLOT;
    if (!made || !slot_read(server, &slot, err))
        return false;
    footprint->reach = slot.confirmed;
    return server->given != NULL || publications_make(server, footprint->token, &made, err);
}

/* No table depends on the slot here. The stream starts after every transaction that began before
 * the publications and the slot were as they are now. */
static bool find_start(Server *server, const SlotState *slot, bool is_first, Lsn *start,
                       SourceFootprint *footprint, Error *err)
{
    bool has_slot = slot->exists && !slot->is_invalid;
    SlotExport export;

    if (slot->is_invalid && !slot_drop(server, err))
        return false;
    if (!has_slot && !make_slot(server, footprint, err))
        return false;
    if (has_slot && is_first && !(footprint->made & MADE_SLOT))
        log_warn(
            "taking over the replication slot \"%s\", which no table of this warehouse has been "
            "following; another warehouse that did will have a gap",
            server->slot);
    if (!slot_export_open(&export, server, server->control.cancel, err))
        return false;
    *start = export.position;
    slot_export_close(&export);
    return true;
}

/* Once tables depend on the stream, one that cannot be published is left to the publisher. */
static bool publish(const Tracker *tracker, bool is_first, bool is_afresh, Error *err)
{
    const Plan *plan = &tracker->plan;
    bool *is_renewed = NEW_ARRAY(bool, plan->tables.count);
    Amendments amendments = {0};

    for (size_t i = 0; i < plan->tables.count; i++)
        is_renewed[i] = !tracker->tracks.items[plan->tables.items[i]->base.index]->is_in_lake;
    amendments_plan(&amendments, plan, is_renewed);
    bool ok =
        amendments_make(&amendments, tracker->server, &tracker->server->control, !is_afresh, err);

    for (size_t i = 0; ok && is_first && i < amendments.list.count; i++) {
        ok = amendments.list.items[i].failure == NULL;
        if (!ok)
            *err = *amendments.list.items[i].failure;
    }
    amendments_free(&amendments);
    free(is_renewed);
    return ok;
}

static bool keep_publications(Tracker *tracker, bool is_first, bool is_afresh,
                              SourceFootprint *footprint, Error *err)
{
    Server *server = tracker->server;
    bool made = false;
    bool ok = publications_make(server, footprint->token, &made, err);

    if (made)
        footprint->made |= MADE_PUBLICATIONS;
    return ok && publish(tracker, is_first, is_afresh, err) &&
           publisher_create(server, &tracker->publisher, err);
}

/* Left as they are, they go on making Postgres refuse updates to a table that loses its key. */
static bool warn_of_unused(Server *server, Error *err)
{
    bool exist;

    if (!publications_exist(server, &exist, err))
        return false;
    if (exist)
        log_warn("with --publication, walberg no longer keeps its own publications; unless another "
                 "pipeline reads them, run: DROP PUBLICATION \"%s\", \"%s\"",
                 server->publications[PUBLICATION_CHANGES],
                 server->publications[PUBLICATION_INSERTS]);
    return true;
}

bool setup_begin(Tracker *tracker, const SlotState *slot, bool is_first, Lsn *start,
                 SourceFootprint *footprint, Error *err)
{
    Server *server = tracker->server;
    bool is_afresh = *start == 0;

    return check_slot_unchanged(server, slot, err) &&
           (server->given != NULL
                ? warn_of_unused(server, err)
                : keep_publications(tracker, is_first, is_afresh, footprint, err)) &&
           (!is_afresh || find_start(server, slot, is_first, start, footprint, err));
}

bool setup_end(Server *server, Lsn start, Error *err)
{
    SlotState slot;

    /* Another client could have moved the slot until we held it. */
    return replicas_check(server, err) && turn_unlock(server, err) &&
           slot_read(server, &slot, err) &&
           (slot.confirmed <= start ||
            error_set(err, ERROR_RETRY, "another process has just used the replication slot"));
}

/* With no comment of ours to go by, the slot tells: each start moves it on, before any copy. */
static bool started_last(Server *server, const SourceFootprint *footprint, bool *is_last,
                         Error *err)
{
    SlotState slot;

    if (server->given == NULL)
        return publications_have_token(server, footprint->token, is_last, err);
    if (!slot_read(server, &slot, err))
        return false;
    *is_last = slot.confirmed <= footprint->reach;
    return true;
}

/* If another process has started since we did, its tables may depend on what we made. */
static bool undo(Server *server, const SourceFootprint *footprint, Error *err)
{
    bool is_ours;

    if (!turn_lock(server, err) || !started_last(server, footprint, &is_ours, err))
        return false;
    return !is_ours || ((!(footprint->made & MADE_SLOT) || slot_drop(server, err)) &&
                        (!(footprint->made & MADE_PUBLICATIONS) || publications_drop(server, err)));
}

static bool remind_of_slot(Server *server, Error *err)
{
    SlotState slot;

    if (!slot_read(server, &slot, err))
        return false;
    if (slot.is_ours && !slot.is_invalid && slot.user_pid == 0)
        log_warn(
            "the replication slot \"%s\" keeps the source's WAL until walberg runs again; to give "
            "up the mirror instead, run: SELECT pg_drop_replication_slot('%s')",
            server->slot, server->slot);
    return true;
}

bool setup_leave(const SourceOptions *options, const SourceFootprint *footprint, Error *err)
{
    Server server;
    bool ok = server_open(&server, options, err) &&
              (footprint->made == 0 || undo(&server, footprint, err)) &&
              (server.given != NULL || publications_relieve(&server, err)) &&
              remind_of_slot(&server, err);

    if (!ok && footprint->made & MADE_SLOT)
        error_hint(err, "look in pg_replication_slots, and drop this pipeline's slot with "
                        "pg_drop_replication_slot: it keeps Postgres from removing its log");
    server_close(&server);
    return ok;
}
