#include "verify/attempt.h"

#include "base/text.h"
#include "verify/compare.h"

typedef struct {
    const VerifyConfig *config;
    const SourceOptions *source;
    LakeReader *reader;
    bool is_first;
    TextList names; /* of the tables that are wanted; empty for all */
    bool *is_found; /* for each */
    Arena *arena;   /* of the outcomes */
    Outcomes *outcomes;
    Arena scratch;
    Audit *audit;
    Inventory inventory;
    LIST(Comparison *) comparisons;
} Attempt;

/* Either name may be NULL. */
static bool is_wanted(const Attempt *attempt, const char *label, const char *lake_name)
{
    bool is_named = false;

    for (size_t i = 0; i < attempt->names.count; i++) {
        const char *name = attempt->names.items[i];

        if (text_equal(name, label) || (attempt->is_first && text_equal(name, lake_name)))
            is_named = attempt->is_found[i] = true;
    }
    return is_named || attempt->names.count == 0;
}

static bool check_names(const Attempt *attempt, Error *err)
{
    for (size_t i = 0; attempt->is_first && i < attempt->names.count; i++) {
        if (attempt->is_found[i])
            continue;
        error_set(err, ERROR_USAGE, "%s is not one of the pipeline's tables",
                  attempt->names.items[i]);
        return error_hint(err, "write --table as schema.table, in the letter case that the source "
                               "or the lake has; a partition is verified with its parent");
    }
    return true;
}

/* Of the tables that mirror one source table, as when its target was edited, the one that has got
 * furthest is the mirror. So it is with change logs. NULL if all are retired. */
static const Holding *find_current(const Attempt *attempt, const AuditName *source, bool is_log)
{
    size_t count;
    const Holding *holdings = inventory_find(&attempt->inventory, source, &count);
    const Holding *mirror = NULL;

    for (const Holding *holding = holdings; count > 0; holding++, count--)
        if (holding->state != MIRROR_RETIRED && holding->is_log == is_log &&
            (mirror == NULL ||
             audit_is_later(attempt->audit, holding->stamp.position, mirror->stamp.position)))
            mirror = holding;
    return mirror;
}

static bool take_holding(Attempt *attempt, const Holding *holding, Error *err)
{
    const Holding *mirror = find_current(attempt, &holding->source, holding->is_log);
    /* A mirror answers for its log, which is told of only if it is asked for by its own name. */
    bool is_answered = holding->is_log && find_current(attempt, &holding->source, false) != NULL;

    if (!holding->source.is_selected || (is_answered && attempt->names.count == 0) ||
        !is_wanted(attempt, is_answered ? NULL : holding->source.label, holding->lake_name))
        return true;
    if (holding->state != MIRROR_RETIRED && holding != mirror) {
        LIST_PUSH(attempt->outcomes, verdict_on_superseded(holding, mirror, attempt->arena));
        return true;
    }
    if (!verdict_needs_rows(holding)) {
        LIST_PUSH(attempt->outcomes, verdict_on_state(holding, attempt->audit, attempt->arena));
        return true;
    }
    if (holding->is_log) {
        LIST_PUSH(attempt->outcomes, verdict_on_log(holding, attempt->arena));
        return true;
    }
    Comparison *comparison = ARENA_NEW(&attempt->scratch, Comparison);

    comparison->holding = holding;
    LIST_PUSH(&attempt->comparisons, comparison);
    return comparison_prepare(comparison, attempt->audit, &attempt->inventory, &attempt->scratch,
                              err);
}

static bool take_tables(Attempt *attempt, Error *err)
{
    const Audit *audit = attempt->audit;
    const Inventory *inventory = &attempt->inventory;

    for (size_t i = 0; i < inventory->holdings.count; i++)
        if (!take_holding(attempt, &inventory->holdings.items[i], err))
            return false;
    for (size_t i = 0; i < audit->name_count; i++) {
        const AuditName *name = &audit->names[i];

        if (find_current(attempt, name, false) == NULL &&
            find_current(attempt, name, true) == NULL && is_wanted(attempt, name->label, NULL))
            LIST_PUSH(attempt->outcomes,
                      verdict_on_absence(name, inventory, audit, attempt->arena));
    }
    return true;
}

static bool look(Attempt *attempt, Error *err)
{
    const VerifyConfig *config = attempt->config;
    InventoryOptions lake = {attempt->reader, config->store, config->pipeline,
                             config->system_namespace};

    if (!audit_open(attempt->source, &attempt->audit, err) ||
        !inventory_read(&attempt->inventory, &lake, err))
        return false;
    if (!audit_freeze(attempt->audit, attempt->inventory.checkpoint, config->copy_jobs, err))
        return false;
    inventory_identify(&attempt->inventory, attempt->audit);
    if (!take_tables(attempt, err) || !check_names(attempt, err) ||
        !compare_tables(config, attempt->audit, attempt->comparisons.items,
                        attempt->comparisons.count, err))
        return false;
    for (size_t i = 0; i < attempt->comparisons.count; i++)
        LIST_PUSH(attempt->outcomes, verdict_on_comparison(attempt->comparisons.items[i],
                                                           attempt->audit, attempt->arena));
    return true;
}

bool attempt_run(const VerifyConfig *config, const SourceOptions *source, LakeReader *reader,
                 TextList labels, Arena *arena, Outcomes *out, Error *err)
{
    Attempt attempt = {.config = config,
                       .source = source,
                       .reader = reader,
                       .is_first = labels.count == 0,
                       .names = labels.count == 0 ? config->only : labels,
                       .arena = arena,
                       .outcomes = out};

    attempt.is_found = ARENA_ARRAY(&attempt.scratch, bool, attempt.names.count);
    bool ok = look(&attempt, err);

    audit_close(attempt.audit);
    for (size_t i = 0; i < attempt.comparisons.count; i++)
        comparison_free(attempt.comparisons.items[i]);
    free(attempt.comparisons.items);
    inventory_free(&attempt.inventory);
    arena_free(&attempt.scratch);
    return ok;
}
