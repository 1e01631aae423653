#include "pipeline/expiry.h"

#include "base/ids.h"
#include "base/log.h"
#include "pipeline/retention.h"

typedef struct {
    Table *table;
    ExpiryRules rules;
} Subject;

typedef LIST(Subject) Subjects;

static void add_own(const Session *session, Table *table, TableName name, Subjects *out)
{
    if (table != NULL)
        LIST_PUSH(out, (Subject){table, retention_rules(session->config, name, false, NULL)});
}

static void report(const Table *table, Error *err)
{
    bool is_lasting = err->kind == ERROR_FATAL || err->kind == ERROR_DECISION || err->is_lasting;

    error_wrap(err, "tidying %s, which will be tried again", table_location(table));
    log_error(is_lasting ? LOG_WARN : LOG_DEBUG, err);
}

static bool expire_snapshots(Session *session, void *subjects, size_t item, Error *err)
{
    const Subject *subject = &((const Subject *)subjects)[item];

    (void)session;
    if (!table_expire_snapshots(subject->table, &subject->rules, err))
        report(subject->table, err);
    return true;
}

static bool tend_removal(Session *session, void *subjects, size_t item, Error *err)
{
    const Subject *subject = &((const Subject *)subjects)[item];

    (void)session;
    if (!table_tend_removal(subject->table, &subject->rules, err))
        report(subject->table, err);
    return true;
}

static void run_for_each(Session *session, SessionTask *task, Subject *subjects, size_t count)
{
    Error err;

    if (count > 0 && !session_for_each(session, count, task, subjects, &err))
        CHECK(fault_is_raised(&session->fault));
}

/* The next checkpoint may name where a table stands, though another engine has moved on from there.
 */
static bool take_pins(Session *session, const MirrorList *current, SnapshotPins *pins)
{
    Table *checkpoints = session->checkpoints.table;
    Error err;

    if (!table_thin_checkpoints(checkpoints, session->config->name, retention_of(session->config),
                                false, pins, &(ExpiryReport){0}, &err)) {
        report(checkpoints, &err);
        return false;
    }
    for (size_t i = 0; i < current->count; i++)
        LIST_PUSH(pins, current->items[i]->standing.snapshot_id);
    pins->count = ids_sort(pins->items, pins->count);
    return true;
}

static bool any_snapshots_are_due(const Subjects *subjects)
{
    bool is_due = false;

    for (size_t i = 0; i < subjects->count; i++)
        is_due |= table_snapshots_are_due(subjects->items[i].table, &subjects->items[i].rules);
    return is_due;
}

static bool tend_removals(Session *session, const Subjects *subjects)
{
    Subjects due = {0};
    bool is_under_way = false;

    for (size_t i = 0; i < subjects->count; i++)
        if (table_removal_is_due(subjects->items[i].table, &subjects->items[i].rules))
            LIST_PUSH(&due, subjects->items[i]);
    run_for_each(session, tend_removal, due.items, due.count);
    for (size_t i = 0; i < subjects->count; i++)
        is_under_way |= table_removal_is_under_way(subjects->items[i].table);
    free(due.items);
    return is_under_way;
}

/* One table that is due brings on all, so that they come to share the reading of the pins. */
bool expiry_tend(Session *session, const MirrorList *current)
{
    SnapshotPins pins = {0};
    Subjects subjects = {0};

    add_own(session, session->checkpoints.table, session->checkpoints.name, &subjects);
    add_own(session, session->quarantine.table, session->quarantine.name, &subjects);
    add_own(session, session->history.table, session->history.name, &subjects);
    size_t unpinned_count = subjects.count;

    for (size_t i = 0; i < current->count; i++) {
        const Mirror *mirror = current->items[i];

        LIST_PUSH(&subjects, (Subject){mirror->table, retention_rules(session->config, mirror->name,
                                                                      mirror->is_log, &pins)});
    }
    if (any_snapshots_are_due(&subjects))
        run_for_each(session, expire_snapshots, subjects.items,
                     take_pins(session, current, &pins) ? subjects.count : unpinned_count);
    bool is_under_way = tend_removals(session, &subjects);

    free(subjects.items);
    free(pins.items);
    return is_under_way;
}
