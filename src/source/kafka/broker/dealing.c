#include "source/kafka/broker/dealing.h"

#include <xxhash.h>

#include "base/text.h"

#define TRANSACTION_SUFFIX ".transaction"

/* How much a member wants a topic. Processes of different versions must agree on it. */
typedef struct {
    uint64_t score;
    size_t topic;
    size_t member;
    const char *member_name;
} Bid;

static int compare_name(const void *name, const void *topic)
{
    return strcmp(name, ((const DealtTopic *)topic)->name);
}

const DealtTopic *dealing_find(const DealtTopic *topics, size_t count, const char *name)
{
    return count == 0 ? NULL : bsearch(name, topics, count, sizeof *topics, compare_name);
}

/* The one with the longest prefix that leaves the name two more parts. */
static const DealtTopic *find_transactions_of(const DealtTopic *topics, size_t count,
                                              const char *name)
{
    const DealtTopic *found = NULL;
    const char *last = strrchr(name, '.');

    for (const char *dot = strchr(name, '.'); dot != last; dot = strchr(dot + 1, '.')) {
        char *wanted = text_format("%.*s" TRANSACTION_SUFFIX, (int)(dot - name), name);
        const DealtTopic *candidate = dealing_find(topics, count, wanted);

        found = candidate != NULL ? candidate : found;
        free(wanted);
    }
    return found;
}

void dealing_find_transactions(DealtTopic *topics, size_t count)
{
    bool *is_head = NEW_ARRAY(bool, count + 1);

    for (size_t i = 0; i < count; i++) {
        const DealtTopic *head = find_transactions_of(topics, count, topics[i].name);

        topics[i].transactions = head != NULL ? head->name : NULL;
        if (head != NULL)
            is_head[head - topics] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (is_head[i])
            topics[i].transactions = topics[i].name;
    free(is_head);
}

static bool is_follower(const DealtTopic *topic)
{
    return topic->transactions != NULL && !text_equal(topic->transactions, topic->name);
}

static int compare_bids(const void *left, const void *right)
{
    const Bid *a = left;
    const Bid *b = right;

    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->topic != b->topic)
        return a->topic < b->topic ? -1 : 1;
    return strcmp(a->member_name, b->member_name);
}

static size_t collect_bids(const DealtTopic *topics, size_t count, TextList members, Bid *bids)
{
    size_t bid_count = 0;

    for (size_t member = 0; member < members.count; member++) {
        const char *name = members.items[member];
        uint64_t seed = XXH64(name, strlen(name), 0);

        for (size_t i = 0; i < count; i++)
            if (!is_follower(&topics[i]))
                bids[bid_count++] =
                    (Bid){XXH64(topics[i].name, strlen(topics[i].name), seed), i, member, name};
    }
    qsort(bids, bid_count, sizeof *bids, compare_bids);
    return bid_count;
}

/* Rendezvous hashing with bounded loads: the highest bid wins, unless its member has enough. */
void dealing_share(DealtTopic *topics, size_t count, TextList members, const char *us)
{
    CHECK(members.count > 0);
    Bid *bids = NEW_ARRAY(Bid, count * members.count + 1);
    size_t bid_count = collect_bids(topics, count, members, bids);
    size_t unit_count = bid_count / members.count;
    size_t quota = unit_count / members.count;
    size_t extra_count = unit_count % members.count;
    size_t *loads = NEW_ARRAY(size_t, members.count);
    bool *is_taken = NEW_ARRAY(bool, count + 1);

    for (const Bid *bid = bids; bid < bids + bid_count; bid++) {
        if (is_taken[bid->topic] || loads[bid->member] >= quota + (extra_count > 0))
            continue;
        extra_count -= loads[bid->member]++ == quota;
        is_taken[bid->topic] = true;
        topics[bid->topic].is_ours = text_equal(bid->member_name, us);
    }
    for (size_t i = 0; i < count; i++)
        if (is_follower(&topics[i]))
            topics[i].is_ours = dealing_find(topics, count, topics[i].transactions)->is_ours;
    free(is_taken);
    free(loads);
    free(bids);
}

static bool gives_all_of(const Deal *deal, const Deal *other)
{
    for (size_t i = 0; i < other->count; i++) {
        const DealtTopic *topic = &other->topics[i];
        const DealtTopic *same = dealing_find(deal->topics, deal->count, topic->name);

        if (topic->is_ours &&
            (same == NULL || !same->is_ours || same->partition_count != topic->partition_count ||
             !text_equal(same->transactions, topic->transactions)))
            return false;
    }
    return true;
}

bool dealing_is_same(const Deal *a, const Deal *b)
{
    return gives_all_of(a, b) && gives_all_of(b, a);
}

Deal dealing_copy(const Deal *deal, Arena *arena)
{
    DealtTopic *topics = ARENA_ARRAY(arena, DealtTopic, deal->count + 1);
    Deal copy = *deal;

    for (size_t i = 0; i < deal->count; i++) {
        topics[i] = deal->topics[i];
        topics[i].name = arena_text(arena, topics[i].name);
        if (topics[i].transactions != NULL)
            topics[i].transactions = arena_text(arena, topics[i].transactions);
    }
    copy.topics = topics;
    return copy;
}
