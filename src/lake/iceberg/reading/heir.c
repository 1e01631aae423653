#include "lake/iceberg/reading/heir.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/iceberg/ledger/history.h"
#include "lake/iceberg/ledger/stamp_properties.h"
#include "lake/iceberg/reading/reader.h"
#include "lake/iceberg/reading/version.h"

/* Tracing may read many metadata files, so its verdict is kept. */
typedef struct {
    Cached cached;
    bool has_same_rows;
} Verdict;

/* Expiry takes the oldest, so if any ancestor of the current snapshot has the rows, this has. */
static const TableSnapshot *oldest_ancestor(const TableVersion *version)
{
    const TableSnapshot *oldest = version->current;

    for (size_t i = (size_t)(oldest - version->snapshots); i > 0; i--)
        if (version->snapshots[i - 1].id == oldest->parent_id)
            oldest = &version->snapshots[i - 1];
    return oldest;
}

static bool trace(Store *store, const TableVersion *version, const TableSnapshot *heir,
                  int64_t expired_id, bool *has_same_rows, Error *err)
{
    TableMetadata from_heir = *version_metadata(version);
    StoredStamp stored;
    Lineage lineage;

    from_heir.current = version_stored_snapshot(version, heir);
    if (!stamp_read(&from_heir, STAMP_PREFIX, &stored, err))
        return false;
    bool is_our_last = stored.snapshot_id == expired_id;

    if (!history_trace(store, &from_heir, expired_id, is_our_last ? stored.sequence_number : 0,
                       &lineage, err))
        return false;

    /* With no evidence left the pipeline goes on from there too, and takes it for the same rows. */
    *has_same_rows =
        lineage.altered_by == 0 && (lineage.ancestry == ANCESTRY_DESCENDS ||
                                    (lineage.ancestry == ANCESTRY_UNKNOWN && is_our_last));
    return true;
}

bool heir_find(LakeReader *base, const TableVersion *version, int64_t expired_id,
               const TableSnapshot **out, Error *err)
{
    const LakeReaderOptions *options = &((IcebergReader *)base)->options;
    const TableSnapshot *heir = oldest_ancestor(version);

    if (!text_equal(heir->operation, "replace"))
        return true;
    char *key = text_format("heir %" PRId64 " %" PRId64 " %s", expired_id, heir->id, version->uuid);
    const Verdict *verdict = cache_get(options->cache, key);
    bool ok = true;

    if (verdict == NULL) {
        Verdict *fresh = CACHED_NEW(Verdict);

        ok = trace(options->store, version, heir, expired_id, &fresh->has_same_rows, err);
        if (ok)
            cache_put(options->cache, key, fresh);
        verdict = fresh;
    }
    *out = verdict->has_same_rows ? heir : NULL;
    cached_release(verdict);
    free(key);
    return ok;
}
