#include "source/kafka/start.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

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

/* What the lake has read of a topic, in its position or in any table. */
static TopicPlace find_reach(const StartQuestion *question, const TopicPlace *stored)
{
    const TopicPlace *ahead = places_find(question->ahead, stored->topic);
    TopicPlace reach = {.topic = text_copy(stored->topic)};

    place_merge(&reach, stored);
    if (ahead != NULL)
        place_merge(&reach, ahead);
    return reach;
}

/* A commit timestamp is the database's, and so still says what the rows that are kept hold. */
static bool renew_topic(const StartQuestion *question, const TopicPlace *earliest,
                        const TopicPlace *stored, uint32_t generation, Start *start, Error *err)
{
    TopicPlace fresh = *earliest;

    error_set(err, ERROR_DECISION,
              "the topic %s no longer has the messages that were read from it: it was made anew, "
              "or the brokers have lost its end, which leaves a gap",
              earliest->topic);
    if (question->on_gap == ON_GAP_FAIL)
        return error_hint(err, "if it now has each table from the start, run walberg resync --all "
                               "or start with --on-gap copy; to keep the rows that are there and "
                               "read it from its start, start with --on-gap skip");
    fresh.generation = generation;
    fresh.commit_ts = question->on_gap == ON_GAP_SKIP ? stored->commit_ts : 0;
    places_add(&start->from, &fresh);
    (void)places_require(&start->renewed, fresh.topic);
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

/* Adds the topics that do not have what the lake has read of them. */
static bool find_strangers(const StartQuestion *question, const Places *earliest, Start *start,
                           Error *err)
{
    Places reached = {0};

    for (size_t i = 0; i < earliest->count; i++) {
        const TopicPlace *stored = places_find(question->stored, earliest->items[i].topic);

        if (stored == NULL)
            continue;
        TopicPlace reach = find_reach(question, stored);

        if (extent_has(places_find(&start->ends, reach.topic), &reach))
            places_add(&reached, &reach);
        else
            (void)places_require(&start->renewed, reach.topic);
        place_free(&reach);
    }
    bool ok = extent_find_strangers(question->fetcher, &reached, earliest, question->cancel,
                                    &start->renewed, err);

    places_free(&reached);
    return ok;
}

/* A table of a later generation is from a session that ended halfway through a renewal. Whether
 * that kept the rows or rebuilt them is not known, so --on-gap must say it again. */
static bool resume_topic(const StartQuestion *question, const TopicPlace *earliest,
                         const TopicPlace *stored, Start *start, Error *err)
{
    TopicPlace reach = find_reach(question, stored);
    uint32_t generation = reach.generation + (places_find(&start->renewed, stored->topic) != NULL);

    place_free(&reach);
    if (generation > stored->generation)
        return renew_topic(question, earliest, stored, generation, start, err);
    places_add(&start->from, stored);
    return pass_losses(question, earliest, start, err);
}

static bool settle_topic(const StartQuestion *question, const TopicPlace *earliest, Start *start,
                         Error *err)
{
    const TopicPlace *stored = places_find(question->stored, earliest->topic);

    if (stored == NULL || (question->is_first && question->origin->is_default))
        warn_of_late_start(earliest);
    if (stored == NULL)
        begin_topic(question, earliest, start);
    else if (!resume_topic(question, earliest, stored, start, err))
        return false;
    places_find(&start->ends, earliest->topic)->generation =
        places_find(&start->from, earliest->topic)->generation;
    return true;
}

bool start_find(const StartQuestion *question, Start *out, Error *err)
{
    const Deal *share = question->share;
    Fetcher *fetcher = question->fetcher;
    Places earliest = {0};
    bool ok = extent_find(fetcher, share->topics, share->count, TIME_EARLIEST, &earliest, err) &&
              extent_find(fetcher, share->topics, share->count, TIME_LATEST, &out->ends, err) &&
              find_strangers(question, &earliest, out, err);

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
