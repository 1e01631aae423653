#include "source/kafka/extent.h"

#include "base/clock.h"

enum {
    POLL_MS = 100,
    WITNESS_WAIT_MS_MAX = 30000,
};

static int by_name(const void *name, const void *topic)
{
    return strcmp(name, ((const DealtTopic *)topic)->name);
}

const DealtTopic *deal_find(const Deal *deal, const char *topic)
{
    if (deal->count == 0)
        return NULL;
    return bsearch(topic, deal->topics, deal->count, sizeof(DealtTopic), by_name);
}

bool extent_find(Fetcher *fetcher, const DealtTopic *topics, size_t count, int64_t time_ms,
                 Places *out, Error *err)
{
    LIST(OffsetQuestion) questions = {0};

    for (size_t i = 0; i < count; i++)
        for (int32_t partition = 0; partition < topics[i].partition_count; partition++)
            LIST_PUSH(&questions, (OffsetQuestion){topics[i].name, partition, 0});
    bool ok = questions.count == 0 ||
              fetcher_find_offsets(fetcher, time_ms, questions.items, questions.count, err);

    for (size_t i = 0; ok && i < questions.count; i++) {
        const OffsetQuestion *question = &questions.items[i];

        place_require_partition(places_require(out, question->topic), question->partition)->offset =
            question->offset - 1;
    }
    free(questions.items);
    return ok;
}

bool extent_has(const TopicPlace *ends, const TopicPlace *place)
{
    for (size_t i = 0; i < place->partitions.count; i++) {
        const PartitionPlace *at = &place->partitions.items[i];
        const PartitionPlace *end = place_find_partition(ends, at->partition);

        if (end == NULL || at->offset > end->offset)
            return false;
    }
    return true;
}

const PartitionPlace *extent_first_loss(const TopicPlace *earliest)
{
    for (size_t i = 0; i < earliest->partitions.count; i++)
        if (earliest->partitions.items[i].offset >= 0)
            return &earliest->partitions.items[i];
    return NULL;
}

typedef struct {
    const char *topic;
    const PartitionPlace *place;
    Cursor *cursor;
} Witness;

typedef LIST(Witness) Witnesses;

static Witnesses call_witnesses(Fetcher *fetcher, const Places *places, const Places *earliest)
{
    Witnesses witnesses = {0};

    for (size_t t = 0; t < places->count; t++) {
        const TopicPlace *topic = &places->items[t];

        for (size_t i = 0; i < topic->partitions.count; i++) {
            const PartitionPlace *place = &topic->partitions.items[i];
            const PartitionPlace *first =
                place_find_partition(places_find(earliest, topic->topic), place->partition);

            if (place->witness != 0 && place->offset > first->offset)
                LIST_PUSH(&witnesses, (Witness){topic->topic, place,
                                                cursor_open(fetcher, topic->topic, place->partition,
                                                            place->offset)});
        }
    }
    return witnesses;
}

/* One that compaction has removed says nothing. */
static void hear_witnesses(Witnesses *witnesses, Places *strangers)
{
    size_t kept = 0;

    for (size_t i = 0; i < witnesses->count; i++) {
        Witness witness = witnesses->items[i];
        const Message *message = cursor_peek(witness.cursor);

        if (message == NULL && !cursor_is_at_end(witness.cursor)) {
            witnesses->items[kept++] = witness;
            continue;
        }
        if (message != NULL && message->offset == witness.place->offset &&
            message->timestamp_ms != witness.place->witness)
            (void)places_require(strangers, witness.topic);
        cursor_close(witness.cursor);
    }
    witnesses->count = kept;
}

bool extent_find_strangers(Fetcher *fetcher, const Places *places, const Places *earliest,
                           const Flag *cancel, Places *out, Error *err)
{
    Witnesses witnesses = call_witnesses(fetcher, places, earliest);
    int64_t deadline_ms = clock_monotonic_ms() + WITNESS_WAIT_MS_MAX;
    bool ok = true;

    while (ok && witnesses.count > 0) {
        if (cancel != NULL && flag_is_raised(cancel))
            ok = error_set(err, ERROR_CANCELLED, "cancelled");
        else if (clock_monotonic_ms() > deadline_ms)
            ok = error_set(err, ERROR_RETRY, "the brokers send nothing of the topic %s",
                           witnesses.items[0].topic);
        else
            ok = fetcher_poll(fetcher, POLL_MS, cancel, err);
        hear_witnesses(&witnesses, out);
    }
    for (size_t i = 0; i < witnesses.count; i++)
        cursor_close(witnesses.items[i].cursor);
    free(witnesses.items);
    if (!ok && err->kind == ERROR_GAP)
        err->kind = ERROR_RETRY; /* retention has just moved on */
    return ok;
}
