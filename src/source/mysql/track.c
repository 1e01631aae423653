#include "source/mysql/track.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/text.h"

#define CAUSE_OPTIONS "its `key` or `types` under table-options no longer give the same columns"

static void replace(const MyTable **holder, const MyTable *table)
{
    source_table_replace((const SourceTable **)holder, table != NULL ? &table->base : NULL);
}

static const MyTable *make(const MyTrack *track, const MyDefinition *definition)
{
    return my_table_make(definition, track->selection, track->known->base.index);
}

/* Takes over `version`. */
static void set_known(MyTrack *track, const MyTable *version)
{
    track->has_news = true;
    replace(&track->known, version);
    if (version->definition.refusal == NULL)
        replace(&track->model, version);
    source_table_release(&version->base);
}

/* The server has no number for a table that would last through a rename. */
static const char *new_identity(Arena *arena)
{
    return arena_printf(arena, "%016" PRIx64, random_u64());
}

MyTrack *my_track_create(const MyDefinition *definition, const Selection *selection, size_t index)
{
    MyTrack *track = NEW(MyTrack);
    Arena arena = {0};
    MyDefinition own = definition->identity != NULL
                           ? *definition
                           : my_definition_inherit(definition, NULL, new_identity(&arena), &arena);

    track->selection = selection;
    track->known = my_table_make(&own, selection, index);
    replace(&track->model, track->known);
    my_track_spoil(track, "it is new");
    arena_free(&arena);
    return track;
}

void my_track_free(MyTrack *track)
{
    replace(&track->known, NULL);
    replace(&track->model, NULL);
    my_position_free(&track->floor);
    my_position_free(&track->touched);
    free(track->cause);
    free(track->end_cause);
    free(track->obstacle);
    free(track);
}

static void stop(MyTrack *track, TableStatus status, const char *cause)
{
    if (cause != track->cause)
        text_replace(&track->cause, cause);
    error_replace(&track->obstacle, NULL);
    track->status = status;
    track->has_news = true;
    track->is_halted = false;
    track->is_suspect = false;
    track->will_doubt = false;
}

void my_track_spoil(MyTrack *track, const char *cause)
{
    stop(track, TABLE_IS_STALE, cause);
}

void my_track_halt(MyTrack *track, const char *cause, const Error *obstacle)
{
    my_track_spoil(track, cause);
    error_replace(&track->obstacle, obstacle);
    track->is_halted = true;
}

void my_track_resume(MyTrack *track, const MyTable *stored, const StoredTable *table)
{
    const MyTable *planned = make(track, &stored->definition);
    Error difference;

    replace(&track->model, stored);
    track->has_left = table->end_cause != NULL;
    if (table->cause != NULL) {
        my_track_spoil(track, table->cause);
    } else if (planned->definition.refusal != NULL ||
               !schema_match(&stored->base.schema, &planned->base.schema, &difference)) {
        my_track_spoil(track, CAUSE_OPTIONS);
    } else {
        replace(&track->known, planned);
        stop(track, TABLE_FOLLOWS, NULL);
        CHECK(table->position == NULL || my_position_parse(&track->floor, table->position));
    }
    replace(&planned, NULL);
    replace(&stored, NULL);
}

void my_track_interrupt(MyTrack *track, const char *cause)
{
    if (track->status == TABLE_FOLLOWS)
        stop(track, TABLE_DRAINS, cause);
    else if (track->status != TABLE_DRAINS && !my_track_is_over(track))
        my_track_spoil(track, track->cause);
}

/* What is plain for the server's types need not be so for those that the user has asked for. */
static bool keeps_rows(const Schema *before, const Schema *after)
{
    size_t kept_keys = 0;
    size_t keys = 0;

    for (size_t i = 0; i < before->count; i++)
        keys += before->fields[i].is_key;
    for (size_t i = 0; i < after->count; i++) {
        const Field *field = &after->fields[i];
        const Field *earlier = NULL;

        for (size_t at = 0; earlier == NULL && at < before->count; at++)
            if (before->fields[(i + at) % before->count].origin == field->origin)
                earlier = &before->fields[(i + at) % before->count];
        if (earlier != NULL
                ? earlier->is_key != field->is_key || !type_promotes(earlier->type, field->type)
                : field->is_key)
            return false;
        kept_keys += field->is_key;
    }
    return after->count > 0 && kept_keys == keys;
}

void my_track_alter(MyTrack *track, const Alteration *alteration)
{
    Arena arena = {0};
    MyDefinition after;
    const char *cause = my_alter(&track->model->definition, alteration, &arena, &after);
    const MyTable *version = make(track, &after);

    if (cause == NULL && !keeps_rows(&track->known->base.schema, &version->base.schema))
        cause = CAUSE_OPTIONS;
    if (cause == NULL && track->status == TABLE_FOLLOWS) {
        my_table_give_notices(version, track->known);
        set_known(track, version);
    } else {
        replace(&track->model, version);
        replace(&version, NULL);
        my_track_interrupt(track, cause);
    }
    arena_free(&arena);
}

void my_track_lose(MyTrack *track, const char *cause)
{
    text_replace(&track->end_cause, cause);
    track->has_left = true;
    my_track_interrupt(track, "another table has taken its name");
}

void my_track_inherit(MyTrack *track, const MyTable *model)
{
    MyDefinition moved = model->definition;

    moved.table = track->known->definition.table;
    const MyTable *version = make(track, &moved);

    replace(&track->model, version);
    replace(&version, NULL);
    track->has_left = false;
}

/* It is stored with the table, so that it outlasts a restart. */
void my_track_doubt(MyTrack *track)
{
    MyDefinition doubted = track->known->definition;

    if (track->status == TABLE_WANTS_COPY && !track->will_doubt)
        track->will_doubt = track->has_news = true;
    if (track->status != TABLE_FOLLOWS || doubted.is_doubted)
        return;
    doubted.is_doubted = true;
    set_known(track, make(track, &doubted));
}

const Error *my_track_explain_doubt(const MyTrack *track, Error *out)
{
    if (track->status == TABLE_FOLLOWS ? !track->known->definition.is_doubted : !track->will_doubt)
        return NULL;
    error_set(
        out, ERROR_FATAL,
        "a foreign key may have deleted or updated rows of %s, which InnoDB leaves out of the "
        "binlog and only a copy can mirror",
        track->known->base.label);
    error_hint(out, "to have it current at all times, let the application change those rows, and "
                    "declare the key without CASCADE or SET NULL");
    return out;
}

static void plan_copy(MyTrack *track, const MyDefinition *found)
{
    Arena arena = {0};
    MyDefinition definition = my_definition_inherit(found, &track->model->definition, NULL, &arena);

    if (track->has_left)
        definition.identity = new_identity(&arena);
    const MyTable *version = make(track, &definition);

    if (version->definition.refusal != NULL) {
        error_replace(&track->obstacle, version->definition.refusal);
    } else {
        my_table_give_notices(version, track->known);
        track->status = TABLE_WANTS_COPY;
        track->request++;
        track->has_left = false;
    }
    set_known(track, version);
    arena_free(&arena);
}

void my_track_answer(MyTrack *track, const MyDefinition *found, const MyPosition *floor)
{
    bool is_draining = track->status == TABLE_DRAINS;

    my_position_assign(&track->floor, floor);
    if (found == NULL) {
        stop(track, is_draining ? TABLE_HAS_ENDED : TABLE_IS_GONE,
             track->end_cause != NULL ? track->end_cause : "it was dropped");
        track->has_left = true;
    } else {
        track->is_drained |= is_draining || track->status == TABLE_HAS_ENDED;
        my_track_spoil(track, my_track_is_over(track) ? "it is new" : track->cause);
        plan_copy(track, found);
    }
    text_replace(&track->end_cause, NULL);
}

static bool has_name(TextList names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (text_equal_in_any_case(names.items[i], name))
            return true;
    return false;
}

/* Whether whatever cascades into `after` does so into `before`. */
static bool knows_ancestors(const MyDefinition *before, const MyDefinition *after)
{
    for (size_t i = 0; i < after->ancestor_count; i++) {
        const MyAncestor *now = &after->ancestors[i];
        const MyAncestor *then = my_definition_ancestor(before, now->table);

        if (then == NULL || (now->on_delete && !then->on_delete))
            return false;
        for (size_t at = 0; at < now->columns.count; at++)
            if (!has_name(then->columns, now->columns.items[at]))
                return false;
    }
    return true;
}

/* The catalog has what no statement tells. A new ancestor may have changed already. */
static void take_details(MyTrack *track, const MyDefinition *found)
{
    const MyDefinition *known = &track->known->definition;
    Arena arena = {0};
    MyDefinition definition = my_definition_inherit(found, known, NULL, &arena);

    definition.is_doubted = known->is_doubted || !knows_ancestors(known, found);
    const MyTable *version = make(track, &definition);

    if (version->definition.refusal == NULL &&
        !text_equal(version->base.description.table, track->known->base.description.table)) {
        my_table_give_notices(version, track->known);
        set_known(track, version);
    } else {
        source_table_release(&version->base);
    }
    arena_free(&arena);
}

void my_track_compare(MyTrack *track, const MyDefinition *found)
{
    Error difference;

    if (found == NULL || found->refusal != NULL) {
        error_set(&difference, ERROR_CONFLICT, "it has changed");
    } else if (my_definition_match(&track->known->definition, found, &difference)) {
        track->is_suspect = false;
        take_details(track, found);
        return;
    }
    if (!track->is_suspect) {
        track->is_suspect = true;
        return;
    }
    char *cause = text_format("%s, which the binlog does not account for", difference.message);

    text_replace(&track->end_cause, "it was dropped, or can no longer be seen");
    my_track_spoil(track, cause);
    free(cause);
}

void my_track_note_copied(MyTrack *track)
{
    bool will_doubt = track->will_doubt;

    CHECK(track->status == TABLE_WANTS_COPY);
    stop(track, TABLE_FOLLOWS, NULL);
    track->is_drained = false;
    if (will_doubt)
        my_track_doubt(track);
}
