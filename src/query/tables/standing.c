#include "query/tables/standing.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/checkpoint_layout.h"

#define CURE_LATER "set walberg.as_of to a later time; `walberg snapshots` lists what there is"

enum {
    US_PER_MS = 1000
};

static int64_t to_ms(int64_t time_us)
{
    return time_us / US_PER_MS - (time_us % US_PER_MS < 0);
}

/* The newest, by that time, in which a pipeline had the table at a position. */
static const TableSnapshot *last_mirrored(const TableVersion *version, int64_t as_of_us)
{
    for (size_t i = version->snapshot_count; i > 0; i--) {
        const TableSnapshot *snapshot = &version->snapshots[i - 1];

        if (snapshot->time_ms <= to_ms(as_of_us) &&
            version_stamp(version, snapshot, NULL).position != NULL)
            return snapshot;
    }
    return NULL;
}

static bool has_state(const TableVersion *version, const char *state)
{
    return text_equal(version_note(version, NULL, NOTE_STATE), state);
}

/* During a takeover, and for times before it, the rows are those of the earlier owner. */
const char *standing_pipeline(const TableVersion *version, int64_t as_of_us)
{
    const char *owner = version_stamp(version, NULL, NULL).owner;

    if (owner == NULL || has_state(version, STATE_COPIED))
        return NULL;
    const TableSnapshot *last = last_mirrored(version, as_of_us);

    return last != NULL ? version_stamp(version, last, NULL).owner : owner;
}

static bool find_by_history(const StandingQuestion *question, const TableSnapshot **out,
                            SqlError *err)
{
    const TableVersion *version = question->version;

    *out = version->current;
    if (question->as_of_us == MOMENT_LATEST || version->snapshot_count == 0)
        return true;
    *out = version_snapshot_at(version, to_ms(question->as_of_us));
    if (*out == NULL) /* the log of snapshots starts after those that expiry has thinned */
        *out = last_mirrored(version, question->as_of_us);
    if (*out != NULL)
        return true;
    sql_fail(err, SQLSTATE_SNAPSHOT_TOO_OLD, "%s.%s has no snapshot as old as walberg.as_of",
             question->name.space, question->name.name);
    return sql_hint(err, CURE_LATER);
}

static bool find_recorded(const StandingQuestion *question, int64_t snapshot_id,
                          const TableSnapshot **out, SqlError *err)
{
    *out = version_snapshot(question->version, snapshot_id);
    if (*out == NULL && !lake_reader_find_heir(question->shelf->reader, question->version,
                                               snapshot_id, out, &err->error))
        return shelf_blame(question->name, err);
    if (*out != NULL)
        return true;
    sql_fail(err, SQLSTATE_SNAPSHOT_TOO_OLD,
             "the snapshot %" PRId64 " of %s.%s, which checkpoint %" PRId64 " names, has expired",
             snapshot_id, question->name.space, question->name.name, question->checkpoint->number);
    return sql_hint(err, "%s",
                    question->as_of_us != MOMENT_LATEST
                        ? CURE_LATER
                        : "try again in a new transaction, once walberg sync has run");
}

static bool is_set_aside(const TableVersion *version)
{
    return has_state(version, STATE_BEHIND) || has_state(version, STATE_RETIRED);
}

/* Each checkpoint has all the tables that its pipeline has copied and keeps up with. One that lacks
 * a table which had been copied before shows that the table is behind, or kept no longer. */
static bool is_left_out(const StandingQuestion *question)
{
    const TableVersion *version = question->version;
    bool has_copy = last_mirrored(version, question->as_of_us) != NULL;

    if (has_copy && is_set_aside(version))
        return true;
    if (question->checkpoint->number == 0)
        return false;
    if (has_copy)
        return last_mirrored(version, question->checkpoint->created_us - US_PER_MS) != NULL;

    /* Other engines have expired all that the pipeline wrote, or the time is before the copy. */
    const TableSnapshot *left = version_snapshot_at(version, to_ms(question->as_of_us));

    return left != NULL && version_stamp(version, left, NULL).owner == NULL &&
           !has_state(version, STATE_COPYING);
}

static bool report_absent(const StandingQuestion *question, bool was_replaced, SqlError *err)
{
    TableName name = question->name;

    if (question->as_of_us == MOMENT_LATEST && is_set_aside(question->version) && !was_replaced) {
        sql_fail(err, SQLSTATE_WRONG_STATE, "%s.%s was never copied, and is %s", name.space,
                 name.name, version_note(question->version, NULL, NOTE_STATE));
        return sql_hint(err,
                        "the table's property walberg.cause and the log of walberg sync say why");
    }
    if (question->as_of_us != MOMENT_LATEST && !has_state(question->version, STATE_COPYING)) {
        sql_fail(err, SQLSTATE_SNAPSHOT_TOO_OLD, "%s.%s %s walberg.as_of", name.space, name.name,
                 was_replaced ? "has been copied anew since" : "is in no checkpoint as old as");
        return sql_hint(err, CURE_LATER);
    }
    if (has_state(question->version, STATE_COPYING)) {
        sql_fail(err, SQLSTATE_WRONG_STATE, "%s.%s is still being copied", name.space, name.name);
        return sql_hint(err, "try again once walberg sync has finished the copy");
    }
    sql_fail(err, SQLSTATE_WRONG_STATE, "%s.%s is in no checkpoint yet", name.space, name.name);
    return sql_hint(err,
                    "try again in a new transaction. If it stays so, start walberg sync, and check "
                    "that it keeps its checkpoints in %s (--system-namespace)",
                    question->shelf->options.system_namespace);
}

bool standing_find(const StandingQuestion *question, const TableSnapshot **out, SqlError *err)
{
    *out = NULL;
    if (question->checkpoint == NULL)
        return find_by_history(question, out, err);
    /* When the last table is set aside no checkpoint follows, though it may have changed since. */
    bool is_past = question->is_outlived && is_set_aside(question->version);
    const CheckpointRow *row =
        is_past ? NULL : checkpoint_row(question->checkpoint, question->name);

    if (row != NULL && text_equal(row->uuid, question->version->uuid))
        return find_recorded(question, row->snapshot_id, out, err);
    if (row == NULL && is_left_out(question))
        return find_by_history(question, out, err);
    return report_absent(question, row != NULL, err);
}
