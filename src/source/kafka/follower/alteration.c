/* Follows a table's columns by its DDL, which leaves nothing to guess. */
#include <strings.h>

#include "source/kafka/follower/revision.h"

static size_t find(const Edition *edition, const char *name)
{
    size_t index = edition_find(edition, slice_of_text(name), 0);

    for (size_t i = 0; index == NO_COLUMN && i < edition->count; i++)
        if (edition->columns[i].standing != STANDING_RETIRED &&
            strcasecmp((const char *)edition->columns[i].source_name.data, name) == 0)
            index = i;
    return index;
}

static void take_initial(Revision *revision, EditionColumn *column, const DdlStep *step)
{
    Column value;

    column_init(&value, step->field->type);
    Fit read = step->field->read(step->field, step->initial, &value);

    if (edition_set_initial(revision->edition, column, &value) != FIT_EXACT || read != FIT_EXACT)
        revision_warn(revision,
                      "the new column \"%s\" cannot hold its default, so older rows have the "
                      "nearest value there, or NULL",
                      column->name);
    column_free(&value);
}

static bool add(Revision *revision, const DdlStep *step, Error *err)
{
    size_t index;

    if (!revision_add_field(revision, step->field, &index, err))
        return false;
    if (step->initial != NULL && step->initial->kind != DATUM_NULL)
        take_initial(revision, &revision->edition->columns[index], step);
    return true;
}

static bool drop(Revision *revision, size_t index, Error *err)
{
    const Edition *edition = revision->edition;

    if (edition->columns[index].key_place == 0 && (edition->count > 1 || !edition->is_settled)) {
        revision_drop(revision, index);
        return true;
    }
    error_set(err, ERROR_DECISION, "%s has dropped the column \"%s\", which names its rows",
              edition->base.label, edition->columns[index].name);
    return error_hint(err, "set `key` for it under table-options, to other columns that name one "
                           "row; or take the table out of the lake " HOW_TO_TAKE_OUT);
}

static bool change(Revision *revision, size_t index, const DdlStep *step, Error *err)
{
    Edition *edition = revision->edition;
    const char *name = step->field != NULL ? step->field->name : step->detail;
    size_t holder = edition_find(edition, slice_of_text(name), 0);

    /* Rows from after the statement have made the column, so it has been followed already. */
    if (holder != NO_COLUMN && holder != index)
        index = holder;
    else if (holder == NO_COLUMN && !revision_rename(revision, index, name, err))
        return false;
    return step->field == NULL || revision_retype(revision, &index, step->field, AGE_NEWEST, err);
}

bool revision_alter(Revision *revision, const DdlStep *step, Error *err)
{
    size_t index = find(revision->edition, step->column);

    if (step->kind == DDL_DROP_COLUMN)
        return index == NO_COLUMN || drop(revision, index, err);
    if (index != NO_COLUMN)
        return change(revision, index, step, err);
    return step->field == NULL || add(revision, step, err);
}

void revision_relabel(Revision *revision, const DdlStep *step)
{
    Edition *edition = revision->edition;

    if (step->kind == DDL_DROP_COLUMN || step->field == NULL)
        return;
    size_t index = find(edition, step->field->name);

    if (index == NO_COLUMN)
        index = edition_find_ever(edition, slice_of_text(step->field->name), 0);
    if (index != NO_COLUMN && edition->columns[index].shown.labels.count > 0 &&
        step->field->shown.labels.count > 0)
        edition_set_shown(edition, &edition->columns[index], &step->field->shown);
}
