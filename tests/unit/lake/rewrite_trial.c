#include "unit/lake/rewrite_trial.h"

#include "lake/iceberg/metadata/partition.h"
#include "support/seeded.h"

#define NO_ID INT64_MIN
#define NO_INPUT SIZE_MAX

void trial_start(Trial *trial, Arranged *arranged, Terms partitioning, Terms order)
{
    *trial = (Trial){.arranged = arranged};
    arranged_init_shape(arranged, partitioning, order, &trial->shape);
    trial->order = (RewriteOrder){&arranged->context, &trial->shape, &trial->inputs,
                                  .is_indexed = true, .is_mapped = true};
    batch_clear(&arranged->rows);
}

void trial_end(Trial *trial)
{
    Arranged *arranged = trial->arranged;

    rewrite_free(&trial->result, &arranged->context);
    data_files_free(&trial->inputs, &arranged->context);
    row_shape_free(&trial->shape);
    free(trial->places.items);
    assert_int_equal(rig_find(arranged->rig, "*.parquet").count, 0);
    assert_int_equal(rig_find(arranged->rig, "*/cache/*").count, 0);
    assert_int_equal(arranged_scratch_count(arranged), 0);
}

void trial_add_inputs(Trial *trial, size_t first, Terms partitioning, Terms order, Terms claimed)
{
    Arranged *arranged = trial->arranged;
    Rig *rig = arranged->rig;
    size_t count = arranged->rows.count - first;
    uint32_t *numbers = NEW_ARRAY(uint32_t, count);
    size_t old_count = trial->inputs.count;
    RowShape shape;

    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)(first + i);
    arranged_sort(arranged, order, numbers, count);
    arranged_init_shape(arranged, partitioning, (Terms){0}, &shape);
    DataWriter *writer = data_writer_create(&arranged->context, &shape, NULL);

    RIG_OK(rig, data_writer_append(writer, &arranged->rows, numbers, count, &rig->err));
    RIG_OK(rig, data_writer_finish(writer, &rig->err));
    assert_null(data_writer_hand_over(writer, &trial->inputs));
    for (size_t i = old_count; i < trial->inputs.count; i++) {
        LiveFile *facts = &trial->inputs.items[i]->facts;

        facts->order = terms_hash(claimed);
        facts->sequence_number = (int64_t)i + 1;
        facts->has_row_ids = seeded_draw(&arranged->random, 4) > 0;
        facts->first_row_id = (int64_t)i << 33;
    }
    data_writer_free(writer);
    row_shape_free(&shape);
    free(numbers);
}

static int by_partition_and_age(const void *a, const void *b)
{
    const LiveFile *left = &(*(DataFile *const *)a)->facts;
    const LiveFile *right = &(*(DataFile *const *)b)->facts;
    int order = slice_compare(left->partition, right->partition);

    return order != 0 ? order : (int)(left->sequence_number - right->sequence_number);
}

/* The rig's fields, and then those of lineage. */
static Schema schema_with_lineage(Arranged *arranged)
{
    size_t count = arranged->schema->count;
    Field *fields = ARENA_ARRAY(&arranged->rig->arena, Field, count + 2);

    memcpy(fields, arranged->schema->fields, count * sizeof *fields);
    fields[count] = (Field){"id", {.kind = TYPE_LONG}, .id = FIELD_ID_ROW_ID};
    fields[count + 1] = (Field){"updated", {.kind = TYPE_LONG}, .id = FIELD_ID_LAST_UPDATED};
    return (Schema){fields, count + 2};
}

static int64_t lineage_at(const Batch *rows, size_t from_end, size_t row, int64_t fallback)
{
    const Column *column = &rows->columns[rows->column_count - from_end];

    return column_state(column, row) == VALUE_PRESENT ? column_int64(column, row) : fallback;
}

void trial_settle_inputs(Trial *trial, size_t deleted_one_in)
{
    Arranged *arranged = trial->arranged;
    Schema schema = schema_with_lineage(arranged);
    Batch rows;

    qsort(trial->inputs.items, trial->inputs.count, sizeof(DataFile *), by_partition_and_age);
    trial->places.count = 0;
    while (trial->places.count < arranged->rows.count)
        LIST_PUSH(&trial->places, (TrialPlace){.input = NO_INPUT});
    batch_init(&rows, &schema);
    for (size_t i = 0; i < trial->inputs.count; i++) {
        DataFile *file = trial->inputs.items[i];
        const LiveFile *facts = &file->facts;

        batch_clear(&rows);
        arranged_read(arranged, file, &schema, &rows);
        for (uint32_t row = 0; row < rows.count; row++) {
            if (deleted_one_in > 0 && seeded_draw(&arranged->random, deleted_one_in) == 0)
                data_file_note_deleted(file, row);
            trial->places.items[column_int64(&rows.columns[COLUMN_NUMBER], row)] = (TrialPlace){
                i, row,
                lineage_at(&rows, 2, row, facts->has_row_ids ? facts->first_row_id + row : NO_ID),
                lineage_at(&rows, 1, row, facts->has_row_ids ? facts->sequence_number : NO_ID),
                data_file_is_live(file, row)};
        }
    }
    batch_free(&rows);
}

bool trial_keeps_most(const void *context, const Batch *rows, size_t row)
{
    (void)context;
    return column_int64(&rows->columns[COLUMN_NUMBER], row) % 5 != 0;
}

static void check_neighbours(const Trial *trial, uint32_t before, uint32_t after)
{
    const TrialPlace *a = &trial->places.items[before];
    const TrialPlace *b = &trial->places.items[after];
    int order = arranged_compare(trial->arranged, trial->shape.arrangement.order, before, after);

    assert_true(order <= 0);
    assert_true(order < 0 || a->input < b->input || (a->input == b->input && a->row < b->row));
}

/* Returns the keys of its rows. */
static uint32_t *check_file(Trial *trial, const DataFile *file, bool *is_found)
{
    Arranged *arranged = trial->arranged;
    Schema schema = schema_with_lineage(arranged);
    uint32_t *numbers = ARENA_ARRAY(&arranged->rig->arena, uint32_t, file->facts.row_count);
    bool keeps_lineage = trial->order.keeps_lineage;
    Batch rows;

    batch_init(&rows, &schema);
    arranged_read(arranged, file, &schema, &rows);
    assert_true(partition_is_of(file->facts.partition, trial->shape.arrangement.partitioning));
    assert_true(schema_equal(&file->unsealed->entry.schema, &trial->shape.file_schema));
    for (size_t row = 0; row < rows.count; row++) {
        numbers[row] = (uint32_t)column_int64(&rows.columns[COLUMN_NUMBER], row);
        const TrialPlace *place = &trial->places.items[numbers[row]];

        assert_false(is_found[numbers[row]]);
        is_found[numbers[row]] = true;
        assert_true(lineage_at(&rows, 2, row, NO_ID) == (keeps_lineage ? place->row_id : NO_ID));
        assert_true(lineage_at(&rows, 1, row, NO_ID) ==
                    (keeps_lineage ? place->sequence_number : NO_ID));
        if (row > 0 && file->facts.order == terms_hash(trial->shape.arrangement.order))
            check_neighbours(trial, numbers[row - 1], numbers[row]);
    }
    batch_free(&rows);
    return numbers;
}

typedef struct {
    uint32_t **numbers;
    bool *is_wanted;
} Following;

static void note_followed(void *context, size_t output, uint32_t row)
{
    Following *following = context;
    bool *is_wanted = &following->is_wanted[following->numbers[output][row]];

    assert_true(*is_wanted);
    *is_wanted = false;
}

static void check_map(Trial *trial, uint32_t **numbers, const bool *is_found, size_t one_in)
{
    Arena *arena = &trial->arranged->rig->arena;
    roaring_bitmap_t **rows = ARENA_ARRAY(arena, roaring_bitmap_t *, trial->inputs.count);
    Following following = {numbers, ARENA_ARRAY(arena, bool, trial->places.count)};

    for (size_t i = 0; i < trial->places.count; i++) {
        const TrialPlace *place = &trial->places.items[i];

        if (place->input == NO_INPUT || seeded_draw(&trial->arranged->random, one_in) > 0)
            continue;
        if (rows[place->input] == NULL)
            rows[place->input] = roaring_bitmap_create();
        roaring_bitmap_add(rows[place->input], place->row);
        following.is_wanted[i] = is_found[i];
    }
    row_map_follow(trial->result.map, (const roaring_bitmap_t *const *)rows, note_followed,
                   &following);
    assert_null(memchr(following.is_wanted, true, trial->places.count));
    for (size_t i = 0; i < trial->inputs.count; i++)
        if (rows[i] != NULL)
            roaring_bitmap_free(rows[i]);
}

size_t trial_rewrite_and_check(Trial *trial)
{
    Rig *rig = trial->arranged->rig;
    const DataFileList *files = &trial->result.files;
    uint64_t hash = terms_hash(trial->shape.arrangement.order);
    bool *is_found = ARENA_ARRAY(&rig->arena, bool, trial->places.count);
    size_t unsorted_count = 0;
    size_t filtered_count = 0;

    RIG_OK(rig, rewrite_files(&trial->order, &trial->result, &rig->err));
    assert_int_equal(arranged_scratch_count(trial->arranged), 0);
    uint32_t **numbers = ARENA_ARRAY(&rig->arena, uint32_t *, files->count);

    for (size_t i = 0; i < files->count; i++) {
        const LiveFile *facts = &files->items[i]->facts;
        const LiveFile *before = &files->items[i - (i > 0)]->facts;

        numbers[i] = check_file(trial, files->items[i], is_found);
        unsorted_count += facts->order != hash;
        if (i > 0 && facts->order == hash && slice_equal(facts->partition, before->partition)) {
            check_neighbours(trial, numbers[i - 1][before->row_count - 1], numbers[i][0]);
            assert_true(before->file_bytes > rig->options.target_file_bytes / 2);
        }
    }
    for (size_t i = 0; i < trial->places.count; i++) {
        bool is_filtered = trial->order.filter.keeps != NULL && i % 5 == 0;

        assert_int_equal(is_found[i], trial->places.items[i].is_live && !is_filtered);
        filtered_count += trial->places.items[i].is_live && is_filtered;
    }
    assert_int_equal(trial->result.filtered_count, filtered_count);
    assert_int_equal(trial->result.run != NULL, files->count > 0);
    if (files->count > 0)
        arranged_check_run(trial->arranged, &trial->shape, files, trial->result.run);
    check_map(trial, numbers, is_found, 1);
    check_map(trial, numbers, is_found, 50);
    return unsorted_count;
}

void trial_go_on_with_result(Trial *trial)
{
    const TableContext *context = &trial->arranged->context;

    data_files_free(&trial->inputs, context);
    trial->inputs = trial->result.files;
    trial->result.files = (DataFileList){0};
    rewrite_free(&trial->result, context);
    for (size_t i = 0; i < trial->inputs.count; i++) {
        LiveFile *facts = &trial->inputs.items[i]->facts;

        facts->sequence_number = 1000 + (int64_t)i;
        facts->has_row_ids = true;
        facts->first_row_id = (1000 + (int64_t)i) << 33;
    }
}
