#include "pipeline/copy.h"

#include "base/clock.h"

Copy *copy_create(Mirror *mirror, const SourceTable *source, CopyScope scope)
{
    Copy *copy = NEW(Copy);

    atomic_fetch_add(&mirror->users, 1);
    copy->mirror = mirror;
    copy->source = source_table_hold(source);
    copy->scope = scope;
    copy->ordered_ms = clock_monotonic_ms();
    return copy;
}

void copy_fail(Copy *copy, const Error *err)
{
    if (copy->failure == NULL)
        copy->failure = memcpy(NEW(Error), err, sizeof *err);
}

void copy_free(Copy *copy)
{
    if (copy == NULL)
        return;
    loads_discard(&copy->loads);
    log_copy_free(&copy->log);
    loads_discard(&copy->quarantined.loads);
    source_table_release(copy->source);
    layout_release(copy->model);
    layout_release(copy->layout);
    atomic_fetch_sub(&copy->mirror->users, 1);
    free(copy->failure);
    free(copy->position);
    free(copy->view);
    free(copy->horizon);
    free(copy);
}

void copy_list_free(CopyList *copies)
{
    for (size_t i = 0; i < copies->count; i++)
        copy_free(copies->items[i]);
    free(copies->items);
    *copies = (CopyList){0};
}
