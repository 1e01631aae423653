#include "pipeline/log_load.h"

#include "lake/log_layout.h"

/* All own columns but the two that tell of unchanged values. */
static void append_entry(LogLoad *load, const LogEntry *entry)
{
    uint8_t op = (uint8_t)entry->op;

    if (load->rows.columns == NULL)
        batch_init(&load->rows, &load->shape->schema);
    Column *columns = load->rows.columns;

    column_append_bytes(&columns[LOG_OP], slice_make(&op, sizeof op));
    column_append_bytes(&columns[LOG_POSITION], entry->position);
    column_append_int64(&columns[LOG_SEQ], entry->seq);
    if (entry->commit.id != 0)
        column_append_int64(&columns[LOG_TXID], entry->commit.id);
    else
        column_append_absent(&columns[LOG_TXID], VALUE_NULL);
    column_append_int64(&columns[LOG_COMMIT_TIME], entry->commit.time_us);
}

static bool write_rows(LogLoad *load, const Batch *rows, Error *err)
{
    if (rows->count == 0)
        return true;
    if (load->load == NULL)
        load->load =
            table_load_create(load->table, &load->shape->schema, &load->shape->arrangement);
    bool ok = table_load_append(load->load, rows, err);

    batch_clear(&load->rows);
    return ok;
}

static void end_unchanged(Batch *rows, bool has_any)
{
    for (size_t i = LOG_UNCHANGED; i <= LOG_UNCHANGED_IDS; i++) {
        if (has_any)
            column_end_value(&rows->columns[i]);
        else
            column_append_absent(&rows->columns[i], VALUE_NULL);
    }
}

bool log_load_add(LogLoad *load, const LogEntry *entry, const ValueRef *values, Error *err)
{
    const Schema *schema = &load->shape->schema;
    bool names_any = false;

    append_entry(load, entry);
    for (size_t i = LOG_OWN_COLUMNS; i < schema->count; i++) {
        const ValueRef *value = values != NULL ? &values[i - LOG_OWN_COLUMNS] : NULL;
        ValueState state = value != NULL ? column_state(value->column, value->row) : VALUE_NULL;

        if (state == VALUE_PRESENT)
            column_append_from(&load->rows.columns[i], value->column, value->row);
        else
            column_append_absent(&load->rows.columns[i], VALUE_NULL);
        if (state != VALUE_UNCHANGED)
            continue;
        column_append_bytes(load->rows.columns[LOG_UNCHANGED].elements,
                            slice_of_text(schema->fields[i].name));
        column_append_int32(load->rows.columns[LOG_UNCHANGED_IDS].elements, schema->fields[i].id);
        names_any = true;
    }
    end_unchanged(&load->rows, names_any);
    batch_end_row(&load->rows);
    return batch_size(&load->rows) < load->slice_bytes || write_rows(load, &load->rows, err);
}

void log_load_note(LogLoad *load, const LogEntry *entry)
{
    append_entry(load, entry);
    end_unchanged(&load->rows, false);
}

bool log_load_add_noted(LogLoad *load, const Batch *rows, Error *err)
{
    size_t count = load->shape->schema.count;

    if (rows->count == 0)
        return true;
    CHECK(load->rows.count == 0 && load->rows.columns[LOG_OP].count == rows->count &&
          LOG_OWN_COLUMNS + rows->column_count == count);
    Batch view = {NEW_ARRAY(Column, count), count, rows->count};

    memcpy(view.columns, load->rows.columns, LOG_OWN_COLUMNS * sizeof(Column));
    memcpy(view.columns + LOG_OWN_COLUMNS, rows->columns, rows->column_count * sizeof(Column));
    bool ok = write_rows(load, &view, err);

    free(view.columns);
    return ok;
}

bool log_load_finish(LogLoad *load, LoadList *out, Error *err)
{
    if (!write_rows(load, &load->rows, err) ||
        (load->load != NULL && !table_load_finish(load->load, err)))
        return false;
    if (load->load != NULL)
        LIST_PUSH(out, load->load);
    load->load = NULL;
    return true;
}

void log_load_free(LogLoad *load)
{
    table_load_discard(load->load);
    batch_free(&load->rows);
    *load = (LogLoad){0};
}
