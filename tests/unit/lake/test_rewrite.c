#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/rewrite/rewrite.h"
#include "support/seeded.h"
#include "unit/lake/arranged_rig.h"

enum {
    TRIALS = 24,
    ID_OF_INT = COLUMN_INT + 1,
};

#define NO_ID INT64_MIN
#define NO_INPUT SIZE_MAX

static const Terms by_int = {&(const Term){.field_id = ID_OF_INT}, 1};

typedef struct {
    size_t input;
    uint32_t row;
    int64_t row_id; /* these two are NO_ID for NULL */
    int64_t sequence_number;
    bool is_live;
} Place;

/* A rewrite, and where each of the rig's rows is before it. */
typedef struct {
    Arranged *arranged;
    RowShape shape;
    DataFileList inputs;
    RewriteOrder order;
    LIST(Place) places;
    Rewrite result;
} Trial;

static void start(Trial *trial, Arranged *arranged, Terms partitioning, Terms order)
{
    *trial = (Trial){.arranged = arranged};
    arranged_init_shape(arranged, partitioning, order, &trial->shape);
    trial->order = (RewriteOrder){&arranged->context, &trial->shape, &trial->inputs,
                                  .is_indexed = true, .is_mapped = true};
    batch_clear(&arranged->rows);
}

static void end(Trial *trial)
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

/* Writes the rig's rows from `first` on, sorted by `order`, as files that claim `claimed`. */
static void add_inputs(Trial *trial, size_t first, Terms partitioning, Terms order, Terms claimed)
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

/* Puts the inputs in order, deletes one row in `deleted_one_in` or none, and notes the places. */
static void settle_inputs(Trial *trial, size_t deleted_one_in)
{
    Arranged *arranged = trial->arranged;
    Schema schema = schema_with_lineage(arranged);
    Batch rows;

    qsort(trial->inputs.items, trial->inputs.count, sizeof(DataFile *), by_partition_and_age);
    trial->places.count = 0;
    while (trial->places.count < arranged->rows.count)
        LIST_PUSH(&trial->places, (Place){.input = NO_INPUT});
    batch_init(&rows, &schema);
    for (size_t i = 0; i < trial->inputs.count; i++) {
        DataFile *file = trial->inputs.items[i];
        const LiveFile *facts = &file->facts;

        batch_clear(&rows);
        arranged_read(arranged, file, &schema, &rows);
        for (uint32_t row = 0; row < rows.count; row++) {
            if (deleted_one_in > 0 && seeded_draw(&arranged->random, deleted_one_in) == 0)
                data_file_note_deleted(file, row);
            trial->places.items[column_int64(&rows.columns[COLUMN_NUMBER], row)] = (Place){
                i, row,
                lineage_at(&rows, 2, row, facts->has_row_ids ? facts->first_row_id + row : NO_ID),
                lineage_at(&rows, 1, row, facts->has_row_ids ? facts->sequence_number : NO_ID),
                data_file_is_live(file, row)};
        }
    }
    batch_free(&rows);
}

static bool keeps_most(const void *context, const Batch *rows, size_t row)
{
    (void)context;
    return column_int64(&rows->columns[COLUMN_NUMBER], row) % 5 != 0;
}

static void check_neighbours(const Trial *trial, uint32_t before, uint32_t after)
{
    const Place *a = &trial->places.items[before];
    const Place *b = &trial->places.items[after];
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
        const Place *place = &trial->places.items[numbers[row]];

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
        const Place *place = &trial->places.items[i];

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

/* Returns how many of the new files do not say that they are sorted. */
static size_t rewrite_and_check(Trial *trial)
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

/* The new files become the inputs, as if they had been committed. */
static void go_on_with_result(Trial *trial)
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

static void run_trial(Arranged *arranged, Pool *helpers)
{
    static const size_t work_sizes[] = {32 * KIB, 256 * KIB, 64 * MIB};
    uint64_t *random = &arranged->random;
    Terms partitioning = arranged_draw_terms(arranged, seeded_draw(random, 2), false);
    Terms order = arranged_draw_terms(arranged, seeded_draw(random, 4), true);
    bool has_other_specs = seeded_draw(random, 3) == 0;
    Trial trial;

    start(&trial, arranged, partitioning, order);
    arranged->context.work_bytes = 64 * MIB;
    for (size_t count = 1 + seeded_draw(random, 5); count > 0; count--) {
        size_t first = arranged->rows.count;
        Terms sorted_by = seeded_draw(random, 3) > 0 ? order : (Terms){0};

        arranged_add_random(arranged, 1 + seeded_draw(random, seeded_draw(random, 2) ? 1500 : 20));
        add_inputs(&trial, first,
                   has_other_specs ? arranged_draw_terms(arranged, seeded_draw(random, 2), false)
                                   : partitioning,
                   sorted_by, seeded_draw(random, 2) == 0 ? sorted_by : (Terms){0});
    }
    arranged->rig->options.target_file_bytes = seeded_draw(random, 2) == 0 ? 16 * KIB : 128 * MIB;
    trial.order.keeps_lineage = seeded_draw(random, 2) == 0;
    trial.order.filter.keeps = seeded_draw(random, 3) == 0 ? keeps_most : NULL;
    for (size_t pass = 0; pass < 2 && trial.inputs.count > 0; pass++) {
        arranged->context.work_bytes = work_sizes[seeded_draw(random, COUNT_OF(work_sizes))];
        trial.order.helpers = seeded_draw(random, 2) == 0 ? helpers : NULL;
        settle_inputs(&trial, seeded_draw(random, 8));
        assert_int_equal(rewrite_and_check(&trial), 0);
        go_on_with_result(&trial);
    }
    end(&trial);
}

static void random_rewrites(void **state)
{
    Pool *helpers = pool_create("helpers", 3);

    for (size_t i = 0; i < TRIALS; i++)
        run_trial(*state, helpers);
    pool_free(helpers);
}

static void add_random_inputs(Trial *trial, size_t count, Terms order, Terms claimed)
{
    size_t first = trial->arranged->rows.count;

    arranged_add_random(trial->arranged, count);
    add_inputs(trial, first, (Terms){0}, order, claimed);
}

static void a_wrong_claim_loses_no_row_and_is_not_passed_on(void **state)
{
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, (Terms){0}, by_int);
    add_random_inputs(&trial, 2000, (Terms){0}, by_int);
    add_random_inputs(&trial, 100, (Terms){0}, (Terms){0});
    arranged->context.work_bytes = 256 * KIB;
    settle_inputs(&trial, 10);
    assert_int_equal(rewrite_and_check(&trial), 1);
    go_on_with_result(&trial);
    settle_inputs(&trial, 0);
    assert_int_equal(rewrite_and_check(&trial), 0);
    end(&trial);
}

/* A file stands where the cache folder should be, so any use of that fails. */
static bool rewrites_without_cache(Trial *trial)
{
    Rig *rig = trial->arranged->rig;

    rig->options.cache_folder = rig_find(rig, "*.parquet").items[0];
    trial->order.is_indexed = trial->order.is_mapped = false;
    trial->arranged->context.work_bytes = 256 * KIB;
    return rewrite_files(&trial->order, &trial->result, &rig->err);
}

static void a_sorted_input_needs_no_disk_even_if_it_does_not_say_so(void **state)
{
    Trial trial;

    start(&trial, *state, (Terms){0}, by_int);
    add_random_inputs(&trial, 3000, by_int, (Terms){0});
    add_random_inputs(&trial, 20, (Terms){0}, (Terms){0});
    RIG_OK(trial.arranged->rig, rewrites_without_cache(&trial));
    assert_int_equal(trial.result.files.items[0]->facts.row_count, 3020);
    end(&trial);
}

static void a_cache_that_cannot_be_written_is_named(void **state)
{
    Trial trial;

    start(&trial, *state, (Terms){0}, by_int);
    add_random_inputs(&trial, 3000, (Terms){0}, (Terms){0});
    assert_false(rewrites_without_cache(&trial));
    rig_expect_error(trial.arranged->rig, ERROR_FATAL, "in the cache folder (--cache-dir)",
                     "move it away");
    end(&trial);
}

static bool cancels_midway(const void *context, const Batch *rows, size_t row)
{
    if (column_int64(&rows->columns[COLUMN_NUMBER], row) == 2000)
        flag_raise((Flag *)context);
    return true;
}

static void a_cancelled_rewrite_leaves_nothing(void **state)
{
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;

    for (size_t term_count = 0; term_count <= 1; term_count++) {
        Trial trial;

        flag_lower(&rig->cancel);
        start(&trial, arranged, (Terms){0}, (Terms){by_int.items, term_count});
        add_random_inputs(&trial, 3000, (Terms){0}, (Terms){0});
        arranged->context.work_bytes = 64 * KIB;
        rig->options.target_file_bytes = 8 * KIB;
        trial.order.filter = (RowFilter){cancels_midway, &rig->cancel};
        assert_false(rewrite_files(&trial.order, &trial.result, &rig->err));
        rig_expect_error(rig, ERROR_CANCELLED, "stopped", "");
        end(&trial);
    }
}

static void add_noise(Arranged *arranged, size_t count, size_t text_size)
{
    Buffer text = {0};

    for (; count > 0; count--) {
        for (text.size = 0; text.size < text_size;)
            buffer_append_byte(&text, (uint8_t)('a' + seeded_draw(&arranged->random, 16)));
        arranged_add(arranged, (int32_t)seeded_draw(&arranged->random, 1000), buffer_slice(&text));
    }
    buffer_free(&text);
}

static void sizes_follow_the_target_and_no_tiny_file_is_left(void **state)
{
    Arranged *arranged = *state;
    Rig *rig = arranged->rig;
    Trial trial;

    start(&trial, arranged, (Terms){0}, (Terms){0});
    add_noise(arranged, 10000, 200);
    add_inputs(&trial, 0, (Terms){0}, (Terms){0}, (Terms){0});
    uint64_t total = trial.inputs.items[0]->facts.file_bytes;

    for (size_t count = 1; count <= 4; count++) {
        uint64_t target = total * 10 / (count * 10 + 1);

        rig->options.target_file_bytes = target;
        RIG_OK(rig, rewrite_files(&trial.order, &trial.result, &rig->err));
        assert_int_equal(trial.result.files.count, count);
        for (size_t i = 0; i < count; i++)
            assert_in_range(trial.result.files.items[i]->facts.file_bytes, target * 9 / 10,
                            target * 13 / 10);
        rewrite_free(&trial.result, &arranged->context);
    }
    end(&trial);
}

static void values_may_be_larger_than_memory(void **state)
{
    const Term terms[] = {{.field_id = COLUMN_TEXT + 1, .descends = true}};
    Arranged *arranged = *state;
    Trial trial;

    start(&trial, arranged, (Terms){0}, (Terms){terms, COUNT_OF(terms)});
    for (size_t i = 0; i < 7; i++) {
        add_noise(arranged, 200, 10);
        add_noise(arranged, 1, 300 * KIB);
    }
    add_inputs(&trial, 0, (Terms){0}, (Terms){0}, (Terms){0});
    arranged->context.work_bytes = 256 * KIB;
    settle_inputs(&trial, 0);
    assert_int_equal(rewrite_and_check(&trial), 0);
    end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARRANGED_TEST(random_rewrites),
        ARRANGED_TEST(a_wrong_claim_loses_no_row_and_is_not_passed_on),
        ARRANGED_TEST(a_sorted_input_needs_no_disk_even_if_it_does_not_say_so),
        ARRANGED_TEST(a_cache_that_cannot_be_written_is_named),
        ARRANGED_TEST(a_cancelled_rewrite_leaves_nothing),
        ARRANGED_TEST(sizes_follow_the_target_and_no_tiny_file_is_left),
        ARRANGED_TEST(values_may_be_larger_than_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
