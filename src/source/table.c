#include "source/table.h"

void *source_table_create(size_t size)
{
    SourceTable *table = memory_zeroed(1, size);

    atomic_init(&table->holders, 1);
    return table;
}

const SourceTable *source_table_hold(const SourceTable *table)
{
    if (table != NULL)
        atomic_fetch_add(&((SourceTable *)table)->holders, 1);
    return table;
}

void source_table_release(const SourceTable *table)
{
    SourceTable *own = (SourceTable *)table;

    if (own == NULL || atomic_fetch_sub(&own->holders, 1) > 1)
        return;
    for (size_t i = 0; i < COUNT_OF(own->lenders); i++)
        source_table_release(own->lenders[i]);
    arena_free(&own->arena);
    free(own);
}

void source_table_replace(const SourceTable **holder, const SourceTable *table)
{
    const SourceTable *before = *holder;

    *holder = source_table_hold(table);
    source_table_release(before);
}
