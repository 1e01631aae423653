#include "source/postgres/row_change.h"

static void put_in_order(const Route *route, const Cell *cells, Cell *out)
{
    for (size_t i = 0; i < route->cell_count; i++)
        out[route->field_of[i]] = cells[i];
}

static bool add_row(RowChanger *changer, const PgTable *table, ChangeKind kind, ChangeBatch *out,
                    Error *err)
{
    bool may_be_partial = kind == CHANGE_UPDATE || kind == CHANGE_MOVE;

    for (size_t i = 0; i < table->base.schema.count; i++) {
        const Field *field = &table->base.schema.fields[i];

        if (UNLIKELY(changer->after[i].state == VALUE_UNCHANGED) &&
            (field->is_key || !may_be_partial)) {
            error_set(err, ERROR_FATAL,
                      "Postgres did not send the column \"%s\" of %s, which names "
                      "the row",
                      field->name, table->base.label);
            return error_hint(err, "install the latest minor release of Postgres");
        }
    }
    if (!row_decode(&changer->rows, table, changer->after, &out->rows, err))
        return false;
    changes_end_row(out, kind);
    return true;
}

static bool remove_row(RowChanger *changer, const PgTable *table, ChangeBatch *out, Error *err)
{
    if (!row_decode_old(&changer->rows, table, changer->before, !out->wants_old_values, &out->rows,
                        err))
        return false;
    changes_end_row(out, CHANGE_DELETE);
    return true;
}

/* Postgres sends the old values if the identity is FULL, has changed, or is stored out of line. */
static bool replace_row(RowChanger *changer, const PgTable *table, ChangeBatch *out, Error *err)
{
    const Schema *schema = &table->base.schema;
    bool same_key = table->has_key;

    for (size_t i = 0; i < schema->count; i++) {
        const Cell *before = &changer->before[i];
        Cell *after = &changer->after[i];

        if (after->state == VALUE_UNCHANGED && before->state == VALUE_PRESENT)
            *after = *before;
        if (schema->fields[i].is_key)
            same_key &= before->state == after->state &&
                        (before->state != VALUE_PRESENT || slice_equal(before->text, after->text));
    }
    if (same_key)
        return add_row(changer, table, CHANGE_UPDATE, out, err);
    return remove_row(changer, table, out, err) &&
           add_row(changer, table, table->has_key ? CHANGE_MOVE : CHANGE_INSERT, out, err);
}

bool row_change_decode(RowChanger *changer, const Route *route, const PgoutputMessage *message,
                       ChangeBatch *out, Error *err)
{
    const PgTable *table = route->version;
    bool has_before = message->row.before != NULL;

    if (has_before)
        put_in_order(route, message->row.before, changer->before);
    if (message->row.after != NULL)
        put_in_order(route, message->row.after, changer->after);

    if (message->kind == PGOUTPUT_INSERT)
        return add_row(changer, table, CHANGE_INSERT, out, err);
    if (message->kind == PGOUTPUT_DELETE)
        return remove_row(changer, table, out, err);
    return has_before ? replace_row(changer, table, out, err)
                      : add_row(changer, table, CHANGE_UPDATE, out, err);
}
