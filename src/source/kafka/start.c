#include "source/kafka/start.h"

#include <inttypes.h>

#include "base/log.h"

static bool is_within(const TopicPlace *place, const TopicPlace *ends)
{
    for (size_t i = 0; i < place->partitions.count; i++) {
        const PartitionPlace *at = &place->partitions.items[i];
        const PartitionPlace *end = place_find_partition(ends, at->partition);

        if (end == NULL || at->offset > end->offset)
            return false;
    }
    return true;
}

static void begin_topic(const StartQuestion *question, const TopicPlace *earliest, Start *start)
{
    places_add(&start->from, earliest);
    places_find(&start->from, earliest->topic)->commit_ts = question->origin->commit_ts;
}

static void warn_of_late_start(const TopicPlace *earliest)
{
    const PartitionPlace *loss = extent_first_loss(earliest);

    if (loss != NULL)
        log_warn("the topic %s is new to the pipeline, and begins at offset %" PRId64
                 " in partition %" PRId32 ": its tables lack what came before",
                 earliest->topic, loss->offset + 1, loss->partition);
}

static void note_loss(Start *start, const TopicPlace *place, const PartitionPlace *reached,
                      const Error *gap)
{
    Buffer mark = {0};

    place_mark_offset(place, reached->partition, MAX_OF(reached->offset, 0), &mark);
    LIST_PUSH(&start->losses, (Loss){arena_text(&start->arena, buffer_text(&mark)),
                                     arena_text(&start->arena, gap->message)});
    log_warn("%s; going on, as --on-gap skip says", gap->message);
    buffer_free(&mark);
}

/* A table that is of a later generation shows that an earlier session has decided this. */
static bool renew_topic(const StartQuestion *question, const TopicPlace *earliest, Start *start,
                        Error *err)
{
    const TopicPlace *stored = places_find(question->stored, earliest->topic);
    const TopicPlace *ahead = places_find(question->ahead, earliest->topic);
    uint32_t generation = MAX_OF(stored->generation + 1, ahead != NULL ? ahead->generation : 0);
    bool is_decided = ahead != NULL && ahead->generation == generation;
    TopicPlace fresh = *earliest;

    error_set(err, ERROR_DECISION,
              "the topic %s no longer has the messages that were read from it: it was made anew, "
              "or the brokers have lost its end, which leaves a gap",
              earliest->topic);
    if (!is_decided && question->on_gap == ON_GAP_FAIL)
        return error_hint(err, "if it now has each table from the start, run walberg resync --all "
                               "or start with --on-gap copy; to keep the rows that are there and "
                               "read it from its start, start with --on-gap skip");
    fresh.generation = generation;
    places_add(&start->from, &fresh);
    if (question->on_gap == ON_GAP_SKIP)
        note_loss(start, &fresh, &fresh.partitions.items[0], err);
    return true;
}

/* A partition that was added since has been read up to nothing. */
static bool pass_losses(const StartQuestion *question, const TopicPlace *earliest, Start *start,
                        Error *err)
{
    TopicPlace *place = places_find(&start->from, earliest->topic);

    for (size_t i = 0; i < earliest->partitions.count; i++) {
        const PartitionPlace *first = &earliest->partitions.items[i];
        PartitionPlace *at = place_require_partition(place, first->partition);

        if (at->offset >= first->offset)
            continue;
        error_set(err, ERROR_DECISION,
                  "offsets %" PRId64 " to %" PRId64 " of the topic %s, partition %" PRId32
                  ", were deleted before they were read, which leaves a gap",
                  at->offset + 1, first->offset, place->topic, at->partition);
        if (question->on_gap != ON_GAP_SKIP)
            return error_hint(err, "raise the topic's retention. Then either make the topic anew, "
                                   "have its producer send a snapshot, and start with --on-gap "
                                   "copy; or go on without those changes, with --on-gap skip");
        at->offset = first->offset;
        at->witness = 0;
        note_loss(start, place, at, err);
    }
    return true;
}

static void take_stored(const StartQuestion *question, const Places *earliest, Start *start)
{
    for (size_t i = 0; i < earliest->count; i++) {
        const char *topic = earliest->items[i].topic;
        const TopicPlace *stored = places_find(question->stored, topic);
        const TopicPlace *ahead = places_find(question->ahead, topic);

        if (stored == NULL)
            continue;
        if ((ahead != NULL && ahead->generation > stored->generation) ||
            !is_within(stored, places_find(&start->ends, topic)))
            (void)places_require(&start->renewed, topic);
        else
            places_add(&start->from, stored);
    }
}

static bool settle_topic(const StartQuestion *question, const TopicPlace *earliest, Start *start,
                         Error *err)
{
    bool is_new = places_find(question->stored, earliest->topic) == NULL;
    bool ok = true;

    if (is_new || (question->is_first && question->origin->is_default))
        warn_of_late_start(earliest);
    if (is_new)
        begin_topic(question, earliest, start);
    else if (places_find(&start->renewed, earliest->topic) != NULL)
        ok = renew_topic(question, earliest, start, err);
    else
        ok = pass_losses(question, earliest, start, err);
    if (ok)
        places_find(&start->ends, earliest->topic)->generation =
            places_find(&start->from, earliest->topic)->generation;
    return ok;
}

bool start_find(const StartQuestion *question, Start *out, Error *err)
{
    const Deal *share = question->share;
    Fetcher *fetcher = question->fetcher;
    Places earliest = {0};
    bool ok = extent_find(fetcher, share->topics, share->count, TIME_EARLIEST, &earliest, err) &&
              extent_find(fetcher, share->topics, share->count, TIME_LATEST, &out->ends, err);

    if (ok)
        take_stored(question, &earliest, out);
    ok = ok && extent_find_strangers(fetcher, &out->from, &earliest, question->cancel,
                                     &out->renewed, err);
    for (size_t i = 0; ok && i < earliest.count; i++)
        ok = settle_topic(question, &earliest.items[i], out, err);
    places_free(&earliest);
    return ok;
}

void start_free(Start *start)
{
    places_free(&start->from);
    places_free(&start->ends);
    places_free(&start->renewed);
    free(start->losses.items);
    arena_free(&start->arena);
    *start = (Start){0};
}
