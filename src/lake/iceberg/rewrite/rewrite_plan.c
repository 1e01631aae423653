#include "lake/iceberg/rewrite/rewrite_plan.h"

#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/rewrite/input_stream.h"
#include "lake/iceberg/sort/row_merge.h"

enum {
    LARGE_FILE_SHARE = 16 /* of the sorter's memory: a smaller file costs more as a stream */
};

/* A first copy is often sorted without saying so, and its sort columns are little to read. */
static bool probe_order(const RewriteOrder *order, size_t input, bool *is_sorted, Error *err)
{
    InputForm form;
    RowStreams streams = {0};
    const Batch *block;
    bool ok;

    input_form_init_keys(&form, order);
    LIST_PUSH(&streams,
              input_stream_alone(&form, input, order->context->work_bytes / REWRITE_STREAMS));
    RowMerge *merge = row_merge_create(&streams, &form.schema, &form.key, form.block_bytes);

    do
        ok = row_merge_next(merge, &block, err);
    while (ok && block->count > 0 && row_merge_is_sorted(merge));
    *is_sorted = row_merge_is_sorted(merge);
    row_merge_free(merge);
    input_form_free(&form);
    return ok;
}

static int largest_first(const void *a, const void *b, void *context)
{
    const DataFileList *inputs = context;
    uint64_t left = inputs->items[*(const size_t *)a]->facts.file_bytes;
    uint64_t right = inputs->items[*(const size_t *)b]->facts.file_bytes;

    return (left < right) - (left > right);
}

static void unqueue(RewriteGroup *group, size_t input)
{
    size_t kept = 0;

    for (size_t i = 0; i < group->queued.count; i++)
        if (group->queued.items[i] != input)
            group->queued.items[kept++] = group->queued.items[i];
    group->queued.count = kept;
    LIST_PUSH(&group->alone, input);
}

/* The largest of the sorted inputs are read alone: as many as memory holds, or else one. */
static bool choose_streams(const RewriteOrder *order, RewriteGroup *group, Error *err)
{
    const DataFileList *inputs = order->inputs;
    uint64_t hash = terms_hash(order->shape->arrangement.order);
    size_t work_bytes = order->context->work_bytes;
    InputNumbers large = {0};
    size_t bytes = 0;
    bool ok = true;

    for (size_t i = 0; i < group->queued.count; i++)
        if (inputs->items[group->queued.items[i]]->facts.file_bytes >=
            work_bytes / REWRITE_SORTER / LARGE_FILE_SHARE)
            LIST_PUSH(&large, group->queued.items[i]);
    if (large.count > 0)
        qsort_r(large.items, large.count, sizeof(size_t), largest_first, (void *)inputs);
    for (size_t i = 0; ok && i < large.count; i++) {
        const LiveFile *file = &inputs->items[large.items[i]]->facts;
        bool is_sorted = file->order == hash;

        if (bytes > 0 && bytes + input_stream_bytes(order, file) > work_bytes / REWRITE_STREAMS)
            continue;
        ok = is_sorted || probe_order(order, large.items[i], &is_sorted, err);
        if (ok && is_sorted) {
            bytes += input_stream_bytes(order, file);
            unqueue(group, large.items[i]);
        }
    }
    free(large.items);
    return ok;
}

static void add_input(RewritePlan *plan, size_t input, const DataFile *file, Slice partition)
{
    if (plan->groups.count == 0 ||
        !slice_equal(partition, plan->groups.items[plan->groups.count - 1].partition))
        LIST_PUSH(&plan->groups, (RewriteGroup){.partition = partition});
    RewriteGroup *group = &plan->groups.items[plan->groups.count - 1];

    group->live_count += file->live_count;
    LIST_PUSH(&group->queued, input);
}

bool rewrite_plan_make(const RewriteOrder *order, RewritePlan *out, Error *err)
{
    const Arrangement *arrangement = &order->shape->arrangement;
    DataFile *const *files = order->inputs->items;

    *out = (RewritePlan){0};
    /* With no partitioning, all inputs are of the one partition whatever their spec. */
    for (size_t i = 0; i < order->inputs->count; i++)
        if (arrangement->partitioning.count > 0 && files[i]->live_count > 0 &&
            !partition_is_of(files[i]->facts.partition, arrangement->partitioning))
            out->is_repartitioned = true;
    for (size_t i = 0; i < order->inputs->count; i++) {
        bool keeps_partition = arrangement->partitioning.count > 0 && !out->is_repartitioned;

        if (files[i]->live_count > 0)
            add_input(out, i, files[i], keeps_partition ? files[i]->facts.partition : (Slice){0});
    }
    if (out->is_repartitioned || arrangement->order.count == 0)
        return true;
    for (size_t i = 0; i < out->groups.count; i++)
        if (!choose_streams(order, &out->groups.items[i], err))
            return false;
    return true;
}

void rewrite_plan_free(RewritePlan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        free(plan->groups.items[i].alone.items);
        free(plan->groups.items[i].queued.items);
    }
    free(plan->groups.items);
}
