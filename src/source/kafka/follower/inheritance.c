#include "source/kafka/follower/inheritance.h"

#include <xxhash.h>

#include "source/kafka/follower/spelling.h"

static void inherit_column(Edition *edition, const Field *field, const SourceColumn *shown,
                           bool is_debezium)
{
    EditionColumn *column = edition_append(edition, slice_of_text(field->name));

    column->name = arena_text(&edition->base.arena, field->name);
    edition_set_type(edition, column, field->type);
    column->source_type = column->type;
    column->is_declared = true;
    column->is_copied = is_debezium;
    if (shown != NULL)
        edition_set_shown(edition, column, shown);
    if (field->is_key)
        column->key_place = (unsigned)++edition->key_count;
}

static unsigned primary_place(SourceColumns notes, const Edition *edition, size_t column)
{
    const SourceColumn *note = source_columns_find(notes, edition->columns[column].name, column);

    return note != NULL ? note->key_place : 0;
}

/* The notes have the order of the primary key, which need not be the table's key. */
static void order_key(Edition *edition, SourceColumns notes)
{
    for (size_t i = 0; i < edition->count; i++)
        if ((primary_place(notes, edition, i) > 0) != (edition->columns[i].key_place > 0))
            return;
    for (size_t i = 0; i < edition->count; i++)
        edition->columns[i].key_place = primary_place(notes, edition, i);
}

bool inheritance_take(Edition *edition, const CopiedTable *copy, Error *err)
{
    SourceColumns notes = {0};

    if (copy->columns != NULL &&
        !source_columns_parse(copy->columns, &edition->base.arena, &notes, err))
        return false;
    edition_set_copy(edition, &copy->record);
    edition->is_settled = true;
    for (size_t i = 0; i < copy->schema.count; i++) {
        const Field *field = &copy->schema.fields[i];

        inherit_column(edition, field, source_columns_find(notes, field->name, i),
                       edition->copy.database != DATABASE_TIDB);
    }
    order_key(edition, notes);
    return true;
}

/* Never 0. */
static uint32_t digest_field(const ShapeField *field)
{
    const SourceColumn *shown = &field->shown;
    Type type = field->type;
    const int32_t numbers[] = {(int32_t)type.kind, type.is_list, type.precision, type.scale,
                               shown->modifier};

    return XXH32(shown->type_name, strlen(shown->type_name), XXH32(numbers, sizeof numbers, 0)) | 1;
}

bool inheritance_knows(const Edition *edition, const EditionColumn *column, const ShapeField *field)
{
    if (!column->is_copied)
        return false;
    if (column->sent_as != 0)
        return column->sent_as == digest_field(field);
    return column->is_pinned || cast_widens(field->type, column->type) ||
           spelling_find(edition, column, field) != NULL;
}

static bool check_spelling(Revision *revision, const EditionColumn *column, const ShapeField *field,
                           Error *err)
{
    const char *loss = spelling_find_loss(column, field);

    if (loss == NULL)
        return true;
    if (column->key_place == 0) {
        revision_warn(revision, "the column \"%s\" was copied whole, but comes without %s%s",
                      column->name, loss, revision_keyless_caveat(revision));
        return true;
    }
    error_set(err, ERROR_DECISION,
              "changes would miss their rows, as the key column \"%s\" comes without %s",
              column->name, loss);
    return error_hint(
        err,
        "mend that in the connector, or give the table another `key` or `types` under "
        "table-options; then " CURE_COPY_AGAIN,
        revision->edition->base.label);
}

bool inheritance_meet(Revision *revision, EditionColumn *column, const ShapeField *field,
                      Error *err)
{
    SourceColumn shown = column->shown;

    if (column->sent_as != 0)
        return true;
    column->sent_as = digest_field(field);
    /* These may have changed since the copy, and a length can with no sign in the messages. */
    if (shown.labels.count > 0 && field->shown.labels.count > 0)
        shown.labels = field->shown.labels;
    if (shown.category == 'S' && spelling_find(revision->edition, column, field) == NULL)
        shown.modifier = -1;
    edition_set_shown(revision->edition, column, &shown);
    return check_spelling(revision, column, field, err);
}

bool inheritance_check_other(const Edition *edition, const EditionColumn *column,
                             const ShapeField *field, Error *err)
{
    if (!column->is_copied || column->sent_as != 0 || column->type.kind != TYPE_BINARY ||
        field->type.kind != TYPE_STRING)
        return true;
    error_set(err, ERROR_DECISION, "the column \"%s\" was copied as bytes, but comes as text",
              column->name);
    return error_hint(
        err, "unless its type has changed, set binary.handling.mode=bytes; then " CURE_COPY_AGAIN,
        edition->base.label);
}

bool inheritance_refuse_untyped(const Edition *edition, const EditionColumn *column, Error *err)
{
    char type[TYPE_TEXT_SIZE];
    bool can_pin = column->type.kind == TYPE_TIMESTAMP || column->type.kind == TYPE_DECIMAL;

    error_set(err, ERROR_DECISION,
              "the message has no schema, without which the copied column \"%s\" cannot be read",
              column->name);
    if (can_pin)
        return error_hint(err,
                          "set types: {%s: \"%s\"} under table-options. Or set "
                          "schemas.enable=true on both of the connector's converters; "
                          "then " CURE_COPY_AGAIN,
                          column->name, type_format(column->type, type), edition->base.label);
    return error_hint(
        err, "set schemas.enable=true on both of the connector's converters; then " CURE_COPY_AGAIN,
        edition->base.label);
}
