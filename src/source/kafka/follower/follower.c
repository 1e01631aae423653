#include "source/kafka/follower.h"

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/follower/description.h"
#include "source/kafka/follower/inheritance.h"
#include "source/kafka/follower/rows.h"

struct Follower {
    const Edition *version;
    const Edition *reading; /* in a replay, the same but with the labels that enums had by then */
    TableOptions options;
    Placeholder placeholder;
    RowMaker rows;
    Arena arena;
};

static void hold(const Edition **holder, const Edition *edition)
{
    const Edition *before = *holder;

    *holder = edition != NULL ? (const Edition *)source_table_hold(&edition->base) : NULL;
    edition_release(before);
}

static void reset_rows(Follower *follower)
{
    follower->rows.bindings.gives_initials = follower->reading != NULL;
    row_maker_reset(&follower->rows, follower->reading ? follower->reading : follower->version);
}

static TextList list_pinned(const TableOptions *options, Arena *arena)
{
    const char **names = ARENA_ARRAY(arena, const char *, options->type_count);

    for (size_t i = 0; i < options->type_count; i++)
        names[i] = options->types[i].column;
    return (TextList){names, options->type_count};
}

static const Edition *make_empty(size_t index, TableAddress address)
{
    Edition *edition = edition_create(index, address);
    Error err;

    CHECK(edition_finish(edition, &err));
    return edition;
}

Follower *follower_create(size_t index, TableAddress address, const Selection *selection,
                          const TopicOptions *options)
{
    Follower *follower = NEW(Follower);
    Arena *arena = &follower->arena;

    follower->version = make_empty(index, address);
    follower->options =
        selection_options(selection, arena_text(arena, follower->version->base.label), arena);
    follower->rows.bindings.pinned_names = list_pinned(&follower->options, arena);
    follower->rows.deletes_may_be_partial = options->format == MESSAGES_CANAL_JSON;
    if (options->format == MESSAGES_DEBEZIUM) {
        follower->placeholder = placeholder_make(options->unavailable_value, arena);
        follower->rows.bindings.placeholder = &follower->placeholder;
    }
    reset_rows(follower);
    return follower;
}

void follower_free(Follower *follower)
{
    if (follower == NULL)
        return;
    row_maker_free(&follower->rows);
    edition_release(follower->version);
    edition_release(follower->reading);
    arena_free(&follower->arena);
    free(follower);
}

const SourceTable *follower_version(const Follower *follower)
{
    return &follower->version->base;
}

void follower_start_anew(Follower *follower)
{
    const Edition *before = follower->version;

    follower->version = make_empty(before->base.index, edition_address(before));
    edition_release(before);
    follower_end_replay(follower);
}

static Revision revise(const Follower *follower, const Edition *edition)
{
    return (Revision){edition_copy(edition), &follower->options,
                      .placeholder = follower->rows.bindings.placeholder};
}

static bool differs(const Follower *follower, const Revision *revision)
{
    SourceDescription before = follower->version->base.description;
    SourceDescription after = revision->edition->base.description;

    return !text_equal(before.table, after.table) || !text_equal(before.columns, after.columns);
}

static void adopt(Follower *follower, const Revision *revision)
{
    if (!differs(follower, revision))
        return;
    for (size_t i = 0; i < revision->warnings.count; i++)
        log_warn("%s", revision->warnings.items[i]);
    hold(&follower->version, revision->edition);
    reset_rows(follower);
}

/* It releases `stored`. */
static bool go_on_from(Follower *follower, Edition *stored, const char **cause, Error *err)
{
    Revision revision = revise(follower, stored);
    bool ok = settings_apply(&revision, cause, err) && edition_finish(revision.edition, err);

    if (ok) {
        hold(&follower->version, *cause != NULL ? stored : revision.edition);
        reset_rows(follower);
    }
    revision_free(&revision);
    edition_release(stored);
    return ok;
}

bool follower_restore(Follower *follower, SourceDescription description, const char **cause,
                      Error *err)
{
    Edition *stored;

    *cause = NULL;
    if (!edition_parse(follower->version->base.index, description, &stored, err))
        return error_wrap(err, "reading %s", follower->version->base.label);
    return go_on_from(follower, stored, cause, err);
}

bool follower_inherit(Follower *follower, const CopiedTable *copy, const char **cause, Error *err)
{
    Edition *copied =
        edition_create(follower->version->base.index, edition_address(follower->version));

    *cause = NULL;
    if (inheritance_take(copied, copy, err) && edition_finish(copied, err))
        return go_on_from(follower, copied, cause, err);
    edition_release(copied);
    return error_wrap(err, "reading the copy of %s", follower->version->base.label);
}

const CopyRecord *follower_copy(const Follower *follower)
{
    const CopyRecord *record = &follower->version->copy.record;

    return record->position != NULL ? record : NULL;
}

bool follower_repeats_copy(const Follower *follower)
{
    return follower->version->copy.is_repeated;
}

void follower_begin_repeating(Follower *follower)
{
    if (follower_repeats_copy(follower))
        return;
    Revision revision = revise(follower, follower->version);
    Error err;

    revision.edition->copy.is_repeated = true;
    CHECK(edition_finish(revision.edition, &err));
    adopt(follower, &revision);
    revision_free(&revision);
}

/* Only schemas and DDL say which columns the source has now. Without them, a record that was bad
 * before may need a column. */
static bool stays_in_replay(const Edition *edition)
{
    for (size_t i = 0; edition->is_settled && i < edition->count; i++)
        if (edition->columns[i].is_declared)
            return true;
    return false;
}

void follower_begin_replay(Follower *follower)
{
    Revision revision = revise(follower, follower->version);
    const char *cause;
    Error err;

    /* If the columns that `key` names have gone since the start, the key stays. */
    if (!settings_apply(&revision, &cause, &err)) {
        log_error(LOG_WARN, &err);
        revision_free(&revision);
        revision = revise(follower, follower->version);
    }
    for (size_t i = revision.edition->count; i-- > 0;)
        if (revision.edition->columns[i].standing >= STANDING_KEPT && revision.edition->count > 1)
            revision_drop(&revision, i);
    CHECK(edition_finish(revision.edition, &err));
    adopt(follower, &revision);
    revision_free(&revision);
    hold(&follower->reading, stays_in_replay(follower->version) ? follower->version : NULL);
    reset_rows(follower);
}

void follower_end_replay(Follower *follower)
{
    hold(&follower->reading, NULL);
    reset_rows(follower);
}

static bool follow(Revision *revision, const Event *event, Error *err)
{
    const Datum *row = event->after != NULL ? event->after : event->before;

    if (event->shape != NULL && !revision_follow_shape(revision, event, err))
        return false;
    if (event->shape == NULL && row != NULL &&
        !(revision_infer(revision, row + 1, row + row->span, err) &&
          revision_add_pinned(revision, err)))
        return false;
    return key_follow(revision, event, err) && edition_finish(revision->edition, err);
}

/* A message that is bad for its key must not leave its columns behind. */
static bool try_key(Follower *follower, const Edition *edition, const Event *event, Error *err)
{
    row_maker_reset(&follower->rows, edition);
    (void)row_maker_gather(&follower->rows, event);
    bool ok = row_maker_check_key(&follower->rows, err);

    reset_rows(follower);
    return ok;
}

static bool admit_anew(Follower *follower, const Event *event, Error *err)
{
    Revision revision = revise(follower, follower->version);
    bool ok = follow(&revision, event, err) &&
              (!differs(follower, &revision) || try_key(follower, revision.edition, event, err));

    if (ok && revision.edition->is_settled) {
        adopt(follower, &revision);
        (void)row_maker_gather(&follower->rows, event);
        row_maker_note_followed(&follower->rows);
    }
    revision_free(&revision);
    return ok;
}

/* Were it to make the table, that would have its columns and no key. */
static bool check_stray(const Follower *follower, Error *err)
{
    const char *label = follower->version->base.label;

    if (follower->version->is_settled)
        return row_maker_knows_row(&follower->rows) ||
               error_set(err, ERROR_FATAL, "it is neither a change event nor a row of %s", label);
    if (follower->options.key.count > 0)
        return true;
    error_set(err, ERROR_FATAL, "it is no change event, and nothing shows that it is a row of %s",
              label);
    return error_hint(err, "for plain records use --message-format json; for flattened rows set "
                           "`key` under table-options, or add.fields=op in the connector");
}

bool follower_is_stray(Follower *follower, const Event *event)
{
    if (!event->may_be_stray)
        return false;
    (void)row_maker_gather(&follower->rows, event);
    return !row_maker_knows_row(&follower->rows);
}

bool follower_is_merged(const Follower *follower)
{
    return edition_find(follower->version, slice_of_text(SHARD_FIELD), 0) != NO_COLUMN;
}

static bool refuse_shards_truncate(const Follower *follower, Error *err)
{
    error_set(err, ERROR_FATAL,
              "it truncates one of the tables that are merged into %s, whose rows stay there",
              follower->version->base.label);
    return error_hint(err, "produce a delete for each of them; in the source, empty such a table "
                           "with DELETE");
}

bool follower_admit(Follower *follower, const Event *event, Error *err)
{
    if (event->kind == EVENT_TRUNCATE)
        return !follower_is_merged(follower) || refuse_shards_truncate(follower, err);
    bool fits = row_maker_gather(&follower->rows, event);

    if (UNLIKELY(event->may_be_stray) && !check_stray(follower, err))
        return false;
    const EditionColumn *unreadable = row_maker_find_unreadable(&follower->rows);

    if (UNLIKELY(unreadable != NULL))
        return inheritance_refuse_untyped(follower->version, unreadable, err);
    if (LIKELY(fits && follower->version->is_settled &&
               (follower->options.key.count > 0 || event->age == AGE_OLDER ||
                key_is_as_before(follower->version, event))))
        return true;
    if (follower->reading == NULL)
        return admit_anew(follower, event, err);
    return follower->options.key.count > 0 || event->age == AGE_OLDER ||
           key_check_in_replay(follower->reading, event, err);
}

static void relabel(Follower *follower, const DdlStep *step)
{
    Revision revision = revise(follower, follower->reading);
    Error err;

    revision_relabel(&revision, step);
    CHECK(edition_finish(revision.edition, &err));
    hold(&follower->reading, revision.edition);
    reset_rows(follower);
    revision_free(&revision);
}

bool follower_alter(Follower *follower, const DdlStep *step, Error *err)
{
    if (follower->reading != NULL) {
        relabel(follower, step);
        return true;
    }
    Revision revision = revise(follower, follower->version);
    bool ok = revision_alter(&revision, step, err) && edition_finish(revision.edition, err);

    if (ok)
        adopt(follower, &revision);
    revision_free(&revision);
    return ok;
}

bool follower_append(Follower *follower, const Event *event, const Event *former,
                     ChangeBatch *changes, MisfitHandler *on_misfit, void *context, Error *err)
{
    return row_maker_append(&follower->rows, event, former, changes, on_misfit, context, err);
}
