#include "source/postgres/track.h"

#include "base/log.h"
#include "base/text.h"
#include "source/postgres/comparison.h"

#define CAUSE_UNPLACED "the log does not tell which of its columns some rows were written to"

static void set_status(Track *track, TableStatus status)
{
    track->has_news |= status != track->status;
    track->status = status;
}

static bool same_leaves(const PgTable *a, const PgTable *b)
{
    bool same = a->leaf_count == b->leaf_count;

    for (size_t i = 0; same && i < a->leaf_count; i++)
        same = a->leaves[i].oid == b->leaves[i].oid;
    return same;
}

static bool is_same_version(const PgTable *a, const PgTable *b)
{
    if (a->refusal != NULL || b->refusal != NULL)
        return a->refusal != NULL && b->refusal != NULL &&
               text_equal(a->refusal->message, b->refusal->message);
    return text_equal(a->base.description.table, b->base.description.table) &&
           text_equal(a->base.description.columns, b->base.description.columns);
}

/* Takes over `version`. */
static void set_known(Track *track, const PgTable *version)
{
    track->has_other_leaves |= !same_leaves(track->known, version);
    track->has_news |= !is_same_version(track->known, version);
    pg_table_release(track->known);
    track->known = version;
}

static void forget_sightings(Track *track)
{
    sightings_clear(&track->sightings);
    pg_table_replace(&track->judged, track->known);
}

static bool is_unsettled(const Track *track)
{
    return track->wants_mark || track->mark != 0;
}

static bool is_over(const Track *track)
{
    return track->status == TABLE_HAS_ENDED || track->status == TABLE_IS_GONE;
}

bool track_takes_rows(const Track *track)
{
    return track->status != TABLE_IS_STALE && !is_over(track);
}

Track *track_create(const PgTable *table)
{
    Track *track = NEW(Track);

    pg_table_replace(&track->known, table);
    pg_table_replace(&track->latest, table);
    track_spoil(track, "it is new");
    return track;
}

void track_free(Track *track)
{
    pg_table_release(track->known);
    pg_table_release(track->latest);
    pg_table_release(track->planned);
    pg_table_release(track->judged);
    sightings_clear(&track->sightings);
    free(track->cause);
    free(track->obstacle);
    free(track);
}

void track_set_obstacle(Track *track, const Error *obstacle)
{
    if (text_equal(track->obstacle ? track->obstacle->message : NULL,
                   obstacle ? obstacle->message : NULL))
        return;
    error_replace(&track->obstacle, obstacle);
    track->has_news = true;
}

void track_resume(Track *track, const PgTable *stored)
{
    pg_table_replace(&track->known, stored);
    pg_table_replace(&track->latest, stored);
    forget_sightings(track);
    track->status = TABLE_FOLLOWS;
    track->wants_mark = false;
    track->has_other_leaves = true;
    text_replace(&track->cause, NULL);
}

static void stop(Track *track, TableStatus status)
{
    set_status(track, status);
    track_set_obstacle(track, NULL);
    sightings_clear(&track->sightings);
    track->wants_mark = status == TABLE_IS_STALE;
    track->mark = 0;
    track->is_halted = false;
    track->is_doubted = false;
    track->is_drained = false;
    track->is_partial = false;
}

/* A table that is no longer there cannot be copied, and keeps the cause of that. */
void track_spoil(Track *track, const char *cause)
{
    if (is_over(track) && track->latest == NULL)
        return;
    if (track->latest == NULL) {
        stop(track, TABLE_IS_GONE);
        return;
    }
    if (cause != track->cause)
        text_replace(&track->cause, cause);
    stop(track, TABLE_IS_STALE);
    pg_table_replace(&track->known, track->latest);
    track->has_other_leaves = true;
    track->has_news = true;
}

/* For a change that needs a copy. */
static void drain_or_spoil(Track *track, const char *cause)
{
    bool may_drain = track->status == TABLE_DRAINS ||
                     (track->is_logged && track->status == TABLE_FOLLOWS && !is_unsettled(track));

    if (!may_drain || !comparison_keeps_history(track->known, track->latest)) {
        track_spoil(track, cause);
    } else if (track->status != TABLE_DRAINS) {
        text_replace(&track->cause, cause);
        set_status(track, TABLE_DRAINS);
        track->wants_mark = true;
    }
}

static void end_draining(Track *track)
{
    track_spoil(track, track->cause);
    track->is_drained = true;
}

void track_halt(Track *track, const Error *obstacle)
{
    track_spoil(track, "it had a row that could not be carried");
    if (track->status != TABLE_IS_STALE)
        return;
    track->is_halted = true;
    track_set_obstacle(track, obstacle);
}

/* With no catalog to go by, its rows are taken only while they are described as before. */
void track_lose(Track *track, const char *cause, bool lingers)
{
    if (track->latest == NULL)
        return;
    text_replace(&track->cause, cause);
    pg_table_replace(&track->latest, NULL);
    if (lingers && track->status == TABLE_FOLLOWS && !is_unsettled(track))
        track->wants_mark = true;
    else
        stop(track, TABLE_IS_GONE);
}

/* The latest version, with what we know of its leaves beyond the catalog. */
static const PgTable *adapt_latest(const Track *track, const Activity *activity)
{
    const PgTable *latest = track->latest;
    bool is_afresh = track->status == TABLE_IS_STALE;
    PgTable *version = pg_table_derive(latest, NULL);

    for (size_t i = 0; i < version->leaf_count; i++) {
        PgLeaf *leaf = &version->leaves[i];
        const PgLeaf *before = is_afresh ? NULL : pg_table_leaf(track->known, leaf->oid);

        leaf->is_missing = before != NULL ? before->is_missing : !is_afresh;
        leaf->activity = before != NULL ? before->activity : activity_of(activity, leaf->oid);
    }
    pg_table_finish(version);
    return version;
}

static void take_difference(Track *track, Difference difference)
{
    bool is_copying = track->status == TABLE_WANTS_COPY;

    /* The copy reads its columns by their names as they are at each moment. */
    if (is_copying && difference.is_altered) {
        track_spoil(track, track->cause);
        return;
    }
    if (!is_copying && (difference.is_altered || difference.has_grown))
        track->wants_mark = true;
    if (!is_copying && difference.has_grown)
        text_replace(&track->cause, "it has new partitions");
    if (!is_copying &&
        (difference.has_grown || (difference.is_altered && track->status == TABLE_WANTS_PARTS)))
        set_status(track, TABLE_GROWS);
    if (is_unsettled(track) || !same_leaves(track->known, track->latest))
        set_known(track, version_with_labels(track->known, track->latest));
    else
        set_known(track, adapt_latest(track, &(Activity){0}));
}

void track_update(Track *track, const PgTable *latest)
{
    const PgTable *before = track->latest ? track->latest : track->known;
    bool is_same = track->latest != NULL && is_same_version(before, latest);
    bool was_lingering = track->latest == NULL;
    Difference difference = {0};
    Error cause;
    bool is_allowed = is_same || !track_takes_rows(track) ||
                      comparison_allows(before, latest, &difference, &cause);

    pg_table_replace(&track->latest, latest);
    if (is_same)
        return;
    if (track->status == TABLE_DRAINS)
        drain_or_spoil(track, track->cause);
    else if (!is_allowed)
        drain_or_spoil(track, cause.message);
    else if (!track_takes_rows(track))
        track_spoil(track, is_over(track) ? "it is new" : track->cause);
    else
        take_difference(track,
                        (Difference){difference.is_altered || was_lingering, difference.has_grown});
}

void track_note_copied(Track *track)
{
    PgTable *version = pg_table_derive(track->known, NULL);

    CHECK(track->status == TABLE_WANTS_COPY || track->status == TABLE_WANTS_PARTS);
    for (size_t i = 0; i < version->leaf_count; i++)
        version->leaves[i].is_missing = false;
    pg_table_finish(version);
    set_known(track, version);
    track->is_drained = false;
    track->wants_mark = !same_leaves(version, track->latest);
    text_replace(&track->cause, track->wants_mark ? "it has new partitions" : NULL);
    set_status(track, track->wants_mark ? TABLE_GROWS : TABLE_FOLLOWS);
}

/* Should the table get its name back, now or after a restart, it must not go on from here. */
static void note_unproven(Track *track)
{
    PgTable *version = pg_table_derive(track->known, NULL);

    version->is_unproven = true;
    pg_table_finish(version);
    set_known(track, version);
}

static bool judge(Track *track)
{
    const Sightings *sightings = &track->sightings;

    if (track->latest == NULL && sightings->list.count > 0 && !track->known->is_unproven)
        note_unproven(track);
    if (track->latest != NULL &&
        !placement_is_certain(track->judged, track->latest, sightings->list.items,
                              sightings->list.count)) {
        track_spoil(track, CAUSE_UNPLACED);
        return false;
    }
    forget_sightings(track);
    return true;
}

static void settle(Track *track, const Activity *activity)
{
    if (track->latest == NULL) {
        stop(track, TABLE_HAS_ENDED);
    } else if (judge(track)) {
        set_known(track, adapt_latest(track, activity));
        track->mark = 0;
        track->is_partial = false;
    }
}

static void ask_for(Track *track, TableStatus status)
{
    set_status(track, status);
    track_set_obstacle(track, NULL);
    track->request++;
}

/* No snapshot is asked for before the table is published, so the stream has all that follows it.
 * Nor during the recheck, since it could be one of a source that nobody has agreed to copy. */
static void advance_stale(Track *track, const Moment *moment)
{
    const PgTable *latest = track->latest;

    if (latest->refusal != NULL)
        track_set_obstacle(track, latest->refusal);
    if (latest->refusal != NULL || track->is_halted || moment->is_rechecking ||
        (moment->has_stream && !pg_table_is_published(latest)))
        return;
    set_known(track, adapt_latest(track, moment->activity));
    track->from = track->mark;
    track->mark = 0;
    ask_for(track, TABLE_WANTS_COPY);
}

/* A failover is to need no copy, and a table that has never been updated is most likely a log. */
static void take_new_server(Track *track, const Activity *activity)
{
    PgTable *version = pg_table_derive(track->known, NULL);

    log_warn(
        "%s has no key, so if it had its first update or delete just before the failover, only "
        "walberg verify can tell, and walberg resync mend it",
        version->base.label);
    for (size_t i = 0; i < version->leaf_count; i++)
        version->leaves[i].activity = activity_of(activity, version->leaves[i].oid);
    pg_table_finish(version);
    set_known(track, version);
}

static void look_for_activity(Track *track, const Activity *activity)
{
    const PgTable *known = track->known;

    if (track->is_doubted || track->latest == NULL || known->publication != PUBLICATION_INSERTS)
        return;
    bool has_moved = false;

    for (size_t i = 0; i < known->leaf_count; i++) {
        uint64_t before = known->leaves[i].activity;
        uint64_t now = activity_of(activity, known->leaves[i].oid);

        if (activity_has_only_moved(before, now))
            has_moved = true;
        else
            track->is_doubted |= before != now;
    }
    if (has_moved && !track->is_doubted)
        take_new_server(track, activity);
    track->has_news |= track->is_doubted;
}

void track_advance(Track *track, const Moment *moment)
{
    CHECK(!track->wants_mark);
    if (track->status == TABLE_IS_STALE) {
        advance_stale(track, moment);
        return;
    }
    if (track->status == TABLE_DRAINS) {
        if (moment->position >= track->mark)
            end_draining(track);
        return;
    }
    /* New leaves are added to a copy by way of the stream. */
    if (!moment->has_stream && track->status == TABLE_WANTS_COPY &&
        !same_leaves(track->known, track->latest))
        track_spoil(track, track->cause);
    if (track->mark != 0 && moment->position >= track->mark)
        settle(track, moment->activity);
    else if (track->mark != 0 && moment->will_commit && track->status == TABLE_FOLLOWS &&
             judge(track) && track->is_partial)
        track_spoil(track, "a column was added and dropped again, and may have had a default");

    if (is_unsettled(track) || !track_takes_rows(track))
        return;
    forget_sightings(track);
    if (track->status == TABLE_GROWS && pg_table_is_published(track->known))
        ask_for(track, TABLE_WANTS_PARTS);
    if (track->status == TABLE_FOLLOWS)
        look_for_activity(track, moment->activity);
}

static bool note_sighting(Track *track, const Sighting *sighting)
{
    bool is_shuffled = track->known->is_shuffled || (track->latest && track->latest->is_shuffled);

    if (sightings_add(&track->sightings, sighting, is_shuffled ? track->known->leaf_count : 0))
        return true;
    track_spoil(track, CAUSE_UNPLACED);
    return false;
}

bool track_recognize(Track *track, Sighting *sighting)
{
    if (!placement_match(track->known, sighting))
        return false;
    track->is_partial = false;
    return note_sighting(track, sighting);
}

bool track_place(Track *track, Sighting *sighting)
{
    const PgTable *version = NULL;

    if (track->status == TABLE_DRAINS) {
        end_draining(track);
        return false;
    }
    if (track->latest != NULL && is_unsettled(track) &&
        placement_guess(track->judged, track->latest, sightings_last(&track->sightings), sighting))
        version = sighting_version(sighting, track->known, track->latest);
    if (version == NULL) {
        track_spoil(track, CAUSE_UNPLACED);
        return false;
    }
    set_known(track, version);
    track->is_partial = pg_table_width(version) < sighting->count;
    return note_sighting(track, sighting);
}
