/* Which columns name a table's rows. */
#include "source/kafka/follower/binding.h"
#include "source/kafka/follower/revision.h"

/* An object of the key's values or an array of its names, or else an empty one. */
static const Datum *key_parts(const Event *event)
{
    static const Datum none = {.kind = DATUM_ARRAY, .span = 1};

    return event->key ? event->key : event->key_names ? event->key_names : &none;
}

static Slice name_of(const Datum *parts, const Datum *part)
{
    return parts->kind == DATUM_OBJECT ? part->name : datum_text(part);
}

bool key_of_event_has(const Event *event, Slice name)
{
    const Datum *parts = key_parts(event);

    DATUM_FOR_EACH(part, parts)
    {
        if (slice_equal(name_of(parts, part), name))
            return true;
    }
    return false;
}

bool key_is_as_before(const Edition *edition, const Event *event)
{
    const Datum *parts = key_parts(event);
    size_t guess = 0;

    DATUM_FOR_EACH(part, parts)
    {
        size_t index = edition_find_ever(edition, name_of(parts, part), guess);

        if (index == NO_COLUMN || edition->columns[index].key_place == 0)
            return false;
        guess = index + 1;
    }
    return parts->count == edition->key_count;
}

/* One value can be spelled as JSON in many ways, and each would get a row. */
static bool refuse_nested(const EditionColumn *column, ErrorKind kind, Error *err)
{
    error_set(err, kind, "the key column \"%s\" holds an object or an array", column->name);
    return error_hint(err,
                      "name other columns as `key` under table-options; or if equal keys always "
                      "have the same JSON text, set types: {%s: string} there",
                      column->name);
}

/* These two are for Debezium's VariableScaleDecimal, as Oracle's NUMBER is sent. */
static bool form_is_decimal(const Form *form)
{
    return form->count == 2 && slice_is(form->members[0].source_name, "scale") &&
           slice_is(form->members[1].source_name, "value");
}

static bool is_decimal(const Datum *object)
{
    return object->span == 3 && slice_is(object[1].name, "scale") &&
           slice_is(object[2].name, "value");
}

bool key_check_value(const EditionColumn *column, const Datum *datum, const Column *out, Fit fit,
                     Error *err)
{
    char type[TYPE_TEXT_SIZE];

    if (column->form != NULL && (datum_is(datum, DATUM_OBJECT) || datum_is(datum, DATUM_ARRAY)) &&
        !is_decimal(datum))
        return refuse_nested(column, ERROR_FATAL, err);
    if (LIKELY(fit == FIT_EXACT && column_state(out, out->count - 1) == VALUE_PRESENT))
        return true;
    if (fit == FIT_EXACT)
        return error_set(err, ERROR_FATAL, "it has no value for the key column \"%s\"",
                         column->name);
    error_set(err, ERROR_FATAL, "its value for the key column \"%s\" is not exactly a %s",
              column->name, type_format(column->type, type));
    return error_hint(err, "if it should be a key, set types: {%s: string} under table-options",
                      column->name);
}

/* A key is primitive, and a double would not tell large ones apart. */
bool key_add_column(Edition *edition, EditionColumn *column, Error *err)
{
    if (column->key_place > 0)
        return true;
    if (column->form != NULL && column->form->count > 0 && !form_is_decimal(column->form))
        return refuse_nested(column, ERROR_USAGE, err);
    column->key_place = (unsigned)++edition->key_count;
    column->standing = STANDING_LIVE;
    if (!type_is_primitive(column->type)) {
        edition_set_type(edition, column, (Type){.kind = TYPE_STRING});
        if (column->form != NULL)
            *column->form = (Form){.kind = TYPE_STRING};
    }
    if (column->form != NULL)
        column->form->stays_whole = column->form->kind == TYPE_LONG;
    return true;
}

static bool row_has(const Event *event, Slice name)
{
    const Datum *row = event->after ? event->after : event->before;

    if (event->shape != NULL)
        return shape_has(event->shape, name);
    if (row == NULL)
        return false;
    DATUM_FOR_EACH(member, row)
    {
        if (slice_equal(member->name, name))
            return member->kind != DATUM_NULL;
    }
    return false;
}

/* Whether a part of the message's key is in the table's key, or is about to be. */
static bool is_wanted(const Revision *revision, Slice name)
{
    const Edition *edition = revision->edition;
    TextList named = revision->options->key;

    if (edition->is_settled) {
        size_t index = edition_find_ever(edition, name, 0);

        return index != NO_COLUMN && edition->columns[index].key_place > 0;
    }
    for (size_t i = 0; i < named.count; i++)
        if (slice_is(name, named.items[i]))
            return true;
    return named.count == 0;
}

static bool follow_part(Revision *revision, const Event *event, const Datum *part, Error *err)
{
    const Shape *shape = event->key_shape;

    if (shape == NULL)
        return revision_infer(revision, part, part + part->span, err);
    for (size_t i = 0; i < shape->count; i++) {
        if (!slice_is(part->name, shape->fields[i].name))
            continue;
        size_t index = edition_find_ever(revision->edition, part->name, 0);

        return index == NO_COLUMN
                   ? revision_add_field(revision, &shape->fields[i], &index, err)
                   : revision_retype(revision, &index, &shape->fields[i], event->age, err);
    }
    return true;
}

static bool follow_parts(Revision *revision, const Event *event, Error *err)
{
    if (event->key == NULL || key_is_bare(event->key))
        return true;
    DATUM_FOR_EACH(part, event->key)
    {
        if (is_wanted(revision, part->name) && !row_has(event, part->name) &&
            !follow_part(revision, event, part, err))
            return false;
    }
    return true;
}

static bool take_key_of_event(Edition *edition, const Event *event, Error *err)
{
    const Datum *parts = key_parts(event);

    DATUM_FOR_EACH(part, parts)
    {
        size_t index = edition_find(edition, name_of(parts, part), 0);

        if (index == NO_COLUMN)
            return error_set(err, ERROR_FATAL, "a column of its key has no value");
        if (!key_add_column(edition, &edition->columns[index], err)) {
            err->kind = ERROR_FATAL;
            return false;
        }
    }
    return true;
}

/* With no schema, a column that is missing may come with the next message. */
static bool take_key_of_options(Revision *revision, const Event *event, Error *err)
{
    if (settings_take_key(revision, err))
        return true;
    err->kind = event->shape != NULL ? ERROR_DECISION : ERROR_FATAL;
    return false;
}

static void list_name(Buffer *names, Slice name)
{
    buffer_append_text(names, names->size > 0 ? ", " : "");
    buffer_append_slice(names, name);
}

/* Otherwise the message is at fault, and must not stop the table. */
static bool may_have_changed(const Event *event)
{
    const Datum *parts = key_parts(event);

    if (event->kind == EVENT_TOMBSTONE)
        return false;
    if (datum_member(event->origin, "connector") != NULL)
        return true;
    DATUM_FOR_EACH(part, parts)
    {
        if (row_has(event, name_of(parts, part)))
            return true;
    }
    return (parts->count == 0 || key_is_bare(event->key)) && event->shape != NULL;
}

static bool refuse_other_key(const Edition *edition, const Event *event, Error *err)
{
    const Datum *parts = key_parts(event);
    Buffer was = {0};
    Buffer is = {0};

    for (size_t i = 0; i < edition->count; i++)
        if (edition->columns[i].key_place > 0)
            list_name(&was, edition->columns[i].source_name);
    DATUM_FOR_EACH(part, parts)
    {
        list_name(&is, name_of(parts, part));
    }
    if (may_have_changed(event)) {
        error_set(err, ERROR_DECISION, "the key of %s was [%s] and is now [%s]",
                  edition->base.label, buffer_text(&was), buffer_text(&is));
        error_hint(
            err, "set `key` for it under table-options, to columns that name one row in all "
                 "its messages; if there are none, take the table out of the lake " HOW_TO_TAKE_OUT
                 ", and have the connector take a new snapshot into an empty topic");
    } else {
        error_set(err, ERROR_FATAL, "the key of %s is [%s], and the message's is [%s]",
                  edition->base.label, buffer_text(&was), buffer_text(&is));
        error_hint(err, "to take the key from the rows, set `key` under table-options");
    }
    buffer_free(&was);
    buffer_free(&is);
    return false;
}

bool key_check_in_replay(const Edition *edition, const Event *event, Error *err)
{
    return key_is_as_before(edition, event) || may_have_changed(event) ||
           refuse_other_key(edition, event, err);
}

static bool refuse_bare_key(const Edition *edition, Error *err)
{
    error_set(err, ERROR_DECISION, "the messages of %s have a key that does not name its column",
              edition->base.label);
    return error_hint(err, "set `key` for it under table-options");
}

bool key_follow(Revision *revision, const Event *event, Error *err)
{
    Edition *edition = revision->edition;
    bool is_named = revision->options->key.count > 0;

    if (key_is_bare(event->key) && !is_named && !edition->is_settled)
        return refuse_bare_key(edition, err);
    if (!follow_parts(revision, event, err))
        return false;
    if (edition->is_settled)
        return is_named || event->age == AGE_OLDER || key_is_as_before(edition, event) ||
               refuse_other_key(edition, event, err);
    /* A table that has had no row has none to delete. */
    if (event->kind == EVENT_TOMBSTONE && edition->count < MAX_OF(revision->options->key.count, 1))
        return true;
    if (edition->count == 0)
        return error_set(err, ERROR_FATAL, "it has no value to make its table's first column of");
    edition->is_settled = true;
    return is_named ? take_key_of_options(revision, event, err)
                    : take_key_of_event(edition, event, err);
}
