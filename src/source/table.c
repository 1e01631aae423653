#include "source/table.h"

void *source_table_create(size_t size)
{
    SourceTable *table = memory_zeroed(1, size);

    atomic_init(&table->holders, 1);
    return table;
}

void source_table_add_initial(SourceTable *table, uint32_t origin, const Column *from, size_t row)
{
    SourceInitial initial = {.origin = origin};

    column_init(&initial.value, from->type);
    column_append_from(&initial.value, from, row);
    LIST_PUSH(&table->initials, initial);
}

const Column *source_table_initial(const SourceTable *table, uint32_t origin)
{
    for (size_t i = 0; i < table->initials.count; i++) {
        const SourceInitial *initial = &table->initials.items[i];

        if (initial->origin == origin && column_state(&initial->value, 0) == VALUE_PRESENT)
            return &initial->value;
    }
    return NULL;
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
    for (size_t i = 0; i < own->initials.count; i++)
        column_free(&own->initials.items[i].value);
    free(own->initials.items);
    arena_free(&own->arena);
    free(own);
}

void source_table_replace(const SourceTable **holder, const SourceTable *table)
{
    const SourceTable *before = *holder;

    *holder = source_table_hold(table);
    source_table_release(before);
}

bool source_description_refuse_newer(Error *err)
{
    error_set(err, ERROR_DECISION, "the lake's description of it is from a newer walberg");
    return error_hint(err, "upgrade walberg");
}
