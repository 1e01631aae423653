#include "source/mysql/tracker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
    /* The binlog is sent before the engine commits, and so before the catalog shows a statement. */
    ASK_AGAIN_MS = 20,
    /* Only DDL that is kept out of the binlog, and new grants, need a reading by the clock. */
    READING_INTERVAL_MS = 5000,
    REST_PER_READING_TIME = 200,
    /* Steady DDL must not keep the server reading its catalog, nor --once copying new tables. */
    LEAST_REST_PER_READING_TIME = 3,
    NEWCOMER_INTERVAL_MS = 1000,
};

static MyName name_of(const MyTrack *track)
{
    return track->known->definition.table;
}

/* Where the name is, or belongs. */
static size_t locate(const MyTracker *tracker, MyName table)
{
    size_t low = 0;
    size_t high = tracker->by_name.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (my_name_compare(name_of(tracker->by_name.items[middle]), table) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

MyTrack *my_tracker_find(const MyTracker *tracker, MyName table)
{
    size_t place = locate(tracker, table);
    MyTrack *track = place < tracker->by_name.count ? tracker->by_name.items[place] : NULL;

    return track != NULL && my_name_compare(name_of(track), table) == 0 ? track : NULL;
}

static MyTrack *add_track(MyTracker *tracker, const MyDefinition *definition)
{
    size_t place = locate(tracker, definition->table);
    MyTrack *track =
        my_track_create(definition, tracker->server->options->selection, tracker->tracks.count);

    LIST_PUSH(&tracker->tracks, track);
    LIST_PUSH(&tracker->by_name, track);
    memmove(&tracker->by_name.items[place + 1], &tracker->by_name.items[place],
            (tracker->by_name.count - 1 - place) * sizeof(MyTrack *));
    tracker->by_name.items[place] = track;
    return track;
}

void my_tracker_put_model(MyTracker *tracker, MyName table, const MyTable *model)
{
    MyTrack *track = my_tracker_find(tracker, table);

    if (track != NULL) {
        my_track_inherit(track, model);
        return;
    }
    (void)source_table_hold(&model->base);
    LIST_PUSH(&tracker->wanderers,
              (MyWanderer){text_copy(table.space), text_copy(table.name), model});
}

const MyTable *my_tracker_take_model(MyTracker *tracker, MyName table)
{
    for (size_t i = tracker->wanderers.count; i > 0; i--) {
        MyWanderer wanderer = tracker->wanderers.items[i - 1];

        if (my_name_compare((MyName){wanderer.space, wanderer.name}, table) != 0)
            continue;
        tracker->wanderers.items[i - 1] = tracker->wanderers.items[--tracker->wanderers.count];
        free(wanderer.space);
        free(wanderer.name);
        return wanderer.model;
    }
    return NULL;
}

static void forget_wanderers(MyTracker *tracker)
{
    while (tracker->wanderers.count > 0) {
        const MyWanderer *last = &tracker->wanderers.items[tracker->wanderers.count - 1];

        source_table_release(
            &my_tracker_take_model(tracker, (MyName){last->space, last->name})->base);
    }
}

static bool read_position(const MyTracker *tracker, MyPosition *out, Error *err)
{
    const MyServer *server = tracker->server;

    return !server->options->wants_stream || my_server_now(server, server->control, out, err);
}

static bool is_outdated(const MyTracker *tracker)
{
    return tracker->awaited.kind != MY_POSITION_NONE;
}

/* Marks that are apart take room, so none is kept longer than need be. */
static void forget_if_shown(const MyTracker *tracker, MyPosition *marks)
{
    if (my_position_covers(&tracker->before, marks))
        my_position_clear(marks, MY_POSITION_NONE);
}

static void add_unless_shown(const MyTracker *tracker, MyPosition *marks, const MyPosition *mark)
{
    if (!my_position_covers(&tracker->before, mark))
        my_position_add(marks, mark);
}

bool my_tracker_read(MyTracker *tracker, Error *err)
{
    const MyServer *server = tracker->server;
    int64_t began_ms = clock_monotonic_ms();

    my_catalog_free(&tracker->catalog);
    tracker->must_read = true; /* until it is whole */
    if (!read_position(tracker, &tracker->before, err) ||
        !my_catalog_read(&tracker->catalog, server, server->control, err) ||
        !read_position(tracker, &tracker->after, err))
        return false;
    int64_t now_ms = clock_monotonic_ms();

    tracker->must_read = false;
    tracker->is_compared = false;
    tracker->is_due = true;
    tracker->stale_ms =
        now_ms + MAX_OF(READING_INTERVAL_MS, (now_ms - began_ms) * REST_PER_READING_TIME);
    tracker->early_ms = now_ms + (now_ms - began_ms) * LEAST_REST_PER_READING_TIME;
    forget_if_shown(tracker, &tracker->awaited);
    for (size_t i = 0; i < tracker->tracks.count; i++)
        forget_if_shown(tracker, &tracker->tracks.items[i]->touched);
    if (!is_outdated(tracker))
        tracker->patient_ms = now_ms + NEWCOMER_INTERVAL_MS;
    return true;
}

bool my_tracker_open(MyTracker *tracker, const MyServer *server, Error *err)
{
    tracker->server = server;
    if (!my_tracker_read(tracker, err))
        return false;
    for (size_t i = 0; i < tracker->catalog.tables.count; i++)
        (void)add_track(tracker, &tracker->catalog.tables.items[i]);
    return true;
}

void my_tracker_free(MyTracker *tracker)
{
    for (size_t i = 0; i < tracker->tracks.count; i++)
        my_track_free(tracker->tracks.items[i]);
    forget_wanderers(tracker);
    free(tracker->tracks.items);
    free(tracker->by_name.items);
    free(tracker->wanderers.items);
    my_catalog_free(&tracker->catalog);
    my_position_free(&tracker->before);
    my_position_free(&tracker->after);
    my_position_free(&tracker->awaited);
    my_position_free(&tracker->copy_floor);
}

bool my_tracker_add_former(MyTracker *tracker, SourceDescription description, bool *is_added,
                           Error *err)
{
    Arena arena = {0};
    MyDefinition stored;
    bool is_read = false;
    bool ok = my_description_parse(description, &arena, &stored, &is_read, err);

    *is_added = ok && is_read && my_tracker_find(tracker, stored.table) == NULL;
    if (*is_added)
        (void)add_track(tracker, &stored);
    arena_free(&arena);
    return ok;
}

static bool resume_track(MyTrack *track, const StoredTable *table, Error *err)
{
    const SourceTable *planned = &track->known->base;
    const MyTable *stored;

    my_position_free(&track->floor);
    if (table->cause != NULL)
        my_track_spoil(track, table->cause);
    if (table->description.table == NULL)
        return true;
    if (!my_table_restore(table->description, planned->index, &stored, err))
        return error_wrap(err, "cannot go on with %s", planned->label);
    if (stored == NULL) {
        my_track_spoil(track, "the lake's description of it cannot be read");
    } else if (my_name_compare(stored->definition.table, name_of(track)) != 0) {
        my_track_spoil(track, "its table in the lake has mirrored another");
        source_table_release(&stored->base);
    } else {
        my_track_resume(track, stored, table);
    }
    return true;
}

/* A pattern may have lost its table to a DROP. But a slip must not end the mirror of a table. */
static bool check_selection(const MyTracker *tracker, bool is_strict, Error *err)
{
    const MyServer *server = tracker->server;

    if (server->options->is_reconnect)
        return true;
    if (!my_catalog_check_patterns(&tracker->catalog, server, err)) {
        if (is_strict)
            return false;
        log_error(LOG_WARN, err);
    }
    my_catalog_give_notices(&tracker->catalog, server);
    for (size_t i = 0; i < tracker->tracks.count; i++)
        if (!my_track_is_over(tracker->tracks.items[i]))
            my_table_give_notices(tracker->tracks.items[i]->known, NULL);
    return true;
}

bool my_tracker_resume(MyTracker *tracker, const Resumption *from, Error *err)
{
    bool leaves_one_out = false;
    bool misses_one = false;

    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyTrack *track = tracker->tracks.items[i];

        if (!resume_track(track, &from->tables[i], err))
            return false;
        if (my_catalog_selects(tracker->server, name_of(track))) {
            misses_one |= track->status == TABLE_FOLLOWS &&
                          my_catalog_find(&tracker->catalog, name_of(track)) == NULL;
            continue;
        }
        text_replace(&track->end_cause, "it is no longer selected");
        my_track_answer(track, NULL, &(MyPosition){0});
        leaves_one_out = true;
    }
    for (size_t i = 0; i < tracker->tracks.count; i++)
        tracker->tracks.items[i]->may_be_heir = misses_one && from->tables[i].is_new;
    return check_selection(tracker, from->is_first || leaves_one_out, err);
}

void my_tracker_want_reading(MyTracker *tracker)
{
    tracker->must_read = true;
    tracker->is_due = true;
}

void my_tracker_touch(const MyTracker *tracker, MyTrack *track, const MyPosition *mark)
{
    add_unless_shown(tracker, &track->touched, mark);
}

void my_tracker_await(MyTracker *tracker, const MyTrack *track, const MyPosition *mark)
{
    add_unless_shown(tracker, &tracker->awaited, mark);
    if (track != NULL && !my_track_is_over(track))
        tracker->patient_ms = 0;
    tracker->is_due = true;
}

static bool may_ask(const MyTracker *tracker)
{
    return is_outdated(tracker) &&
           clock_monotonic_ms() >= MAX_OF(tracker->early_ms, tracker->patient_ms);
}

static bool may_compare(const MyTracker *tracker, const MyPosition *position)
{
    return position != NULL && !tracker->is_compared &&
           my_position_covers(position, &tracker->after);
}

bool my_tracker_is_due(const MyTracker *tracker, const MyPosition *position)
{
    return tracker->is_due || may_compare(tracker, position) || may_ask(tracker);
}

static bool renew_reading(MyTracker *tracker, Error *err)
{
    int64_t now_ms = clock_monotonic_ms();

    if (tracker->must_read || (tracker->is_compared && now_ms >= tracker->stale_ms))
        return my_tracker_read(tracker, err);
    if (!may_ask(tracker))
        return true;
    MyPosition now = {0};
    bool ok = read_position(tracker, &now, err);

    if (ok && my_position_covers(&now, &tracker->awaited))
        ok = my_tracker_read(tracker, err);
    else
        tracker->early_ms = now_ms + ASK_AGAIN_MS;
    my_position_free(&now);
    return ok;
}

/* With a catalog that lags, a newcomer would be copied as it was before some statement. */
static void add_newcomers(MyTracker *tracker)
{
    for (size_t i = 0; i < tracker->catalog.tables.count; i++) {
        const MyDefinition *found = &tracker->catalog.tables.items[i];

        if (my_tracker_find(tracker, found->table) != NULL)
            continue;
        MyTrack *track = add_track(tracker, found);
        const MyTable *model = my_tracker_take_model(tracker, found->table);

        my_table_give_notices(track->known, NULL);
        if (model != NULL) {
            my_track_inherit(track, model);
            source_table_release(&model->base);
        }
    }
    forget_wanderers(tracker);
}

static void answer_tracks(MyTracker *tracker, const MyPosition *position)
{
    MyPosition floor = {0};

    my_position_assign(&floor, &tracker->before);
    if (position != NULL)
        my_position_add(&floor, position);
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyTrack *track = tracker->tracks.items[i];

        track->may_be_heir = track->may_be_heir && !may_compare(tracker, position);
        if (track->may_be_heir || !my_position_covers(&tracker->before, &track->touched) ||
            (!my_track_awaits_catalog(track) && !my_track_is_over(track)))
            continue;
        const MyDefinition *found = my_catalog_find(&tracker->catalog, name_of(track));

        if (found != NULL || !my_track_is_over(track))
            my_track_answer(track, found, &floor);
        if (found != NULL)
            my_position_add(&tracker->copy_floor, &floor);
    }
    my_position_free(&floor);
}

static void compare_tracks(MyTracker *tracker)
{
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyTrack *track = tracker->tracks.items[i];

        if (track->status != TABLE_FOLLOWS ||
            !my_position_covers(&tracker->before, &track->touched))
            continue;
        my_track_compare(track, my_catalog_find(&tracker->catalog, name_of(track)));
        if (track->is_suspect || track->status != TABLE_FOLLOWS)
            my_tracker_want_reading(tracker);
    }
    tracker->is_compared = true;
}

bool my_tracker_look(MyTracker *tracker, const MyPosition *position, Error *err)
{
    if (!renew_reading(tracker, err))
        return false;
    if (tracker->is_due && position != NULL && !is_outdated(tracker))
        add_newcomers(tracker);
    if (tracker->is_due || may_compare(tracker, position))
        answer_tracks(tracker, position);
    tracker->is_due = false;
    if (may_compare(tracker, position))
        compare_tracks(tracker);
    return true;
}

/* The sink may answer by asking for a copy, which is news again. */
void my_tracker_tell_of(MyTracker *tracker, MyTrack *track, const char *position,
                        const ChangeSink *sink)
{
    while (track->has_news) {
        const SourceTable *table = source_table_hold(&track->known->base);
        bool has_floor = track->status == TABLE_WANTS_COPY && position != NULL;
        char *floor = has_floor ? my_position_text(&track->floor) : NULL;
        Error doubt;
        TableNews news = {
            .status = track->status,
            .table = table,
            .position = has_floor ? floor : position,
            .cause = track->cause,
            .obstacle = track->obstacle,
            .request = track->request,
            .doubt = my_track_explain_doubt(track, &doubt),
            .is_drained = track->is_drained,
        };

        track->has_news = false;
        tracker->routing++;
        sink->on_news(sink->context, &news);
        source_table_release(table);
        free(floor);
    }
}

void my_tracker_tell(MyTracker *tracker, const char *position, const ChangeSink *sink)
{
    for (size_t i = 0; i < tracker->tracks.count; i++)
        my_tracker_tell_of(tracker, tracker->tracks.items[i], position, sink);
}
