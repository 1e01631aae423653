#include "source/postgres/tracker.h"

#include "base/log.h"
#include "source/postgres/description.h"
#include "source/postgres/given.h"
#include "source/postgres/notices.h"
#include "source/postgres/publication.h"
#include "source/postgres/roster.h"

bool tracker_open(Tracker *tracker, Server *server, const SourceOptions *options, Error *err)
{
    *tracker = (Tracker){.server = server,
                         .options = options,
                         .watch = {.server = server, .stop = options->cancel},
                         .is_due = true};
    if (!connection_query(&server->control, NULL, err, BEGIN_READING_SQL) ||
        !plan_read(&tracker->plan, server, options->selection, err) ||
        !connection_query(&server->control, NULL, err, "commit"))
        return false;
    roster_update(tracker, true);
    return true;
}

void tracker_free(Tracker *tracker)
{
    publisher_free(tracker->publisher);
    for (size_t i = 0; i < tracker->tracks.count; i++)
        track_free(tracker->tracks.items[i]);
    free(tracker->tracks.items);
    free(tracker->by_name.items);
    plan_free(&tracker->plan);
    watch_free(&tracker->watch);
}

bool tracker_add_former(Tracker *tracker, SourceDescription description, bool *is_added, Error *err)
{
    PgTable *stored;

    if (!description_parse(description, &stored, err))
        return false;
    *is_added =
        stored != NULL && roster_find(tracker, stored->base.space, stored->base.name) == NULL;
    if (*is_added)
        (void)roster_add(tracker, stored);
    pg_table_release(stored);
    return true;
}

static bool resume_track(Track *track, const StoredTable *table, Error *err)
{
    const SourceTable *planned = &track->known->base;
    PgTable *stored;

    if (table->cause != NULL)
        track_spoil(track, table->cause);
    if (table->description.table == NULL)
        return true;
    if (!description_parse(table->description, &stored, err))
        return error_wrap(err, "cannot go on with %s", planned->label);
    track->is_in_lake = true;
    if (stored == NULL) {
        track_spoil(track, "the lake's description of it cannot be read");
        return true;
    }
    stored->base.index = planned->index;
    if (strcmp(stored->base.space, planned->space) != 0 ||
        strcmp(stored->base.name, planned->name) != 0)
        track_spoil(track, "its table in the lake has mirrored another");
    else if (table->cause == NULL)
        track_resume(track, stored);
    pg_table_replace(&track->planned, stored);
    pg_table_release(stored);
    return true;
}

static bool leaves_a_table_out(const Tracker *tracker)
{
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        const Track *track = tracker->tracks.items[i];
        const Relation *relation = catalog_relation(&tracker->plan.catalog, track->known->oid);

        if (track->status == TABLE_IS_GONE && relation != NULL && !relation->wanted)
            return true;
    }
    return false;
}

/* A pattern may have lost its table to a DROP. But a slip must not end the mirror of a table. */
static bool check_selection(const Tracker *tracker, bool is_first, Error *err)
{
    const SourceOptions *options = tracker->options;

    if (!plan_check_patterns(&tracker->plan, tracker->server, options->selection, err)) {
        if (!options->is_reconnect && (is_first || leaves_a_table_out(tracker)))
            return false;
        log_error(LOG_WARN, err);
    }
    if (options->is_reconnect)
        return true;
    notices_of_selection(&tracker->plan, options->selection);
    notices_of_relations(&tracker->plan, NULL);
    for (size_t i = 0; i < tracker->plan.tables.count; i++)
        notices_of_table(&tracker->plan, options->selection, tracker->plan.tables.items[i], NULL);
    return true;
}

/* The server looks a publication up as of each change, so the log from before it was made cannot be
 * read. Those that go on tell which was in use. With none, any table's word is taken. */
static bool check_same_publication(const Tracker *tracker, Error *err)
{
    bool any_follows = false;

    for (size_t i = 0; i < tracker->tracks.count; i++)
        any_follows |= tracker->tracks.items[i]->status == TABLE_FOLLOWS;
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        const Track *track = tracker->tracks.items[i];

        if (track->planned != NULL && (track->status == TABLE_FOLLOWS || !any_follows) &&
            !given_check_same(&tracker->plan.catalog, track->planned->given_oid, err))
            return false;
    }
    return true;
}

bool tracker_resume(Tracker *tracker, const Resumption *from, Error *err)
{
    for (size_t i = 0; i < tracker->tracks.count; i++)
        if (!resume_track(tracker->tracks.items[i], &from->tables[i], err))
            return false;
    if (from->position != NULL && !check_same_publication(tracker, err))
        return false;
    roster_update(tracker, true);
    return check_selection(tracker, from->is_first, err);
}

static bool check_readable(const Server *server, const Relation *leaf, Error *err)
{
    if (!leaf->may_select) {
        error_set(err, ERROR_FATAL, "permission denied: the user %s may not read %s", server->user,
                  leaf->label);
        return error_hint(err,
                          "run GRANT SELECT ON %s TO %s and grant USAGE on its schema, or leave it "
                          "out with --exclude-tables",
                          leaf->sql_name, server->user);
    }
    if (!leaf->hides_rows)
        return true;
    error_set(err, ERROR_FATAL,
              "row-level security can hide rows of %s from the user %s, so a copy could be short",
              leaf->label, server->user);
    return error_hint(err, "run ALTER ROLE %s BYPASSRLS, or leave it out with --exclude-tables",
                      server->user);
}

bool tracker_check_table(const Tracker *tracker, size_t index, bool needs_copy, Error *err)
{
    const PgTable *table = tracker->tracks.items[index]->latest;

    if (table != NULL && table->refusal != NULL) {
        *err = *table->refusal;
        return false;
    }
    for (size_t i = 0; table != NULL && needs_copy && i < table->leaf_count; i++)
        if (!check_readable(tracker->server,
                            catalog_relation(&tracker->plan.catalog, table->leaves[i].oid), err))
            return false;
    return true;
}

static void give_notices(const Tracker *tracker, const Plan *earlier)
{
    const Plan *plan = &tracker->plan;
    const PgTable **before = NEW_ARRAY(const PgTable *, tracker->tracks.count);

    for (size_t i = 0; i < earlier->tables.count; i++)
        before[earlier->tables.items[i]->base.index] = earlier->tables.items[i];
    notices_of_relations(plan, &earlier->catalog);
    for (size_t i = 0; i < plan->tables.count; i++)
        notices_of_table(plan, tracker->options->selection, plan->tables.items[i],
                         before[plan->tables.items[i]->base.index]);
    free(before);
}

static bool read_plan(Tracker *tracker, Error *err)
{
    Server *server = tracker->server;
    bool has_stream = tracker->options->wants_stream;
    Plan earlier = tracker->plan;
    Plan plan = {0};

    if ((has_stream && !publications_check(server, err)) ||
        !plan_read(&plan, server, tracker->options->selection, err) ||
        !given_check_same(&plan.catalog, earlier.catalog.given.oid, err) ||
        !watch_note(&tracker->watch, &plan.catalog, err)) {
        plan_free(&plan);
        return false;
    }
    tracker->plan = plan;
    tracker->reading++;
    roster_update(tracker, false);
    if (has_stream)
        give_notices(tracker, &earlier);
    plan_free(&earlier);
    return true;
}

static bool read_activity(const Tracker *tracker, Activity *activity, Error *err)
{
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        const PgTable *table = tracker->tracks.items[i]->latest;

        for (size_t leaf = 0;
             table != NULL && table->publication == PUBLICATION_INSERTS && leaf < table->leaf_count;
             leaf++)
            LIST_PUSH(activity, (LeafActivity){.oid = table->leaves[leaf].oid});
    }
    return activity_read(activity, tracker->server, err);
}

/* All that the catalog showed has committed before the mark. */
static bool give_marks(Tracker *tracker, Lsn *out, Error *err)
{
    bool is_wanted = out != NULL;
    Lsn mark = 0;

    for (size_t i = 0; i < tracker->tracks.count; i++)
        is_wanted |= tracker->tracks.items[i]->wants_mark;
    if (is_wanted && tracker->options->wants_stream && !server_mark(tracker->server, &mark, err))
        return false;
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        Track *track = tracker->tracks.items[i];

        if (track->wants_mark)
            track->mark = mark;
        track->wants_mark = false;
    }
    if (out != NULL)
        *out = mark;
    return true;
}

static void advance(Tracker *tracker, const Moment *moment)
{
    tracker->next_mark = 0;
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        Track *track = tracker->tracks.items[i];
        bool waits = track->status == TABLE_IS_STALE || track->status == TABLE_GROWS;

        if (waits && tracker->publisher != NULL && !track->is_halted &&
            track->latest->refusal == NULL)
            track_set_obstacle(track, publisher_obstacle(tracker->publisher, track->latest));
        track_advance(track, moment);
        if (track->mark != 0 && track_takes_rows(track) &&
            (tracker->next_mark == 0 || track->mark < tracker->next_mark))
            tracker->next_mark = track->mark;
    }
}

bool tracker_look(Tracker *tracker, const Look *look, Lsn *mark, Error *err)
{
    Publisher *publisher = tracker->publisher;
    Activity activity = {0};
    Moment moment = {look->is_in_transaction ? 0 : look->position, look->will_commit,
                     tracker->options->wants_stream, look->is_rechecking, &activity};
    bool changed;

    tracker->must_read |= publisher != NULL && publisher_collect(publisher);
    if (!watch_begin(&tracker->watch, look->xids, &changed, err))
        return false;
    changed |= tracker->must_read;
    tracker->must_read = false;
    bool ok = (!changed || read_plan(tracker, err)) && read_activity(tracker, &activity, err) &&
              connection_query(&tracker->server->control, NULL, err, "commit") &&
              give_marks(tracker, mark, err);

    if (ok && publisher != NULL)
        publisher_review(publisher, &tracker->plan, changed);
    if (ok)
        advance(tracker, &moment);
    free(activity.items);
    return ok;
}

bool tracker_is_due(const Tracker *tracker, Lsn position)
{
    return tracker->is_due || (tracker->next_mark != 0 && position >= tracker->next_mark) ||
           (tracker->publisher != NULL && publisher_has_ended(tracker->publisher));
}

static const Error *explain_doubt(const SourceTable *table, Error *out)
{
    error_set(out, ERROR_FATAL,
              "%s has no key, and may have had updates or deletes, which only a copy can mirror",
              table->label);
    error_hint(out, "add a primary key, or set REPLICA IDENTITY FULL on it");
    return out;
}

/* The sink may answer by asking for a copy, which is news again. */
void tracker_tell_of(Tracker *tracker, Track *track, const char *position, const ChangeSink *sink)
{
    while (track->has_news) {
        const SourceTable *table = source_table_hold(&track->known->base);
        bool has_mark = track->status == TABLE_WANTS_COPY && track->from != 0;
        char from[LSN_TEXT_SIZE];
        Error doubt;
        TableNews news = {
            .status = track->status,
            .table = table,
            .position = has_mark ? lsn_format(track->from, from) : position,
            .cause = track->cause,
            .obstacle = track->obstacle,
            .request = track->request,
            .doubt = track->is_doubted ? explain_doubt(table, &doubt) : NULL,
            .is_drained = track->is_drained,
        };

        track->has_news = false;
        sink->on_news(sink->context, &news);
        source_table_release(table);
    }
    tracker->is_due |= track->wants_mark;
    tracker->routing += track->has_other_leaves;
    track->has_other_leaves = false;
}

void tracker_tell(Tracker *tracker, const char *position, const ChangeSink *sink)
{
    tracker->is_due = false;
    for (size_t i = 0; i < tracker->tracks.count; i++)
        tracker_tell_of(tracker, tracker->tracks.items[i], position, sink);
}

void tracker_copy_anew(Tracker *tracker, size_t index, const char *cause)
{
    track_spoil(tracker->tracks.items[index], cause);
    tracker->must_read = true;
    tracker->is_due = true;
}
