/* The format seam against a model: a plain list of rows that takes the same random changes.
 * Rounds commit on a second thread while the next is written. Maintained tables also change their
 * arrangement at random, and are compacted meanwhile. WALBERG_TEST_SEED picks other runs.
 */
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "lake/upkeep.h"
#include "support/seeded.h"
#include "support/single_commit.h"
#include "unit/lake/random_shape.h"
#include "unit/lake/remote_rig.h"

enum {
    ROUND_COUNT = 24,
    KEY_COUNT = 300,
    HOT_KEY_COUNT = 6,
    KEY_PART_RANGE = 7,
};

typedef struct {
    Lake *lake;
    Table *table;
    TableDelta *delta;
    TableDelta *upkeep;
    StampUpdate update;
    Thread thread;
    bool is_running;
    bool ok;
    Error err;
} Commit;

typedef struct {
    Rig *rig;
    Shape *shape;
    Shape sealed_shape;
    uint64_t random;
    ChangeBatch changes;
    NumberedRows rows;
    NumberedRows sealed;
    uint64_t missing_count;
    Commit commit;
    bool is_maintained;
    DeleteKind deletes; /* most of the time */
    Arrangement arrangement;
    bool sends_all_values;
    unsigned upkeep_count;
} Model;

static const DeleteKind *maintained_with; /* NULL for plain tables that are left alone */

static int32_t draw(Model *model, size_t bound)
{
    return (int32_t)seeded_draw(&model->random, bound);
}

static void copy_rows(NumberedRows *to, const NumberedRows *from)
{
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        LIST_PUSH(to, from->items[i]);
}

/* Few keys get most changes, which makes long chains. A multiset has few values, hence copies. */
static NumberedRow random_row(Model *model)
{
    const Shape *shape = model->shape;
    int32_t key = draw(model, draw(model, 2) ? HOT_KEY_COUNT : KEY_COUNT);
    NumberedRow row = {0};

    for (size_t i = 0; i < shape->field_count; i++, key /= KEY_PART_RANGE) {
        if (i >= shape->key_count)
            row.cells[i] = draw(model, shape->key_count > 0 ? 40 : i < 2 ? 5 : 2);
        else
            row.cells[i] = 1 + (i + 1 < shape->key_count ? key % KEY_PART_RANGE : key);
    }
    return row;
}

static size_t naming_count(const Model *model)
{
    return model->shape->key_count > 0 ? model->shape->key_count : model->shape->field_count;
}

static NumberedRow *find(const Model *model, NumberedRow row)
{
    for (size_t i = 0; i < model->rows.count; i++)
        if (!memcmp(model->rows.items[i].cells, row.cells, naming_count(model) * sizeof(int32_t)))
            return &model->rows.items[i];
    return NULL;
}

/* Returns the row that had this one's key, or one of NULLs. */
static NumberedRow take(Model *model, NumberedRow row)
{
    NumberedRow *found = find(model, row);

    if (found == NULL) {
        model->missing_count++;
        return (NumberedRow){0};
    }
    NumberedRow old = *found;

    *found = model->rows.items[--model->rows.count];
    return old;
}

static NumberedRow send_delete(Model *model, NumberedRow row)
{
    for (size_t i = naming_count(model); i < model->shape->field_count; i++)
        row.cells[i] = CELL_NULL;
    numbered_change(&model->changes, CHANGE_DELETE, row);
    return take(model, row);
}

static void send_version(Model *model, ChangeKind kind, NumberedRow row, NumberedRow old)
{
    NumberedRow sent = row;

    for (size_t i = naming_count(model); i < model->shape->field_count; i++) {
        if (kind != CHANGE_INSERT && !model->sends_all_values && draw(model, 3) > 0) {
            sent.cells[i] = CELL_UNCHANGED;
            row.cells[i] = old.cells[i];
        }
    }
    numbered_change(&model->changes, kind, sent);
    LIST_PUSH(&model->rows, row);
}

static bool may_add(const Model *model, NumberedRow row)
{
    return model->shape->key_count == 0 || find(model, row) == NULL;
}

static void random_change(Model *model)
{
    NumberedRow row = random_row(model);
    int32_t choice = draw(model, 2000);

    if (choice == 0) {
        changes_append_truncate(&model->changes);
        model->rows.count = 0;
    } else if (choice < 1000 && may_add(model, row)) {
        send_version(model, CHANGE_INSERT, row, row);
    } else if (choice < 1300 && model->shape->key_count > 0) {
        send_version(model, CHANGE_UPDATE, row, take(model, row));
    } else {
        NumberedRow old = send_delete(model, row);
        NumberedRow moved = random_row(model);

        if (choice < 1700 && may_add(model, moved))
            send_version(model, CHANGE_MOVE, moved, old);
    }
}

static void random_batch(Model *model)
{
    ChangeBatch *changes = &model->changes;

    model->missing_count = 0;
    model->rig->report.missing_rows = 0;
    for (int32_t left = draw(model, draw(model, 4) ? 20 : 200); left > 0; left--) {
        random_change(model);
        if (changes_kind(changes, changes->rows.count - 1) == CHANGE_TRUNCATE)
            model->missing_count = 0;
    }
    rig_apply(model->rig, changes);
    if (model->arrangement.deletes == DELETES_EQUALITY)
        assert_in_range(model->rig->report.missing_rows, 0, model->missing_count);
    else
        assert_int_equal(model->rig->report.missing_rows, model->missing_count);
}

static Schema follow_shape(Model *model)
{
    Schema schema = shape_schema(model->shape);

    changes_free(&model->changes);
    changes_init(&model->changes, &schema);
    return schema;
}

/* None, or one of the first `field_count` fields. */
static Terms random_terms(Model *model, size_t field_count, TransformKind kind, int32_t width)
{
    Term *term = ARENA_NEW(&model->rig->arena, Term);

    if (field_count == 0 || draw(model, 3) == 0)
        return (Terms){0};
    const Field *field = &model->shape->fields[draw(model, field_count)];

    *term = (Term){.field_id = field->id, .transform = {kind, width}};
    return (Terms){term, transform_fits(term->transform, field->type)};
}

/* Only a key's columns are sure to stay. */
static void rearrange(Model *model)
{
    const Shape *shape = model->shape;
    bool is_by_key = shape->evolves || model->deletes == DELETES_EQUALITY;

    if (!model->is_maintained)
        return;
    model->arrangement = (Arrangement){
        .deletes = draw(model, 5) > 0 ? model->deletes : (DeleteKind)draw(model, DELETES_NONE),
        .partitioning = random_terms(model, is_by_key ? shape->key_count : shape->field_count,
                                     TRANSFORM_BUCKET, draw(model, 8) > 0 ? 3 : 100),
        .order = random_terms(model, shape->field_count, TRANSFORM_IDENTITY, 0),
    };
}

static void evolve(Model *model)
{
    Schema schema = follow_shape(model);

    if (!terms_fit(model->arrangement.partitioning, &schema) ||
        !terms_fit(model->arrangement.order, &schema))
        rearrange(model);
    RIG_OK(model->rig,
           table_evolve(model->rig->table, &schema, &model->arrangement, &model->rig->err));
}

static void random_evolution(Model *model)
{
    shape_evolve(model->shape, &model->rows, model->rig, &model->random);
    evolve(model);
}

static void random_arrangement(Model *model)
{
    rearrange(model);
    evolve(model);
}

/* As a copy does: the load is written first, and then swapped in. */
static void random_load(Model *model)
{
    Rig *rig = model->rig;
    Batch *batch = &model->changes.rows;

    if (model->shape->evolves && draw(model, 2))
        shape_replace(model->shape, rig, &model->random);
    Schema schema = follow_shape(model);

    rearrange(model);
    TableLoad *load = table_load_create(rig->table, &schema, &model->arrangement);

    model->rows.count = 0;
    for (int32_t parts = draw(model, 5); parts > 0; parts--) {
        for (int32_t left = draw(model, 150); left > 0; left--) {
            NumberedRow row = random_row(model);

            if (may_add(model, row)) {
                numbered_append(batch, row);
                LIST_PUSH(&model->rows, row);
            }
        }
        RIG_OK(rig, table_load_append(load, batch, &rig->err));
        batch_clear(batch);
    }
    RIG_OK(rig, table_load_finish(load, &rig->err));
    RIG_OK(rig, table_clear(rig->table, &rig->err));
    evolve(model);
    while (model->shape->evolves && draw(model, 2))
        random_evolution(model);
    RIG_OK(rig, table_adopt(rig->table, load, &rig->err));
}

static void *run_commit(void *argument)
{
    Commit *commit = argument;

    commit->ok =
        commit_to_table(commit->lake, commit->table, commit->delta, &commit->update, &commit->err);
    table_delta_free(commit->delta);
    if (commit->ok && commit->upkeep != NULL)
        commit->ok = commit_to_table(commit->lake, commit->table, commit->upkeep, &commit->update,
                                     &commit->err);
    table_delta_free(commit->upkeep);
    return NULL;
}

static void await_commit(Model *model)
{
    if (!model->commit.is_running)
        return;
    thread_join(model->commit.thread);
    model->commit.is_running = false;
    model->rig->err = model->commit.err;
    RIG_OK(model->rig, model->commit.ok);
    Schema schema = shape_schema(&model->sealed_shape);

    numbered_expect_as(model->rig, &schema, model->sealed.items, model->sealed.count);
    if (model->is_maintained)
        table_tend(model->rig->table);
}

/* A table that has fallen behind is not sealed, but still takes commits. */
static void end_round(Model *model, bool seals)
{
    Rig *rig = model->rig;
    TableDelta *delta = NULL;
    TableDelta *upkeep = NULL;

    RIG_OK(rig, !seals || table_seal(rig->table, &delta, &rig->err));
    if (seals && model->is_maintained && draw(model, 2))
        RIG_OK(rig, table_seal_upkeep(rig->table, &upkeep, &rig->err));
    model->upkeep_count += upkeep != NULL;
    await_commit(model);
    if (seals) {
        copy_rows(&model->sealed, &model->rows);
        model->sealed_shape = *model->shape;
    }
    model->commit = (Commit){.lake = rig->lake,
                             .table = rig->table,
                             .delta = delta,
                             .upkeep = upkeep,
                             .is_running = true};
    model->commit.update = (StampUpdate){
        .position = arena_printf(&rig->arena, "0/%X", ++rig->commit_count), .source = "source"};
    model->commit.thread = thread_start("commit", run_commit, &model->commit);
}

/* A second time there is nothing to do. */
static void compact_as_guest(Model *model)
{
    Rig *rig = model->rig;
    CompactionReport first = {0};
    CompactionReport second = {0};
    Table *guest;

    RIG_OK(rig, lake_open_table(rig->lake, RIG_TABLE, TABLE_GUEST, &guest, &rig->err));
    RIG_OK(rig, table_compact(guest, &(CompactionOrder){0}, &first, &rig->err));
    RIG_OK(rig, table_compact(guest, &(CompactionOrder){.is_dry_run = true}, &second, &rig->err));
    table_close(guest);
    assert_int_equal(first.added_deletes.files + second.removed_deletes.files, 0);
    assert_int_equal(second.deleted_rows, 0);
}

/* What was not sealed is lost, and the cache may have suffered meanwhile. */
static void restart(Model *model)
{
    Rig *rig = model->rig;

    await_commit(model);
    copy_rows(&model->rows, &model->sealed);
    *model->shape = model->sealed_shape;
    if (model->is_maintained && draw(model, 4) == 0)
        compact_as_guest(model);
    rig_reopen(rig);
    Schema schema = follow_shape(model);

    model->arrangement = arrangement_copy(table_arrangement(rig->table), &rig->arena);
    model->sends_all_values = model->is_maintained && draw(model, 2);
    assert_true(schema_equal(&schema, table_schema(rig->table)));
    RigPaths runs = rig_find(rig, "cache/*.run");
    int32_t choice = draw(model, 3);

    if (choice == 0)
        rig_delete_cache(rig);
    else if (choice == 1 && runs.count > 0)
        rig_flip_byte(runs.items[draw(model, runs.count)], (uint64_t)draw(model, MIB));
}

static void random_step(Model *model)
{
    /* Compactions need some rounds of peace. */
    int32_t choice = draw(model, model->is_maintained ? 120 : 40);

    if (choice >= 117)
        random_arrangement(model);
    else if (choice == 0)
        random_load(model);
    else if (choice < 3)
        rig_delete_cache(model->rig);
    else if (choice < 6)
        restart(model);
    else if (choice < 18 && model->shape->evolves)
        random_evolution(model);
    else
        random_batch(model);
}

static void run_model(void **state, Shape shape)
{
    const DeleteKind *deletes = maintained_with;
    Schema schema = shape_schema(&shape);
    Model model = {.rig = *state, .shape = &shape, .is_maintained = deletes != NULL};
    unsigned round_count = ROUND_COUNT * (shape.evolves || model.is_maintained ? 2U : 1U);

    model.random = seeded_start() * GIB + shape.work_bytes + shape.field_count;
    if (model.is_maintained) {
        model.deletes = *deletes;
        model.random += MIB * (*deletes + 1);
        model.sends_all_values = true;
        model.rig->options.upkeep_bytes = MIB; /* with idle_ms 0 it takes every chance */
    }
    model.rig->options.work_bytes = shape.work_bytes;
    model.rig->options.target_file_bytes = shape.work_bytes / 4;
    (void)schema_assign_ids(&schema, 0);
    model.sealed_shape = shape;
    rig_create(model.rig, &schema);
    changes_init(&model.changes, &schema);
    random_arrangement(&model);
    for (unsigned round = 0; round < round_count; round++) {
        for (int32_t left = draw(&model, 7); left > 0; left--)
            random_step(&model);
        end_round(&model, !shape.evolves || draw(&model, 5) > 0);
    }
    await_commit(&model);
    assert_true(model.upkeep_count > 0 || !model.is_maintained ||
                *deletes == DELETES_COPY_ON_WRITE);
    changes_free(&model.changes);
    free(model.rows.items);
    free(model.sealed.items);
}

static void integer_key(void **state)
{
    run_model(state, (Shape){{KEY_FIELD("id", TYPE_LONG), VALUE_FIELD("a", TYPE_STRING),
                              VALUE_FIELD("b", TYPE_INT, .is_list = true)},
                             .key_count = 1,
                             .field_count = 3,
                             .work_bytes = 16 * MIB});
}

static void packed_key_in_little_memory(void **state)
{
    run_model(state, (Shape){{KEY_FIELD("x", TYPE_DATE), KEY_FIELD("y", TYPE_DECIMAL, 18, 2),
                              KEY_FIELD("z", TYPE_INT), VALUE_FIELD("a", TYPE_BINARY),
                              VALUE_FIELD("b", TYPE_STRING), VALUE_FIELD("c", TYPE_DOUBLE)},
                             .key_count = 3,
                             .field_count = 6,
                             .work_bytes = 8 * KIB});
}

static void uuid_key(void **state)
{
    run_model(state, (Shape){{KEY_FIELD("id", TYPE_UUID), VALUE_FIELD("a", TYPE_DECIMAL, 38, 0)},
                             .key_count = 1,
                             .field_count = 2,
                             .work_bytes = MIB});
}

static void text_keys_short_and_long(void **state)
{
    run_model(state, (Shape){{KEY_FIELD("x", TYPE_STRING), KEY_FIELD("y", TYPE_BINARY),
                              VALUE_FIELD("a", TYPE_STRING, .is_list = true),
                              VALUE_FIELD("b", TYPE_STRING)},
                             .key_count = 2,
                             .field_count = 4,
                             .work_bytes = 16 * KIB});
}

static void multiset(void **state)
{
    run_model(state, (Shape){{VALUE_FIELD("a", TYPE_DOUBLE),
                              VALUE_FIELD("b", TYPE_STRING, .is_list = true),
                              VALUE_FIELD("c", TYPE_UUID), VALUE_FIELD("d", TYPE_BOOLEAN)},
                             .field_count = 4,
                             .work_bytes = MIB});
}

static void multiset_in_little_memory(void **state)
{
    run_model(state, (Shape){{VALUE_FIELD("a", TYPE_FLOAT), VALUE_FIELD("b", TYPE_STRING)},
                             .field_count = 2,
                             .work_bytes = 8 * KIB});
}

static void evolving_packed_key(void **state)
{
    run_model(state, (Shape){{KEY_FIELD("x", TYPE_INT), KEY_FIELD("y", TYPE_DECIMAL, 8, 2),
                              VALUE_FIELD("a", TYPE_FLOAT), VALUE_FIELD("b", TYPE_STRING)},
                             .key_count = 2,
                             .field_count = 4,
                             .work_bytes = 16 * KIB,
                             .evolves = true});
}

static void evolving_multiset(void **state)
{
    run_model(state, (Shape){{VALUE_FIELD("a", TYPE_FLOAT), VALUE_FIELD("b", TYPE_INT)},
                             .field_count = 2,
                             .work_bytes = MIB,
                             .evolves = true});
}

static void evolving_nested_multiset(void **state)
{
    run_model(state, (Shape){{shape_field(*state, "a", "struct<x: int, y: list<string>>"),
                              shape_field(*state, "b", "list<struct<x: list<list<float>>>>"),
                              VALUE_FIELD("c", TYPE_INT)},
                             .field_count = 3,
                             .work_bytes = 64 * KIB,
                             .evolves = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(integer_key),
        RIG_TEST(packed_key_in_little_memory),
        RIG_TEST(uuid_key),
        RIG_TEST(text_keys_short_and_long),
        RIG_TEST(multiset),
        RIG_TEST(multiset_in_little_memory),
        RIG_TEST(evolving_packed_key),
        RIG_TEST(evolving_multiset),
        RIG_TEST(evolving_nested_multiset),
        REMOTE_RIG_TEST(text_keys_short_and_long),
        REMOTE_RIG_TEST(evolving_packed_key),
    };
    const struct CMUnitTest maintained[] = {
        RIG_TEST(integer_key),
        RIG_TEST(multiset),
        RIG_TEST(evolving_nested_multiset),
        RIG_TEST(evolving_packed_key),
        REMOTE_RIG_TEST(text_keys_short_and_long),
    };

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    for (DeleteKind deletes = 0; deletes < DELETES_NONE; deletes++) {
        /* Each seed gives each kind another two of the shapes. */
        size_t first = (seeded_start() + deletes) % COUNT_OF(maintained);
        const struct CMUnitTest two[] = {maintained[first],
                                         maintained[(first + 1) % COUNT_OF(maintained)]};

        maintained_with = &deletes;
        failures += cmocka_run_group_tests_name(delete_kind_name(deletes), two, NULL, NULL);
    }
    maintained_with = NULL;
    return failures;
}
