#include "source/kafka/follower/revision.h"

#include "base/text.h"
#include "source/kafka/follower/inheritance.h"
#include "source/kafka/follower/names.h"

void revision_free(Revision *revision)
{
    for (size_t i = 0; i < revision->warnings.count; i++)
        free(revision->warnings.items[i]);
    free(revision->warnings.items);
    edition_release(revision->edition);
}

void revision_warn(Revision *revision, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;

    buffer_printf(&text, "%s: ", revision->edition->base.label);
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    LIST_PUSH(&revision->warnings, buffer_text(&text));
}

const char *revision_keyless_caveat(const Revision *revision)
{
    return revision->edition->key_count > 0
               ? ""
               : "; as the table has no key, an update or a delete cannot find those older rows";
}

bool revision_add(Revision *revision, Slice name, Type type, size_t *index, Error *err)
{
    Edition *edition = revision->edition;

    if (edition->count == LEAVES_MAX)
        return form_refuse_leaves(err);
    if (!names_check(name, err))
        return false;
    *index = edition->count;
    EditionColumn *column = edition_append(edition, name);
    const TypeOverride *pin = settings_find_pin(revision, column);

    if (pin != NULL) {
        column->is_pinned = true;
        column->option_name = arena_text(&edition->base.arena, pin->column);
    }
    edition_set_type(edition, column, pin ? settings_pinned_type(pin->type, type) : type);
    edition_name(edition, column, name);
    return true;
}

static void declare(Revision *revision, EditionColumn *column, const ShapeField *field)
{
    column->form = NULL;
    column->is_declared = true;
    column->is_copied = false;
    column->sent_as = 0;
    column->is_vague = field->is_vague;
    column->source_type = type_copy(field->type, &revision->edition->base.arena);
    edition_set_shown(revision->edition, column, &field->shown);
}

bool revision_add_field(Revision *revision, const ShapeField *field, size_t *index, Error *err)
{
    if (!revision_add(revision, slice_of_text(field->name), field->type, index, err))
        return false;
    EditionColumn *column = &revision->edition->columns[*index];

    declare(revision, column, field);
    if (field->is_vague && !column->is_pinned)
        revision_warn(revision,
                      "TiCDC sent no length, precision or labels for the column \"%s\", so its "
                      "values lack them; content-compatible=true in the changefeed's sink "
                      "URI gives them",
                      column->name);
    return true;
}

/* Of an event of unknown age, only what is true of both is believed. */
static void show_both(Edition *edition, EditionColumn *column, const SourceColumn *other)
{
    bool has_same_modifier = column->shown.modifier == other->modifier;

    if (!text_equal(column->shown.type_name, other->type_name))
        column->shown = (SourceColumn){0};
    else if (other->labels.count > column->shown.labels.count)
        edition_set_shown(edition, column, other);
    if (!has_same_modifier)
        column->shown.modifier = -1;
}

/* Where neither of two decimals has room for the other's values, a third may. */
static bool join_decimals(Type a, Type b, Type *out)
{
    int scale = MAX_OF(a.scale, b.scale);
    int precision = MAX_OF(a.precision - a.scale, b.precision - b.scale) + scale;

    *out = a;
    out->precision = (uint8_t)precision;
    out->scale = (uint8_t)scale;
    return a.kind == TYPE_DECIMAL && b.kind == TYPE_DECIMAL && a.is_list == b.is_list &&
           precision <= DECIMAL_PRECISION_MAX;
}

/* A long may lose digits as a double. That is right only if the source has done the same. */
static bool find_wider(Type type, Type other, EventAge age, Type *out)
{
    *out = other;
    if (cast_widens(type, other))
        return age != AGE_OLDER || type.kind != TYPE_LONG || other.kind != TYPE_DOUBLE;
    return join_decimals(type, other, out);
}

static void retire(Edition *edition, EditionColumn *column)
{
    const char *name = arena_printf(&edition->base.arena, "%s_old", column->name);

    column->standing = STANDING_RETIRED;
    column->option_name = NULL;
    edition_name(edition, column, slice_of_text(name));
}

static bool refuse_key_type(const Edition *edition, const EditionColumn *column, Type type,
                            Error *err)
{
    char was[TYPE_TEXT_SIZE];
    char is[TYPE_TEXT_SIZE];

    error_set(err, ERROR_DECISION,
              "the key column \"%s\" of %s was %s and is now %s, so changes would miss their rows",
              column->name, edition->base.label, type_format(column->type, was),
              type_format(type, is));
    return error_hint(err,
                      "if its values are spelled as before, set types: {%s: string} for it under "
                      "table-options; otherwise take the table out of the lake " HOW_TO_TAKE_OUT
                      ", and have the connector take a new snapshot into an empty topic",
                      column->name);
}

/* The two types get a column each, and the newer has the name. */
static bool split(Revision *revision, size_t *index, const ShapeField *field, EventAge age,
                  Error *err)
{
    Edition *edition = revision->edition;
    size_t first = *index;
    char type[TYPE_TEXT_SIZE];

    if (edition->columns[first].key_place > 0)
        return refuse_key_type(edition, &edition->columns[first], field->type, err);
    Slice source_name = edition->columns[first].source_name;

    if (!revision_add(revision, source_name, field->type, index, err))
        return false;
    EditionColumn *added = &edition->columns[*index];
    EditionColumn *older = age == AGE_OLDER ? added : &edition->columns[first];

    declare(revision, added, field);
    added->name = edition->columns[first].name;
    retire(edition, older);
    if (older != added)
        edition_name(edition, added, source_name);
    revision_warn(revision,
                  "the column \"%s\" has changed its type, and its values of type %s are kept in "
                  "\"%s\"; a new snapshot gives all rows the new ones%s",
                  field->name, type_format(older->type, type), older->name,
                  revision_keyless_caveat(revision));
    return true;
}

bool revision_retype(Revision *revision, size_t *index, const ShapeField *field, EventAge age,
                     Error *err)
{
    Edition *edition = revision->edition;
    EditionColumn *column = &edition->columns[*index];
    Type wider;

    if (edition_column_knows_more(column, field))
        return true;
    if (inheritance_knows(edition, column, field))
        return age == AGE_OLDER || inheritance_meet(revision, column, field, err);
    if (age != AGE_OLDER && !inheritance_check_other(edition, column, field, err))
        return false;
    if (!edition_column_takes(edition, column, field)) {
        if (!find_wider(column->type, field->type, age, &wider))
            return split(revision, index, field, age, err);
        edition_set_type(edition, column, wider);
        declare(revision, column, field);
    } else if (age == AGE_NEWEST || !column->is_declared) {
        declare(revision, column, field);
    } else if (age == AGE_UNKNOWN && type_equal(column->source_type, field->type)) {
        show_both(edition, column, &field->shown);
    }
    return true;
}

bool revision_rename(Revision *revision, size_t index, const char *name, Error *err)
{
    Edition *edition = revision->edition;
    EditionColumn *column = &edition->columns[index];
    Slice former = column->source_name;

    if (!names_check(slice_of_text(name), err))
        return false;
    edition_add_former(edition, former, column->origin);
    for (size_t i = 0; i < edition->count; i++)
        if (slice_equal(edition->columns[i].source_name, former))
            edition->columns[i].source_name =
                arena_slice(&edition->base.arena, slice_of_text(name));
    edition_name(edition, column, column->source_name);
    return true;
}

void revision_drop(Revision *revision, size_t index)
{
    Edition *edition = revision->edition;
    EditionColumn *column = &edition->columns[index];

    if (column->standing != STANDING_RETIRED)
        edition_add_former(edition, column->source_name, column->origin);
    edition->count--;
    memmove(column, column + 1, (edition->count - index) * sizeof *column);
}
