#include "codec/parquet/stage.h"

#include "codec/parquet/format.h"
#include "codec/parquet/hybrid_encoder.h"

enum {
    LEVEL_SIZE = sizeof(uint16_t),
    SHORT_STRING_MAX = 16,
};

static RowRun elements_of(const Column *list, size_t first_row, size_t row_count)
{
    size_t start = column_start(list, first_row);

    return (RowRun){.first = start, .count = column_start(list, first_row + row_count) - start};
}

static inline size_t values_cost(const Column *values, size_t first, size_t count)
{
    if (values->width > 0)
        return count * (values->width + LEVEL_SIZE);
    return count * (PARQUET_LENGTH_SIZE + LEVEL_SIZE) + elements_of(values, first, count).count;
}

/* Goes down to the primitives of the rows `*span`, and adds the cost of the lists on the way. */
static inline const Column *descend(const LeafPath *path, const Column *column, RowRun *span,
                                    size_t *cost)
{
    for (size_t depth = 0; !type_is_primitive(column->type); depth++) {
        if (column->elements != NULL) {
            *cost += span->count * 2 * LEVEL_SIZE;
            *span = elements_of(column, span->first, span->count);
            *cost += span->count * LEVEL_SIZE;
        }
        column = leaf_path_step(path, depth, column);
    }
    return column;
}

static size_t listed_cost(const LeafPath *path, const Column *column, size_t first, size_t count)
{
    RowRun span = {.first = first, .count = count};
    size_t cost = 0;
    const Column *values = descend(path, column, &span, &cost);

    return cost + values_cost(values, span.first, span.count);
}

/* The primitives if they have the same rows as the field, and NULL if they are within a list. */
static const Column *unlisted_values(const LeafPath *path, const Column *column)
{
    if (path->repetition_max > 0)
        return NULL;
    for (size_t depth = 0; column->members != NULL; depth++)
        column = leaf_path_step(path, depth, column);
    return column;
}

size_t stage_cost(const LeafPath *path, const Column *column, RowRun rows)
{
    const Column *values = unlisted_values(path, column);
    size_t cost = 0;

    if (rows.numbers == NULL || (values != NULL && values->width > 0))
        return values != NULL ? values_cost(values, rows.first, rows.count)
                              : listed_cost(path, column, rows.first, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = row_run_at(rows, i);

        cost += values != NULL ? values_cost(values, row, 1) : listed_cost(path, column, row, 1);
    }
    return cost;
}

size_t stage_fit(const LeafPath *path, const Column *column, RowRun rows, size_t room)
{
    const Column *values = unlisted_values(path, column);

    if (values != NULL && values->width > 0)
        return MIN_OF(rows.count, room / (values->width + LEVEL_SIZE));
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = row_run_at(rows, i);
        size_t cost =
            values != NULL ? values_cost(values, row, 1) : listed_cost(path, column, row, 1);

        if (cost > room)
            return i;
        room -= cost;
    }
    return rows.count;
}

size_t stage_size(const Stage *stage)
{
    return stage->values.size + stage->repetitions.size + stage->level_count * LEVEL_SIZE;
}

/* The functions that gather values return how many were present. */
SPECIALISED size_t gather_fixed(Buffer *out, const Column *column, RowRun rows, size_t width)
{
    const uint8_t *values = column->values.data;
    const uint8_t *states = column->states.data;
    uint8_t *room = buffer_reserve(out, rows.count * width);
    size_t present = 0;

    if (column->absent_count > 0) {
        /* An absent value is copied too, and then overwritten, so there is nothing to predict. */
        for (size_t i = 0; i < rows.count; i++) {
            size_t row = row_run_at(rows, i);

            memcpy(room + present * width, values + row * width, width);
            present += states[row] == VALUE_PRESENT;
        }
    } else if (rows.numbers != NULL) {
        for (; present < rows.count; present++)
            memcpy(room + present * width, values + row_run_at(rows, present) * width, width);
    } else {
        memcpy(room, values + rows.first * width, rows.count * width);
        present = rows.count;
    }
    out->size += present * width;
    return present;
}

static size_t gather_strings(Buffer *out, const Column *column, RowRun rows)
{
    size_t present = 0;

    for (size_t i = 0; i < rows.count; i++) {
        size_t row = row_run_at(rows, i);

        if (column_state(column, row) != VALUE_PRESENT)
            continue;
        size_t start = column_start(column, row);
        uint32_t size = (uint32_t)(column_end(column, row) - start);
        uint8_t *room = buffer_reserve(out, sizeof size + size + SHORT_STRING_MAX);

        memcpy(room, &size, sizeof size);
        /* A copy of constant size is no call, and what it takes too much is overwritten. */
        if (size <= SHORT_STRING_MAX && start + SHORT_STRING_MAX <= column->values.size)
            memcpy(room + sizeof size, column->values.data + start, SHORT_STRING_MAX);
        else if (size > 0)
            memcpy(room + sizeof size, column->values.data + start, size);
        out->size += sizeof size + size;
        present++;
    }
    return present;
}

static size_t gather(Buffer *out, const Column *column, RowRun rows)
{
    switch (column->width) {
    case 0:
        return gather_strings(out, column, rows);
    case 1:
        return gather_fixed(out, column, rows, 1);
    case sizeof(int32_t):
        return gather_fixed(out, column, rows, sizeof(int32_t));
    case sizeof(int64_t):
        return gather_fixed(out, column, rows, sizeof(int64_t));
    case sizeof(Int128):
        return gather_fixed(out, column, rows, sizeof(Int128));
    default:
        UNREACHABLE();
    }
}

static uint16_t *extend_levels(Buffer *levels, size_t count)
{
    return (uint16_t *)(void *)buffer_extend(levels, count * LEVEL_SIZE);
}

static void append_levels(Buffer *levels, uint16_t level, size_t count)
{
    uint16_t *room = extend_levels(levels, count);

    for (size_t i = 0; i < count; i++)
        room[i] = level;
}

static void append_definitions(Stage *stage, const Column *column, RowRun rows, uint16_t present)
{
    uint16_t *room = extend_levels(&stage->definitions, rows.count);

    for (size_t i = 0; i < rows.count; i++)
        room[i] =
            (uint16_t)(present - (column_state(column, row_run_at(rows, i)) != VALUE_PRESENT));
}

static void append_flat(Stage *stage, const Field *field, const Column *column, RowRun rows)
{
    size_t present = gather(&stage->values, column, rows);

    if (present < rows.count || stage->definitions.size > 0) {
        CHECK(!field->required);
        if (stage->definitions.size == 0)
            append_levels(&stage->definitions, 1, stage->level_count);
        append_definitions(stage, column, rows, 1);
    }
    stage->value_count += present;
    stage->level_count += rows.count;
}

/* Where values stand within their row. */
typedef struct {
    size_t depth;
    int absent;          /* the definition level of one that is NULL; -1 if none may be */
    uint16_t repetition; /* the level of each but the first */
    uint16_t first_repetition;
} Nesting;

static void append_level(Stage *stage, const LeafPath *path, uint16_t repetition, int definition)
{
    CHECK(definition >= 0);
    if (path->repetition_max > 0)
        append_levels(&stage->repetitions, repetition, 1);
    append_levels(&stage->definitions, (uint16_t)definition, 1);
    stage->level_count++;
}

static void shred(Stage *stage, const LeafPath *path, const Column *column, RowRun rows,
                  Nesting at);

static void shred_value(Stage *stage, const LeafPath *path, const Column *column, size_t row,
                        Nesting at)
{
    for (; column->members != NULL && column_state(column, row) == VALUE_PRESENT; at.absent++)
        column = leaf_path_step(path, at.depth++, column);
    bool is_present = column_state(column, row) == VALUE_PRESENT;
    RowRun elements = column->elements != NULL ? elements_of(column, row, 1) : (RowRun){0};

    CHECK(is_present || elements.count == 0);
    if (elements.count == 0)
        append_level(stage, path, at.first_repetition, at.absent + is_present);
    else
        shred(stage, path, column->elements, elements,
              (Nesting){at.depth + 1, at.absent + 2, (uint16_t)(at.repetition + 1),
                        at.first_repetition});
}

/* Appends the levels of a field's rows, or of the elements of one list. */
static void shred(Stage *stage, const LeafPath *path, const Column *column, RowRun rows, Nesting at)
{
    if (type_is_primitive(column->type)) {
        append_levels(&stage->repetitions, at.first_repetition, 1);
        append_levels(&stage->repetitions, at.repetition, rows.count - 1);
        append_definitions(stage, column, rows, path->definition_max);
        stage->level_count += rows.count;
        return;
    }
    for (size_t i = 0; i < rows.count; i++) {
        shred_value(stage, path, column, row_run_at(rows, i), at);
        at.first_repetition = at.repetition;
    }
}

static void gather_span(Stage *stage, const LeafPath *path, const Column *column, RowRun span)
{
    size_t cost = 0;
    const Column *values = descend(path, column, &span, &cost);

    if (span.count > 0)
        stage->value_count += gather(&stage->values, values, span);
}

/* What is within a NULL is NULL or empty, so the values can be gathered with no look at levels. */
static void append_nested(Stage *stage, const LeafPath *path, const Column *column, RowRun rows)
{
    const Column *values = unlisted_values(path, column);

    shred(stage, path, column, rows, (Nesting){.absent = path->field->required ? -1 : 0});
    if (values != NULL)
        stage->value_count += gather(&stage->values, values, rows);
    else if (rows.numbers == NULL)
        gather_span(stage, path, column, rows);
    else
        for (size_t i = 0; i < rows.count; i++)
            gather_span(stage, path, column, (RowRun){.first = row_run_at(rows, i), .count = 1});
}

void stage_append(Stage *stage, const LeafPath *path, const Column *column, RowRun rows)
{
    CHECK(rows.count > 0);
    stage->row_count += rows.count;
    if (type_is_primitive(column->type))
        append_flat(stage, path->field, column, rows);
    else
        append_nested(stage, path, column, rows);
}

static void encode_levels(const Buffer *levels, size_t count, uint16_t greatest, Buffer *out)
{
    unsigned width = parquet_bit_width(greatest);
    size_t start = out->size;

    buffer_extend(out, PARQUET_LENGTH_SIZE);
    if (levels->size == 0)
        hybrid_encode_run(greatest, count, width, out);
    else
        hybrid_encode((const uint16_t *)(const void *)levels->data, count, width, out);
    uint32_t size = (uint32_t)(out->size - start - PARQUET_LENGTH_SIZE);

    memcpy(out->data + start, &size, sizeof size);
}

void stage_encode_levels(const Stage *stage, const LeafPath *path, Buffer *out)
{
    if (path->repetition_max > 0)
        encode_levels(&stage->repetitions, stage->level_count, path->repetition_max, out);
    if (path->definition_max > 0)
        encode_levels(&stage->definitions, stage->level_count, path->definition_max, out);
}

void stage_clear(Stage *stage)
{
    stage->row_count = 0;
    stage->level_count = 0;
    stage->value_count = 0;
    stage->values.size = 0;
    stage->repetitions.size = 0;
    stage->definitions.size = 0;
}

void stage_free(Stage *stage)
{
    buffer_free(&stage->values);
    buffer_free(&stage->repetitions);
    buffer_free(&stage->definitions);
    *stage = (Stage){0};
}
