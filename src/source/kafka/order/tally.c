#include "source/kafka/order/tally.h"

void tally_clear_all(Tally *tally)
{
    free(tally->transactions.items);
    free(tally->collections.items);
}

static void owe(Tally *tally, Collection *collection, int64_t count)
{
    if (!collection->is_open)
        LIST_PUSH(&tally->collections, collection);
    collection->is_open = true;
    collection->owed += count;
}

void tally_open(Tally *tally, const Sighting *first, const Announcement *announcement)
{
    if (tally->transactions.count == 0) {
        tally->point = first->point;
        tally->change_sent_ms = first->message->timestamp_ms;
        tally->sent_ms = announcement ? announcement->sent_ms : tally->change_sent_ms;
    }
    LIST_PUSH(&tally->transactions, first->transaction);
    if (announcement == NULL)
        return;
    for (size_t i = 0; i < announcement->shares.count; i++)
        owe(tally, announcement->shares.items[i].collection, announcement->shares.items[i].count);
}

void tally_close(Tally *tally)
{
    for (size_t i = 0; i < tally->collections.count; i++) {
        Collection *collection = tally->collections.items[i];

        collection->owed = 0;
        collection->is_open = false;
        if (collection->carrier != NULL)
            collection->carrier->bad_count = 0;
    }
    tally->collections.count = 0;
    tally->transactions.count = 0;
}

bool tally_has(const Tally *tally, uint64_t transaction)
{
    for (size_t i = tally->transactions.count; i-- > 0;)
        if (tally->transactions.items[i] == transaction)
            return true;
    return false;
}

void tally_count(Tally *tally, const Sighting *change, Collection *collection, int64_t count)
{
    if (log_point_order(&change->point, &tally->point) != POINT_EARLIER)
        tally->point = change->point;
    tally->change_sent_ms = MAX_OF(tally->change_sent_ms, change->message->timestamp_ms);
    if (collection != NULL)
        owe(tally, collection, -count);
}

Carrier *tally_debtor(const Tally *tally, size_t index)
{
    const Collection *collection = tally->collections.items[index];
    Carrier *carrier = collection->carrier;

    return carrier != NULL && collection->owed > carrier->bad_count ? carrier : NULL;
}

bool tally_ends_before(const Tally *tally, const Sighting *change)
{
    PointOrder order = log_point_order(&change->point, &tally->point);

    if (order == POINT_UNRELATED)
        return change->message->timestamp_ms > MAX_OF(tally->sent_ms, tally->change_sent_ms);
    return order == POINT_LATER;
}
