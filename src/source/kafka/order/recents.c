#include "source/kafka/order/recents.h"

#include "source/kafka/order/digest.h"

enum {
    SET_CHANGES_MAX = 100000,
    SET_SLOTS = 1 << 17,
};

void recents_free(Recents *recents)
{
    free(recents->sets[0]);
    free(recents->sets[1]);
    *recents = (Recents){0};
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

void recents_add(Recents *recents, const Sighting *sighting)
{
    if (!is_kept(sighting))
        return;
    uint64_t identity = identify(sighting);

    if (recents->sets[0] == NULL || recents->count == SET_CHANGES_MAX) {
        free(recents->sets[1]);
        *recents = (Recents){.sets = {NEW_ARRAY(uint64_t, SET_SLOTS), recents->sets[0]}};
    }
    *find_slot(recents->sets[0], identity) = identity;
    recents->count++;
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
