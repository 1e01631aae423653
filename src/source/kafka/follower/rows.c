#include "source/kafka/follower/rows.h"

#include "row/format.h"
#include "source/kafka/follower/old_row.h"
#include "source/kafka/follower/revision.h"
#include "source/kafka/follower/untyped.h"

#define REASON_NEAREST "its column holds only the nearest value"
#define REASON_WRONG_TYPE "not a value of its column's type"
#define REASON_NOT_SENT "the source did not send the value"

#define CURE_FULL_ROWS                                                                          \
    "have the source log whole rows: ALTER TABLE ... REPLICA IDENTITY FULL in Postgres, "       \
    "binlog_row_image=FULL in MySQL, or supplemental logging of all columns in Oracle; or set " \
    "`key` under table-options to columns that the messages do have"

void row_maker_reset(RowMaker *maker, const Edition *edition)
{
    size_t key_count = 0;

    bindings_clear(&maker->bindings);
    maker->bindings.edition = edition;
    maker->gathered = NULL;
    maker->cells = memory_resize(maker->cells, edition->count + 1, sizeof(Cell));
    maker->old_cells = memory_resize(maker->old_cells, edition->count + 1, sizeof(Cell));
    maker->keys = memory_resize(maker->keys, edition->count + 1, sizeof(size_t));
    for (size_t i = 0; i < edition->count; i++)
        if (edition->columns[i].key_place > 0)
            maker->keys[key_count++] = i;
}

void row_maker_free(RowMaker *maker)
{
    bindings_clear(&maker->bindings);
    free(maker->keys);
    free(maker->cells);
    free(maker->old_cells);
    free(maker->misfits.items);
    buffer_free(&maker->key_text);
    buffer_free(&maker->value_text);
}

static const Edition *edition_of(const RowMaker *maker)
{
    return maker->bindings.edition;
}

static bool is_null(Cell cell)
{
    return cell.datum == NULL || cell.datum->kind == DATUM_NULL;
}

static bool is_delete(const Event *event)
{
    return event->kind == EVENT_DELETE || event->kind == EVENT_TOMBSTONE;
}

static bool has_key(const RowMaker *maker, const Cell *cells)
{
    for (size_t i = 0; i < edition_of(maker)->key_count; i++)
        if (is_null(cells[maker->keys[i]]))
            return false;
    return true;
}

static bool is_followed(const Binding *binding, EventAge age)
{
    return binding->shape == NULL || (binding->followed_ages & 1U << age) != 0;
}

static bool gather(RowMaker *maker, const Event *event, Cell *cells)
{
    Bindings *bindings = &maker->bindings;
    const Datum *row = is_delete(event) ? event->before : event->after;

    maker->row = bindings_get(bindings, event->shape, PART_ROW);
    maker->key = NULL;
    memcpy(cells, maker->row->blank, edition_of(maker)->count * sizeof *cells);
    bool fits = (row == NULL || binding_gather(bindings, maker->row, row, cells)) &&
                is_followed(maker->row, event->age);

    /* Of a delete, only the message's key is sure to be real. */
    if (event->key == NULL ||
        (has_key(maker, cells) && (!is_delete(event) || key_is_bare(event->key))))
        return fits;
    maker->key = bindings_get(bindings, event->key_shape,
                              key_is_bare(event->key) ? PART_BARE_KEY : PART_KEY);
    return binding_gather(bindings, maker->key, event->key, cells) && fits &&
           is_followed(maker->key, event->age);
}

bool row_maker_gather(RowMaker *maker, const Event *event)
{
    maker->gathered = event;
    return gather(maker, event, maker->cells);
}

bool row_maker_knows_row(const RowMaker *maker)
{
    if (edition_of(maker)->key_count > 0)
        return has_key(maker, maker->cells);
    for (size_t i = 0; i < edition_of(maker)->count; i++)
        if (maker->cells[i].datum != NULL)
            return true;
    return false;
}

const EditionColumn *row_maker_find_unreadable(const RowMaker *maker)
{
    const Event *event = maker->gathered;

    if (maker->row->unreadable != NULL && (event->after != NULL || event->before != NULL))
        return maker->row->unreadable;
    return maker->key != NULL ? maker->key->unreadable : NULL;
}

void row_maker_note_followed(RowMaker *maker)
{
    maker->row->followed_ages |= 1U << maker->gathered->age;
    if (maker->key != NULL)
        maker->key->followed_ages |= 1U << maker->gathered->age;
}

static inline Fit read_cell(Cell cell, Column *out)
{
    if (LIKELY(!is_null(cell)))
        return cell.feed->read(cell.feed->field, cell.datum, out);
    column_append_absent(out, VALUE_NULL);
    return FIT_EXACT;
}

bool row_maker_check_key(const RowMaker *maker, Error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < edition_of(maker)->key_count; i++) {
        const EditionColumn *column = &edition_of(maker)->columns[maker->keys[i]];
        Cell cell = maker->cells[maker->keys[i]];
        Column trial;

        column_init(&trial, column->type);
        ok = key_check_value(column, cell.datum, &trial, read_cell(cell, &trial), err);
        column_free(&trial);
    }
    return ok;
}

static bool read_row(RowMaker *maker, const Cell *cells, Batch *out, Error *err)
{
    const Edition *edition = edition_of(maker);

    maker->misfits.count = 0;
    for (size_t i = 0; i < out->column_count; i++) {
        Fit fit = read_cell(cells[i], &out->columns[i]);

        if (LIKELY(fit == FIT_EXACT))
            continue;
        if (edition->columns[i].key_place > 0)
            return key_check_value(&edition->columns[i], cells[i].datum, &out->columns[i], fit,
                                   err);
        LIST_PUSH(
            &maker->misfits,
            (RowMisfit){i, cells[i].datum, fit == FIT_NONE ? REASON_WRONG_TYPE : REASON_NEAREST});
    }
    for (const size_t *key = maker->keys; key < maker->keys + edition->key_count; key++)
        if (!key_check_value(&edition->columns[*key], cells[*key].datum, &out->columns[*key],
                             FIT_EXACT, err))
            return false;
    return true;
}

static bool is_unchanged(const Batch *rows, size_t column)
{
    return column_state(&rows->columns[column], rows->count) == VALUE_UNCHANGED;
}

static void set_null(Batch *rows, size_t column)
{
    column_truncate(&rows->columns[column], rows->count);
    column_append_absent(&rows->columns[column], VALUE_NULL);
}

/* Without a key there is no row to fill a value from but the one that was just deleted. */
static void fill_unchanged(RowMaker *maker, bool follows_delete, Batch *rows)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        if (LIKELY(!is_unchanged(rows, i)))
            continue;
        if (follows_delete) {
            column_truncate(&rows->columns[i], rows->count);
            (void)read_cell(maker->old_cells[i], &rows->columns[i]);
        } else {
            set_null(rows, i);
            LIST_PUSH(&maker->misfits, (RowMisfit){i, maker->cells[i].datum, REASON_NOT_SENT});
        }
    }
}

static bool add_row(RowMaker *maker, ChangeKind kind, bool follows_delete, ChangeBatch *changes,
                    Error *err)
{
    bool is_keyless = edition_of(maker)->key_count == 0;

    if (!read_row(maker, maker->cells, &changes->rows, err))
        return false;
    if (is_keyless)
        fill_unchanged(maker, follows_delete, &changes->rows);
    changes_end_row(changes, !follows_delete ? kind : is_keyless ? CHANGE_PUT : CHANGE_PUT_MOVED);
    return true;
}

static bool refuse_partial(const char *lack, Error *err)
{
    error_set(err, ERROR_FATAL, "it does not say which row it changes: %s", lack);
    return error_hint(err, CURE_FULL_ROWS);
}

static bool is_whole(const RowMaker *maker, const Event *event, const Cell *cells)
{
    if (maker->bindings.placeholder == NULL || !old_row_may_be_made_up(event))
        return true;
    for (size_t i = 0; !maker->saw_no_before && i < edition_of(maker)->count; i++)
        if (old_row_cell_is_real(event, cells[i]))
            return true;
    return false;
}

/* For a cell of `before`. With no schema any other cell may hold a default, and proves nothing. */
static bool is_real_key(const RowMaker *maker, const Event *event, const Cell *cells, size_t column)
{
    Cell cell = cells[column];

    if (is_null(cell) || cell.feed->part != PART_ROW || key_of_event_has(event, cell.feed->name) ||
        key_is_bare(event->key) || !old_row_may_be_made_up(event))
        return true;
    return is_whole(maker, event, cells) &&
           (event->shape != NULL || old_row_cell_is_real(event, cell));
}

static bool remove_by_key(RowMaker *maker, const Event *event, Cell *cells, ChangeBatch *changes,
                          Error *err)
{
    const Edition *edition = edition_of(maker);

    for (size_t i = 0; i < edition->key_count; i++)
        if (is_null(cells[maker->keys[i]]) || !is_real_key(maker, event, cells, maker->keys[i]))
            return refuse_partial("it lacks an old value of the table's key", err);
    bool keeps_values = changes->wants_old_values && is_whole(maker, event, cells);

    for (size_t i = 0; !keeps_values && i < edition->count; i++)
        if (edition->columns[i].key_place == 0)
            cells[i].datum = NULL;
    if (!read_row(maker, cells, &changes->rows, err))
        return false;
    for (size_t i = 0; keeps_values && i < edition->count; i++)
        if (is_unchanged(&changes->rows, i))
            set_null(&changes->rows, i);
    return true;
}

static bool lacks_columns(const RowMaker *maker, const Event *event, const Cell *cells)
{
    const Edition *edition = edition_of(maker);

    if (event->before == NULL)
        return true;
    if (event->shape != NULL && !event->has_sparse_before &&
        event->before->count < event->shape->count)
        return true;
    for (size_t i = 0; maker->deletes_may_be_partial && i < edition->count; i++)
        if (cells[i].datum == NULL && edition->columns[i].standing == STANDING_LIVE)
            return true;
    return false;
}

static bool remove_by_values(RowMaker *maker, const Event *event, const Cell *cells, Batch *rows,
                             Error *err)
{
    if (lacks_columns(maker, event, cells))
        return refuse_partial("its table has no key, and it lacks the old row", err);
    if (!read_row(maker, cells, rows, err))
        return false;
    for (size_t i = 0; i < rows->column_count; i++)
        if (is_unchanged(rows, i))
            return refuse_partial("its table has no key, and it lacks a large old value", err);
    return true;
}

/* An old value that does not fit was reported when it was new. */
static bool remove_row(RowMaker *maker, const Event *event, Cell *cells, ChangeBatch *changes,
                       Error *err)
{
    if (edition_of(maker)->key_count > 0
            ? !remove_by_key(maker, event, cells, changes, err)
            : !remove_by_values(maker, event, cells, &changes->rows, err))
        return false;
    maker->misfits.count = 0;
    changes_end_row(changes, CHANGE_DELETE);
    return true;
}

/* It spares most updates the gathering of their old row. */
static bool shows_other_key(const RowMaker *maker, const Datum *before)
{
    for (size_t i = 0; i < edition_of(maker)->key_count; i++) {
        Cell cell = maker->cells[maker->keys[i]];

        if (!is_null(cell) && cell.feed->part == PART_ROW && old_row_differs(before, cell.datum))
            return true;
    }
    return false;
}

/* What is only in the message's key, and what a sparse `before` leaves out, is as in `after`. */
static void gather_before(RowMaker *maker, const Event *event)
{
    for (size_t i = 0; i < edition_of(maker)->count; i++) {
        Cell cell = maker->cells[i];
        bool stays =
            event->has_sparse_before || (cell.datum != NULL && cell.feed->part != PART_ROW);

        maker->old_cells[i] = stays ? cell : maker->row->blank[i];
    }
    if (event->before != NULL)
        (void)binding_gather(&maker->bindings, maker->row, event->before, maker->old_cells);
}

static bool update_row(RowMaker *maker, const Event *event, ChangeBatch *changes, Error *err)
{
    maker->saw_no_before = event->before == NULL && event->origin != NULL;
    if (edition_of(maker)->key_count > 0 &&
        (event->before == NULL || !shows_other_key(maker, event->before)))
        return add_row(maker, CHANGE_UPDATE, false, changes, err);
    gather_before(maker, event);
    return remove_row(maker, event, maker->old_cells, changes, err) &&
           add_row(maker, CHANGE_PUT, true, changes, err);
}

static bool add_changes(RowMaker *maker, const Event *event, const Event *former,
                        ChangeBatch *changes, Error *err)
{
    if (is_delete(event))
        return remove_row(maker, event, maker->cells, changes, err);
    if (event->after == NULL)
        return error_set(err, ERROR_FATAL, "it lacks the new row");
    if (former != NULL) {
        (void)gather(maker, former, maker->old_cells);
        return remove_row(maker, former, maker->old_cells, changes, err) &&
               add_row(maker, CHANGE_PUT, true, changes, err);
    }
    if (event->kind == EVENT_UPDATE)
        return update_row(maker, event, changes, err);
    return add_row(maker, event->kind == EVENT_READ ? CHANGE_READ : CHANGE_PUT, false, changes,
                   err);
}

static void take_back(ChangeBatch *changes, size_t count)
{
    for (size_t i = 0; i < changes->rows.column_count; i++)
        column_truncate(&changes->rows.columns[i], count);
    changes->rows.count = count;
    changes->kinds.size = count;
}

static void report_misfits(RowMaker *maker, const Batch *rows, MisfitHandler *on_misfit,
                           void *context)
{
    const Edition *edition = edition_of(maker);

    maker->key_text.size = 0;
    format_key(&edition->base.schema, rows, rows->count - 1, &maker->key_text);
    for (size_t i = 0; i < maker->misfits.count; i++) {
        const RowMisfit *misfit = &maker->misfits.items[i];

        maker->value_text.size = 0;
        untyped_spell(misfit->datum, &maker->value_text);
        on_misfit(context, edition->key_count > 0 ? buffer_text(&maker->key_text) : NULL,
                  edition->columns[misfit->column].name, misfit->reason,
                  buffer_slice(&maker->value_text));
    }
}

bool row_maker_append(RowMaker *maker, const Event *event, const Event *former,
                      ChangeBatch *changes, MisfitHandler *on_misfit, void *context, Error *err)
{
    size_t count = changes->rows.count;

    CHECK(changes->rows.column_count == edition_of(maker)->base.schema.count);
    if (event->kind == EVENT_TRUNCATE) {
        changes_append_truncate(changes);
        return true;
    }
    if (UNLIKELY(maker->gathered != event))
        (void)row_maker_gather(maker, event);
    maker->gathered = NULL;
    if (UNLIKELY(!add_changes(maker, event, former, changes, err))) {
        take_back(changes, count);
        return false;
    }
    if (UNLIKELY(maker->misfits.count > 0))
        report_misfits(maker, &changes->rows, on_misfit, context);
    return true;
}
