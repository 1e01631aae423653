#include "source/kafka/order/tally.h"

#define BITMAP_BYTES_MAX (16 * MIB)

void tally_release(Tally *tally)
{
    tally_close(tally);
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
    LIST_PUSH(&tally->transactions,
              (OpenTransaction){first->transaction,
                                .has_counts = announcement != NULL && announcement->has_end});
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
    for (size_t i = 0; i < tally->transactions.count; i++)
        buffer_free(&tally->transactions.items[i].counted);
    tally->bitmap_bytes = 0;
    tally->collections.count = 0;
    tally->transactions.count = 0;
}

static OpenTransaction *find(const Tally *tally, uint64_t transaction)
{
    for (size_t i = tally->transactions.count; i-- > 0;)
        if (tally->transactions.items[i].transaction == transaction)
            return &tally->transactions.items[i];
    return NULL;
}

bool tally_has(const Tally *tally, uint64_t transaction)
{
    return find(tally, transaction) != NULL;
}

/* Says whether it is new, as it is taken to be past the limit of memory. */
static bool note_order(Tally *tally, OpenTransaction *open, uint64_t order)
{
    uint8_t *bits = (uint8_t *)&open->first_counted;
    uint8_t bit = (uint8_t)(1U << (order % 8));
    uint64_t at = order / 8;

    if (at >= sizeof open->first_counted) {
        size_t more = at < open->counted.size ? 0 : at + 1 - open->counted.size;

        if (more > BITMAP_BYTES_MAX - tally->bitmap_bytes)
            return true;
        memset(buffer_extend(&open->counted, more), 0, more);
        tally->bitmap_bytes += more;
        bits = open->counted.data;
    }
    bool is_new = order == 0 || (bits[at] & bit) == 0;

    bits[at] |= bit;
    return is_new;
}

void tally_count(Tally *tally, const Sighting *change, Collection *collection)
{
    if (log_point_order(&change->point, &tally->point) != POINT_EARLIER)
        tally->point = change->point;
    tally->change_sent_ms = MAX_OF(tally->change_sent_ms, change->message->timestamp_ms);
    OpenTransaction *open = find(tally, change->transaction);

    if (open != NULL && open->has_counts && collection != NULL &&
        note_order(tally, open, change->total_order))
        owe(tally, collection, -1);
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
