/* The Kafka driver. A session has the topics that the group has dealt to this process, and ends
 * when they change. Offsets are read from the lake, and only shown to the group. */
#include "source/kafka/kafka.h"

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/mailbox.h"
#include "source/kafka/positions.h"
#include "source/kafka/state.h"

static const struct {
    DecoderMaker *make_decoder;
    const SequencerKind *sequencer;
    bool is_one_strand;
} formats[] = {
    [MESSAGES_DEBEZIUM] = {debezium_decoder_create, &debezium_sequencer, false},
    [MESSAGES_CANAL_JSON] = {canal_decoder_create, &canal_sequencer, true},
    [MESSAGES_JSON] = {records_decoder_create, &records_sequencer, false},
};

static bool accepts(const char *address)
{
    return text_starts_with(address, "kafka://");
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

static bool continues(const Source *source, const char *identity, const char *position)
{
    return text_equal(identity, source->identity) &&
           (position == NULL || position_is_valid(position));
}

static size_t count_tables(const Source *source)
{
    return ((const Kafka *)source)->registry.tables.count;
}

static const SourceTable *get_table(const Source *source, size_t table)
{
    return follower_version(((const Kafka *)source)->registry.tables.items[table]->follower);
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
    if (source_is_redealt(source))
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

const SourceDriver kafka_driver = {
    .line = &mailbox_line,
    .sharing = &kafka_sharing,
    .accepts = accepts,
    .open = open_source,
    .close = close_source,
    .continues = continues,
    .is_position = position_is_valid,
    .covers = places_cover,
    .merge = position_merge,
    .distance = position_distance,
    .abridge = position_abridge,
    .nowhere = NO_PLACES,
    .table_count = count_tables,
    .table = get_table,
    .recall = kafka_recall,
    .add_former = kafka_add_former,
    .resume = kafka_resume,
    .check_table = kafka_check_table,
    .check_position = kafka_check_position,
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
