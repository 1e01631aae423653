/* The tables of the lake that one pipeline owns, each as it was loaded. */
#ifndef WALBERG_VERIFY_INVENTORY_H
#define WALBERG_VERIFY_INVENTORY_H

#include "lake/reading.h"
#include "pipeline/roll.h"
#include "source/audit.h"

/* The texts borrow from the version, the inventory and the audit. Those of notes may be NULL. */
typedef struct {
    TableName name;
    const char *lake_name; /* the same, joined by a dot */
    const TableVersion *version;
    bool is_log;
    Stamp stamp;
    SourceDescription description;
    MirrorState state;
    const char *cause; /* of that */
    const char *cure;
    AuditName source; /* once it is identified */
} Holding;

/* Zeroed is empty. */
typedef struct {
    LakeReader *reader;
    TableNames names;
    AuditCheckpoint checkpoint; /* from before any table was loaded */
    Roll behind;                /* these two are as of then */
    int64_t era;
    LIST(Holding) holdings; /* by their source tables, once those are identified */
    const char *unreadable; /* why some table, which may be the pipeline's, is not here; or NULL */
} Inventory;

typedef struct {
    LakeReader *reader;
    Store *store;
    const char *pipeline;
    const char *system_namespace;
} InventoryOptions;

/* Free it whatever the result. */
MUST_CHECK bool inventory_read(Inventory *inventory, const InventoryOptions *options, Error *err);
void inventory_free(Inventory *inventory);

/* Learns from a frozen audit what each table mirrors. */
void inventory_identify(Inventory *inventory, Audit *audit);

/* The holdings of one source table. Sets `*count`. */
const Holding *inventory_find(const Inventory *inventory, const AuditName *source, size_t *count);

/* `described` with the table's field ids. Fails unless the table has just those columns. */
MUST_CHECK bool holding_schema(const Holding *holding, const Schema *described, Arena *arena,
                               Schema *out, Error *err);

#endif
