#include "lake/iceberg/expiry/cull.h"

#include <strings.h>

#include "base/ids.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/iceberg/ledger/stamp_properties.h"
#include "lake/iceberg/metadata/json_text.h"

#define GC_PROPERTY "gc.enabled"
#define COUNT_PROPERTY "history.expire.min-snapshots-to-keep"
#define AGE_PROPERTY "history.expire.max-snapshot-age-ms"

typedef struct Candidate {
    Snapshot snapshot;
    int64_t time_ms;
    size_t place;             /* in the metadata */
    struct Candidate *parent; /* NULL if it has expired */
    bool is_on_main;
    bool is_on_branch;
    bool is_held;
    Fate fate;
} Candidate;

typedef struct {
    const TableMetadata *metadata;
    const CullRules *rules;
    Candidate *items; /* oldest first */
    Candidate **by_id;
    size_t count;
} Candidates;

bool cull_is_allowed(const TableMetadata *metadata)
{
    const char *value = metadata_property(metadata, GC_PROPERTY);

    return value == NULL || strcasecmp(value, "true") == 0;
}

static int oldest_first(const void *a, const void *b)
{
    const Candidate *first = a;
    const Candidate *second = b;
    int order = ids_compare(&first->snapshot.sequence_number, &second->snapshot.sequence_number);

    return order != 0 ? order : (first->place > second->place) - (first->place < second->place);
}

static int by_id(const void *a, const void *b)
{
    return ids_compare(&(*(Candidate *const *)a)->snapshot.id,
                       &(*(Candidate *const *)b)->snapshot.id);
}

static Candidate *find(const Candidates *all, int64_t id)
{
    const Candidate *probe = &(Candidate){.snapshot.id = id};
    Candidate **found = bsearch(&probe, all->by_id, all->count, sizeof(Candidate *), by_id);

    return found != NULL ? *found : NULL;
}

static int64_t number_or(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *value = json_object_get(object, key);

    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

static void gather(Candidates *all)
{
    const json_t *stored = json_object_get(all->metadata->root, "snapshots");

    all->items = NEW_ARRAY(Candidate, all->count);
    all->by_id = NEW_ARRAY(Candidate *, all->count);
    for (size_t i = 0; i < all->count; i++) {
        all->items[i] = (Candidate){
            .snapshot = metadata_snapshot(all->metadata, i),
            .time_ms = number_or(json_array_get(stored, i), "timestamp-ms", INT64_MAX),
            .place = i,
        };
        all->by_id[i] = &all->items[i];
    }
    qsort(all->items, all->count, sizeof(Candidate), oldest_first);
    qsort(all->by_id, all->count, sizeof(Candidate *), by_id);
    for (size_t i = 0; i < all->count; i++) {
        Candidate *item = &all->items[i];
        Candidate *parent = find(all, item->snapshot.parent_id);

        /* Parents come first, so that no walk goes round in a circle. */
        item->parent = parent != NULL && parent < item ? parent : NULL;
        item->is_held = item->snapshot.id == 0 || item->snapshot.manifest_list == NULL;
    }
}

/* A setting that cannot be read keeps all. */
static int64_t setting_or(const TableMetadata *metadata, const char *key, int64_t fallback)
{
    const char *text = metadata_property(metadata, key);
    int64_t number;

    if (text == NULL)
        return fallback;
    return text_to_int64(text, &number) ? number : INT64_MAX;
}

/* Thinning stands in for the table's own age limit on main, but not for one of the branch's. */
static void hold_branch(const Candidates *all, Candidate *head, const json_t *ref, bool is_main)
{
    ThinningRule rule = all->rules->thinning;
    int64_t usual_age_ms =
        is_main ? -1 : setting_or(all->metadata, AGE_PROPERTY, rule.now_ms - rule.horizon_ms);
    int64_t age_ms = number_or(ref, "max-snapshot-age-ms", usual_age_ms);
    int64_t count =
        number_or(ref, "min-snapshots-to-keep", setting_or(all->metadata, COUNT_PROPERTY, 1));
    int64_t place = 0;

    for (Candidate *item = head; item != NULL; item = item->parent, place++) {
        *(is_main ? &item->is_on_main : &item->is_on_branch) = true;
        item->is_held |=
            place < MAX_OF(count, 1) || (age_ms >= 0 && item->time_ms >= rule.now_ms - age_ms);
    }
}

static void hold_refs(const Candidates *all)
{
    json_t *refs = json_object_get(all->metadata->root, "refs");

    hold_branch(all, find(all, all->metadata->current.id), json_object_get(refs, "main"), true);
    for (void *at = json_object_iter(refs); at != NULL; at = json_object_iter_next(refs, at)) {
        const json_t *ref = json_object_iter_value(at);
        Candidate *head = find(all, number_or(ref, "snapshot-id", 0));

        if (head == NULL)
            continue;
        head->is_held = true;
        if (!text_equal(json_text_at(ref, "type"), "tag") &&
            !text_equal(json_object_iter_key(at), "main"))
            hold_branch(all, head, ref, false);
    }
}

/* All since the owner's last commit tells what others have done to the table. After a rollback
 * that commit is also the way back. A retired table may never have another, though, and would
 * keep for good whatever maintain has replaced or dropped since. */
static void hold_evidence(const Candidates *all)
{
    StoredStamp stored;
    Error err;
    bool is_known = stamp_read(all->metadata, STAMP_PREFIX, &stored, &err);

    if (is_known &&
        (stored.snapshot_id == 0 ||
         text_equal(stamp_read_note(all->metadata, STAMP_PREFIX, NOTE_STATE), STATE_RETIRED)))
        return;
    for (size_t i = 0; i < all->count; i++) {
        Candidate *item = &all->items[i];

        item->is_held |= !is_known || item->snapshot.sequence_number > stored.sequence_number ||
                         (item->snapshot.id == stored.snapshot_id && !item->is_on_main);
    }
}

static void hold_pins(const Candidates *all)
{
    const SnapshotPins *pins = all->rules->pins;
    size_t lagging = all->count;

    for (size_t i = 0; pins != NULL && i < all->count; i++) {
        if (!ids_hold(pins->items, pins->count, all->items[i].snapshot.id))
            continue;
        all->items[i].is_held = true;
        lagging = i;
    }
    for (size_t i = lagging; all->rules->pins_may_lag && i < all->count; i++)
        all->items[i].is_held = true;
}

/* Thinning breaks the chain of parents, so main's past is whatever came before its head and is not
 * known to be something else: another branch's, or staged for one who will audit it. */
static bool is_of_main(const Candidate *item, const Candidate *current)
{
    return item->is_on_main || (current != NULL && item < current && !item->is_on_branch &&
                                json_text_at(item->snapshot.summary, "wap.id") == NULL);
}

static void judge(const Candidates *all)
{
    const Candidate *current = find(all, all->metadata->current.id);
    int64_t *times_ms = NEW_ARRAY(int64_t, all->count);
    Fate *fates = NEW_ARRAY(Fate, all->count);
    ThinningRule rule = all->rules->thinning;
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++)
        if (is_of_main(&all->items[i], current))
            times_ms[count++] = all->items[i].time_ms;
    thinning_judge(rule, times_ms, count, fates);
    count = 0;
    for (size_t i = 0; i < all->count; i++) {
        Candidate *item = &all->items[i];

        if (is_of_main(item, current))
            item->fate = fates[count++];
        else
            item->fate = item->time_ms <= rule.horizon_ms ? FATE_OUTDATED : FATE_KEPT;
    }
    free(times_ms);
    free(fates);
}

/* Of two with one id, neither can go alone. */
static bool has_twin(const Candidates *all, size_t i)
{
    return (i > 0 && by_id(&all->by_id[i - 1], &all->by_id[i]) == 0) ||
           (i + 1 < all->count && by_id(&all->by_id[i + 1], &all->by_id[i]) == 0);
}

Cull cull_choose(const TableMetadata *metadata, const CullRules *rules)
{
    Candidates all = {metadata, rules, .count = metadata_snapshot_count(metadata)};
    Cull cull = {0};

    if (all.count < 2 || !cull_is_allowed(metadata))
        return cull;
    gather(&all);
    hold_refs(&all);
    hold_evidence(&all);
    hold_pins(&all);
    judge(&all);
    for (size_t i = 0; i < all.count; i++) {
        const Candidate *item = all.by_id[i];

        if (item->is_held || item->fate == FATE_KEPT || has_twin(&all, i))
            continue;
        LIST_PUSH(&cull.ids, item->snapshot.id);
        cull.has_outdated |= item->fate == FATE_OUTDATED;
    }
    free(all.items);
    free(all.by_id);
    return cull;
}

bool cull_has(const Cull *cull, int64_t snapshot_id)
{
    return ids_hold(cull->ids.items, cull->ids.count, snapshot_id);
}
