#include "source/kafka/replay.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

bool replay_find_start(Fetcher *fetcher, const Deal *share, const Entry *entry, Places *out,
                       Error *err)
{
    const DealtTopic *topic = deal_find(share, entry->address.topic);

    return extent_find(fetcher, topic, 1, TIME_EARLIEST, out, err);
}

bool replay_check(const Entry *entry, const TopicPlace *earliest, Error *err)
{
    const PartitionPlace *loss = extent_first_loss(earliest);

    if (entry->has_copied_rows) {
        error_set(err, ERROR_DECISION,
                  "%s cannot be rebuilt, because it began with a copy of the database, whose rows "
                  "the topic %s does not have",
                  entry->label, earliest->topic);
        return error_hint(err, CURE_COPY_AGAIN, entry->label);
    }
    if (loss == NULL || !entry->has_rows)
        return true;
    error_set(err, ERROR_DECISION,
              "%s cannot be rebuilt, because the topic %s no longer holds its whole history: "
              "partition %" PRId32 " begins at offset %" PRId64,
              entry->label, earliest->topic, loss->partition, loss->offset + 1);
    return error_hint(err,
                      "make the topic anew, have its producer send a snapshot, and start with "
                      "--on-gap copy. Or, for a table of only what the topic has left, take %s out "
                      "of the lake " HOW_TO_TAKE_OUT,
                      entry->label);
}

bool replay_is_ready(const Entry *entry)
{
    return entry->wants_replay && follower_version(entry->follower)->schema.count > 0;
}

static void begin(Entry *entry, const char *position, const ChangeSink *sink)
{
    const SourceTable *before = source_table_hold(follower_version(entry->follower));

    if (entry->status == TABLE_FOLLOWS && sink->wants(sink->context, entry->index, position))
        text_replace(&entry->known_until, position);
    entry->is_frozen = entry->known_until != NULL;
    follower_begin_replay(entry->follower);
    if (!entry->is_frozen)
        follower_end_replay(entry->follower);
    entry->repeats_misfits =
        !schema_equal(&before->schema, &follower_version(entry->follower)->schema);
    source_table_release(before);
    free(entry->obstacle);
    entry->obstacle = NULL;
    entry->status = TABLE_REPLAYS;
    entry->wants_replay = false;
    entry->starts_empty = true;
    log_info("rebuilding %s from the topic %s, as %s", entry->label, entry->address.topic,
             entry->cause);
    entry_tell(entry, position, sink);
}

bool replay_begin(Registry *registry, const TopicPlace *earliest, const TopicPlace *reached,
                  const ChangeSink *sink)
{
    char *position = place_format(reached);
    bool has_begun = false;

    for (size_t i = 0; i < registry->tables.count; i++) {
        Entry *entry = registry->tables.items[i];
        Error obstacle;

        if (!replay_is_ready(entry) || !text_equal(entry->address.topic, earliest->topic))
            continue;
        if (!replay_check(entry, earliest, &obstacle)) {
            entry_halt(entry, &obstacle, position, sink);
            continue;
        }
        if (extent_first_loss(earliest) != NULL)
            log_warn("%s gets only what is left in the topic %s, which has lost its first messages",
                     entry->label, earliest->topic);
        begin(entry, position, sink);
        has_begun = true;
    }
    free(position);
    return has_begun;
}

void replay_end(Registry *registry, const TopicPlace *reached, const ChangeSink *sink)
{
    char *position = place_format(reached);

    for (size_t i = 0; i < registry->tables.count; i++) {
        Entry *entry = registry->tables.items[i];

        if (entry->status != TABLE_REPLAYS || !text_equal(entry->address.topic, reached->topic))
            continue;
        if (entry->is_frozen)
            follower_end_replay(entry->follower);
        entry->is_frozen = false;
        entry->status = TABLE_FOLLOWS;
        entry_tell(entry, position, sink);
    }
    free(position);
}
