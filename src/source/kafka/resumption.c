/* Before the start: takes up the lake's tables, and finds where they and their topics go on. */
#include "base/log.h"
#include "source/kafka/replay.h"
#include "source/kafka/state.h"
#include "source/kafka/succession.h"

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
bool kafka_recall(Source *source, SourceDescription description)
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

bool kafka_add_former(Source *source, SourceDescription description, bool *is_added, Error *err)
{
    Kafka *self = (Kafka *)source;
    Entry *entry = entry_for(self, description);

    (void)err;
    *is_added = entry != NULL && entry->follower == NULL;
    if (*is_added)
        registry_enlist(&self->registry, entry);
    return true;
}

bool kafka_check_table(const Source *source, size_t table, bool needs_copy, Error *err)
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

/* A peer may have gone past the ends that we found at the start. */
bool kafka_check_position(Source *source, const SourceTable *table, const char *position,
                          Error *err)
{
    Kafka *self = (Kafka *)source;
    const char *topic = self->registry.tables.items[table->index]->address.topic;
    Places own = {0};
    Places ends = {0};

    places_parse_topic(position, topic, &own);
    places_add(&ends, places_find(&self->start.ends, topic));
    bool ok =
        own.count == 0 || extent_has(ends.items, own.items) ||
        extent_find(self->fetcher, deal_find(&self->share, topic), 1, TIME_LATEST, &ends, err);

    if (ok && own.count > 0 &&
        (own.items->generation > ends.items->generation || !extent_has(ends.items, own.items))) {
        error_set(err, ERROR_GAP,
                  "%s is at offsets that are not those of the topic %s, which may have been made "
                  "anew: that leaves a gap",
                  table->label, topic);
        ok = error_hint(err, "to rebuild it from the topic, start with --on-gap copy");
    }
    places_free(&own);
    places_free(&ends);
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

/* The first process begins the pipeline in all shares. */
static bool check_reach(Kafka *self, const Resumption *from, const Places *stored, Error *err)
{
    bool is_first = from->position == NULL;
    const Deal *deal = is_first ? &self->deal : &self->share;

    for (size_t i = 0; i < deal->count; i++) {
        const DealtTopic *topic = &deal->topics[i];

        if ((is_first || places_find(stored, topic->name) == NULL) &&
            !succession_check_reach(&from->copies, self->fetcher, topic,
                                    places_find(is_first ? stored : &self->start.from, topic->name),
                                    self->options->on_gap, err))
            return false;
    }
    return true;
}

static bool find_start(Kafka *self, const Resumption *from, Error *err)
{
    const char *position = from->position;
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
              start_find(&question, &self->start, err) && check_reach(self, from, &stored, err);

    self->origin = places_format(&stored);
    places_free(&stored);
    return ok;
}

bool kafka_rebuilds(const Kafka *self, const char *topic)
{
    return self->options->on_gap != ON_GAP_SKIP && places_find(&self->start.renewed, topic) != NULL;
}

static bool is_outdated(const Kafka *self, const Entry *entry)
{
    const char *topic = entry->address.topic;
    Places own = {0};

    if (entry->status != TABLE_FOLLOWS || !kafka_rebuilds(self, topic))
        return false;
    CHECK(entry->known_until == NULL || places_parse(entry->known_until, &own));
    bool is_so =
        places_require(&own, topic)->generation < places_find(&self->start.from, topic)->generation;

    places_free(&own);
    return is_so;
}

/* A replay that cannot be is refused here, while its table can still go on as it was. */
bool kafka_resume(Source *source, const Resumption *from, Error *err)
{
    Kafka *self = (Kafka *)source;

    if (!succession_check_options(&from->copies, self->options->topics, &self->membership->origin,
                                  from->position == NULL, err) ||
        !restore_tables(self, from, err) || !find_start(self, from, err))
        return false;
    for (size_t i = 0; i < self->registry.tables.count; i++) {
        Entry *entry = self->registry.tables.items[i];

        if (is_outdated(self, entry)) {
            entry->status = TABLE_IS_HALTED;
            entry->wants_replay = true;
            entry->cause = "its topic was made anew";
        }
        if (entry->wants_replay && !kafka_check_table(source, i, true, err))
            return error_wrap(err, "%s needs a replay, as %s", entry->label, entry->cause);
    }
    return true;
}
