/* Group by group, the queued inputs go through the sorter, and its streams are merged with those of
 * the inputs that are sorted already. One block is written while the next is read and merged. */
#include "lake/iceberg/rewrite/rewrite.h"

#include "lake/iceberg/files/file_schema.h"
#include "lake/iceberg/rewrite/input_stream.h"
#include "lake/iceberg/rewrite/rewrite_plan.h"
#include "lake/iceberg/rewrite/row_map.h"
#include "lake/iceberg/rows/file_series.h"
#include "lake/iceberg/sort/row_sorter.h"

typedef struct {
    const RewriteOrder *order;
    const RewritePlan *plan;
    InputForm form;
    Schema file_schema;
    FileQueue queue; /* over all groups, so that a remote store is asked for many files at once */
    RowSorter *sorter;
    FileSeries series;
    RowMap *map;

    RowMerge *merge; /* these three are of the group at hand */
    const Batch *writing;
    const Batch *next;
} Rewriter;

static size_t share_of(const RewriteOrder *order, RewriteShare share)
{
    return order->context->work_bytes / share;
}

static void start(Rewriter *self, const RewriteOrder *order, const RewritePlan *plan)
{
    const TableContext *context = order->context;
    RowShape *shape = order->shape;
    InputForm *form = &self->form;

    *self = (Rewriter){.order = order, .plan = plan, .file_schema = shape->file_schema};
    input_form_init(form, order, plan->is_repartitioned);
    if (order->keeps_lineage)
        self->file_schema = file_schema_of(&form->stored, &form->arena);
    self->queue = (FileQueue){.context = context, .ahead_bytes = share_of(order, REWRITE_QUEUE)};
    for (size_t i = 0; i < plan->groups.count; i++) {
        const InputNumbers *queued = &plan->groups.items[i].queued;

        for (size_t at = 0; at < queued->count; at++)
            LIST_PUSH(&self->queue.reads,
                      (FileRead){.file = &order->inputs->items[queued->items[at]]->facts,
                                 .schema = &form->stored});
    }
    self->sorter = row_sorter_create((SorterOptions){
        context, &form->schema, &form->key, .memory_bytes = share_of(order, REWRITE_SORTER)});
    self->series = (FileSeries){context, shape, &self->file_schema,
                                .parquet = {share_of(order, REWRITE_PARQUET), order->helpers}};
    if (order->is_indexed)
        self->series.builder =
            run_builder_create(&shape->folder, &shape->codec, share_of(order, REWRITE_KEYS));
    if (order->is_mapped)
        self->map = row_map_create(order->inputs->count, context->options->cache_folder,
                                   share_of(order, REWRITE_MAP));
}

static void stop(Rewriter *self)
{
    file_series_free(&self->series);
    row_sorter_free(self->sorter);
    file_queue_free(&self->queue);
    input_form_free(&self->form);
}

static bool sort_stream(Rewriter *self, RowStream *stream, RowStreams *out, Error *err)
{
    RowView view;

    for (;;) {
        if (!stream->next(stream, &view, err))
            return false;
        if (view.count == 0)
            return row_sorter_finish(self->sorter, out, err);
        if (!row_sorter_add(self->sorter, view, err))
            return false;
    }
}

static bool open_streams(Rewriter *self, const RewriteGroup *group, RowStreams *out, Error *err)
{
    RowStream *queued =
        input_stream_queued(&self->form, &self->queue, group->queued.items, group->queued.count);

    if (!self->plan->is_repartitioned && self->order->shape->arrangement.order.count == 0) {
        LIST_PUSH(out, queued);
        return true;
    }
    bool ok = sort_stream(self, queued, out, err);

    queued->free(queued);
    for (size_t i = 0; ok && i < group->alone.count; i++)
        LIST_PUSH(out,
                  input_stream_alone(&self->form, group->alone.items[i],
                                     share_of(self->order, REWRITE_STREAMS) / group->alone.count));
    return ok;
}

static bool write_block(Rewriter *self, const Batch *block, Error *err)
{
    const Column *origins = &block->columns[block->column_count - 1];

    if (self->map != NULL && !row_map_add(self->map, origins, err))
        return false;
    if (self->plan->is_repartitioned)
        return file_series_append_grouped(&self->series, row_view_all(block), err);
    return file_series_append(&self->series, row_view_all(block), err);
}

static bool write_or_merge(void *context, size_t item, Error *err)
{
    Rewriter *self = context;

    if (item == 0)
        return write_block(self, self->writing, err);
    return row_merge_next(self->merge, &self->next, err);
}

static bool write_merged(Rewriter *self, Error *err)
{
    if (!row_merge_next(self->merge, &self->next, err))
        return false;
    while (self->next->count > 0) {
        bool is_last = self->next->count >= self->series.rows_left_most;

        /* An input that only claimed to be sorted does not pass the claim on. */
        if (!row_merge_is_sorted(self->merge))
            self->series.order = 0;
        self->writing = self->next;
        if (!context_may_go_on(self->order->context, err) ||
            !pool_for_each(is_last ? NULL : self->order->helpers, 2, write_or_merge, self, err))
            return false;
    }
    return file_series_end_file(&self->series, err);
}

static bool rewrite_group(Rewriter *self, const RewriteGroup *group, Error *err)
{
    InputForm *form = &self->form;
    uint64_t filtered_before = form->filtered_count;
    RowStreams streams = {0};
    bool ok = open_streams(self, group, &streams, err) &&
              file_series_enter(&self->series, group->partition, err);

    self->series.order = terms_hash(self->order->shape->arrangement.order);
    self->series.rows_left_most = group->live_count - (form->filtered_count - filtered_before);
    self->merge = row_merge_create(&streams, &form->schema, &form->key, form->block_bytes);
    ok = ok && write_merged(self, err);
    row_merge_free(self->merge);
    row_sorter_clear(self->sorter);
    return ok;
}

static bool follow_plan(const RewriteOrder *order, const RewritePlan *plan, Rewrite *out,
                        Error *err)
{
    Rewriter self;
    bool ok = true;

    start(&self, order, plan);
    out->map = self.map;
    for (size_t i = 0; ok && i < plan->groups.count; i++)
        ok = rewrite_group(&self, &plan->groups.items[i], err);
    ok = ok && file_series_finish(&self.series, err) &&
         (self.map == NULL || row_map_finish(self.map, &self.series.files, err));
    if (ok)
        out->run = file_series_hand_over(&self.series, &out->files);
    out->filtered_count = self.form.filtered_count;
    stop(&self);
    return ok;
}

bool rewrite_files(const RewriteOrder *order, Rewrite *out, Error *err)
{
    RewritePlan plan;

    *out = (Rewrite){0};
    bool ok = rewrite_plan_make(order, &plan, err) && follow_plan(order, &plan, out, err);

    rewrite_plan_free(&plan);
    return ok;
}

void rewrite_free(Rewrite *rewrite, const TableContext *context)
{
    run_remove(rewrite->run);
    data_files_free(&rewrite->files, context);
    row_map_free(rewrite->map);
    *rewrite = (Rewrite){0};
}
