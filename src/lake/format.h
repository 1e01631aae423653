/* What a table format implements. Each function means what its namesake in the seam's headers
 * means. A driver's own objects start with the structs below, which only the wrappers fill and
 * read. */
#ifndef WALBERG_LAKE_FORMAT_H
#define WALBERG_LAKE_FORMAT_H

#include "lake/expiry.h"
#include "lake/lake.h"
#include "lake/upkeep.h"

typedef bool TableSeal(Table *table, TableDelta **out, Error *err);

typedef struct {
    bool (*drop_rows)(Table *table, RowFilter filter, Error *err);
    bool (*expire)(Table *table, const ExpiryRules *rules, bool is_dry_run, ExpiryReport *report,
                   Error *err);
    bool (*snapshots_are_due)(Table *table, const ExpiryRules *rules);
    bool (*expire_snapshots)(Table *table, const ExpiryRules *rules, Error *err);
    bool (*removal_is_due)(const Table *table, const ExpiryRules *rules);
    bool (*tend_removal)(Table *table, const ExpiryRules *rules, Error *err);
    bool (*removal_is_under_way)(const Table *table);
} ExpiryFormat;

/* The wrappers never pass NULL to be released, an empty batch, no commits, or a table that has
 * failed. Of a shared table they ask for no change of rows but adopt. */
typedef struct {
    bool (*open)(const LakeOptions *options, Lake **out, Error *err);
    void (*close)(Lake *lake);
    bool (*probe)(Lake *lake, Error *err);
    bool (*try_table)(Lake *lake, TableName name, TableSharing sharing, Error *err);
    bool (*is_atomic)(const Lake *lake);
    bool (*open_table)(Lake *lake, TableName name, TableSharing sharing, Table **out, Error *err);
    bool (*create_table)(Lake *lake, TableName name, TableSharing sharing, const Schema *schema,
                         Properties notes, Table **out, Error *err);
    void (*close_table)(Table *table);

    const Schema *(*schema)(const Table *table);
    const Arrangement *(*arrangement)(const Table *table);
    const char *(*uuid)(const Table *table);
    const char *(*location)(const Table *table);
    void (*assign_ids)(Table *table, Schema *schema);
    Stamp (*stamp)(const Table *table);
    const char *(*note)(const Table *table, const char *key);
    int64_t (*snapshot_id)(const Table *table);
    int64_t (*snapshot_id_after)(const Table *table, const TableDelta *delta);
    bool (*check_history)(const Table *table, Error *err);
    bool (*inspect)(Table *table, int64_t *snapshot_id, Error *err);
    bool (*refresh)(Table *table, Error *err);
    bool (*needs_mending)(const Table *table);
    bool (*scan)(Table *table, TableVisit *visit, void *context, Error *err);

    bool (*claim)(Table *table, Error *err);
    bool (*take_over)(Table *table, Properties notes, Error *err);
    bool (*apply)(Table *table, const ChangeBatch *changes, ApplyReport *report, Error *err);
    bool (*evolve)(Table *table, const Schema *schema, const Arrangement *arrangement, Error *err);
    bool (*recast)(Table *table, const Recast *recast, Error *err);
    bool (*clear)(Table *table, Error *err);
    bool (*warm)(Table *table, bool will_search, size_t memory_bytes, Error *err);

    TableLoad *(*load_create)(Table *table, const Schema *schema, const Arrangement *arrangement);
    bool (*load_append)(TableLoad *load, const Batch *rows, Error *err);
    bool (*load_finish)(TableLoad *load, Error *err);
    void (*load_discard)(TableLoad *load);
    bool (*adopt)(Table *table, TableLoad *load, Error *err);

    TableSeal *seal;
    bool (*commit)(TableCommit *commits, size_t count, Error *err);
    void (*delta_free)(TableDelta *delta, bool remove_files);

    void (*tend)(Table *table);
    bool (*upkeep_is_under_way)(const Table *table);
    bool (*upkeep_has_result)(const Table *table);
    TableSeal *seal_upkeep;
    bool (*commit_upkeep)(Table *table, Error *err);
    bool (*compact)(Table *table, const CompactionOrder *order, CompactionReport *report,
                    Error *err);

    const ExpiryFormat *expiry;
} Format;

struct Lake {
    const Format *format;
    const Flag *cancel;
    bool has_peers;
};

struct Table {
    const Format *format;
    TableSharing sharing;
    bool is_joint;               /* shared with peers, so no round builds on another */
    size_t column_count;         /* the row side's */
    bool rows_failed;            /* the row side's: its round may be half applied */
    _Atomic(Error *) lost_round; /* why a round was not committed; no later one may be */
};

struct TableLoad {
    Table *table;
    size_t column_count;
    bool finished;
};

struct TableDelta {
    Table *table;
    bool may_be_committed;
};

/* For the wrappers: has `seal` make a delta, under the rules of the row side. */
MUST_CHECK bool table_seal_with(Table *table, TableSeal *seal, TableDelta **out, Error *err);

#endif
