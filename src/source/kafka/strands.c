#include "source/kafka/strands.h"

#include "base/text.h"
#include "source/kafka/replay.h"

enum {
    MESSAGES_A_READ = 2048,
    WAIT_MS_MAX = 100, /* sequencers time what they hold back */
};

typedef struct {
    const char *transactions;
    Places topics; /* where its sequencer began, unless that is rewound */
    SequencerOptions options;
    Sequencer *sequencer;
    bool has_caught_up;

    Places rewound; /* where the sequencer began for a replay; else empty */
    Places goal;    /* the topics with tables that replay, and where that ends */
} Strand;

struct Strands {
    StrandsOptions options;
    Delivery delivery;
    LIST(Strand *) list;
    size_t turn; /* only this one can be in a transaction */
    Places position;
    char *position_text;
    bool has_begun; /* the first check has been */
};

static bool is_rewound(const Strand *strand)
{
    return strand->rewound.count > 0;
}

static void stop_sequencer(Strand *strand)
{
    if (strand->sequencer != NULL)
        strand->sequencer->kind->free(strand->sequencer);
    strand->sequencer = NULL;
}

static void start_sequencer(Strands *strands, Strand *strand)
{
    static const Places nowhere = {0};
    const SourceOptions *source = strands->options.registry->options;
    bool replays = is_rewound(strand);

    for (size_t i = 0; i < strand->topics.count; i++)
        place_merge(&strand->topics.items[i],
                    places_find(&strands->position, strand->topics.items[i].topic));
    strand->options = (SequencerOptions){
        .options = source->topics,
        .fetcher = strands->options.fetcher,
        .decoder = strands->options.decoder,
        .outlet = delivery_outlet(&strands->delivery),
        .from = replays ? &strand->rewound : &strand->topics,
        .until = replays ? &strand->goal : NULL,
        .ahead = replays ? &nowhere : strands->options.ahead,
        .transactions = replays ? NULL : strand->transactions,
        .memory_bytes = source->memory_bytes / 2 / strands->list.count,
        .cache_folder = source->cache_folder,
    };
    strand->sequencer = strands->options.kind->create(&strand->options);
}

static Strand *strand_for(Strands *strands, const DealtTopic *topic)
{
    for (size_t i = 0; i < strands->list.count; i++) {
        Strand *strand = strands->list.items[i];

        if (strands->options.is_one_strand ||
            (topic->transactions != NULL && text_equal(topic->transactions, strand->transactions)))
            return strand;
    }
    Strand *strand = NEW(Strand);

    strand->transactions = topic->transactions;
    LIST_PUSH(&strands->list, strand);
    return strand;
}

Strands *strands_create(const StrandsOptions *options)
{
    Strands *strands = NEW(Strands);
    const Deal *share = options->share;

    strands->options = *options;
    strands->delivery = (Delivery){.registry = options->registry,
                                   .group = options->group,
                                   .position = &strands->position,
                                   .wants_check = true};
    for (size_t i = 0; i < share->count; i++) {
        const TopicPlace *from = places_find(&options->start->from, share->topics[i].name);

        places_add(&strands->position, from);
        places_add(&strand_for(strands, &share->topics[i])->topics, from);
    }
    for (size_t i = 0; i < strands->list.count; i++)
        start_sequencer(strands, strands->list.items[i]);
    strands->position_text = places_format(&strands->position);
    return strands;
}

void strands_free(Strands *strands)
{
    if (strands == NULL)
        return;
    for (size_t i = 0; i < strands->list.count; i++) {
        Strand *strand = strands->list.items[i];

        stop_sequencer(strand);
        places_free(&strand->topics);
        places_free(&strand->rewound);
        places_free(&strand->goal);
        free(strand);
    }
    delivery_free(&strands->delivery);
    places_free(&strands->position);
    free(strands->position_text);
    free(strands->list.items);
    free(strands);
}

static bool is_in_transaction(const Strand *strand)
{
    return strand->sequencer->kind->in_transaction(strand->sequencer);
}

bool strands_in_transaction(const Strands *strands)
{
    return strands->list.count > 0 && is_in_transaction(strands->list.items[strands->turn]);
}

static bool has_reached(const Strand *strand, const Places *places)
{
    return strand->sequencer->kind->has_reached(strand->sequencer, places);
}

static void take_stock(Strands *strands, Strand *strand)
{
    strands->delivery.wants_check |= strand->goal.count > 0 && has_reached(strand, &strand->goal);
    if (is_rewound(strand))
        return;
    strand->sequencer->kind->report(strand->sequencer, &strands->position);
    strand->has_caught_up =
        strand->has_caught_up || has_reached(strand, &strands->options.start->ends);
}

/* A strand that has had a whole read's worth makes way for the next. */
static bool take_turns(Strands *strands, bool stop_at_commit, size_t *budget, Error *err)
{
    for (size_t left = strands->list.count; left > 0 && *budget > 0; left--) {
        Strand *strand = strands->list.items[strands->turn];
        bool stops = stop_at_commit && is_in_transaction(strand);

        strands->delivery.is_rewound = is_rewound(strand);
        bool ok = strand->sequencer->kind->step(strand->sequencer, budget, stops, err);

        if (is_in_transaction(strand))
            return ok;
        take_stock(strands, strand);
        strands->turn = (strands->turn + 1) % strands->list.count;
        if (!ok || stops)
            return ok;
    }
    return true;
}

bool strands_read(Strands *strands, const ChangeSink *sink, const ReadLimits *limits,
                  bool *received, Error *err)
{
    size_t budget = MESSAGES_A_READ;

    strands->delivery.sink = sink;
    bool ok = fetcher_poll(strands->options.fetcher, MIN_OF(limits->timeout_ms, WAIT_MS_MAX),
                           limits->wake, err) &&
              take_turns(strands, limits->stop_at_commit, &budget, err);

    *received = budget < MESSAGES_A_READ;
    free(strands->position_text);
    strands->position_text = places_format(&strands->position);
    if (!ok && err->kind == ERROR_GAP)
        err->kind = ERROR_RETRY; /* the next start says what is lost */
    return ok;
}

static Strand *strand_of(const Strands *strands, const char *topic)
{
    size_t i = 0;

    while (places_find(&strands->list.items[i]->topics, topic) == NULL)
        i++;
    return strands->list.items[i];
}

/* Tables that were rebuilt only up to a backlog would replace newer ones, so they go on with the
 * strand, up to the ends. */
static void stop_rewinding(Strands *strands, Strand *strand)
{
    const Places *ends = &strands->options.start->ends;

    stop_sequencer(strand);
    places_free(&strand->rewound);
    for (size_t i = 0; i < strand->goal.count; i++)
        place_merge(&strand->goal.items[i], places_find(ends, strand->goal.items[i].topic));
    start_sequencer(strands, strand);
}

static void end_replays(Strands *strands, Strand *strand, const ChangeSink *sink)
{
    if (strand->goal.count == 0 || !has_reached(strand, &strand->goal))
        return;
    if (is_rewound(strand))
        stop_rewinding(strands, strand);
    if (!strand->has_caught_up && !has_reached(strand, &strand->goal))
        return;
    for (size_t i = 0; i < strand->goal.count; i++)
        replay_end(strands->options.registry,
                   places_find(&strands->position, strand->goal.items[i].topic), sink);
    places_free(&strand->goal);
}

/* A topic that was made anew is about to be read from its start anyway. */
static bool begin_replays(Strands *strands, const Entry *entry, const ChangeSink *sink, Error *err)
{
    const StrandsOptions *options = &strands->options;
    const char *topic = entry->address.topic;
    const TopicPlace *reached = places_find(&strands->position, topic);
    bool is_renewed = !strands->has_begun && places_find(&options->start->renewed, topic) != NULL;
    Strand *strand = strand_of(strands, topic);
    Places earliest = {0};

    if (is_rewound(strand) || (strand->goal.count > 0 && !is_renewed))
        return true;
    bool ok = replay_find_start(options->fetcher, options->share, entry, &earliest, err);

    if (ok && replay_begin(options->registry, earliest.items, reached, sink)) {
        places_add(&strand->goal, is_renewed ? places_find(&options->start->ends, topic) : reached);
        earliest.items->generation = reached->generation;
        if (!is_renewed) {
            stop_sequencer(strand);
            places_add(&strand->rewound, earliest.items);
            start_sequencer(strands, strand);
        }
    }
    places_free(&earliest);
    return ok;
}

static void begin(Strands *strands, const ChangeSink *sink)
{
    const Registry *registry = strands->options.registry;
    const Start *start = strands->options.start;

    for (size_t i = 0; i < registry->tables.count; i++) {
        Entry *entry = registry->tables.items[i];
        char *position = place_format(places_find(&strands->position, entry->address.topic));

        entry_tell(entry, position, sink);
        free(position);
    }
    for (size_t i = 0; i < start->losses.count; i++)
        sink->on_reject(sink->context, &(Reject){.position = start->losses.items[i].mark,
                                                 .reason = start->losses.items[i].what});
}

bool strands_check(Strands *strands, const ChangeSink *sink, Error *err)
{
    const Registry *registry = strands->options.registry;
    bool ok = true;

    if (!strands_want_check(strands))
        return true;
    strands->delivery.wants_check = false;
    if (!strands->has_begun)
        begin(strands, sink);
    for (size_t i = 0; i < strands->list.count; i++)
        end_replays(strands, strands->list.items[i], sink);
    for (size_t i = 0; ok && i < registry->tables.count; i++)
        if (replay_is_ready(registry->tables.items[i]))
            ok = begin_replays(strands, registry->tables.items[i], sink, err);
    strands->has_begun = true;
    return ok;
}

bool strands_want_check(const Strands *strands)
{
    return strands->delivery.wants_check && !strands_in_transaction(strands);
}

void strands_stir(Strands *strands)
{
    strands->delivery.wants_check = true;
}

const char *strands_position(const Strands *strands)
{
    return strands->position_text;
}

bool strands_have_caught_up(const Strands *strands)
{
    for (size_t i = 0; i < strands->list.count; i++)
        if (!strands->list.items[i]->has_caught_up)
            return false;
    return true;
}
