#include "unit/lake/arranged_rig.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "lake/iceberg/files/file_reader.h"
#include "lake/iceberg/metadata/partition.h"
#include "support/seeded.h"

static Field members[] = {
    {"text", {.kind = TYPE_STRING}, .id = 17},
    {"ints", {.kind = TYPE_INT, .is_list = true}, .id = 18, .element_id = 19},
};
static Schema record = {members, COUNT_OF(members)};
static Field fields[] = {
    {"number", {.kind = TYPE_LONG}, .required = true, .is_key = true, .id = 1},
    {"int", {.kind = TYPE_INT}, .id = 2},
    {"text", {.kind = TYPE_STRING}, .id = 3},
    {"list", {.kind = TYPE_STRING, .is_list = true}, .id = 4, .element_id = 15},
    {"flag", {.kind = TYPE_BOOLEAN}, .id = 5},
    {"float", {.kind = TYPE_FLOAT}, .id = 6},
    {"double", {.kind = TYPE_DOUBLE}, .id = 7},
    {"small", {TYPE_DECIMAL, 9, .scale = 2}, .id = 8},
    {"large", {TYPE_DECIMAL, 38, .scale = 2}, .id = 9},
    {"date", {.kind = TYPE_DATE}, .id = 10},
    {"instant", {.kind = TYPE_TIMESTAMPTZ}, .id = 11},
    {"uuid", {.kind = TYPE_UUID}, .id = 12},
    {"bytes", {.kind = TYPE_BINARY}, .id = 13},
    {"long", {.kind = TYPE_LONG}, .id = 14},
    {"record", {.kind = TYPE_STRUCT, .members = &record}, .id = 16},
};
static const Schema schema = {fields, COUNT_OF(fields)};

int arranged_setup(void **state)
{
    Arranged *arranged = NEW(Arranged);

    rig_setup(state);
    Rig *rig = *state;
    LedgerOptions *options = &arranged->ledger_options;

    *state = arranged;
    *arranged = (Arranged){rig, seeded_start(), .schema = &schema};
    rig_create(rig, &schema);
    *options = (LedgerOptions){.store = rig->options.store, .pipeline = rig->options.pipeline};
    arranged->context = (TableContext){.options = &rig->options,
                                       .work_bytes = rig->options.work_bytes,
                                       .cancel = &rig->cancel,
                                       .trash = trash_create(options->store)};
    RIG_OK(rig,
           catalog_open(&(CatalogOptions){0}, options->store, NULL, &options->catalog, &rig->err));
    RIG_OK(rig, ledger_open(options, RIG_TABLE, TABLE_OWNED, &arranged->context.ledger, &rig->err));
    run_folder_init(&arranged->folder, rig->options.cache_folder, "table", 0);
    batch_init(&arranged->rows, &schema);
    return 0;
}

int arranged_teardown(void **state)
{
    Arranged *arranged = *state;

    batch_free(&arranged->rows);
    run_folder_free(&arranged->folder);
    trash_free(arranged->context.trash);
    ledger_close(arranged->context.ledger);
    catalog_close(arranged->ledger_options.catalog);
    *state = arranged->rig;
    free(arranged);
    return rig_teardown(state);
}

/* Some start with others, some share a long start, and some hold zero bytes. */
static void add_bytes(Column *column, uint64_t *random)
{
    static const Slice text_parts[] = {
        {(const uint8_t *)"\0", 1},
        {(const uint8_t *)"\1", 1},
        {(const uint8_t *)"a", 1},
        {(const uint8_t *)"\xC3\xA9", 2},
        {(const uint8_t *)"what many of these values start with", 36}};

    for (size_t count = seeded_draw(random, 4); count > 0; count--) {
        if (column->type.kind == TYPE_BINARY && seeded_draw(random, 4) == 0)
            buffer_append_byte(&column->values, UINT8_MAX);
        else
            buffer_append_slice(&column->values,
                                text_parts[seeded_draw(random, COUNT_OF(text_parts))]);
    }
    column_end_value(column);
}

static void add_real(Column *column, uint64_t *random)
{
    static const double reals[] = {-INFINITY, -2.5, -1, -0.0, 0.0, 1e-30, 1, INFINITY, NAN, -NAN};
    double wide = reals[seeded_draw(random, COUNT_OF(reals))];
    float narrow = (float)wide;

    column_append_fixed(column, column->width == sizeof wide ? (void *)&wide : &narrow,
                        column->width);
}

static void add_value(Column *column, uint64_t *random)
{
    Int128 number = (Int128)seeded_draw(random, 9) - 4;

    if (seeded_draw(random, 8) == 0) {
        column_append_absent(column, VALUE_NULL);
    } else if (column->elements != NULL) {
        for (size_t count = seeded_draw(random, 4); count > 0; count--)
            add_value(column->elements, random);
        column_end_value(column);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            add_value(&column->members[i], random);
        column_end_struct(column);
    } else if (column->width == 0) {
        add_bytes(column, random);
    } else if (column->type.kind == TYPE_FLOAT || column->type.kind == TYPE_DOUBLE) {
        add_real(column, random);
    } else {
        number *= (Int128)1 << (seeded_draw(random, 4) * (column->width * 2 - 1));
        number = column->type.kind == TYPE_BOOLEAN ? number > 0 : number;
        column_append_fixed(column, &number, column->width);
    }
}

void arranged_add_random(Arranged *arranged, size_t count)
{
    Batch *rows = &arranged->rows;

    for (; count > 0; count--) {
        column_append_int64(&rows->columns[COLUMN_NUMBER], (int64_t)rows->count);
        for (size_t i = COLUMN_NUMBER + 1; i < rows->column_count; i++)
            add_value(&rows->columns[i], &arranged->random);
        batch_end_row(rows);
    }
}

void arranged_add(Arranged *arranged, int32_t number, Slice text)
{
    Batch *rows = &arranged->rows;

    column_append_int64(&rows->columns[COLUMN_NUMBER], (int64_t)rows->count);
    column_append_int32(&rows->columns[COLUMN_INT], number);
    column_append_bytes(&rows->columns[COLUMN_TEXT], text);
    for (size_t i = COLUMN_TEXT + 1; i < rows->column_count; i++)
        column_append_absent(&rows->columns[i], VALUE_NULL);
    batch_end_row(rows);
}

Terms arranged_draw_terms(Arranged *arranged, size_t count, bool is_order)
{
    Term *terms = ARENA_ARRAY(&arranged->rig->arena, Term, count);
    uint64_t *random = &arranged->random;

    for (size_t done = 0; done < count;) {
        const Field *field = &fields[1 + seeded_draw(random, COUNT_OF(fields) - 1)];
        TransformKind kind =
            seeded_draw(random, 4) == 0 ? TRANSFORM_IDENTITY : seeded_draw(random, TRANSFORM_VOID);
        bool has_width = kind == TRANSFORM_BUCKET || kind == TRANSFORM_TRUNCATE;

        terms[done] = (Term){field->id,
                             {kind, has_width ? 1 + (int32_t)seeded_draw(random, 4) : 0},
                             is_order && seeded_draw(random, 2) == 0,
                             is_order && seeded_draw(random, 2) == 0};
        done += transform_fits(terms[done].transform, field->type);
    }
    return (Terms){terms, count};
}

void arranged_init_shape(Arranged *arranged, Terms partitioning, Terms order, RowShape *out)
{
    row_shape_init(out, &schema, &(Arrangement){.partitioning = partitioning, .order = order}, 1,
                   &arranged->folder);
}

static Scalar value_of(const Arranged *arranged, const Term *term, size_t row)
{
    const Column *column = &arranged->rows.columns[term->field_id - 1];

    return transform_apply(term->transform, column->type, scalar_at(column, row));
}

static int compare_values(Scalar a, Scalar b)
{
    if (isnan(a.real) || isnan(b.real))
        return !!isnan(a.real) - !!isnan(b.real);
    if (a.real != b.real)
        return a.real < b.real ? -1 : 1;
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    if (!signbit(a.real) != !signbit(b.real))
        return signbit(a.real) ? -1 : 1;
    return slice_compare(a.bytes, b.bytes);
}

int arranged_compare(const Arranged *arranged, Terms terms, size_t a, size_t b)
{
    int order = 0;

    for (size_t i = 0; order == 0 && i < terms.count; i++) {
        const Term *term = &terms.items[i];
        Scalar left = value_of(arranged, term, a);
        Scalar right = value_of(arranged, term, b);

        if (left.is_null || right.is_null)
            order = (left.is_null - right.is_null) * (term->puts_nulls_last ? 1 : -1);
        else
            order = term->descends ? compare_values(right, left) : compare_values(left, right);
    }
    return order;
}

void arranged_sort(const Arranged *arranged, Terms terms, uint32_t *numbers, size_t count)
{
    size_t half = count / 2;

    if (half == 0)
        return;
    arranged_sort(arranged, terms, numbers, half);
    arranged_sort(arranged, terms, numbers + half, count - half);
    uint32_t *left = memcpy(NEW_ARRAY(uint32_t, half), numbers, half * sizeof *numbers);

    for (size_t a = 0, b = half, to = 0; a < half; to++)
        numbers[to] = b < count && arranged_compare(arranged, terms, numbers[b], left[a]) < 0
                          ? numbers[b++]
                          : left[a++];
    free(left);
}

static void check_value(const Column *found, size_t row, const Column *wanted, size_t number)
{
    assert_int_equal(column_state(found, row), column_state(wanted, number));
    for (size_t i = 0; i < found->member_count; i++)
        check_value(&found->members[i], row, &wanted->members[i], number);
    if (found->members != NULL)
        return;
    if (found->elements == NULL) {
        assert_true(slice_equal(column_bytes(found, row), column_bytes(wanted, number)));
        return;
    }
    size_t count = column_end(found, row) - column_start(found, row);

    assert_int_equal(count, column_end(wanted, number) - column_start(wanted, number));
    for (size_t i = 0; i < count; i++)
        check_value(found->elements, column_start(found, row) + i, wanted->elements,
                    column_start(wanted, number) + i);
}

uint32_t arranged_check_row(const Arranged *arranged, const Batch *batch, size_t row)
{
    uint32_t number = (uint32_t)column_int64(&batch->columns[COLUMN_NUMBER], row);

    assert_true(number < arranged->rows.count);
    for (size_t i = 0; i < schema.count; i++)
        check_value(&batch->columns[i], row, &arranged->rows.columns[i], number);
    return number;
}

void arranged_read(Arranged *arranged, const DataFile *file, const Schema *wanted, Batch *out)
{
    Rig *rig = arranged->rig;
    PartitionParts parts;
    FileReader reader;

    partition_unpack(file->facts.partition, &parts);
    RIG_OK(rig,
           file_reader_open(&reader, &arranged->context,
                            (FileRead){.file = &file->facts, .schema = wanted}, MIB, &rig->err));
    do {
        RIG_OK(rig, file_reader_next(&reader, FILE_READ_ROWS, &rig->err));
        for (size_t row = 0; row < reader.rows.count; row++) {
            uint32_t number = arranged_check_row(arranged, &reader.rows, row);

            for (size_t i = 0; i < parts.count; i++) {
                Scalar value = value_of(arranged, &parts.terms[i], number);

                assert_int_equal(value.is_null, parts.values[i].is_null);
                assert_int_equal(compare_values(value, parts.values[i]), 0);
            }
            batch_append_from(out, &reader.rows, row);
        }
    } while (reader.rows.count > 0);
    file_reader_close(&reader);
}

void arranged_check_run(Arranged *arranged, const RowShape *shape, const DataFileList *files,
                        const Run *run)
{
    Batch *read = NEW_ARRAY(Batch, files->count);
    size_t count = 0;

    for (size_t i = 0; i < files->count; i++) {
        batch_init(&read[i], &schema);
        arranged_read(arranged, files->items[i], &schema, &read[i]);
        assert_ptr_equal(run->files[i], files->items[i]);
        count += read[i].count;
    }
    assert_int_equal(run->contents.entry_count, count);
    for (size_t i = 0; i < count; i++) {
        const KeyEntry *entry = &run->contents.entries[i];
        KeyEntry found = *entry;

        assert_true(entry->file < files->count && entry->row < read[entry->file].count);
        RIG_OK(arranged->rig,
               key_encode(&shape->codec, &read[entry->file], &found, 1, &arranged->rig->err));
        assert_true(key_equal(found.key, entry->key));
        assert_true(i == 0 || key_less(entry[-1].key, entry->key));
    }
    for (size_t i = 0; i < files->count; i++)
        batch_free(&read[i]);
    free(read);
}

size_t arranged_scratch_count(const Arranged *arranged)
{
    glob_t links;
    size_t count = 0;

    assert_int_equal(glob("/proc/self/fd/*", 0, NULL, &links), 0);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[PATH_MAX] = "";

        count += readlink(links.gl_pathv[i], target, sizeof target - 1) > 0 &&
                 strstr(target, strrchr(arranged->rig->folder, '/')) != NULL &&
                 strstr(target, "/scratch-") != NULL;
    }
    globfree(&links);
    return count;
}
