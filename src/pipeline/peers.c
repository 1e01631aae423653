#include "pipeline/peers.h"

void peers_free(Peers *peers)
{
    roll_free(&peers->own);
    roll_free(&peers->others);
    free(peers->reach);
    free(peers->answers);
}

void peers_adopt_roll(Peers *peers, const Roll *roll)
{
    Roll fresh = {0};

    for (size_t i = 0; i < roll->entries.count; i++)
        if (roll_find(&peers->own, roll->entries.items[i].name) == NULL)
            LIST_PUSH(&fresh.entries, roll->entries.items[i]);
    for (size_t i = 0; i < fresh.entries.count; i++)
        roll_add(&peers->own, &fresh.entries.items[i]);
    if (fresh.entries.count > 0)
        roll_sort(&peers->own);
    roll_free(&fresh);
}

void peers_adopt_mirrors(Peers *peers, const MirrorList *mirrors)
{
    Roll roll = {0};

    for (size_t i = 0; i < mirrors->count; i++)
        LIST_PUSH(&roll.entries,
                  (RollEntry){.label = mirrors->items[i]->label, .name = mirrors->items[i]->name});
    peers_adopt_roll(peers, &roll);
    roll_free(&roll);
}

void peers_list_others(const Peers *peers, Roll *out)
{
    for (size_t i = 0; i < peers->others.entries.count; i++)
        if (roll_find(&peers->own, peers->others.entries.items[i].name) == NULL)
            LIST_PUSH(&out->entries, peers->others.entries.items[i]);
}
