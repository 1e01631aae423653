#include "verify/pending.h"

#include <stdatomic.h>

/* A row here is a hash for each column. It keeps its address through updates and moves. */
typedef struct {
    RowKey key;
    const char *key_text;
    uint64_t *row;  /* under this key after the changes; NULL if none is */
    uint64_t *heir; /* what the lake's row of this key becomes; NULL if the lake should have none */
    int64_t copies; /* in a table with no key: how many the changes add */
    atomic_bool is_found; /* the lake's row */
} Touched;

static uint64_t *new_row(Pending *pending)
{
    pending->bytes += pending->shape->schema->count * sizeof(uint64_t);
    return ARENA_ARRAY(&pending->touched.arena, uint64_t, pending->shape->schema->count);
}

static void overwrite(const Pending *pending, uint64_t *row, const uint64_t *values)
{
    for (size_t i = 0; i < pending->shape->schema->count; i++)
        if (values[i] != HASH_UNCHANGED)
            row[i] = values[i];
}

static Touched *touch(Pending *pending, const Sighting *change, bool needs_row)
{
    Touched *touched = key_map_find(&pending->touched, change->key);

    if (touched != NULL)
        return touched;
    touched = key_map_add(&pending->touched, change->key, sizeof *touched);
    touched->key_text = sighting_key_text(change, pending->shape, &pending->touched.arena);
    pending->bytes += sizeof *touched + strlen(touched->key_text) + KEY_MAP_BYTES_PER_KEY;
    if (needs_row && !pending->is_truncated)
        touched->row = touched->heir = new_row(pending);
    return touched;
}

static bool add_keyed(Pending *pending, ChangeKind kind, const Sighting *change, Error *err)
{
    bool needs_row = kind == CHANGE_UPDATE || kind == CHANGE_DELETE;
    Touched *touched = touch(pending, change, needs_row);

    /* A row of the lake's that a put replaces shows as doubled, which its table's doubt explains.
     */
    if (needs_row != (touched->row != NULL) && kind != CHANGE_PUT && kind != CHANGE_PUT_MOVED)
        return error_set(err, ERROR_CONFLICT, "by the log, its key %s is not that of just one row",
                         touched->key_text);
    if (kind == CHANGE_DELETE) {
        pending->removed = touched->row;
        touched->row = NULL;
        return true;
    }
    if (kind != CHANGE_UPDATE)
        touched->row = change_is_move(kind) ? pending->removed : new_row(pending);
    CHECK(touched->row != NULL);
    overwrite(pending, touched->row, change->values);
    return true;
}

static void forget_rows(Pending *pending)
{
    key_map_free(&pending->touched);
    pending->bytes = 0;
    pending->removed = NULL;
}

bool pending_add(Pending *pending, const ChangeBatch *changes, Error *err)
{
    row_hashes_compute(&pending->hashes, pending->shape, &changes->rows);
    for (size_t row = 0; row < changes->rows.count; row++) {
        ChangeKind kind = changes_kind(changes, row);
        Sighting change = sighting_of(&pending->hashes, &changes->rows, row, SIDE_LAKE);

        pending->change_count += !change_is_move(kind);
        if (kind == CHANGE_TRUNCATE) {
            forget_rows(pending);
            pending->is_truncated = true;
        } else if (!pending->shape->has_key) {
            touch(pending, &change, false)->copies += kind == CHANGE_DELETE ? -1 : 1;
        } else if (!add_keyed(pending, kind, &change, err)) {
            return false;
        }
    }
    return true;
}

bool pending_holds_back(const Pending *pending, const Sighting *sighting)
{
    Touched *touched = key_map_find(&pending->touched, sighting->key);

    if (touched == NULL || touched->heir == NULL || atomic_exchange(&touched->is_found, true))
        return false;
    for (size_t i = 0; i < pending->shape->schema->count; i++)
        if (touched->heir[i] == HASH_UNCHANGED)
            touched->heir[i] = sighting->values[i];
    return true;
}

void pending_finish(const Pending *pending, SightingVisit *visit, void *context)
{
    for (size_t i = 0; i < pending->touched.slot_count; i++) {
        Touched *touched = (Touched *)pending->touched.slots[i];

        if (touched == NULL)
            continue;
        bool is_lost = touched->heir != NULL && !atomic_exchange(&touched->is_found, false);
        Sighting sighting = {touched->key, NULL, is_lost ? -1 : touched->copies, SIDE_LAKE,
                             .key_text = touched->key_text};

        if (sighting.count != 0)
            visit(context, &sighting);
        sighting.values = touched->row;
        sighting.count = 1;
        if (touched->row != NULL)
            visit(context, &sighting);
    }
}

void pending_free(Pending *pending)
{
    forget_rows(pending);
    row_hashes_free(&pending->hashes);
}
