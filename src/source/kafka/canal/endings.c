#include "source/kafka/canal/endings.h"

#include <xxhash.h>

static uint64_t hash(Slice name)
{
    return XXH3_64bits(name.data, name.size);
}

void endings_note(Endings *endings, const Event *event)
{
    if (event->kind != EVENT_DDL)
        endings->space = hash(event->space);
    for (size_t i = 0; i < event->step_count; i++) {
        const DdlStep *step = &event->steps[i];

        if (step->kind == DDL_DROP_TABLE || step->kind == DDL_RENAME_TABLE)
            endings->table_ts = MAX_OF(endings->table_ts, event->commit_ts);
        if (step->kind == DDL_DROP_SPACE) {
            size_t at = endings->drop_count++ % ENDINGS_SPACES_MAX;

            endings->drops[at].space = hash(step->space);
            endings->drops[at].commit_ts = event->commit_ts;
        }
    }
}

uint64_t endings_find(const Endings *own, const Endings *other)
{
    uint64_t latest = own->table_ts;

    for (size_t i = 0; i < MIN_OF(other->drop_count, ENDINGS_SPACES_MAX); i++)
        if (other->drops[i].space == own->space)
            latest = MAX_OF(latest, other->drops[i].commit_ts);
    return latest;
}
