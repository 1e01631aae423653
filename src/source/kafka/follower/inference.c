/* Columns for the values of messages that have no schema. */
#include "source/kafka/follower/revision.h"

static bool is_pinned(const Revision *revision, Slice name)
{
    for (size_t i = 0; i < revision->options->type_count; i++)
        if (slice_is(name, revision->options->types[i].column))
            return true;
    return false;
}

static bool tells_type(const Revision *revision, const Datum *member)
{
    return form_is_told_by(member) &&
           (revision->placeholder == NULL || !placeholder_matches(revision->placeholder, member));
}

/* A pinned column needs no value, and nothing in its values counts against a limit. */
static bool add(Revision *revision, const Datum *member, Growth *growth, Error *err)
{
    size_t index;

    if (is_pinned(revision, member->name))
        return revision_add(revision, member->name, (Type){.kind = TYPE_STRING}, &index, err);
    if (!tells_type(revision, member))
        return true;
    Form *form = ARENA_NEW(growth->arena, Form);

    if (!form_infer(member, growth, form, err) ||
        !revision_add(revision, member->name, form_type(form, growth->arena), &index, err))
        return false;
    revision->edition->columns[index].form = form;
    return true;
}

static bool widen(Revision *revision, EditionColumn *column, const Datum *member, Growth *growth,
                  Error *err)
{
    if (column->form == NULL || !form_lacks(column->form, member) || !tells_type(revision, member))
        return true;
    if (!form_grow(column->form, member, growth, err))
        return false;
    column->type = form_type(column->form, growth->arena);
    return true;
}

bool revision_add_pinned(Revision *revision, Error *err)
{
    for (size_t i = 0; i < revision->options->type_count; i++) {
        const TypeOverride *pin = &revision->options->types[i];
        size_t index = settings_find_named(revision->edition, pin->column);

        if (index == NO_COLUMN && !pin->from_wildcard &&
            !revision_add(revision, slice_of_text(pin->column), pin->type, &index, err))
            return false;
    }
    return true;
}

bool revision_infer(Revision *revision, const Datum *first, const Datum *end, Error *err)
{
    Edition *edition = revision->edition;
    Growth growth = {&edition->base.arena, LEAVES_MAX};
    size_t guess = 0;

    for (const Datum *member = first; member < end; member += member->span) {
        size_t index = edition_find_ever(edition, member->name, guess);

        if (index == NO_COLUMN ? !add(revision, member, &growth, err)
                               : !widen(revision, &edition->columns[index], member, &growth, err))
            return false;
        guess = index == NO_COLUMN ? guess : index + 1;
    }
    return true;
}
