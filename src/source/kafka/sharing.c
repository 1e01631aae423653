/* A process's share of the topics, and of the positions in them. */
#include "base/text.h"
#include "source/kafka/positions.h"
#include "source/kafka/state.h"

static bool join(const SourceOptions *options, SourceMembership **out, Error *err)
{
    Membership *self = NEW(Membership);

    self->client = (ClientOptions){options->address, options->pipeline,     options->topics,
                                   options->cancel,  options->cache_folder, options->lake};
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

static bool has_peers(const Source *source)
{
    return ((const Kafka *)source)->deal.member_count > 1;
}

static bool is_redealt(const Source *source)
{
    const Kafka *self = (const Kafka *)source;

    return !group_deal_stands(self->membership->group, self->deal.number);
}

static const Entry *entry_of(const Kafka *self, const SourceTable *table)
{
    return self->registry.tables.items[table->index];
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
        places_parse_topic(position, entry_of(self, table)->address.topic, &places);
    else
        position_pick(position, is_in_deal, &self->share, true, &places);
    char *text = places.count > 0 ? places_format(&places) : NULL;

    places_free(&places);
    return text;
}

typedef struct {
    const Kafka *kafka;
    const DealtTopic *topic;
    const char *halting_topic; /* may be NULL */
} Unit;

static bool is_of_unit(const void *context, const char *topic)
{
    const Unit *unit = context;
    const DealtTopic *other = deal_find(&unit->kafka->share, topic);

    return other == unit->topic || text_equal(topic, unit->halting_topic) ||
           (unit->topic->transactions != NULL && other != NULL &&
            text_equal(unit->topic->transactions, other->transactions));
}

/* Until its tables are rebuilt, a topic that was made anew keeps the place that the lake has. */
static bool stays_as_earlier(const void *context, const char *topic)
{
    return is_of_unit(context, topic) && !kafka_rebuilds(((const Unit *)context)->kafka, topic);
}

static char *hold_back(const Source *source, const SourceTable *table, const char *position,
                       const char *earlier)
{
    const Kafka *self = (const Kafka *)source;
    const Entry *entry = entry_of(self, table);
    Unit unit = {self, deal_find(&self->share, entry->address.topic), entry->halting_topic};
    Places places = {0};

    position_pick(position, is_of_unit, &unit, false, &places);
    position_pick(earlier, stays_as_earlier, &unit, true, &places);
    char *text = places_format(&places);

    places_free(&places);
    return text;
}

static const char *origin(const Source *source)
{
    return ((const Kafka *)source)->origin;
}

const SharingDriver kafka_sharing = {
    .join = join,
    .quit = quit,
    .has_peers = has_peers,
    .is_redealt = is_redealt,
    .part = part,
    .hold_back = hold_back,
    .origin = origin,
};
