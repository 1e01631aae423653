/* The rules that hold for every format. Above all: a half applied round is never sealed, and no
 * position is stored after a round that went missing. Either would lose rows for good. */
#include "lake/format.h"

void table_close(Table *table)
{
    if (table == NULL)
        return;
    free(atomic_load(&table->lost_round));
    table->format->close_table(table);
}

const Schema *table_schema(const Table *table)
{
    return table->format->schema(table);
}

const Arrangement *table_arrangement(const Table *table)
{
    return table->format->arrangement(table);
}

const char *table_uuid(const Table *table)
{
    return table->format->uuid(table);
}

const char *table_location(const Table *table)
{
    return table->format->location(table);
}

void table_assign_ids(Table *table, Schema *schema)
{
    table->format->assign_ids(table, schema);
}

Stamp table_stamp(const Table *table)
{
    return table->format->stamp(table);
}

const char *table_note(const Table *table, const char *key)
{
    return table->format->note(table, key);
}

int64_t table_snapshot_id(const Table *table)
{
    return table->format->snapshot_id(table);
}

int64_t table_snapshot_id_after(const Table *table, const TableDelta *delta)
{
    return table->format->snapshot_id_after(table, delta);
}

bool table_inspect(Table *table, int64_t *snapshot_id, Error *err)
{
    return table->format->inspect(table, snapshot_id, err);
}

bool table_check_history(const Table *table, Error *err)
{
    return table->format->check_history(table, err);
}

bool table_refresh(Table *table, Error *err)
{
    CHECK(table->is_joint);
    return table->format->refresh(table, err);
}

bool table_scan(Table *table, TableVisit *visit, void *context, Error *err)
{
    return table->format->scan(table, visit, context, err);
}

bool table_claim(Table *table, Error *err)
{
    return table->format->claim(table, err);
}

bool table_take_over(Table *table, Properties notes, Error *err)
{
    return table->format->take_over(table, notes, err);
}

bool table_mend(Table *table, Error *err)
{
    return !table->format->needs_mending(table) || table_claim(table, err);
}

static bool must_reopen(const Table *table, Error *err)
{
    return error_set(err, ERROR_RETRY, "an earlier write to %s did not complete",
                     table_location(table));
}

static void lose_round(Table *table, const Error *cause)
{
    if (table->is_joint)
        return;
    Error *none = NULL;
    Error *kept = NEW(Error);

    *kept = *cause;
    if (!atomic_compare_exchange_strong(&table->lost_round, &none, kept))
        free(kept);
}

/* Both sides give the first cause. If it was that another process took the table over, a mere call
 * to try again from the other side would have the caller take it back. */
static bool check_no_round_lost(const Table *table, Error *err)
{
    const Error *cause = atomic_load(&table->lost_round);

    if (cause != NULL)
        *err = *cause;
    return cause == NULL;
}

static bool begin_rows(const Table *table, Error *err)
{
    return check_no_round_lost(table, err) && (!table->rows_failed || must_reopen(table, err));
}

static bool end_rows(Table *table, bool ok, Error *err)
{
    if (ok)
        return true;
    table->rows_failed = true;
    /* The files of a lost round are removed, so a failure to read them says nothing of the lake. */
    (void)check_no_round_lost(table, err);
    return false;
}

bool table_apply(Table *table, const ChangeBatch *changes, ApplyReport *report, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED);
    CHECK(changes->rows.column_count == table->column_count);
    if (!begin_rows(table, err))
        return false;
    if (changes->rows.count == 0)
        return true;
    return end_rows(table, table->format->apply(table, changes, report, err), err);
}

static bool fits(const Arrangement *arrangement, const Schema *schema)
{
    return terms_fit(arrangement->partitioning, schema) && terms_fit(arrangement->order, schema);
}

bool table_evolve(Table *table, const Schema *schema, const Arrangement *arrangement, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED && schema_has_ids(schema) && fits(arrangement, schema));
    table->column_count = schema->count;
    return begin_rows(table, err) &&
           end_rows(table, table->format->evolve(table, schema, arrangement, err), err);
}

bool table_recast(Table *table, const Recast *recast, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED && schema_has_ids(recast->schema) &&
          fits(recast->arrangement, recast->schema));
    table->column_count = recast->schema->count;
    return begin_rows(table, err) &&
           end_rows(table, table->format->recast(table, recast, err), err);
}

bool table_clear(Table *table, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED);
    return begin_rows(table, err) && end_rows(table, table->format->clear(table, err), err);
}

bool table_warm(Table *table, bool will_search, size_t memory_bytes, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED);
    return begin_rows(table, err) &&
           end_rows(table, table->format->warm(table, will_search, memory_bytes, err), err);
}

TableLoad *table_load_create(Table *table, const Schema *schema, const Arrangement *arrangement)
{
    CHECK(schema_has_ids(schema) && fits(arrangement, schema));
    TableLoad *load = table->format->load_create(table, schema, arrangement);

    *load = (TableLoad){.table = table, .column_count = schema->count};
    return load;
}

bool table_load_append(TableLoad *load, const Batch *rows, Error *err)
{
    CHECK(!load->finished && rows->column_count == load->column_count);
    return rows->count == 0 || load->table->format->load_append(load, rows, err);
}

bool table_load_finish(TableLoad *load, Error *err)
{
    CHECK(!load->finished);
    load->finished = load->table->format->load_finish(load, err);
    return load->finished;
}

void table_load_discard(TableLoad *load)
{
    if (load != NULL)
        load->table->format->load_discard(load);
}

bool table_adopt(Table *table, TableLoad *load, Error *err)
{
    CHECK(load->table == table && load->finished);
    if (!begin_rows(table, err)) {
        table_load_discard(load);
        return false;
    }
    return end_rows(table, table->format->adopt(table, load, err), err);
}

bool table_seal_with(Table *table, TableSeal *seal, TableDelta **out, Error *err)
{
    *out = NULL;
    if (!begin_rows(table, err) || !end_rows(table, seal(table, out, err), err))
        return false;
    if (*out != NULL)
        **out = (TableDelta){.table = table};
    return true;
}

bool table_seal(Table *table, TableDelta **out, Error *err)
{
    return table_seal_with(table, table->format->seal, out, err);
}

static bool check_commit(TableCommit *commit, Error *err)
{
    const TableDelta *delta = commit->delta;

    CHECK(delta == NULL || (delta->table == commit->table && !delta->may_be_committed));
    commit->may_be_made = false;
    commit->is_culprit = false;
    return check_no_round_lost(commit->table, err);
}

bool lake_commit(Lake *lake, TableCommit *commits, size_t count, Error *err)
{
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        CHECK(i == 0 || commits[i - 1].stage <= commits[i].stage);
        ok &= check_commit(&commits[i], err);
    }
    ok = ok && (count == 0 || lake->format->commit(commits, count, err));
    for (size_t i = 0; i < count; i++) {
        if (commits[i].delta != NULL)
            commits[i].delta->may_be_committed = commits[i].may_be_made;
        if (!ok)
            lose_round(commits[i].table, err);
    }
    return ok;
}

void table_delta_free(TableDelta *delta)
{
    if (delta == NULL)
        return;
    if (!delta->may_be_committed) {
        Error cause;

        must_reopen(delta->table, &cause);
        lose_round(delta->table, &cause);
    }
    delta->table->format->delta_free(delta, !delta->may_be_committed);
}
