/* Follows a table's columns by the shapes of its events.
 *
 * A shape has only names, so a rename looks like a drop and an addition. What tells them apart is
 * that a database adds a column at the end. And the partitions of a topic are read side by side, so
 * a shape that lacks a column may just be an old one: only the newest event can drop. */
#include "base/text.h"
#include "source/kafka/follower/inheritance.h"

typedef struct {
    Revision *revision;
    Edition *edition;
    const Event *event;
    const Shape *shape;
    bool had_rows;
    size_t *column_of; /* for each field; NO_COLUMN while it has none */
    bool *is_doubted;  /* for each field that has none */
    bool *is_matched;  /* for each column */
} Evolution;

/* The fields that have no column, and the columns that have no field, between the same two. */
typedef struct {
    LIST(size_t) fields;
    LIST(size_t) columns;
    bool is_last;
} Gap;

static bool is_newest(const Evolution *evolution)
{
    return evolution->event->age == AGE_NEWEST;
}

static bool was_dropped(const Evolution *evolution, size_t field)
{
    Slice name = slice_of_text(evolution->shape->fields[field].name);

    return !is_newest(evolution) && evolution->column_of[field] == NO_COLUMN &&
           edition_find_former(evolution->edition, name) != NULL;
}

static void pair(Evolution *evolution, size_t field, size_t column)
{
    evolution->column_of[field] = column;
    if (column != NO_COLUMN)
        evolution->is_matched[column] = true;
}

static bool pair_by_name(Evolution *evolution, Error *err)
{
    const Shape *shape = evolution->shape;

    for (size_t i = 0; i < shape->count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(shape->fields[earlier].name, shape->fields[i].name))
                return error_set(err, ERROR_FATAL, "its schema has the column \"%s\" twice",
                                 shape->fields[i].name);
        pair(evolution, i,
             is_newest(evolution)
                 ? edition_find(evolution->edition, slice_of_text(shape->fields[i].name), i)
                 : edition_find_field(evolution->edition, shape, i));
    }
    return true;
}

static bool has_vanished(const Evolution *evolution, size_t index)
{
    const EditionColumn *column = &evolution->edition->columns[index];

    return !evolution->is_matched[index] && column->standing < STANDING_KEPT &&
           !key_of_event_has(evolution->event, column->source_name);
}

static bool is_alike(const Edition *edition, const EditionColumn *column, const ShapeField *field)
{
    if (column->is_copied)
        return inheritance_knows(edition, column, field) &&
               (column->sent_as != 0 || type_equal(column->type, field->type));
    return column->is_declared && type_equal(column->source_type, field->type) &&
           text_equal(column->shown.type_name, field->shown.type_name);
}

static bool is_rename(const Evolution *evolution, const Gap *gap)
{
    bool is_same = !gap->is_last && gap->fields.count == gap->columns.count &&
                   evolution->event->age != AGE_UNKNOWN;

    for (size_t i = 0; is_same && i < gap->fields.count; i++)
        is_same = is_alike(evolution->edition, &evolution->edition->columns[gap->columns.items[i]],
                           &evolution->shape->fields[gap->fields.items[i]]);
    return is_same;
}

static bool rename_all(Evolution *evolution, const Gap *gap, Error *err)
{
    for (size_t i = 0; i < gap->fields.count; i++) {
        const char *name = evolution->shape->fields[gap->fields.items[i]].name;
        size_t index = gap->columns.items[i];

        pair(evolution, gap->fields.items[i], index);
        if (!is_newest(evolution))
            edition_add_former(evolution->edition, slice_of_text(name),
                               evolution->edition->columns[index].origin);
        else if (!revision_rename(evolution->revision, index, name, err))
            return false;
    }
    return true;
}

static bool may_be_same(const Gap *gap, const EditionColumn *column, const ShapeField *field)
{
    Type type = column->is_declared ? column->source_type : column->type;

    return !gap->is_last || type_promotes(type, field->type) || type_promotes(field->type, type);
}

static void doubt(Evolution *evolution, const Gap *gap, EditionColumn *column)
{
    const char *other = NULL;

    for (size_t i = 0; i < gap->fields.count; i++) {
        const ShapeField *field = &evolution->shape->fields[gap->fields.items[i]];

        if (!may_be_same(gap, column, field))
            continue;
        other = field->name;
        evolution->is_doubted[gap->fields.items[i]] = !is_newest(evolution);
    }
    if (other == NULL)
        return;
    if (evolution->event->age != AGE_OLDER && column->key_place == 0)
        column->standing = STANDING_DOUBTED;
    revision_warn(
        evolution->revision,
        "the columns \"%s\" and \"%s\" may be one under two names, so both are kept, each "
        "with the values that came under its name; a new snapshot gives all rows the "
        "newer%s",
        column->name, other, revision_keyless_caveat(evolution->revision));
}

static bool judge_gap(Evolution *evolution, Gap *gap, size_t start, Error *err)
{
    gap->columns.count = 0;
    for (size_t i = start; i < evolution->edition->count && !evolution->is_matched[i]; i++)
        if (has_vanished(evolution, i))
            LIST_PUSH(&gap->columns, i);
    if (is_rename(evolution, gap))
        return rename_all(evolution, gap, err);
    for (size_t i = 0; i < gap->columns.count; i++)
        doubt(evolution, gap, &evolution->edition->columns[gap->columns.items[i]]);
    return true;
}

static bool find_renames(Evolution *evolution, Error *err)
{
    size_t count = evolution->shape->count;
    size_t start = 0;
    Gap gap = {0};
    bool ok = true;

    for (size_t i = 0; ok && i <= count; i++) {
        if (i < count && evolution->column_of[i] == NO_COLUMN) {
            if (!was_dropped(evolution, i))
                LIST_PUSH(&gap.fields, i);
            continue;
        }
        gap.is_last = i == count;
        ok = gap.fields.count == 0 || judge_gap(evolution, &gap, start, err);
        gap.fields.count = 0;
        start = i < count ? evolution->column_of[i] + 1 : start;
    }
    free(gap.fields.items);
    free(gap.columns.items);
    return ok;
}

static bool add(Evolution *evolution, size_t i, Error *err)
{
    const ShapeField *field = &evolution->shape->fields[i];
    bool is_older = evolution->event->age == AGE_OLDER;

    if (!revision_add_field(evolution->revision, field, &evolution->column_of[i], err))
        return false;
    EditionColumn *column = &evolution->edition->columns[evolution->column_of[i]];

    if (evolution->is_doubted[i])
        column->standing = is_older ? STANDING_KEPT : STANDING_DOUBTED;
    if (field->has_default && evolution->had_rows && !is_older)
        revision_warn(evolution->revision,
                      "the new column \"%s\" has a default, but older rows show NULL there until "
                      "the connector takes a new snapshot%s",
                      column->name, revision_keyless_caveat(evolution->revision));
    return true;
}

static bool follow_fields(Evolution *evolution, Error *err)
{
    for (size_t i = 0; i < evolution->shape->count; i++) {
        /* At an unknown age it may have been added again, and its values must not be lost. */
        if (was_dropped(evolution, i) && evolution->event->age == AGE_OLDER)
            continue;
        if (evolution->column_of[i] == NO_COLUMN
                ? !add(evolution, i, err)
                : !revision_retype(evolution->revision, &evolution->column_of[i],
                                   &evolution->shape->fields[i], evolution->event->age, err))
            return false;
    }
    return true;
}

/* The shape's columns come first, in its order. */
static void arrange(Evolution *evolution)
{
    Edition *edition = evolution->edition;
    EditionColumn *columns = ARENA_ARRAY(&edition->base.arena, EditionColumn, edition->count);
    bool *is_placed = NEW_ARRAY(bool, edition->count);
    size_t count = 0;

    for (; count < evolution->shape->count; count++) {
        is_placed[evolution->column_of[count]] = true;
        columns[count] = edition->columns[evolution->column_of[count]];
        columns[count].standing = STANDING_LIVE;
    }
    for (size_t i = 0; i < edition->count; i++)
        if (!is_placed[i])
            columns[count++] = edition->columns[i];
    edition->columns = columns;
    edition->capacity = count;
    free(is_placed);
}

static void drop(Evolution *evolution, size_t index)
{
    const EditionColumn *column = &evolution->edition->columns[index];

    if (column->is_copied && column->sent_as == 0)
        revision_warn(evolution->revision,
                      "the copied column \"%s\" is dropped, as the messages lack it; if the source "
                      "still has it, have the connector send it, and copy the table again",
                      column->name);
    revision_drop(evolution->revision, index);
}

/* Whether a column of the key may go is for key_follow to say. */
static void drop_the_rest(Evolution *evolution)
{
    Edition *edition = evolution->edition;

    for (size_t i = edition->count; i-- > evolution->shape->count;) {
        EditionColumn *column = &edition->columns[i];

        if (column->standing == STANDING_DOUBTED)
            column->standing = STANDING_KEPT;
        else if (column->standing == STANDING_LIVE && column->key_place == 0)
            drop(evolution, i);
    }
}

bool revision_follow_shape(Revision *revision, const Event *event, Error *err)
{
    Edition *edition = revision->edition;
    const Shape *shape = event->shape;

    if (shape->count > LEAVES_MAX)
        return form_refuse_leaves(err);
    Evolution evolution = {
        .revision = revision,
        .edition = edition,
        .event = event,
        .shape = shape,
        .had_rows = edition->is_settled && edition->count > edition->key_count,
        .column_of = NEW_ARRAY(size_t, shape->count),
        .is_doubted = NEW_ARRAY(bool, shape->count),
        .is_matched = NEW_ARRAY(bool, edition->count),
    };
    bool ok = pair_by_name(&evolution, err) && find_renames(&evolution, err) &&
              follow_fields(&evolution, err);

    if (ok && is_newest(&evolution) && shape->count > 0) {
        arrange(&evolution);
        drop_the_rest(&evolution);
    }
    free(evolution.column_of);
    free(evolution.is_doubted);
    free(evolution.is_matched);
    return ok;
}
