#include "source/kafka/order/recents.h"

#include "source/kafka/order/digest.h"

enum {
    SET_CHANGES_MAX = 100000,
    SET_SLOTS = 1 << 17,
};

void recents_forget(Recents *recents)
{
    free(recents->sets[0]);
    free(recents->sets[1]);
    *recents = (Recents){.newest = recents->newest, .horizon = recents->newest};
}

static bool is_kept(const Sighting *sighting)
{
    return sighting->total_order > 0 && sighting->event->key == NULL &&
           sighting->point.kind != POINT_NONE && sighting->event->kind != EVENT_TRUNCATE;
}

/* Never 0, which is an empty slot. */
static uint64_t identify(const Sighting *sighting)
{
    uint64_t digest = digest_number(sighting_fingerprint(sighting), sighting->transaction);

    digest = digest_number(digest, sighting->point.time_us);
    return digest_number(digest_number(digest, sighting->point.major), sighting->point.minor) | 1;
}

static uint64_t *find_slot(uint64_t *set, uint64_t identity)
{
    size_t at = (identity >> 32) % SET_SLOTS;

    while (set[at] != 0 && set[at] != identity)
        at = (at + 1) % SET_SLOTS;
    return &set[at];
}

static void begin_set(Recents *recents)
{
    if (recents->sets[1] != NULL)
        recents->horizon = recents->older_end;
    free(recents->sets[1]);
    recents->sets[1] = recents->sets[0];
    recents->sets[0] = NEW_ARRAY(uint64_t, SET_SLOTS);
    recents->count = 0;
    recents->older_end = recents->newest;
}

/* If a change may have been applied twice, all that followed it must be as well. */
void recents_add(Recents *recents, const Sighting *sighting)
{
    if (!is_kept(sighting))
        return;
    PointOrder order = log_point_order(&sighting->point, &recents->horizon);
    uint64_t identity = identify(sighting);

    if (order == POINT_SAME || log_point_is_behind(&sighting->point, &recents->horizon)) {
        recents_forget(recents);
        return;
    }
    if (recents->sets[0] == NULL || recents->count == SET_CHANGES_MAX)
        begin_set(recents);
    *find_slot(recents->sets[0], identity) = identity;
    recents->count++;
    if (!log_point_is_behind(&sighting->point, &recents->newest))
        recents->newest = sighting->point;
}

bool recents_have(const Recents *recents, const Sighting *sighting)
{
    if (!is_kept(sighting))
        return false;
    uint64_t identity = identify(sighting);

    for (size_t i = 0; i < COUNT_OF(recents->sets); i++)
        if (recents->sets[i] != NULL && *find_slot(recents->sets[i], identity) != 0)
            return true;
    return false;
}
