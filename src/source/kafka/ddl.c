/* What the steps of a DDL statement do to tables. It may come in another topic than theirs. */
#include <strings.h>

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/delivery.h"

typedef struct {
    Delivery *delivery;
    const Event *event;
    Buffer mark;
} Statement;

static const char *mark_in(Statement *statement, const char *topic)
{
    return place_mark_commit_ts(places_find(statement->delivery->position, topic),
                                statement->event->commit_ts, &statement->mark);
}

/* An empty name stands for all. */
static bool is_named(Slice name, Slice given)
{
    return given.size == 0 ||
           (name.size == given.size &&
            strncasecmp((const char *)name.data, (const char *)given.data, name.size) == 0);
}

static bool concerns(const DdlStep *step, const Entry *entry)
{
    return entry->is_selected && is_named(entry->space, step->space) &&
           is_named(entry->name, step->table);
}

static void truncate_table(Statement *statement, const Entry *entry, const char *mark)
{
    const ChangeSink *sink = statement->delivery->sink;
    ChangeBatch *changes =
        sink->batch_for(sink->context, entry->index, mark, statement->event->commit, false);

    if (changes != NULL)
        changes_append_truncate(changes);
}

/* A replay that has been here before is on its way to a later table of that name. */
static void end_table(Statement *statement, Entry *entry, const char *mark)
{
    if (entry->status == TABLE_REPLAYS && (statement->delivery->is_rewound || entry->is_frozen)) {
        truncate_table(statement, entry, mark);
        return;
    }
    entry->status = TABLE_HAS_ENDED;
    entry->cause = CAUSE_DROPPED;
    entry_tell(entry, mark, statement->delivery->sink);
}

/* TiCDC sends no CREATE that made nothing. So a table of that name has gone, by a DROP DATABASE in
 * a topic that is a peer's, or not read, or further on. */
static bool create_table(Statement *statement, Entry *entry, const char *mark, Error *err)
{
    if (!entry_check_topic(entry, statement->event->message->topic, err))
        return false;
    entry->created_ts = statement->event->commit_ts;
    if (entry->status == TABLE_REPLAYS) {
        truncate_table(statement, entry, mark);
    } else if (!entry->starts_empty) {
        log_warn("%s starts empty, as it was created again; no DROP of it was read", entry->label);
        entry_start_anew(entry);
    }
    return true;
}

static void record(Statement *statement, const Entry *entry, const Error *what, const char *mark)
{
    log_error(LOG_WARN, what);
    delivery_record(statement->delivery, entry, statement->event->message, what->message, mark);
}

static void rename_table(Statement *statement, Entry *entry, const DdlStep *step, const char *mark)
{
    Error warning;

    error_set(&warning, ERROR_DECISION,
              "%s was renamed to %s, whose table in the lake gets only the changes from here on",
              entry->label, step->detail);
    error_hint(&warning, "its earlier rows stay in the table of %s", entry->label);
    record(statement, entry, &warning, mark);
    end_table(statement, entry, mark);
}

static bool pass_unfollowable(Statement *statement, Entry *entry, const DdlStep *step,
                              const char *mark, Error *err)
{
    error_set(err, ERROR_DECISION, "the stream does not show what this does to the rows: %s",
              step->detail);
    if (statement->delivery->registry->options->on_gap == ON_GAP_SKIP) {
        error_wrap(err, "%s may differ from its source", entry->label);
        record(statement, entry, err, mark);
        return true;
    }
    error_hint(err, "to go on with the rows as they are, start with --on-gap skip");
    return delivery_excuse(statement->delivery, entry, statement->event->message, mark, err);
}

/* Another topic may be behind the table's, which may by now be a later one of that name. That
 * rows may differ is told however late. */
static bool is_overtaken(const Statement *statement, const Entry *entry, const DdlStep *step)
{
    const Event *event = statement->event;
    const TopicPlace *own = places_find(statement->delivery->position, entry->address.topic);

    return step->kind != DDL_UNFOLLOWABLE && !text_equal(event->message->topic, own->topic) &&
           event->commit_ts <= MAX_OF(own->commit_ts, entry->created_ts);
}

static bool is_in_copy(const Statement *statement, const Entry *entry)
{
    return entry->cutoff != NULL && cutoff_side(entry->cutoff, statement->event) == SIDE_WITHIN;
}

static bool take_step(Statement *statement, Entry *entry, const DdlStep *step, Error *err)
{
    Delivery *delivery = statement->delivery;
    const char *mark = mark_in(statement, entry->address.topic);

    if (is_in_copy(statement, entry) || is_overtaken(statement, entry, step) ||
        !delivery_is_due(delivery, entry, mark, step->kind == DDL_CREATE_TABLE))
        return true;
    switch (step->kind) {
    case DDL_ADD_COLUMN:
    case DDL_DROP_COLUMN:
    case DDL_CHANGE_COLUMN:
        if (!follower_alter(entry->follower, step, err))
            return delivery_excuse(delivery, entry, statement->event->message, mark, err);
        if (!entry->starts_empty)
            delivery_tell(delivery, entry, mark);
        return true;
    case DDL_CREATE_TABLE:
        return create_table(statement, entry, mark, err);
    case DDL_TRUNCATE:
        truncate_table(statement, entry, mark);
        return true;
    case DDL_DROP_TABLE:
    case DDL_DROP_SPACE:
        end_table(statement, entry, mark);
        return true;
    case DDL_RENAME_TABLE:
        rename_table(statement, entry, step, mark);
        return true;
    case DDL_UNFOLLOWABLE:
        return pass_unfollowable(statement, entry, step, mark, err);
    }
    return true;
}

/* Only CREATE gives a name in the case that rows will have it in. A table that is not known has no
 * rows for another step to change, unless it is missed, or the lake has it from before a crash.
 * Then its creation or its first row comes again too. */
static bool take_for_all(Statement *statement, const DdlStep *step, Error *err)
{
    Registry *registry = statement->delivery->registry;
    const char *topic = statement->event->message->topic;
    Entry *exact = registry_find(registry, step->space, step->table);

    if ((step->kind == DDL_CREATE_TABLE ||
         delivery_is_missed(statement->delivery, step->space, step->table)) &&
        !delivery_find(statement->delivery, step->space, step->table, topic,
                       mark_in(statement, topic), &exact, err))
        return false;
    if (exact != NULL || step->kind == DDL_CREATE_TABLE)
        return exact == NULL || !exact->is_selected || take_step(statement, exact, step, err);
    for (size_t i = 0; i < registry->tables.count; i++)
        if (concerns(step, registry->tables.items[i]) &&
            !take_step(statement, registry->tables.items[i], step, err))
            return false;
    return true;
}

/* A new table is made once, with all its columns. */
static void begin_created(Statement *statement, const DdlStep *step)
{
    Entry *entry = registry_find(statement->delivery->registry, step->space, step->table);

    if (step->kind == DDL_CREATE_TABLE && entry != NULL && entry->starts_empty)
        delivery_tell(statement->delivery, entry, mark_in(statement, entry->address.topic));
}

bool ddl_deliver(Delivery *delivery, const Event *event, Error *err)
{
    Statement statement = {.delivery = delivery, .event = event};
    bool ok = true;

    for (size_t i = 0; ok && i < event->step_count; i++)
        ok = take_for_all(&statement, &event->steps[i], err);
    for (size_t i = 0; ok && i < event->step_count; i++)
        begin_created(&statement, &event->steps[i]);
    buffer_free(&statement.mark);
    return ok;
}
