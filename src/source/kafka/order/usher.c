#include "source/kafka/order/usher.h"

#include "base/log.h"

/* How long an END may yet take, or -1 for as long as the connector is away. What has been announced
 * since with an earlier time was only sent again. */
static int64_t end_limit_ms(const Usher *usher, const Sighting *change, const Announcement *begin,
                            bool is_within)
{
    int64_t time_ms = MAX_OF((int64_t)(change->point.time_us / 1000), begin ? begin->time_ms : 0);
    int64_t limit_ms = begin != NULL && !is_within ? -1 : VIGIL_RESTART_MS;
    const Announcement *other;

    for (uint64_t number = agenda_newest(usher->agenda);
         (other = agenda_at(usher->agenda, number)) != begin && other != NULL &&
         other->sent_ms >= change->message->timestamp_ms;
         number--) {
        if (other->is_done || other->time_ms < time_ms)
            continue;
        if (other->time_ms > time_ms)
            return usher->has_ordered_ends ? VIGIL_RACE_MS : VIGIL_RESTART_MS;
        limit_ms = VIGIL_RESTART_MS;
    }
    return limit_ms;
}

bool usher_awaits_end(Usher *usher, Carrier *carrier, const Sighting *change,
                      const Announcement *begin, bool is_within)
{
    if (usher->options->until != NULL || (begin == NULL && carrier->lacks_ends))
        return false;
    int64_t limit_ms = end_limit_ms(usher, change, begin, is_within);

    if (limit_ms >= 0 && vigil_is_over(&usher->for_end, change->message->timestamp_ms, limit_ms)) {
        carrier->lacks_ends = limit_ms == VIGIL_RESTART_MS;
        return false;
    }
    usher->awaits_later = limit_ms < 0 || usher->for_end.is_long;
    return true;
}

/* A table's topic is made with its first change. */
static bool awaits_topic(Usher *usher, const Announcement *announcement)
{
    for (size_t i = 0; i < announcement->shares.count; i++) {
        Collection *collection = announcement->shares.items[i].collection;

        if (!collection_is_missed(usher->collections, collection))
            continue;
        if (!vigil_is_over(&usher->for_topic, announcement->sent_ms, VIGIL_RESTART_MS)) {
            usher->options->outlet.miss_topic(usher->options->outlet.context);
            usher->awaits_later = usher->for_topic.is_long;
            return true;
        }
        log_warn("a transaction in %s counts changes of a table that has no topic, so a checkpoint "
                 "may hold only a part of it; if they are filtered out, leave that table's topic "
                 "out of --topics",
                 usher->options->transactions);
        collection->is_missed = false;
    }
    return false;
}

static bool lacks_changes(const Announcement *announcement)
{
    for (size_t i = 0; i < announcement->shares.count; i++) {
        const Share *share = &announcement->shares.items[i];
        const Carrier *carrier = share->collection->carrier;

        if (carrier != NULL && !braid_may_have(carrier->braid, share->count - carrier->bad_count))
            return true;
    }
    return false;
}

/* So that checkpoints follow the order of the commits, even if these share no table. */
static bool awaits_earlier(Usher *usher, const Announcement *announcement)
{
    const Announcement *earlier;

    for (uint64_t number = announcement->number - 1;
         number > usher->begun && (earlier = agenda_at(usher->agenda, number)) != NULL; number--)
        if (!earlier->is_done && lacks_changes(earlier))
            return !vigil_is_over(&usher->for_earlier, announcement->sent_ms, VIGIL_RACE_MS);
    return false;
}

/* Several of Oracle's transactions can share a point. */
bool usher_suspects_repeat(const Usher *usher, const Sighting *change)
{
    const LogPoint *point = &change->point;

    return log_point_is_behind(point, &usher->start) ||
           (point->kind != POINT_ORACLE && !log_point_outlives(point, &usher->start) &&
            log_point_order(point, &usher->start) == POINT_SAME);
}

bool usher_awaits_changes(Usher *usher, const Sighting *change, const Announcement *announcement)
{
    if (usher->options->until != NULL)
        return false;
    if (awaits_topic(usher, announcement) || awaits_earlier(usher, announcement))
        return true;
    if (!lacks_changes(announcement) ||
        vigil_is_over(&usher->for_changes, announcement->sent_ms,
                      usher_suspects_repeat(usher, change) ? VIGIL_RACE_MS : VIGIL_RESTART_MS))
        return false;
    usher->awaits_later = usher->for_changes.is_long;
    return true;
}

void usher_let_in(Usher *usher, Carrier *carrier, Announcement *announcement)
{
    if (announcement != NULL) {
        carrier->lacks_ends = false;
        usher->begun = MAX_OF(usher->begun, announcement->number);
        agenda_tick_off(usher->agenda, announcement);
    }
    vigil_end(&usher->for_end);
    vigil_end(&usher->for_topic);
    vigil_end(&usher->for_earlier);
}
