#include "pipeline/round.h"

Round *round_create(void)
{
    Round *round = NEW(Round);

    mutex_init(&round->mutex);
    condition_init(&round->settled);
    return round;
}

void round_free(Round *round)
{
    CHECK(round->unfinished_jobs == 0);
    for (size_t i = 0; i < round->upkeep.count; i++)
        table_delta_free(round->upkeep.items[i].delta);
    free(round->upkeep.items);
    for (size_t i = 0; i < round->tables.count; i++) {
        table_delta_free(round->tables.items[i].delta);
        layout_release(round->tables.items[i].update.layout);
        schema_changes_free(&round->tables.items[i].changes);
        atomic_fetch_sub(&round->tables.items[i].mirror->head->users, 1);
    }
    free(round->tables.items);
    free(round->current.items);
    free(round->enrolled.items);
    roll_free(&round->behind);
    arena_free(&round->arena);
    loads_discard(&round->quarantined.loads);
    condition_destroy(&round->settled);
    mutex_destroy(&round->mutex);
    free(round);
}

void round_begin_job(Round *round)
{
    mutex_lock(&round->mutex);
    round->unfinished_jobs++;
    mutex_unlock(&round->mutex);
}

void round_end_job(Round *round, Quarantined *quarantined)
{
    mutex_lock(&round->mutex);
    quarantined_move(quarantined, &round->quarantined);
    if (--round->unfinished_jobs == 0)
        condition_broadcast(&round->settled);
    mutex_unlock(&round->mutex);
}

void round_wait(Round *round)
{
    mutex_lock(&round->mutex);
    while (round->unfinished_jobs > 0)
        condition_wait(&round->settled, &round->mutex);
    mutex_unlock(&round->mutex);
}
