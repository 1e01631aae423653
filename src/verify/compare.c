#include "verify/compare.h"

#include "verify/pass.h"

/* The rest of the memory is for reading. */
enum {
    PENDING_SHARE = 2,
    BUCKETS_SHARE = 16,
    SUSPECTS_SHARE = 8,
    BUCKET_ROWS_MIN = 256, /* with fewer, the buckets would only crowd the processor's cache */
};

typedef LIST(Comparison *) Comparisons;

static void drop_failed(Comparisons *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i]->has_failed)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool carry_forward(const VerifyConfig *config, Audit *audit, const Comparisons *list,
                          Error *err)
{
    size_t room = config->memory_bytes / PENDING_SHARE;

    for (size_t i = 0; i < list->count; i++)
        list->items[i]->pending_room = &room;
    bool ok = audit_read_changes(audit, &comparison_change_visitor, err);

    for (size_t i = 0; i < list->count; i++)
        list->items[i]->pending_room = NULL;
    return ok;
}

static bool sum_up(const VerifyConfig *config, Audit *audit, const Comparisons *list, Error *err)
{
    uint64_t buckets_max = config->memory_bytes / BUCKETS_SHARE / sizeof(Bucket);
    uint64_t rows = 0;

    for (size_t i = 0; i < list->count; i++)
        rows += comparison_row_estimate(list->items[i]);
    uint64_t bucket_rows = MAX_OF(rows / buckets_max, BUCKET_ROWS_MIN);

    for (size_t i = 0; i < list->count; i++) {
        Comparison *comparison = list->items[i];

        tally_init(&comparison->tally, &comparison->shape,
                   comparison_row_estimate(comparison) / bucket_rows + 1);
    }
    return pass_run(config, audit, list->items, list->count, "verifying", err);
}

static void drop_equal(Comparisons *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->has_failed || !tally_is_even(&list->items[i]->tally))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool name_rows(const VerifyConfig *config, Audit *audit, const Comparisons *list, Error *err)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i]->suspects = suspects_create(
            &list->items[i]->tally, config->memory_bytes / SUSPECTS_SHARE / list->count);
    return pass_run(config, audit, list->items, list->count, "naming the rows that differ", err);
}

/* A column that was altered meanwhile may also be why the reading failed. */
static void confirm(Audit *audit, Comparisons *list)
{
    for (size_t i = 0; i < list->count; i++) {
        Comparison *comparison = list->items[i];
        bool is_explained = comparison->has_failed && comparison->failure.kind == ERROR_RETRY;
        Error err;

        if (is_explained || audit_confirm(audit, comparison->source, &err))
            continue;
        comparison->has_failed = true;
        comparison->failure = err;
    }
    drop_failed(list);
}

static bool compare(const VerifyConfig *config, Audit *audit, Comparisons *list, Error *err)
{
    if (!carry_forward(config, audit, list, err))
        return false;
    drop_failed(list);
    if (!sum_up(config, audit, list, err))
        return false;
    drop_equal(list);
    confirm(audit, list); /* which may spare the second pass */
    if (!name_rows(config, audit, list, err))
        return false;
    confirm(audit, list);
    return true;
}

bool compare_tables(const VerifyConfig *config, Audit *audit, Comparison *const *comparisons,
                    size_t count, Error *err)
{
    Comparisons list = {0};

    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&list, comparisons[i]);
    bool ok = compare(config, audit, &list, err);

    free(list.items);
    return ok;
}
