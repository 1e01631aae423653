/* What every part of a table's row side works with. It never changes, so any thread may use it. */
#ifndef WALBERG_LAKE_ICEBERG_TABLE_CONTEXT_H
#define WALBERG_LAKE_ICEBERG_TABLE_CONTEXT_H

#include "lake/iceberg/files/trash.h"
#include "lake/iceberg/ledger/ledger.h"
#include "lake/lake.h"

typedef struct {
    const LakeOptions *options;
    size_t work_bytes;
    const Flag *cancel;
    Ledger *ledger;
    Trash *trash;
} TableContext;

/* Each part gets work_bytes divided by its number here. The rest is for an apply's plan. */
typedef enum {
    WORK_PARQUET = 2, /* the file that is being written */
    WORK_KEYS = 4,    /* its keys, and the room to sort them */
    WORK_AHEAD = 8,   /* what is fetched ahead from a remote store */
    WORK_SLICE = 32,  /* each of the two batches that fill unchanged values */
} WorkShare;

static inline size_t context_work_bytes(const TableContext *context, WorkShare share)
{
    return context->work_bytes / share;
}

MUST_CHECK static inline bool context_may_go_on(const TableContext *context, Error *err)
{
    if (flag_is_raised(context->cancel))
        return error_set(err, ERROR_CANCELLED, "work on %s was stopped",
                         ledger_location(context->ledger));
    return true;
}

#endif
