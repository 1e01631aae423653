#include "source/postgres/roster.h"

#include "base/text.h"
#include "source/postgres/given.h"

/* Where the name is, or belongs. */
static size_t locate(const Tracker *tracker, const char *space, const char *name, bool *is_found)
{
    size_t low = 0;
    size_t high = tracker->by_name.count;

    *is_found = false;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Track *track = tracker->by_name.items[middle];

        CHECK(track != NULL);
        const SourceTable *table = &track->known->base;
        int order = strcmp(table->space, space);

        order = order != 0 ? order : strcmp(table->name, name);
        *is_found |= order == 0;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Track *roster_find(const Tracker *tracker, const char *space, const char *name)
{
    bool is_found;
    size_t place = locate(tracker, space, name, &is_found);

    return is_found ? tracker->by_name.items[place] : NULL;
}

static bool is_logged(const Selection *selection, const char *label)
{
    Arena arena = {0};
    TableMode mode = selection_options(selection, label, &arena).mode;

    arena_free(&arena);
    return mode != MODE_UPSERT;
}

Track *roster_add(Tracker *tracker, PgTable *table)
{
    bool is_found;
    size_t place = locate(tracker, table->base.space, table->base.name, &is_found);

    CHECK(!is_found);
    table->base.index = tracker->tracks.count;
    Track *track = track_create(table);

    track->is_logged = is_logged(tracker->options->selection, table->base.label);
    LIST_PUSH(&tracker->tracks, track);
    LIST_PUSH(&tracker->by_name, track);
    memmove(&tracker->by_name.items[place + 1], &tracker->by_name.items[place],
            (tracker->by_name.count - 1 - place) * sizeof(Track *));
    tracker->by_name.items[place] = track;
    return track;
}

static const PgTable *recall(void *tracker, const Relation *root)
{
    const Track *track = roster_find(tracker, root->space, root->name);

    return track != NULL ? track->planned : NULL;
}

/* A table's last changes cannot be checked against the catalog. So they are taken only where the
 * lake would otherwise never get them, and nothing shows that its rows were changed by other means.
 * A copy under another name gives them to a mirror, but not to a change log. */
static bool wants_last_changes(const Track *track, const Relation *relation)
{
    const PgLeaf *leaf = pg_table_leaf(track->known, track->known->oid);

    return relation == NULL || ((track->is_logged || !relation->wanted) && leaf != NULL &&
                                leaf->storage == relation->storage);
}

static void lose(const Tracker *tracker, Track *track, bool is_start)
{
    const Selection *selection = tracker->options->selection;
    const SourceTable *table = &track->known->base;
    const Relation *relation = catalog_relation(&tracker->plan.catalog, track->known->oid);
    bool is_same_name = relation != NULL && text_equal(relation->label, table->label);
    bool is_unselected = is_start && ((is_same_name && !relation->wanted) ||
                                      selection_excludes(selection, table->label));
    char *cause;

    if (relation == NULL)
        cause = text_copy("it was dropped");
    else if (!is_same_name)
        cause = text_format("it was renamed to %s", relation->label);
    else if (relation->is_split)
        cause = text_copy("its partitions no longer share a key, and are mirrored one by one");
    else if (relation->wanted && relation->parent != NULL)
        cause = text_format("it is mirrored as a part of %s", relation->parent->label);
    else if (tracker->server->given != NULL && !given_publishes_any(relation))
        cause = text_copy("it is no longer in the publication");
    else
        cause = text_copy("it is no longer selected");
    track_lose(track, cause, !is_unselected && wants_last_changes(track, relation));
    free(cause);
}

void roster_update(Tracker *tracker, bool is_start)
{
    Plan *plan = &tracker->plan;
    size_t count = tracker->tracks.count;
    bool *is_planned = NEW_ARRAY(bool, count);

    plan_make_tables(plan, tracker->options->selection, recall, tracker);
    for (size_t i = 0; i < plan->tables.count; i++) {
        PgTable *table = plan->tables.items[i];
        Track *track = roster_find(tracker, table->base.space, table->base.name);

        if (track == NULL && (is_start || tracker->options->wants_stream)) {
            track = roster_add(tracker, table);
        } else if (track != NULL && track->known->base.index < count) {
            table->base.index = track->known->base.index;
            is_planned[table->base.index] = true;
            track_update(track, table);
        }
        if (track != NULL && table->refusal == NULL)
            pg_table_replace(&track->planned, table);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_planned[i])
            lose(tracker, tracker->tracks.items[i], is_start);
    free(is_planned);
}
