#include "source/kafka/succession.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

bool succession_check_format(const char *label, const CopyRecord *copy, const TopicOptions *options,
                             Error *err)
{
    DatabaseKind database = cutoff_database(copy->position);
    bool is_tidb = database == DATABASE_TIDB;

    if (database == DATABASE_UNKNOWN) {
        error_set(err, ERROR_DECISION, "%s was copied at \"%s\", which is no database's position",
                  label, copy->position);
        return error_hint(err, CURE_COPY_AGAIN, label);
    }
    if (options->format == (is_tidb ? MESSAGES_CANAL_JSON : MESSAGES_DEBEZIUM))
        return true;
    error_set(err, ERROR_USAGE, "%s is a copy that can go on only from the messages of %s", label,
              is_tidb ? "TiCDC" : "Debezium");
    return error_hint(err, "give --message-format %s, or give these topics their own --name",
                      is_tidb ? "canal-json" : "debezium");
}

static bool check_commit_ts(const CopiedTable *copy, uint64_t commit_ts, Error *err)
{
    int64_t copied_at;

    if (!text_to_int64(copy->record.position, &copied_at) || commit_ts <= (uint64_t)copied_at)
        return true;
    error_set(err, ERROR_USAGE,
              "--start-position is after the copy of %s, which is at %s: that leaves a gap",
              copy->label, copy->record.position);
    return error_hint(err, "leave it out: each table knows where its copy ends");
}

static bool refuse_other_copy(const CopiedTables *copies, const char *position, Error *err)
{
    error_set(err, ERROR_USAGE,
              "--start-position is a database's, but no table of this pipeline was copied at %s",
              position);
    if (copies->count == 0)
        return error_hint(err, "give the --name and the --warehouse that --copy only was given; "
                               "if they are those, leave it out");
    return error_hint(err, "leave it out: %s is at %s, and each table knows where its copy ends",
                      copies->items[0].label, copies->items[0].record.position);
}

bool succession_check_options(const CopiedTables *copies, const TopicOptions *options,
                              const Origin *origin, bool is_first, Error *err)
{
    bool is_found = !is_first || origin->copied_at == NULL;

    for (size_t i = 0; i < copies->count; i++) {
        const CopiedTable *copy = &copies->items[i];

        if (!succession_check_format(copy->label, &copy->record, options, err) ||
            !check_commit_ts(copy, origin->commit_ts, err))
            return false;
        is_found = is_found || text_equal(copy->record.position, origin->copied_at);
    }
    return is_found || refuse_other_copy(copies, origin->copied_at, err);
}

/* NULL if none knows when it began. */
static const CopiedTable *find_oldest(const CopiedTables *copies)
{
    const CopiedTable *oldest = NULL;

    for (size_t i = 0; i < copies->count; i++) {
        const CopiedTable *copy = &copies->items[i];

        if (copy->record.began_ms > 0 &&
            (oldest == NULL || copy->record.began_ms < oldest->record.began_ms))
            oldest = copy;
    }
    return oldest;
}

/* What was deleted is known to be older than the copy only if a message after it is. */
static const PartitionPlace *find_shortfall(const TopicPlace *from, const TopicPlace *earliest,
                                            const TopicPlace *before_copy)
{
    for (size_t i = 0; i < from->partitions.count; i++) {
        const PartitionPlace *start = &from->partitions.items[i];
        int64_t last_older = place_find_partition(before_copy, start->partition)->offset;

        if (start->offset >= 0 &&
            (last_older < start->offset ||
             last_older <= place_find_partition(earliest, start->partition)->offset))
            return start;
    }
    return NULL;
}

static bool weigh_shortfall(const CopiedTable *copy, const char *topic, const PartitionPlace *start,
                            OnGap on_gap, Error *err)
{
    error_set(err, ERROR_DECISION,
              "the topic %s would be read from offset %" PRId64 " in partition %" PRId32
              ", and what came before may be newer than the copy of %s, which leaves a gap",
              topic, start->offset + 1, start->partition, copy->label);
    if (on_gap != ON_GAP_SKIP)
        return error_hint(err, "leave out --start-position. If the messages were deleted, and the "
                               "topic keeps each for longer than the copy is old, none is lost: "
                               "start once with --on-gap skip. Otherwise copy again");
    log_warn("%s; going on, as --on-gap skip says", err->message);
    return true;
}

bool succession_check_reach(const CopiedTables *copies, Fetcher *fetcher, const DealtTopic *topic,
                            const TopicPlace *from, OnGap on_gap, Error *err)
{
    const CopiedTable *oldest = find_oldest(copies);
    Places earliest = {0};
    Places before_copy = {0};

    if (oldest == NULL || extent_first_loss(from) == NULL)
        return true;
    bool ok = extent_find(fetcher, topic, 1, oldest->record.began_ms, &before_copy, err) &&
              extent_find(fetcher, topic, 1, TIME_EARLIEST, &earliest, err);
    const PartitionPlace *start =
        ok ? find_shortfall(from, earliest.items, before_copy.items) : NULL;

    ok = ok && (start == NULL || weigh_shortfall(oldest, topic->name, start, on_gap, err));
    places_free(&earliest);
    places_free(&before_copy);
    return ok;
}

bool succession_begin(Entry *entry, const StoredTable *stored, bool is_first_sight, Error *err)
{
    const char *cause = NULL;

    if (!follower_inherit(entry->follower, stored->copy, &cause, err))
        return false;
    if (stored->cause != NULL)
        cause = stored->cause;
    if (cause == NULL && !stored->copy->is_awaited && !is_first_sight)
        cause = "it was left out while its topic was read";
    entry->is_unheard = true;
    if (cause == NULL)
        return true;
    error_set(err, ERROR_DECISION, "%s cannot go on from its copy, as %s", entry->label, cause);
    return error_hint(err, "give the options that it was copied with; or " CURE_COPY_AGAIN,
                      entry->label);
}

static Verdict weigh_later_snapshot(const Entry *entry, OnGap on_gap, Error *err)
{
    error_set(err, ERROR_DECISION,
              "the messages of %s begin with a snapshot from after its copy, so the rows that were "
              "deleted in between would stay, which is a gap",
              entry->label);
    if (on_gap == ON_GAP_SKIP) {
        log_warn("%s; going on, as --on-gap skip says", err->message);
        return VERDICT_APPLY;
    }
    error_hint(err,
               "now that the connector runs, " CURE_COPY_AGAIN
               ". Copy its other tables too: one that was emptied shows no sign of this",
               entry->label);
    return VERDICT_STOP;
}

static Verdict refuse_doubt(const Entry *entry, Error *err)
{
    error_set(err, ERROR_DECISION,
              "%s has no key, and the message does not say whether its copy has that change",
              entry->label);
    error_hint(err,
               "have the connector send whole envelopes, or add source.lsn and source.txId, or "
               "source.gtid, source.file and source.pos, to add.fields. To apply it all the same, "
               "start with --on-gap skip");
    return VERDICT_HALT;
}

/* A snapshot would only double its rows. A tombstone names none. */
static Verdict judge_keyless(const Entry *entry, const Event *event, Side side, OnGap on_gap,
                             Error *err)
{
    if (side == SIDE_WITHIN || side == SIDE_LATER_SNAPSHOT || event->kind == EVENT_READ)
        return VERDICT_DROP;
    if (side == SIDE_UNKNOWN && event->kind != EVENT_TOMBSTONE && on_gap != ON_GAP_SKIP)
        return refuse_doubt(entry, err);
    return VERDICT_APPLY;
}

static Verdict judge_keyed(Entry *entry, const Event *event, Side side, EventAge *age)
{
    if (side == SIDE_WITHIN &&
        (event->kind == EVENT_READ || !follower_repeats_copy(entry->follower)))
        return VERDICT_DROP;
    if (side == SIDE_WITHIN)
        *age = AGE_OLDER;
    else if (side == SIDE_UNKNOWN && *age == AGE_NEWEST)
        *age = AGE_UNKNOWN;
    if (side == SIDE_UNKNOWN || side == SIDE_LATER_SNAPSHOT)
        follower_begin_repeating(entry->follower);
    return VERDICT_APPLY;
}

Verdict succession_judge(Entry *entry, const Event *event, OnGap on_gap, EventAge *age, Error *err)
{
    *age = event->age;
    /* It will be refused as a bad record. */
    if (UNLIKELY(follower_is_stray(entry->follower, event)))
        return VERDICT_APPLY;
    Side side = cutoff_side(entry->cutoff, event);
    bool is_first = entry->is_unheard;

    entry->is_unheard = false;
    if (LIKELY(side == SIDE_BEYOND))
        return VERDICT_APPLY;
    if (is_first && side == SIDE_LATER_SNAPSHOT &&
        weigh_later_snapshot(entry, on_gap, err) == VERDICT_STOP)
        return VERDICT_STOP;
    if (schema_has_key(&follower_version(entry->follower)->schema))
        return judge_keyed(entry, event, side, age);
    return judge_keyless(entry, event, side, on_gap, err);
}
