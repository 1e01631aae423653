/* Iceberg behind the format seam: a table is a ledger for its commit side and rows for the other.
 */
#include "lake/iceberg/driver.h"

#include "lake/iceberg/driver_expiry.h"
#include "lake/iceberg/driver_types.h"
#include "lake/iceberg/driver_upkeep.h"
#include "lake/iceberg/ledger/trial.h"
#include "lake/iceberg/rows/apply.h"
#include "lake/iceberg/rows/recast.h"
#include "lake/iceberg/rows/scan.h"

#define MANIFESTS_BYTES_MAX (32 * MIB)

enum {
    MANIFESTS_SHARE = 8, /* of work_bytes, for the whole lake */
    /* A commit mostly waits, for a disk or for several replies in turn. */
    COMMIT_THREADS = 128,
    REMOVAL_THREADS = 2, /* each makes its requests side by side */
};

typedef struct {
    Lake base;
    LakeOptions options;
    LedgerOptions ledger_options;
    Trash *trash;
    Crew crew;
    Pool *removers;
} IcebergLake;

typedef struct {
    TableLoad base;
    RowShape shape;
    DataWriter *writer;
} IcebergLoad;

static Ledger *ledger_of(const Table *table)
{
    return ((const IcebergTable *)table)->context.ledger;
}

static TableRows *rows_of(Table *table)
{
    return ((IcebergTable *)table)->rows;
}

static DataWriter *writer_of(TableLoad *load)
{
    return ((IcebergLoad *)load)->writer;
}

static bool open_lake(const LakeOptions *options, Lake **out, Error *err)
{
    Catalog *catalog;

    if (!ledger_check_properties(options->table_properties, err))
        return false;
    IcebergLake *lake = NEW(IcebergLake);

    lake->options = *options;
    if (!catalog_open(&lake->options.catalog, options->store, options->patience, &catalog, err)) {
        free(lake);
        return false;
    }
    lake->ledger_options =
        (LedgerOptions){.catalog = catalog,
                        .store = options->store,
                        .manifests = cache_create(
                            MIN_OF(options->work_bytes / MANIFESTS_SHARE, MANIFESTS_BYTES_MAX)),
                        .pool = pool_create("commit", COMMIT_THREADS),
                        .pipeline = options->pipeline,
                        .merges_manifests = options->upkeep_bytes > 0,
                        .has_peers = options->has_peers,
                        .table_properties = options->table_properties};
    lake->trash = trash_create(options->store);
    lake->crew = crew_create(options->upkeep_bytes);
    lake->removers = pool_create("removal", REMOVAL_THREADS);
    *out = &lake->base;
    return true;
}

static void close_lake(Lake *base)
{
    IcebergLake *lake = (IcebergLake *)base;

    crew_free(&lake->crew);
    pool_free(lake->removers);
    pool_free(lake->ledger_options.pool);
    cache_free(lake->ledger_options.manifests);
    trash_free(lake->trash);
    catalog_close(lake->ledger_options.catalog);
    free(lake);
}

static bool probe(Lake *lake, Error *err)
{
    return catalog_probe(((IcebergLake *)lake)->ledger_options.catalog, err);
}

static bool try_table(Lake *lake, TableName name, TableSharing sharing, Error *err)
{
    return ledger_try_table(&((IcebergLake *)lake)->ledger_options, name, sharing, err);
}

static bool is_atomic(const Lake *lake)
{
    return catalog_is_atomic(((const IcebergLake *)lake)->ledger_options.catalog);
}

static Table *make_table(const IcebergLake *lake, Ledger *ledger, TableName name,
                         TableSharing sharing)
{
    IcebergTable *table = NEW(IcebergTable);

    CHECK(lake->base.cancel != NULL);
    table->context = (TableContext){.options = &lake->options,
                                    .work_bytes = lake->options.work_bytes,
                                    .cancel = lake->base.cancel,
                                    .ledger = ledger,
                                    .trash = lake->trash};
    table->rows = table_rows_create(&table->context, sharing);
    table->tender = tender_create(&lake->crew, table->rows);
    table->site = (Site){
        .catalog = lake->ledger_options.catalog,
        .store = lake->options.store,
        .name = {arena_text(&table->arena, name.space), arena_text(&table->arena, name.name)},
        .uuid = ledger_uuid(ledger),
        .location = ledger_location(ledger),
    };
    table->expirer =
        expirer_create(&table->site, &table->context, sharing, table->tender, lake->removers);
    return &table->base;
}

static bool open_table(Lake *base, TableName name, TableSharing sharing, Table **out, Error *err)
{
    IcebergLake *lake = (IcebergLake *)base;
    Ledger *ledger;

    if (!ledger_open(&lake->ledger_options, name, sharing, &ledger, err))
        return false;
    *out = make_table(lake, ledger, name, sharing);
    return true;
}

static bool create_table(Lake *base, TableName name, TableSharing sharing, const Schema *schema,
                         Properties notes, Table **out, Error *err)
{
    IcebergLake *lake = (IcebergLake *)base;
    Ledger *ledger;

    if (!ledger_create(&lake->ledger_options, name, sharing, schema, notes, &ledger, err))
        return false;
    *out = make_table(lake, ledger, name, sharing);
    return true;
}

static void close_table(Table *base)
{
    IcebergTable *table = (IcebergTable *)base;

    tender_close(table->tender);
    expirer_free(table->expirer);
    table_rows_free(table->rows);
    ledger_close(table->context.ledger);
    arena_free(&table->arena);
    free(table);
}

static const Schema *get_schema(const Table *table)
{
    return ledger_schema(ledger_of(table));
}

static const Arrangement *get_arrangement(const Table *table)
{
    return ledger_arrangement(ledger_of(table));
}

static const char *get_uuid(const Table *table)
{
    return ledger_uuid(ledger_of(table));
}

static const char *get_location(const Table *table)
{
    return ledger_location(ledger_of(table));
}

static void assign_ids(Table *table, Schema *schema)
{
    ledger_assign_ids(ledger_of(table), schema);
}

static Stamp get_stamp(const Table *table)
{
    return ledger_stamp(ledger_of(table));
}

static const char *get_note(const Table *table, const char *key)
{
    return ledger_note(ledger_of(table), key);
}

static int64_t get_snapshot_id(const Table *table)
{
    return ledger_snapshot_id(ledger_of(table));
}

static int64_t snapshot_id_after(const Table *table, const TableDelta *delta)
{
    return ledger_snapshot_id_after(ledger_of(table), delta != NULL);
}

static bool inspect(Table *table, int64_t *snapshot_id, Error *err)
{
    return ledger_inspect(ledger_of(table), snapshot_id, err);
}

static bool refresh(Table *table, Error *err)
{
    return ledger_refresh(ledger_of(table), err);
}

static bool check_history(const Table *table, Error *err)
{
    return ledger_check_history(ledger_of(table), err);
}

static bool needs_mending(const Table *table)
{
    return ledger_needs_repair(ledger_of(table));
}

static bool scan(Table *table, TableVisit *visit, void *context, Error *err)
{
    return scan_table(&((IcebergTable *)table)->context, visit, context, err);
}

static bool claim(Table *table, Error *err)
{
    return ledger_claim(ledger_of(table), err);
}

static bool take_over(Table *table, Properties notes, Error *err)
{
    return ledger_take_over(ledger_of(table), notes, err);
}

static bool apply(Table *table, const ChangeBatch *changes, ApplyReport *report, Error *err)
{
    return apply_changes(rows_of(table), changes, report, err);
}

static bool evolve(Table *table, const Schema *schema, const Arrangement *arrangement, Error *err)
{
    return table_rows_evolve(rows_of(table), schema, arrangement, err);
}

static bool recast(Table *table, const Recast *order, Error *err)
{
    return recast_rows(rows_of(table), order, err);
}

static bool clear(Table *table, Error *err)
{
    return table_rows_clear(rows_of(table), err);
}

static bool warm(Table *table, bool will_search, size_t memory_bytes, Error *err)
{
    return table_rows_warm(rows_of(table), will_search, memory_bytes, err);
}

static TableLoad *load_create(Table *table, const Schema *schema, const Arrangement *arrangement)
{
    IcebergLoad *load = NEW(IcebergLoad);

    table_rows_init_shape(rows_of(table), schema, arrangement, &load->shape);
    load->writer = table_rows_writer(rows_of(table), &load->shape);
    return &load->base;
}

static bool load_append(TableLoad *load, const Batch *rows, Error *err)
{
    return data_writer_append_all(writer_of(load), rows, err);
}

static bool load_finish(TableLoad *load, Error *err)
{
    return data_writer_finish(writer_of(load), err);
}

static void load_discard(TableLoad *load)
{
    data_writer_free(writer_of(load));
    row_shape_free(&((IcebergLoad *)load)->shape);
    free(load);
}

static bool adopt(Table *table, TableLoad *load, Error *err)
{
    bool ok = table_rows_adopt(rows_of(table), writer_of(load), err);

    load_discard(load);
    return ok;
}

static bool seal(Table *table, TableDelta **out, Error *err)
{
    RowDelta rows;

    if (!table_rows_seal(rows_of(table), &rows, err))
        return false;
    if (row_delta_is_empty(&rows)) {
        row_delta_free(&rows, &((IcebergTable *)table)->context, true);
        return true;
    }
    IcebergDelta *delta = NEW(IcebergDelta);

    delta->rows = rows;
    *out = &delta->base;
    return true;
}

static const FileChange *change_of(const TableDelta *delta, Arena *arena)
{
    if (delta == NULL)
        return NULL;
    FileChange *change = ARENA_NEW(arena, FileChange);

    *change = row_delta_change(&((const IcebergDelta *)delta)->rows, arena);
    return change;
}

static bool commit(TableCommit *commits, size_t count, Error *err)
{
    Arena arena = {0};
    LedgerCommit *requests = ARENA_ARRAY(&arena, LedgerCommit, count);

    for (size_t i = 0; i < count; i++)
        requests[i] = (LedgerCommit){.ledger = ledger_of(commits[i].table),
                                     .change = change_of(commits[i].delta, &arena),
                                     .update = &commits[i].update,
                                     .stage = commits[i].stage};
    bool ok = ledger_commit_all(requests, count, err);

    for (size_t i = 0; i < count; i++) {
        commits[i].may_be_made = requests[i].may_be_made;
        commits[i].is_culprit = requests[i].is_culprit;
        if (commits[i].delta != NULL)
            ((IcebergDelta *)commits[i].delta)->is_made = ok;
        if (requests[i].change != NULL && requests[i].change->arrangement != NULL)
            tender_note_arranged(((IcebergTable *)commits[i].table)->tender);
    }
    arena_free(&arena);
    return ok;
}

static void delta_free(TableDelta *base, bool remove_files)
{
    IcebergDelta *delta = (IcebergDelta *)base;
    IcebergTable *table = (IcebergTable *)base->table;

    row_delta_free(&delta->rows, &table->context, remove_files);
    if (delta->compaction != NULL)
        tender_end(table->tender, delta->compaction, outcome_of(delta->is_made, !remove_files));
    free(delta);
}

const Format iceberg_format = {
    .open = open_lake,
    .close = close_lake,
    .probe = probe,
    .try_table = try_table,
    .is_atomic = is_atomic,
    .open_table = open_table,
    .create_table = create_table,
    .close_table = close_table,
    .schema = get_schema,
    .arrangement = get_arrangement,
    .uuid = get_uuid,
    .location = get_location,
    .assign_ids = assign_ids,
    .stamp = get_stamp,
    .note = get_note,
    .snapshot_id = get_snapshot_id,
    .snapshot_id_after = snapshot_id_after,
    .check_history = check_history,
    .inspect = inspect,
    .refresh = refresh,
    .needs_mending = needs_mending,
    .scan = scan,
    .claim = claim,
    .take_over = take_over,
    .apply = apply,
    .evolve = evolve,
    .recast = recast,
    .clear = clear,
    .warm = warm,
    .load_create = load_create,
    .load_append = load_append,
    .load_finish = load_finish,
    .load_discard = load_discard,
    .adopt = adopt,
    .seal = seal,
    .commit = commit,
    .delta_free = delta_free,
    .tend = iceberg_tend,
    .upkeep_is_under_way = iceberg_upkeep_is_under_way,
    .upkeep_has_result = iceberg_upkeep_has_result,
    .seal_upkeep = iceberg_seal_upkeep,
    .commit_upkeep = iceberg_commit_upkeep,
    .compact = iceberg_compact,
    .expiry = &iceberg_expiry,
};
