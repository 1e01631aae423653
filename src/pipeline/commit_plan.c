#include "pipeline/commit_plan.h"

void commit_plan_add(CommitPlan *plan, Stage stage, Table *table, TableDelta *delta,
                     const StampUpdate *update)
{
    LIST_PUSH(&plan->commits, (TableCommit){.table = table,
                                            .delta = delta,
                                            .update = stamp_update_copy(update, &plan->arena),
                                            .stage = stage});
}

bool commit_plan_seal(CommitPlan *plan, Stage stage, Table *table, const StampUpdate *update,
                      Error *err)
{
    TableDelta *delta;

    if (!table_seal(table, &delta, err))
        return false;
    commit_plan_add(plan, stage, table, delta, update);
    return true;
}

bool commit_plan_restamp(CommitPlan *plan, const Table *table, const StampUpdate *update)
{
    for (size_t i = 0; i < plan->commits.count; i++) {
        if (plan->commits.items[i].table == table) {
            plan->commits.items[i].update = stamp_update_copy(update, &plan->arena);
            return true;
        }
    }
    return false;
}

void commit_plan_clear(CommitPlan *plan)
{
    for (; plan->commits.count > 0; plan->commits.count--)
        table_delta_free(plan->commits.items[plan->commits.count - 1].delta);
}

bool commit_plan_run(CommitPlan *plan, Lake *lake, Error *err)
{
    return lake_commit(lake, plan->commits.items, plan->commits.count, err);
}

bool commit_plan_has_reached(const CommitPlan *plan, Stage stage)
{
    for (size_t i = 0; i < plan->commits.count; i++)
        if (plan->commits.items[i].stage == stage && plan->commits.items[i].may_be_made)
            return true;
    return false;
}

static bool free_delta(void *commits, size_t item, Error *err)
{
    (void)err;
    table_delta_free(((TableCommit *)commits)[item].delta);
    return true;
}

void commit_plan_free(CommitPlan *plan, Pool *pool)
{
    Error err;

    CHECK(pool_for_each(pool, plan->commits.count, free_delta, plan->commits.items, &err));
    free(plan->commits.items);
    arena_free(&plan->arena);
}
