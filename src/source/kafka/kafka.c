/* The Kafka driver. A session has the topics that the group has dealt to this process, and ends
 * when they change. Offsets are read from the lake, and only shown to the group. */
#include "source/kafka/kafka.h"

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/mailbox.h"
#include "source/kafka/positions.h"
#include "source/kafka/replay.h"
#include "source/kafka/strands.h"

static const struct {
    DecoderMaker *make_decoder;
    const SequencerKind *sequencer;
    bool is_one_strand;
} formats[] = {
    [MESSAGES_DEBEZIUM] = {debezium_decoder_create, &debezium_sequencer, false},
    [MESSAGES_CANAL_JSON] = {canal_decoder_create, &canal_sequencer, true},
    [MESSAGES_JSON] = {records_decoder_create, &records_sequencer, false},
};

typedef struct {
    SourceMembership base;
    ClientOptions client;
    Origin origin;
    Group *group;
} Membership;

typedef struct {
    Source base;
    const SourceOptions *options;
    const Membership *membership;
    Arena arena;
    Deal deal;
    Deal share; /* our part of that */
    Fetcher *fetcher;
    Decoder *decoder;
    Registry registry;
    Places ahead; /* the positions of the tables that go on */
    Start start;
    char *origin;
    Strands *strands; /* NULL until the start */
} Kafka;

static bool accepts(const char *address)
{
    return text_starts_with(address, "kafka://");
}

static bool join(const SourceOptions *options, SourceMembership **out, Error *err)
{
    Membership *self = NEW(Membership);

    self->client =
        (ClientOptions){options->address, options->pipeline, options->topics, options->cancel};
    if (!client_check_options(&self->client, err) ||
        !origin_parse(options->topics, &self->origin, err) ||
        !group_join(&self->client, &self->group, err)) {
        free(self);
        return false;
    }
    *out = &self->base;
    return true;
}

static void quit(SourceMembership *membership)
{
    group_leave(((Membership *)membership)->group);
    free(membership);
}

static void close_source(Source *source)
{
    Kafka *self = (Kafka *)source;

    strands_free(self->strands);
    registry_free(&self->registry);
    if (self->decoder != NULL)
        self->decoder->free(self->decoder);
    fetcher_close(self->fetcher);
    start_free(&self->start);
    places_free(&self->ahead);
    free(self->origin);
    arena_free(&self->arena);
    free(self);
}

/* Returns the count of its partitions. */
static size_t take_share(Kafka *self)
{
    DealtTopic *topics = ARENA_ARRAY(&self->arena, DealtTopic, self->deal.count);
    size_t partition_count = 0;

    self->share = (Deal){.topics = topics};
    for (size_t i = 0; i < self->deal.count; i++) {
        if (self->deal.topics[i].is_ours) {
            topics[self->share.count++] = self->deal.topics[i];
            partition_count += (size_t)self->deal.topics[i].partition_count;
        }
    }
    if (self->deal.member_count > 1)
        log_info("this process has %zu of the %zu topics, which %zu processes share",
                 self->share.count, self->deal.count, self->deal.member_count);
    return partition_count;
}

static bool open_source(const SourceOptions *options, Source **out, Error *err)
{
    Kafka *self = NEW(Kafka);
    const Membership *membership = (const Membership *)options->membership;

    *self = (Kafka){.options = options, .membership = membership, .registry.options = options};
    if (!formats[options->topics->format].make_decoder(options->topics, options->cancel,
                                                       &self->decoder, err) ||
        !group_await_deal(membership->group, &self->arena, &self->deal, err) ||
        !fetcher_open(&membership->client, options->memory_bytes / 2, take_share(self),
                      &self->fetcher, err)) {
        close_source(&self->base);
        return false;
    }
    self->base.identity =
        arena_printf(&self->arena, "kafka cluster %s", fetcher_cluster(self->fetcher));
    *out = &self->base;
    return true;
}

static bool has_peers(const Source *source)
{
    return ((const Kafka *)source)->deal.member_count > 1;
}

static bool is_redealt(const Source *source)
{
    const Kafka *self = (const Kafka *)source;

    return !group_deal_stands(self->membership->group, self->deal.number);
}

static bool continues(const Source *source, const char *identity, const char *position)
{
    return text_equal(identity, source->identity) &&
           (position == NULL || position_is_valid(position));
}

static const char *topic_of(const Kafka *self, const SourceTable *table)
{
    return self->registry.tables.items[table->index]->address.topic;
}

static bool is_topic(const void *name, const char *topic)
{
    return text_equal(name, topic);
}

static bool is_in_deal(const void *deal, const char *topic)
{
    return deal_find(deal, topic) != NULL;
}

static char *part(const Source *source, const SourceTable *table, const char *position)
{
    const Kafka *self = (const Kafka *)source;
    Places places = {0};

    if (table != NULL)
        position_pick(position, is_topic, topic_of(self, table), true, &places);
    else
        position_pick(position, is_in_deal, &self->share, true, &places);
    char *text = places.count > 0 ? places_format(&places) : NULL;

    places_free(&places);
    return text;
}

typedef struct {
    const Deal *share;
    const DealtTopic *topic;
} Unit;

static bool is_of_unit(const void *context, const char *topic)
{
    const Unit *unit = context;
    const DealtTopic *other = deal_find(unit->share, topic);

    return other == unit->topic || (unit->topic->transactions != NULL && other != NULL &&
                                    text_equal(unit->topic->transactions, other->transactions));
}

/* Until its tables are rebuilt, a topic that was made anew keeps the place that the lake has. */
static char *hold_back(const Source *source, const SourceTable *table, const char *position,
                       const char *earlier)
{
    const Kafka *self = (const Kafka *)source;
    Unit unit = {&self->share, deal_find(&self->share, topic_of(self, table))};
    Places places = {0};

    position_pick(position, is_of_unit, &unit, false, &places);
    if (!strands_are_renewing(self->strands, unit.topic->name))
        position_pick(earlier, is_of_unit, &unit, true, &places);
    char *text = places_format(&places);

    places_free(&places);
    return text;
}

static const char *origin(const Source *source)
{
    return ((const Kafka *)source)->origin;
}

static size_t count_tables(const Source *source)
{
    return ((const Kafka *)source)->registry.tables.count;
}

static const SourceTable *get_table(const Source *source, size_t table)
{
    return follower_version(((const Kafka *)source)->registry.tables.items[table]->follower);
}

/* NULL unless it is of our share. */
static Entry *entry_for(Kafka *self, SourceDescription description)
{
    TableAddress at;

    if (!follower_read_address(description, &self->arena, &at))
        return NULL;
    if (deal_find(&self->deal, at.topic) == NULL)
        log_warn("%s.%s is not kept current, as its topic %s is gone, or not among --topics",
                 at.space, at.name, at.topic);
    if (deal_find(&self->share, at.topic) == NULL)
        return NULL;
    Slice space = slice_of_text(at.space);
    Slice name = slice_of_text(at.name);
    Entry *entry = registry_find(&self->registry, space, name);

    return entry != NULL ? entry : registry_add(&self->registry, space, name, at.topic);
}

/* Its columns are there for the checks of the options, and for a replay where the lake's are of no
 * more use. What is wrong with them shows again as it resumes. */
static bool recall(Source *source, SourceDescription description)
{
    Kafka *self = (Kafka *)source;
    Entry *entry = entry_for(self, description);
    const char *cause;
    Error err;

    if (entry == NULL || !entry->is_selected || entry->follower != NULL)
        return entry != NULL;
    registry_enlist(&self->registry, entry);
    if (!follower_restore(entry->follower, description, &cause, &err))
        log_error(LOG_DEBUG, &err);
    return true;
}

static bool add_former(Source *source, SourceDescription description, bool *is_added, Error *err)
{
    Kafka *self = (Kafka *)source;
    Entry *entry = entry_for(self, description);

    (void)err;
    *is_added = entry != NULL && entry->follower == NULL;
    if (*is_added)
        registry_enlist(&self->registry, entry);
    return true;
}

static bool check_table(const Source *source, size_t table, bool needs_copy, Error *err)
{
    const Kafka *self = (const Kafka *)source;
    const Entry *entry = self->registry.tables.items[table];
    Places earliest = {0};
    bool ok =
        !needs_copy || (replay_find_start(self->fetcher, &self->share, entry, &earliest, err) &&
                        replay_check(entry, earliest.items, err));

    places_free(&earliest);
    return ok;
}

static bool restore_tables(Kafka *self, const Resumption *from, Error *err)
{
    for (size_t i = 0; i < self->registry.tables.count; i++) {
        Entry *entry = self->registry.tables.items[i];

        if (entry->is_selected &&
            !registry_restore(&self->registry, entry, &from->tables[i], false, err))
            return false;
        if (entry->known_until != NULL)
            CHECK(places_parse(entry->known_until, &self->ahead));
    }
    return true;
}

static bool find_start(Kafka *self, const char *position, Error *err)
{
    const Origin *given = &self->membership->origin;
    Places stored = {0};
    StartQuestion question = {.fetcher = self->fetcher,
                              .share = &self->share,
                              .origin = given,
                              .stored = &stored,
                              .ahead = &self->ahead,
                              .is_first = position == NULL,
                              .on_gap = self->options->on_gap,
                              .cancel = self->options->cancel};

    CHECK(position == NULL || places_parse(position, &stored));
    bool ok = (position != NULL || origin_find(given, self->fetcher, &self->deal, &stored, err)) &&
              start_find(&question, &self->start, err);

    self->origin = places_format(&stored);
    places_free(&stored);
    return ok;
}

static bool is_outdated(const Kafka *self, const Entry *entry)
{
    const char *topic = entry->address.topic;
    Places own = {0};

    if (entry->status != TABLE_FOLLOWS || self->options->on_gap == ON_GAP_SKIP ||
        places_find(&self->start.renewed, topic) == NULL)
        return false;
    CHECK(entry->known_until == NULL || places_parse(entry->known_until, &own));
    bool is_so =
        places_require(&own, topic)->generation < places_find(&self->start.from, topic)->generation;

    places_free(&own);
    return is_so;
}

/* A replay that cannot be is refused here, while its table can still go on as it was. */
static bool resume(Source *source, const Resumption *from, Error *err)
{
    Kafka *self = (Kafka *)source;

    if (!restore_tables(self, from, err) || !find_start(self, from->position, err))
        return false;
    for (size_t i = 0; i < self->registry.tables.count; i++) {
        Entry *entry = self->registry.tables.items[i];

        if (is_outdated(self, entry)) {
            entry->status = TABLE_IS_HALTED;
            entry->wants_replay = true;
            entry->cause = "its topic was made anew";
        }
        if (entry->wants_replay && !check_table(source, i, true, err))
            return error_wrap(err, "%s needs a replay, as %s", entry->label, entry->cause);
    }
    return true;
}

static bool start(Source *source, SourceFootprint *footprint, char **now, Error *err)
{
    Kafka *self = (Kafka *)source;
    MessageFormat format = self->options->topics->format;

    (void)footprint;
    (void)err;
    self->strands = strands_create(&(StrandsOptions){.registry = &self->registry,
                                                     .group = self->membership->group,
                                                     .share = &self->share,
                                                     .fetcher = self->fetcher,
                                                     .decoder = self->decoder,
                                                     .kind = formats[format].sequencer,
                                                     .is_one_strand = formats[format].is_one_strand,
                                                     .start = &self->start,
                                                     .ahead = &self->ahead});
    *now = places_format(&self->start.ends);
    return true;
}

static Strands *strands_of(const Source *source)
{
    return ((const Kafka *)source)->strands;
}

static bool has_caught_up(const Source *source)
{
    return strands_have_caught_up(strands_of(source));
}

static bool read_changes(Source *source, const ChangeSink *sink, const ReadLimits *limits,
                         bool *received, Error *err)
{
    if (is_redealt(source))
        return error_set(err, ERROR_RETRY, "the topics have been dealt anew");
    return strands_read(strands_of(source), sink, limits, received, err);
}

static const char *position(const Source *source)
{
    return strands_position(strands_of(source));
}

static bool in_transaction(const Source *source)
{
    return strands_in_transaction(strands_of(source));
}

static const char *evidence(Source *source)
{
    (void)source;
    return ""; /* the position has its own witnesses */
}

static bool check(Source *source, const ChangeSink *sink, bool will_commit, Error *err)
{
    (void)will_commit;
    return strands_check(strands_of(source), sink, err);
}

static bool wants_check(const Source *source)
{
    return strands_want_check(strands_of(source));
}

static void copy_anew(Source *source, size_t table, const char *cause)
{
    Kafka *self = (Kafka *)source;
    Entry *entry = self->registry.tables.items[table];

    if (entry->status == TABLE_HAS_ENDED || entry->status == TABLE_REPLAYS)
        return;
    entry->wants_replay = true;
    entry->cause = arena_text(&self->arena, cause);
    strands_stir(self->strands);
}

static void acknowledge(Source *source, const char *durable)
{
    Places places = {0};

    CHECK(places_parse(durable, &places));
    group_commit(((Kafka *)source)->membership->group, &places);
    places_free(&places);
}

static void take_messages(Source *source, MessageHandler *handle, void *context)
{
    mailbox_take(((Kafka *)source)->membership->group, handle, context);
}

static const SharingDriver sharing = {
    .join = join,
    .quit = quit,
    .has_peers = has_peers,
    .is_redealt = is_redealt,
    .part = part,
    .hold_back = hold_back,
    .origin = origin,
};

const SourceDriver kafka_driver = {
    .line = &mailbox_line,
    .sharing = &sharing,
    .accepts = accepts,
    .open = open_source,
    .close = close_source,
    .continues = continues,
    .is_position = position_is_valid,
    .covers = places_cover,
    .merge = position_merge,
    .distance = position_distance,
    .table_count = count_tables,
    .table = get_table,
    .recall = recall,
    .add_former = add_former,
    .resume = resume,
    .check_table = check_table,
    .start = start,
    .has_caught_up = has_caught_up,
    .read = read_changes,
    .position = position,
    .in_transaction = in_transaction,
    .evidence = evidence,
    .check = check,
    .wants_check = wants_check,
    .copy_anew = copy_anew,
    .acknowledge = acknowledge,
    .take_messages = take_messages,
};
