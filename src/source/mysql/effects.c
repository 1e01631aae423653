#include "source/mysql/effects.h"

#include "base/text.h"

typedef struct {
    MyTracker *tracker;
    const BinlogTransaction *transaction;
    const ChangeSink *sink;
} Occasion;

static void tell(const Occasion *occasion, MyTrack *track)
{
    my_tracker_tell_of(occasion->tracker, track, occasion->transaction->mark_text, occasion->sink);
}

static bool is_past(const Occasion *occasion, const MyTrack *track)
{
    return my_position_covers(&track->floor, &occasion->transaction->mark);
}

/* NULL unless the statement is new to a track of that name. */
static MyTrack *touch(const Occasion *occasion, MyName table)
{
    MyTrack *track = my_tracker_find(occasion->tracker, table);

    if (track == NULL || is_past(occasion, track))
        return NULL;
    my_tracker_touch(occasion->tracker, track, &occasion->transaction->mark);
    return track;
}

/* A plain change to a table that follows needs no look at the catalog. */
static void conclude(const Occasion *occasion, MyTrack *track, MyName table)
{
    if (track != NULL ? track->status != TABLE_FOLLOWS
                      : my_catalog_selects(occasion->tracker->server, table))
        my_tracker_await(occasion->tracker, track, &occasion->transaction->mark);
    if (track != NULL)
        tell(occasion, track);
}

static void doubt_descendants(const Occasion *occasion, MyName table)
{
    const MyTracker *tracker = occasion->tracker;

    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyTrack *track = tracker->tracks.items[i];

        if (my_definition_ancestor(&track->known->definition, table) == NULL ||
            is_past(occasion, track))
            continue;
        my_track_doubt(track);
        tell(occasion, track);
    }
}

static void truncate_table(const Occasion *occasion, MyTrack *track)
{
    const BinlogTransaction *transaction = occasion->transaction;
    const ChangeSink *sink = occasion->sink;

    if (track->status != TABLE_FOLLOWS) {
        my_track_interrupt(track, track->cause);
        return;
    }
    ChangeBatch *changes = sink->batch_for(sink->context, track->known->base.index,
                                           transaction->mark_text, transaction->commit, false);

    if (changes != NULL)
        changes_append_truncate(changes);
}

static void rename_table(const Occasion *occasion, MyTrack *track, const Effect *effect)
{
    MyName name = effect->new_name;
    MyTrack *heir = touch(occasion, name);
    const MyTable *wanderer = my_tracker_take_model(occasion->tracker, effect->table);
    const MyTable *model = track != NULL && !track->has_left ? track->model : wanderer;

    if (heir != NULL)
        my_track_interrupt(heir, "another table has taken its name");
    if (model != NULL && (heir != NULL || my_tracker_find(occasion->tracker, name) == NULL))
        my_tracker_put_model(occasion->tracker, name, model);
    if (wanderer != NULL)
        source_table_release(&wanderer->base);
    if (track != NULL) {
        char *cause = text_format("it was renamed to %s.%s", name.space, name.name);

        my_track_lose(track, cause);
        free(cause);
    }
    conclude(occasion, heir, name);
}

static void drop_space(const Occasion *occasion, const char *space)
{
    const MyTracker *tracker = occasion->tracker;

    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyName table = tracker->tracks.items[i]->known->definition.table;
        MyTrack *track = text_equal(table.space, space) ? touch(occasion, table) : NULL;

        if (track == NULL)
            continue;
        my_track_lose(track, "its database was dropped");
        conclude(occasion, track, table);
    }
}

static void apply_to_track(const Occasion *occasion, MyTrack *track, const Effect *effect)
{
    if (effect->kind == EFFECT_CREATES)
        my_track_interrupt(track, "it was made anew");
    else if (effect->kind == EFFECT_ALTERS)
        my_track_alter(track, effect->alteration);
    else if (effect->kind == EFFECT_TRUNCATES)
        truncate_table(occasion, track);
    else if (effect->kind == EFFECT_DROPS)
        my_track_lose(track, "it was dropped");
    else
        my_track_interrupt(track, effect->cause);
}

/* Applications run such a statement at each start. */
static bool finds_table_there(const Occasion *occasion, const Effect *effect)
{
    const MyTrack *track = my_tracker_find(occasion->tracker, effect->table);

    return effect->is_conditional && track != NULL &&
           (track->status == TABLE_FOLLOWS || track->status == TABLE_WANTS_COPY);
}

static void apply(const Occasion *occasion, const Effect *effect)
{
    if (effect->kind == EFFECT_DROPS_SPACE) {
        drop_space(occasion, effect->table.space);
        return;
    }
    if (finds_table_there(occasion, effect))
        return;
    MyTrack *track = touch(occasion, effect->table);

    if (effect->kind == EFFECT_RENAMES)
        rename_table(occasion, track, effect);
    else if (track != NULL)
        apply_to_track(occasion, track, effect);
    conclude(occasion, track, effect->table);
    if (effect->kind == EFFECT_RENAMES || effect->kind == EFFECT_REWRITES)
        doubt_descendants(occasion, effect->table);
}

void my_effects_apply(MyTracker *tracker, Effects effects, const BinlogTransaction *transaction,
                      const ChangeSink *sink)
{
    for (size_t i = 0; i < effects.count; i++)
        apply(&(Occasion){tracker, transaction, sink}, &effects.items[i]);
}
