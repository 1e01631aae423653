/* A recast is a copy of the table from itself: the live rows go into new files, which then take the
 * place of all others. So no delete file outlives it, the index is that of the new files, and a
 * compaction that was under way finds its inputs gone. */
#include "lake/iceberg/rows/recast.h"

#include "lake/iceberg/rewrite/input_stream.h"
#include "row/cast.h"

typedef struct {
    const Recast *recast;
    const TableContext *context;
    const Schema *before;
    size_t *from; /* for each field, its column in the rows that are read */
    size_t step_rows;
    Batch rows;
    DataWriter *writer;
} Caster;

static void plan(Caster *self)
{
    const Recast *recast = self->recast;
    size_t added_bytes = 1;

    self->from = NEW_ARRAY(size_t, recast->schema->count);
    for (size_t i = 0; i < recast->schema->count; i++) {
        const FieldSource *source = &recast->sources[i];
        const Field *earlier = schema_find_id(self->before, source->id);

        CHECK((earlier != NULL) == (source->id != 0));
        if (earlier != NULL)
            self->from[i] = (size_t)(earlier - self->before->fields);
        added_bytes += source->value != NULL ? column_size(source->value) : sizeof(Int128);
    }
    self->step_rows = context_work_bytes(self->context, WORK_SLICE) / added_bytes + 1;
}

static bool cast_column(Caster *self, size_t field, RowView view, Error *err)
{
    const Recast *recast = self->recast;
    const Column *from = &view.batch->columns[self->from[field]];
    Column *to = &self->rows.columns[field];
    bool is_same = type_equal(from->type, to->type);

    if (is_same && view.rows == NULL) {
        column_append_span(to, from, view.first, view.count);
        return true;
    }
    for (size_t i = 0; i < view.count; i++) {
        size_t row = row_view_at(view, i);

        if (is_same)
            column_append_from(to, from, row);
        else if (cast_append(to, from, row) != FIT_EXACT &&
                 !recast->on_misfit(recast->context, view.batch, row, self->from[field], field,
                                    err))
            return false;
    }
    return true;
}

static void fill_column(Column *column, const Column *value, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (value == NULL)
            column_append_absent(column, VALUE_NULL);
        else
            (void)cast_append(column, value, 0);
    }
}

static bool write_step(Caster *self, RowView view, Error *err)
{
    const Schema *schema = self->recast->schema;

    batch_clear(&self->rows);
    for (size_t i = 0; i < schema->count; i++) {
        const FieldSource *source = &self->recast->sources[i];

        if (source->id == 0)
            fill_column(&self->rows.columns[i], source->value, view.count);
        else if (!cast_column(self, i, view, err))
            return false;
        if (schema->fields[i].required && self->rows.columns[i].absent_count > 0)
            return error_set(err, ERROR_DECISION, "some rows have no value for \"%s\"",
                             schema->fields[i].name);
    }
    self->rows.count = view.count;
    return data_writer_append_all(self->writer, &self->rows, err);
}

static bool write_stream(Caster *self, RowStream *stream, Error *err)
{
    RowView view;

    while (context_may_go_on(self->context, err) && stream->next(stream, &view, err)) {
        if (view.count == 0)
            return data_writer_finish(self->writer, err);
        while (view.count > 0)
            if (!write_step(self, row_view_take(&view, MIN_OF(view.count, self->step_rows)), err))
                return false;
    }
    return false;
}

static bool write_files(Caster *self, RowShape *before, const DataFileList *files, Error *err)
{
    RewriteOrder order = {.context = self->context, .shape = before, .inputs = files};
    FileQueue queue = {.context = self->context,
                       .ahead_bytes = context_work_bytes(self->context, WORK_AHEAD)};
    size_t *numbers = NEW_ARRAY(size_t, files->count);
    InputForm form;

    input_form_init(&form, &order, false);
    for (size_t i = 0; i < files->count; i++) {
        numbers[i] = i;
        LIST_PUSH(&queue.reads,
                  (FileRead){.file = &files->items[i]->facts, .schema = &form.stored});
    }
    RowStream *stream = input_stream_queued(&form, &queue, numbers, files->count);
    bool ok = write_stream(self, stream, err);

    stream->free(stream);
    file_queue_free(&queue);
    input_form_free(&form);
    free(numbers);
    return ok;
}

static bool make_way(TableRows *rows, const Recast *recast, Error *err)
{
    return table_rows_clear_for_recast(rows, err) &&
           table_rows_evolve(rows, recast->schema, recast->arrangement, err);
}

static bool replace_files(TableRows *rows, const Recast *recast, const DataFileList *files,
                          Error *err)
{
    RowShape *before = table_rows_shape(rows);
    Caster self = {recast, table_rows_context(rows), .before = &before->schema};
    RowShape after;

    plan(&self);
    table_rows_init_shape(rows, recast->schema, recast->arrangement, &after);
    batch_init(&self.rows, &after.schema);
    self.writer = table_rows_writer(rows, &after);
    bool ok = write_files(&self, before, files, err) && make_way(rows, recast, err) &&
              table_rows_adopt(rows, self.writer, err);

    data_writer_free(self.writer);
    batch_free(&self.rows);
    row_shape_free(&after);
    free(self.from);
    return ok;
}

bool recast_rows(TableRows *rows, const Recast *recast, Error *err)
{
    DataFileList files = {0};
    bool ok = table_rows_list_live(rows, &files, err);

    data_files_group(&files);
    ok = ok &&
         (files.count > 0 ? replace_files(rows, recast, &files, err) : make_way(rows, recast, err));
    free(files.items);
    return ok;
}
