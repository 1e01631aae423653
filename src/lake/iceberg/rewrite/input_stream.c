#include "lake/iceberg/rewrite/input_stream.h"

#include "lake/iceberg/rewrite/row_map.h"
#include "store/remote.h"

#define BLOCK_BYTES_MIN (8 * KIB)
#define BLOCK_BYTES_MAX (512 * KIB)
#define LOCAL_WINDOW_BYTES_MAX (512 * KIB)
#define REMOTE_WINDOW_BYTES_MAX (4 * MIB)
#define PAGE_BYTES_USUAL (64 * KIB)

enum {
    BLOCK_SHARE = 128,        /* of work_bytes */
    WINDOW_SHARE = 16,        /* likewise */
    ROW_EXPANSION_GUESS = 16, /* from a file to memory, until a block has told */
    FIELD_ID_ORIGIN = -1,     /* it is never stored */
    LINEAGE_FIELD_COUNT = 2,
};

static const Field lineage_fields[LINEAGE_FIELD_COUNT] = {
    {.name = "_row_id", .type = {.kind = TYPE_LONG}, .id = FIELD_ID_ROW_ID},
    {.name = "_last_updated_sequence_number",
     .type = {.kind = TYPE_LONG},
     .id = FIELD_ID_LAST_UPDATED},
};

typedef struct {
    RowStream stream;
    InputForm *form;
    FileQueue *queue;
    const size_t *inputs; /* those that are yet to be opened */
    size_t input_count;
    FileQueue own_queue; /* these two are of a stream that reads one input alone */
    size_t own_input;

    size_t input;
    FileReader *reader; /* NULL between files */
    size_t row_bytes;
    roaring_uint32_iterator_t next_deleted;
    Batch block; /* it borrows the reader's columns, but for the origins */
    Buffer live; /* row numbers in the block */
} InputStream;

static size_t block_bytes(const TableContext *context)
{
    return MIN_OF(MAX_OF(context->work_bytes / BLOCK_SHARE, BLOCK_BYTES_MIN), BLOCK_BYTES_MAX);
}

/* The stored bytes that a reader holds. A remote store is asked for more at a time. */
static size_t window_bytes(const TableContext *context)
{
    bool is_remote = store_is_remote(context->options->store);

    return MIN_OF(context->work_bytes / WINDOW_SHARE,
                  is_remote ? REMOTE_WINDOW_BYTES_MAX : LOCAL_WINDOW_BYTES_MAX);
}

size_t input_stream_bytes(const RewriteOrder *order, const LiveFile *file)
{
    return MIN_OF(file->file_bytes, window_bytes(order->context)) +
           2 * block_bytes(order->context) + order->shape->schema.count * PAGE_BYTES_USUAL;
}

static void start_form(InputForm *form, const RewriteOrder *order)
{
    *form = (InputForm){.order = order, .block_bytes = block_bytes(order->context)};
    form->schema.fields =
        ARENA_ARRAY(&form->arena, Field, order->shape->schema.count + LINEAGE_FIELD_COUNT + 1);
}

static void add_field(InputForm *form, Field field)
{
    form->schema.fields[form->schema.count++] = field;
}

static void end_form(InputForm *form)
{
    form->stored = form->schema;
    add_field(form,
              (Field){"origin", {.kind = TYPE_LONG}, .required = true, .id = FIELD_ID_ORIGIN});
    sort_key_add(&form->key, form->order->shape->arrangement.order, &form->schema);
    sort_key_add(&form->key, (Terms){&(Term){.field_id = FIELD_ID_ORIGIN}, 1}, &form->schema);
}

void input_form_init(InputForm *form, const RewriteOrder *order, bool is_repartitioned)
{
    const RowShape *shape = order->shape;

    start_form(form, order);
    form->filter = order->filter;
    form->field_count = shape->schema.count;
    for (size_t i = 0; i < shape->schema.count; i++)
        add_field(form, shape->schema.fields[i]);
    for (size_t i = 0; order->keeps_lineage && i < LINEAGE_FIELD_COUNT; i++)
        add_field(form, lineage_fields[i]);
    if (is_repartitioned)
        sort_key_add(&form->key, shape->arrangement.partitioning, &form->schema);
    end_form(form);
}

void input_form_init_keys(InputForm *form, const RewriteOrder *order)
{
    Terms terms = order->shape->arrangement.order;

    start_form(form, order);
    for (size_t i = 0; i < terms.count; i++)
        if (schema_find_id(&form->schema, terms.items[i].field_id) == NULL)
            add_field(form, *schema_find_id(&order->shape->schema, terms.items[i].field_id));
    form->field_count = form->schema.count;
    end_form(form);
}

void input_form_free(InputForm *form)
{
    sort_key_free(&form->key);
    arena_free(&form->arena);
}

static const DataFile *file_of(const InputStream *self)
{
    return self->form->order->inputs->items[self->input];
}

static bool open_next(InputStream *self, Error *err)
{
    self->input = *self->inputs++;
    self->input_count--;
    const DataFile *file = file_of(self);
    uint64_t stored_row_bytes = file->facts.file_bytes / MAX_OF(file->facts.row_count, 1);

    self->row_bytes = (stored_row_bytes + self->block.column_count) * ROW_EXPANSION_GUESS;
    self->next_deleted.has_value = false;
    if (file->deleted != NULL)
        roaring_init_iterator(file->deleted, &self->next_deleted);
    if (!file_queue_next(self->queue, &self->reader, err))
        return false;
    parquet_reader_limit_ahead(self->reader->parquet, window_bytes(self->form->order->context));
    return true;
}

/* Gives the rows that have no value `first`, and `step` more for each row before them. */
static void inherit(Column *column, int64_t first, uint64_t step)
{
    for (size_t row = 0; column->absent_count > 0; row++) {
        uint64_t value = (uint64_t)first + row * step;

        if (column_state(column, row) == VALUE_PRESENT)
            continue;
        memcpy(column->values.data + row * sizeof value, &value, sizeof value);
        column->states.data[row] = VALUE_PRESENT;
        column->absent_count--;
    }
}

static void complete_block(InputStream *self)
{
    const InputForm *form = self->form;
    const LiveFile *facts = &file_of(self)->facts;
    Batch *read = &self->reader->rows;
    uint64_t first_row = self->reader->first_row;
    Column *origins = &self->block.columns[form->stored.count];

    if (form->stored.count > form->field_count && facts->has_row_ids) {
        inherit(&read->columns[form->field_count],
                (int64_t)((uint64_t)facts->first_row_id + first_row), 1);
        inherit(&read->columns[form->field_count + 1], facts->sequence_number, 0);
    }
    memcpy(self->block.columns, read->columns, read->column_count * sizeof(Column));
    column_truncate(origins, 0);
    for (size_t row = 0; row < read->count; row++)
        column_append_int64(origins, origin_of(self->input, first_row + row));
    self->block.count = read->count;
}

static RowView live_rows(InputStream *self)
{
    InputForm *form = self->form;
    const Batch asked = {self->block.columns, form->field_count, self->block.count};
    roaring_uint32_iterator_t *deleted = &self->next_deleted;
    uint32_t *live = (void *)buffer_reserve(&self->live, asked.count * sizeof *live);
    size_t count = 0;

    for (uint32_t row = 0; row < asked.count; row++) {
        if (deleted->has_value && deleted->current_value == self->reader->first_row + row)
            roaring_advance_uint32_iterator(deleted);
        else if (form->filter.keeps == NULL ||
                 form->filter.keeps(form->filter.context, &asked, row))
            live[count++] = row;
        else
            form->filtered_count++;
    }
    return (RowView){&self->block, count < asked.count ? live : NULL, 0, count};
}

static bool next_block(RowStream *stream, RowView *out, Error *err)
{
    InputStream *self = (InputStream *)stream;

    *out = (RowView){0};
    while (out->count == 0 && (self->reader != NULL || self->input_count > 0)) {
        if (self->reader == NULL && !open_next(self, err))
            return false;
        if (!file_reader_next(self->reader, self->form->block_bytes / self->row_bytes + 1, err))
            return false;
        if (self->reader->rows.count == 0) {
            self->reader = NULL;
            continue;
        }
        complete_block(self);
        self->row_bytes = batch_size(&self->block) / self->block.count;
        *out = live_rows(self);
    }
    return true;
}

static void free_stream(RowStream *stream)
{
    InputStream *self = (InputStream *)stream;

    file_queue_free(&self->own_queue);
    column_free(&self->block.columns[self->form->stored.count]);
    free(self->block.columns);
    buffer_free(&self->live);
    free(self);
}

static InputStream *create_stream(InputForm *form)
{
    InputStream *self = NEW(InputStream);

    self->stream = (RowStream){next_block, free_stream};
    self->form = form;
    self->block = (Batch){NEW_ARRAY(Column, form->schema.count), form->schema.count, 0};
    column_init(&self->block.columns[form->stored.count], (Type){.kind = TYPE_LONG});
    return self;
}

RowStream *input_stream_queued(InputForm *form, FileQueue *queue, const size_t *inputs,
                               size_t count)
{
    InputStream *self = create_stream(form);

    self->queue = queue;
    self->inputs = inputs;
    self->input_count = count;
    return &self->stream;
}

RowStream *input_stream_alone(InputForm *form, size_t input, size_t ahead_bytes)
{
    InputStream *self = create_stream(form);
    const LiveFile *file = &form->order->inputs->items[input]->facts;

    self->own_input = input;
    self->own_queue = (FileQueue){.context = form->order->context, .ahead_bytes = ahead_bytes};
    LIST_PUSH(&self->own_queue.reads, (FileRead){.file = file, .schema = &form->stored});
    self->queue = &self->own_queue;
    self->inputs = &self->own_input;
    self->input_count = 1;
    return &self->stream;
}
