/* A batch is applied in stretches whose plans fit in work_bytes: most often one. Each stretch's
 * rows are in the table, and in its index, before the next one looks for them. */
#include "lake/iceberg/rows/apply.h"

#include "lake/iceberg/rows/fill.h"

enum {
    /* A plan takes under 96 bytes a row, and under 48 once files are being written. This leaves the
     * other parts their shares of work_bytes. */
    WORK_BYTES_A_ROW = 256,
    WORK_BYTES_A_FILLED_VALUE = 32,
    STRETCH_ROWS_MIN = 16,
};

static bool finish_and_adopt(TableRows *rows, DataWriter *writer, Error *err)
{
    return data_writer_finish(writer, err) && table_rows_adopt(rows, writer, err);
}

static bool apply_stretch(TableRows *rows, Collapse collapse, ApplyReport *report, Error *err)
{
    DataWriter *writer = table_rows_change_writer(rows);
    bool ok = collapse_changes(&collapse, rows, err) &&
              fill_and_write(table_rows_context(rows), &collapse, report, writer, err);

    report->missing_rows += collapse.missing_count;
    collapse_free(&collapse);
    ok = ok && finish_and_adopt(rows, writer, err);
    data_writer_free(writer);
    return ok;
}

static bool apply_inserts(TableRows *rows, const Batch *batch, Error *err)
{
    DataWriter *writer = table_rows_change_writer(rows);
    bool ok = data_writer_append_all(writer, batch, err) && finish_and_adopt(rows, writer, err);

    data_writer_free(writer);
    return ok;
}

static size_t count_gapped_columns(const Batch *batch)
{
    size_t count = 0;

    for (size_t i = 0; i < batch->column_count; i++)
        count += changes_leave_column(&batch->columns[i], 0, batch->count);
    return count;
}

static bool only_adds(const ChangeBatch *changes, bool is_multiset)
{
    for (size_t row = 0; row < changes->rows.count; row++) {
        ChangeKind kind = changes_kind(changes, row);

        if (kind != CHANGE_INSERT && !(is_multiset && (kind == CHANGE_PUT || kind == CHANGE_READ)))
            return false;
    }
    return true;
}

static bool apply_from(TableRows *rows, const ChangeBatch *changes, size_t first, size_t end,
                       ApplyReport *report, Error *err)
{
    size_t gapped_columns = count_gapped_columns(&changes->rows);
    size_t row_bytes = WORK_BYTES_A_ROW + gapped_columns * WORK_BYTES_A_FILLED_VALUE;
    size_t fitting = table_rows_context(rows)->work_bytes / row_bytes;

    if (gapped_columns == 0 && only_adds(changes, table_rows_shape(rows)->codec.is_multiset))
        return apply_inserts(rows, &changes->rows, err);
    while (first < end) {
        size_t count = MIN_OF(end - first, MAX_OF(fitting, STRETCH_ROWS_MIN));

        if (first + count < end && change_is_move(changes_kind(changes, first + count)))
            count++;
        Collapse collapse = {.changes = changes,
                             .first = first,
                             .count = count,
                             .needs_versions = gapped_columns > 0};

        if (!apply_stretch(rows, collapse, report, err))
            return false;
        first += count;
    }
    return true;
}

/* A move may leave a part of its key unchanged, which the delete before it then has. */
static Column complete_key_column(const ChangeBatch *changes, const Column *column)
{
    Column complete;

    column_init(&complete, column->type);
    for (size_t row = 0; row < column->count; row++) {
        bool inherits = row > 0 && change_is_move(changes_kind(changes, row)) &&
                        column_state(column, row) == VALUE_UNCHANGED;

        column_append_from(&complete, column, inherits ? row - 1 : row);
    }
    return complete;
}

static bool apply_with_whole_keys(TableRows *rows, const ChangeBatch *changes, size_t first,
                                  size_t end, ApplyReport *report, Error *err)
{
    const KeyCodec *codec = &table_rows_shape(rows)->codec;
    const Batch *batch = &changes->rows;
    Column *columns = NEW_ARRAY(Column, batch->column_count);
    ChangeBatch whole = *changes;

    whole.rows.columns = memcpy(columns, batch->columns, batch->column_count * sizeof *columns);
    for (size_t i = 0; i < codec->fields.count; i++) {
        Column *column = &columns[codec->columns[i]];

        if (changes_leave_column(column, 0, batch->count))
            *column = complete_key_column(changes, column);
    }
    bool ok = apply_from(rows, &whole, first, end, report, err);

    for (size_t i = 0; i < batch->column_count; i++)
        if (columns[i].states.data != batch->columns[i].states.data)
            column_free(&columns[i]);
    free(columns);
    return ok;
}

/* What comes before a truncate matters only to a report that wants it filled in. */
bool apply_changes(TableRows *rows, const ChangeBatch *changes, ApplyReport *report, Error *err)
{
    const uint8_t *kinds = changes->kinds.data;
    size_t total = changes->rows.count;
    bool wants_all = report->on_filled != NULL && count_gapped_columns(&changes->rows) > 0;

    CHECK(total < UINT32_MAX);
    for (size_t first = 0;;) {
        const uint8_t *truncate = wants_all
                                      ? memchr(kinds + first, CHANGE_TRUNCATE, total - first)
                                      : memrchr(kinds + first, CHANGE_TRUNCATE, total - first);

        if (truncate == NULL)
            return apply_with_whole_keys(rows, changes, first, total, report, err);
        size_t end = (size_t)(truncate - kinds);

        if ((wants_all && !apply_with_whole_keys(rows, changes, first, end, report, err)) ||
            !table_rows_clear(rows, err))
            return false;
        first = end + 1;
    }
}
