#include "source/kafka/delivery.h"

#include <inttypes.h>

#include "base/text.h"
#include "source/kafka/succession.h"

#define ADDRESS_FORMAT "topic %s, partition %" PRId32 ", offset %" PRId64

/* One event on its way into a table. */
typedef struct {
    Delivery *delivery;
    const Entry *entry;
    const Message *message;
    const char *mark;
    Error *refusal; /* set for the first misfit, with --bad-records fail */
    bool is_refused;
} Passage;

static bool fails_on_bad_records(const Delivery *delivery)
{
    return delivery->registry->options->topics->bad_records == BAD_RECORDS_FAIL;
}

static bool refuse(const Message *message, const char *reason, Error *err)
{
    char *kept = text_copy(reason); /* it may be the error's own */

    error_set(err, ERROR_DECISION, "the message at " ADDRESS_FORMAT " cannot be carried: %s",
              message->topic, message->partition, message->offset, kept);
    free(kept);
    return error_hint(err, "start without --bad-records fail to put it into the quarantine");
}

/* A replay meets again what the table has had recorded. */
static bool is_recorded(const Delivery *delivery, const Entry *entry)
{
    return delivery->is_rewound && (entry == NULL || (entry->is_frozen && !entry->repeats_misfits));
}

/* `reject` has what is particular to it. A tombstone has only its key to show. */
static void record(Delivery *delivery, const Entry *entry, const Message *message, Reject reject)
{
    Buffer *text = &delivery->text;

    text->size = 0;
    buffer_printf(text, ADDRESS_FORMAT ": ", message->topic, message->partition, message->offset);
    text_append_utf8(text, slice_of_text(reject.reason));
    buffer_append_byte(text, '\0');
    size_t key_at = text->size;

    text_append_utf8(text, message->key);
    buffer_append_byte(text, '\0');
    size_t original_at = text->size;

    reject.original = message->value.data != NULL ? message->value : message->key;
    text_append_utf8(text, reject.column != NULL ? reject.original_text : reject.original);
    reject.reason = buffer_text(text);
    reject.original_text = slice_make(text->data + original_at, text->size - original_at);
    if (reject.key == NULL && message->key.data != NULL)
        reject.key = reject.reason + key_at;
    reject.table = entry != NULL ? entry->label : NULL;
    reject.is_new = delivery->is_rewound;
    delivery->sink->on_reject(delivery->sink->context, &reject);
}

void delivery_record(Delivery *delivery, const Entry *entry, const Message *message,
                     const char *reason, const char *mark)
{
    if (!is_recorded(delivery, entry))
        record(delivery, entry, message, (Reject){.position = mark, .reason = reason});
}

static bool reject_for(Delivery *delivery, const Entry *entry, const Message *message,
                       const char *reason, const char *mark, Error *err)
{
    if (fails_on_bad_records(delivery) && !is_recorded(delivery, entry))
        return refuse(message, reason, err);
    delivery_record(delivery, entry, message, reason, mark);
    return true;
}

static bool reject(void *context, const Message *message, const char *reason, const char *mark,
                   Error *err)
{
    return reject_for(context, NULL, message, reason, mark, err);
}

bool delivery_excuse(Delivery *delivery, Entry *entry, const Message *message, const char *mark,
                     Error *err)
{
    if (err->kind == ERROR_FATAL) {
        char *reason = text_format("%s%s%s", err->message, err->hint[0] ? "; " : "", err->hint);
        bool ok = reject_for(delivery, entry, message, reason, mark, err);

        free(reason);
        return ok;
    }
    if (err->kind != ERROR_DECISION)
        return false;
    error_wrap(err, "%s cannot go past " ADDRESS_FORMAT, entry->label, message->topic,
               message->partition, message->offset);
    if (entry->status == TABLE_FOLLOWS) {
        free(entry->known_until);
        entry->known_until = place_format(places_find(delivery->position, entry->address.topic));
    }
    text_replace(&entry->halting_topic, message->topic);
    entry_halt(entry, err, mark, delivery->sink);
    return true;
}

static void take_misfit(void *context, const char *key, const char *column, const char *reason,
                        Slice value_text)
{
    Passage *passage = context;

    if (is_recorded(passage->delivery, passage->entry) || passage->is_refused)
        return;
    if (fails_on_bad_records(passage->delivery)) {
        char *why = text_format("its column %s: %s", column, reason);

        passage->is_refused = !refuse(passage->message, why, passage->refusal);
        free(why);
        return;
    }
    record(passage->delivery, passage->entry, passage->message,
           (Reject){.position = passage->mark,
                    .key = key,
                    .column = column,
                    .reason = reason,
                    .original_text = value_text});
}

static bool meet(Delivery *delivery, Entry *entry, const char *mark, Error *err)
{
    const ChangeSink *sink = delivery->sink;
    bool is_first_sight = !places_find(delivery->position, entry->address.topic)->has_left_out;
    StoredTable stored;

    registry_enlist(delivery->registry, entry);
    if (!sink->meet(sink->context, follower_version(entry->follower), &stored, err))
        return false;
    if (!registry_restore(delivery->registry, entry, &stored, is_first_sight, err))
        return false;
    entry_tell(entry, mark, sink);
    return true;
}

bool delivery_find(Delivery *delivery, Slice space, Slice name, const char *topic, const char *mark,
                   Entry **out, Error *err)
{
    Entry *entry = registry_find(delivery->registry, space, name);

    *out = NULL;
    if (entry == NULL && delivery->is_rewound)
        return true;
    if (entry == NULL) {
        entry = registry_add(delivery->registry, space, name, topic);
        if (entry->is_selected && !meet(delivery, entry, mark, err))
            return false;
    }
    if (entry->is_selected)
        *out = entry;
    else
        places_find(delivery->position, topic)->has_left_out = true;
    return true;
}

bool delivery_is_missed(const Delivery *delivery, Slice space, Slice name)
{
    const ChangeSink *sink = delivery->sink;

    return registry_find(delivery->registry, space, name) == NULL &&
           sink->misses(sink->context, space, name);
}

static bool is_known(const Entry *entry, const char *mark)
{
    return entry->known_until != NULL && places_cover(entry->known_until, mark);
}

bool delivery_is_due(Delivery *delivery, Entry *entry, const char *mark, bool revives)
{
    const ChangeSink *sink = delivery->sink;

    if (entry->status == TABLE_HAS_ENDED && revives && !delivery->is_rewound &&
        !is_known(entry, mark))
        entry_start_anew(entry);
    if (entry->status != TABLE_REPLAYS && (entry->status != TABLE_FOLLOWS || delivery->is_rewound))
        return false;
    if (UNLIKELY(entry->is_frozen) && !is_known(entry, mark)) {
        entry->is_frozen = false;
        follower_end_replay(entry->follower);
    }
    return entry->starts_empty || sink->wants(sink->context, entry->index, mark);
}

void delivery_tell(Delivery *delivery, Entry *entry, const char *mark)
{
    if (UNLIKELY(follower_version(entry->follower) != entry->told || entry->starts_empty))
        entry_tell(entry, mark, delivery->sink);
}

/* Its replay can begin only once it has columns to make a table of. */
static bool learn_columns(Delivery *delivery, Entry *entry, const Event *event, const char *mark,
                          Error *err)
{
    if (!entry->wants_replay || delivery->is_rewound)
        return true;
    delivery->wants_check = true;
    if (follower_version(entry->follower)->schema.count > 0)
        return true;
    if (!follower_admit(entry->follower, event, err))
        return delivery_excuse(delivery, entry, event->message, mark, err);
    delivery_tell(delivery, entry, mark);
    return true;
}

/* Where other tables were left out, it may be theirs. */
static Entry *find_buried(Delivery *delivery, const Event *tombstone)
{
    const char *topic = tombstone->message->topic;
    Entry *entry =
        registry_find_in_topic(delivery->registry, tombstone->space, tombstone->table, topic);

    if (entry == NULL || !places_find(delivery->position, topic)->has_left_out)
        return entry;
    return slice_equal(entry->name, tombstone->table) ? entry : NULL;
}

/* A truncate has no key to show that its table is merged into the topic's. NULL if it is not. */
static Entry *find_merged(Delivery *delivery, const Event *truncate)
{
    const char *topic = truncate->message->topic;
    const Entry *own = registry_find(delivery->registry, truncate->space, truncate->table);
    Event named = {0};

    if (own != NULL && own->is_selected && follower_version(own->follower)->schema.count > 0)
        return NULL;
    decoder_name_by_topic(topic, &named);
    Entry *entry = registry_find_in_topic(delivery->registry, named.space, named.table, topic);

    return entry != NULL && follower_is_merged(entry->follower) ? entry : NULL;
}

static bool apply(Delivery *delivery, Entry *entry, const Event *event, const Event *former,
                  const char *mark, Error *err)
{
    const ChangeSink *sink = delivery->sink;
    const Message *message = event->message;

    if (!follower_admit(entry->follower, event, err))
        return delivery_excuse(delivery, entry, message, mark, err);
    delivery_tell(delivery, entry, mark);
    ChangeBatch *changes = sink->batch_for(sink->context, entry->index, mark, event->commit, false);
    Passage passage = {delivery, entry, message, mark, err, false};

    if (changes != NULL &&
        !follower_append(entry->follower, event, former, changes, take_misfit, &passage, err))
        return delivery_excuse(delivery, entry, message, mark, err);
    return !passage.is_refused;
}

static bool apply_to_copy(Delivery *delivery, Entry *entry, const Event *event, const Event *former,
                          const char *mark, Error *err)
{
    EventAge age;
    Verdict verdict =
        succession_judge(entry, event, delivery->registry->options->on_gap, &age, err);

    if (verdict == VERDICT_HALT)
        return delivery_excuse(delivery, entry, event->message, mark, err);
    if (verdict != VERDICT_APPLY)
        return verdict == VERDICT_DROP;
    if (LIKELY(age == event->age))
        return apply(delivery, entry, event, former, mark, err);
    Event aged = *event;

    aged.age = age;
    return apply(delivery, entry, &aged, former, mark, err);
}

static bool deliver(void *context, const Event *event, const Event *former, const char *mark,
                    Error *err)
{
    Delivery *delivery = context;
    const Message *message = event->message;
    Entry *entry = event->kind == EVENT_TRUNCATE ? find_merged(delivery, event) : NULL;

    if (event->kind == EVENT_DDL)
        return ddl_deliver(delivery, event, err);
    if (event->kind == EVENT_TOMBSTONE && !delivery_is_missed(delivery, event->space, event->table))
        entry = find_buried(delivery, event);
    else if (entry == NULL && !delivery_find(delivery, event->space, event->table, message->topic,
                                             mark, &entry, err))
        return false;
    if (entry == NULL)
        return true;
    if (!entry_check_topic(entry, message->topic, err))
        return false;
    if (!delivery_is_due(delivery, entry, mark, true))
        return learn_columns(delivery, entry, event, mark, err);
    return (entry->cutoff != NULL ? apply_to_copy : apply)(delivery, entry, event, former, mark,
                                                           err);
}

static void miss_topic(void *context)
{
    group_refresh(((Delivery *)context)->group);
}

Outlet delivery_outlet(Delivery *delivery)
{
    return (Outlet){deliver, reject, miss_topic, delivery};
}

void delivery_free(Delivery *delivery)
{
    buffer_free(&delivery->text);
}
