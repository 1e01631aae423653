/* `key` and `types` name a column as the messages do, and stay with it through a rename. */
#include "base/text.h"
#include "source/kafka/follower/revision.h"

size_t settings_find_named(const Edition *edition, const char *name)
{
    for (size_t i = 0; i < edition->count; i++)
        if (text_equal(edition->columns[i].option_name, name))
            return i;
    return edition_find(edition, slice_of_text(name), 0);
}

const TypeOverride *settings_find_pin(const Revision *revision, const EditionColumn *column)
{
    const TableOptions *options = revision->options;
    size_t index = (size_t)(column - revision->edition->columns);

    for (size_t i = options->type_count; i-- > 0;)
        if (settings_find_named(revision->edition, options->types[i].column) == index)
            return &options->types[i];
    return NULL;
}

Type settings_pinned_type(Type pin, Type source_type)
{
    pin.is_list |= source_type.is_list && !type_is_nested(source_type) && pin.kind != TYPE_STRING;
    return pin;
}

static bool can_recast(const EditionColumn *column, Type type)
{
    bool may_lose_digits = column->type.kind == TYPE_LONG && type.kind == TYPE_DOUBLE &&
                           (column->form == NULL || form_stays_whole(column->form));

    return cast_widens(column->type, type) && !may_lose_digits;
}

/* With no schema there is nothing to go back to when a pin is taken away. */
static bool repin(Revision *revision, EditionColumn *column)
{
    const TypeOverride *pin = settings_find_pin(revision, column);
    Type type = column->is_pinned && column->is_declared ? column->source_type : column->type;

    if (pin != NULL) {
        type = settings_pinned_type(pin->type, column->is_declared ? column->source_type : type);
        column->option_name = arena_text(&revision->edition->base.arena, pin->column);
    }
    if (column->key_place > 0 && !type_is_primitive(type))
        type = (Type){.kind = TYPE_STRING};
    bool keeps_rows = can_recast(column, type);

    column->is_pinned = pin != NULL;
    column->form = pin != NULL ? NULL : column->form;
    edition_set_type(revision->edition, column, type);
    return keeps_rows;
}

static bool has_key_of_options(const Revision *revision)
{
    const Edition *edition = revision->edition;
    TextList key = revision->options->key;

    for (size_t i = 0; i < key.count; i++) {
        size_t index = settings_find_named(edition, key.items[i]);

        if (index == NO_COLUMN || edition->columns[index].key_place == 0)
            return false;
    }
    return key.count == edition->key_count;
}

bool settings_take_key(Revision *revision, Error *err)
{
    Edition *edition = revision->edition;
    TextList key = revision->options->key;

    edition->key_count = 0;
    for (size_t i = 0; i < edition->count; i++)
        edition->columns[i].key_place = 0;
    for (size_t i = 0; i < key.count; i++) {
        size_t index = settings_find_named(edition, key.items[i]);

        if (index == NO_COLUMN) {
            error_set(err, ERROR_USAGE, "`key` names \"%s\", which is not a column of %s",
                      key.items[i], edition->base.label);
            return error_hint(err, "correct it under table-options; letter case counts");
        }
        edition->columns[index].option_name = arena_text(&edition->base.arena, key.items[i]);
        if (!key_add_column(edition, &edition->columns[index], err))
            return false;
    }
    return true;
}

bool settings_apply(Revision *revision, const char **cause, Error *err)
{
    Edition *edition = revision->edition;

    *cause = NULL;
    for (size_t i = 0; i < edition->count; i++)
        if (!repin(revision, &edition->columns[i]) && edition->is_settled)
            *cause = "`types` gives a column a type that its rows cannot be cast to";
    if (!edition->is_settled || revision->options->key.count == 0)
        return true;
    if (!has_key_of_options(revision))
        *cause = "its key is another";
    return settings_take_key(revision, err);
}
