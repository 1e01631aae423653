#include "lake/iceberg/driver_upkeep.h"

#include "lake/iceberg/driver_types.h"
#include "lake/iceberg/upkeep/aside.h"
#include "lake/iceberg/upkeep/conclusion.h"
#include "lake/iceberg/upkeep/thorough.h"

enum {
    SHARED_TRIES_MAX = 3 /* the next round waits meanwhile */
};

static Tender *tender_of(const Table *base)
{
    return ((const IcebergTable *)base)->tender;
}

void iceberg_tend(Table *base)
{
    tender_tend(tender_of(base));
}

bool iceberg_upkeep_is_under_way(const Table *base)
{
    return tender_is_under_way(tender_of(base));
}

bool iceberg_upkeep_has_result(const Table *base)
{
    return tender_has_result(tender_of(base));
}

static bool index_added(TableRows *rows, Compaction *compaction, const DataFileList *added,
                        Error *err)
{
    Run *run = compaction->rewrite.run;

    compaction->rewrite.run = NULL;
    for (size_t i = 0; run != NULL && i < added->count; i++)
        run->files[i] = added->items[i];
    return added->count == 0 || table_rows_index(rows, &compaction->shape, run, err);
}

/* Rounds that copy on write may replace one of its inputs every time, so no later try would fit. */
static bool redo(TableRows *rows, Compaction *compaction, RowDelta *out, Error *err)
{
    if (!compaction->may_hold_up || compaction->drops_rows)
        return true;
    rewrite_free(&compaction->rewrite, &compaction->context);
    return table_rows_merge(rows, &compaction->choice.inputs, out, err);
}

bool iceberg_seal_upkeep(Table *base, TableDelta **out, Error *err)
{
    IcebergTable *table = (IcebergTable *)base;
    IcebergDelta delta = {.compaction = tender_take(table->tender)};
    DataFileList added = {0};
    FileSet *set;

    if (delta.compaction == NULL)
        return true;
    bool ok =
        table_rows_files(table->rows, &set, err) &&
        conclusion_draw(delta.compaction, set, table_rows_has_vectors(table->rows), &table->context,
                        &delta.rows, &added, err) &&
        (row_delta_is_empty(&delta.rows) ? redo(table->rows, delta.compaction, &delta.rows, err)
                                         : index_added(table->rows, delta.compaction, &added, err));

    free(added.items);
    if (ok && !row_delta_is_empty(&delta.rows)) {
        *out = memcpy(NEW(IcebergDelta), &delta, sizeof delta);
        return true;
    }
    row_delta_free(&delta.rows, &table->context, true);
    tender_end(table->tender, delta.compaction, OUTCOME_DROPPED);
    return ok;
}

bool iceberg_commit_upkeep(Table *base, Error *err)
{
    Compaction *result = tender_take(tender_of(base));
    Aside aside = {.compaction = result, .tries_max = SHARED_TRIES_MAX};

    if (result == NULL)
        return true;
    bool ok = aside_commit(&aside, err);

    tender_end(tender_of(base), result, outcome_of(aside.is_made, aside.may_be_made));
    return ok;
}

bool iceberg_compact(Table *base, const CompactionOrder *order, CompactionReport *report,
                     Error *err)
{
    return thorough_compact(((IcebergTable *)base)->rows, order, report, err);
}
