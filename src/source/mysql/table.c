#include "source/mysql/table.h"

#include "base/log.h"
#include "base/text.h"
#include "source/column_options.h"
#include "source/mysql/description.h"
#include "source/mysql/value/row.h"

static void take_names(MyTable *table, size_t index)
{
    SourceTable *base = &table->base;

    base->index = index;
    base->space = table->definition.table.space;
    base->name = table->definition.table.name;
    base->label = arena_printf(&base->arena, "%s.%s", base->space, base->name);
    base->identity = table->definition.identity;
}

static void finish(MyTable *table)
{
    SourceTable *base = &table->base;

    table->has_key = schema_has_key(&base->schema);
    base->description = my_description_format(&table->definition, &base->schema, &base->arena);
}

static bool is_text(const char *name)
{
    return text_is_utf8(slice_of_text(name));
}

/* The server lets a name hold half of a surrogate pair. */
static bool check_names(const MyTable *table, Error *err)
{
    const MyDefinition *definition = &table->definition;
    bool are_texts = is_text(table->base.label);

    for (size_t i = 0; i < definition->count; i++)
        are_texts = are_texts && is_text(definition->columns[i].name);
    for (size_t i = 0; i < definition->ancestor_count; i++) {
        const MyAncestor *ancestor = &definition->ancestors[i];

        are_texts = are_texts && is_text(ancestor->table.space) && is_text(ancestor->table.name);
        for (size_t j = 0; j < ancestor->columns.count; j++)
            are_texts = are_texts && is_text(ancestor->columns.items[j]);
    }
    if (are_texts)
        return true;
    error_set(err, ERROR_USAGE, "its name, or one in its columns or foreign keys, is not Unicode");
    return error_hint(err, "rename that, or leave the table out with --exclude-tables");
}

static void make_fields(MyTable *table)
{
    const MyDefinition *definition = &table->definition;
    Field *fields = ARENA_ARRAY(&table->base.arena, Field, definition->count);

    for (size_t i = 0; i < definition->count; i++) {
        const MyColumn *column = &definition->columns[i];

        fields[i] =
            (Field){column->name, mysql_type_in_lake(&column->type), .origin = column->origin};
    }
    table->base.schema = (Schema){fields, definition->count};
}

static bool override_type(void *context, size_t index, Type wanted, Error *err)
{
    MyTable *table = context;
    const MyColumn *column = &table->definition.columns[index];

    return my_type_override(column, wanted, &table->base.schema.fields[index].type, err) ||
           error_wrap(err, "column \"%s\" is of type %s", column->name,
                      mysql_type_text(&column->type, &table->base.arena));
}

/* The log has whole rows, so any columns can serve. */
static bool choose_key(MyTable *table, ColumnOptions *options, TextList named, Error *err)
{
    Field *fields = table->base.schema.fields;

    for (size_t i = 0; i < named.count; i++) {
        Field *field = column_options_find(options, "key", named.items[i], err);

        if (field == NULL)
            return false;
        field->is_key = true;
    }
    for (size_t i = 0; i < table->definition.count; i++) {
        const MyColumn *column = &table->definition.columns[i];

        fields[i].is_key |= named.count == 0 && column->key_place > 0;
        fields[i].required = fields[i].is_key && column->not_null;
    }
    return true;
}

/* After a failure the aliases are as they were, for the options that will mend it. */
static bool apply_options(MyTable *table, const Selection *selection, Error *err)
{
    MyDefinition *definition = &table->definition;
    TableOptions given = selection_options(selection, table->base.label, &table->base.arena);
    ColumnOptions options = column_options_begin(&table->base.schema, &table->base.arena);

    for (size_t i = 0; i < definition->count; i++)
        column_options_recall(&options, definition->columns[i].alias,
                              definition->columns[i].origin);
    for (size_t i = 0; i < definition->lapsed.count; i++)
        column_options_recall(&options, definition->lapsed.items[i], 0);
    bool ok = column_options_retype(&options, &given, override_type, table, err) &&
              choose_key(table, &options, given.key, err);

    for (size_t i = 0; ok && i < definition->count; i++)
        definition->columns[i].alias = options.aliases[i];
    if (ok)
        definition->lapsed = options.lapsed;
    column_options_end(&options);
    return ok;
}

const MyTable *my_table_make(const MyDefinition *definition, const Selection *selection,
                             size_t index)
{
    MyTable *table = source_table_create(sizeof *table);
    Arena *arena = &table->base.arena;
    Error err;

    table->definition = my_definition_copy(definition, arena);
    take_names(table, index);
    if (definition->refusal != NULL)
        return table;
    make_fields(table);
    if (check_names(table, &err) && apply_options(table, selection, &err)) {
        finish(table);
        return table;
    }
    table->base.schema = (Schema){0};
    my_definition_refuse(&table->definition, &err, arena);
    return table;
}

static void warn_of_ancestors(const MyTable *table)
{
    const MyDefinition *definition = &table->definition;
    Buffer names = {0};
    Error warning;

    for (size_t i = 0; i < definition->ancestor_count; i++)
        buffer_printf(&names, "%s%s.%s", i > 0 ? ", " : "", definition->ancestors[i].table.space,
                      definition->ancestors[i].table.name);
    error_set(&warning, ERROR_FATAL,
              "%s has a foreign key with CASCADE or SET NULL, whose changes are not in the binlog: "
              "it is copied again, and so is equal late, after deletes or key updates in %s",
              table->base.label, buffer_text(&names));
    error_hint(&warning, "to spare those copies, make the foreign key RESTRICT and let the "
                         "application change these rows itself");
    log_error(LOG_WARN, &warning);
    buffer_free(&names);
}

static void tell_of_column(const MyTable *table, const MyColumn *column, const Field *field)
{
    if (column->alias != NULL)
        return;
    if (column->type.kind == MYSQL_DECIMAL && field->type.kind == TYPE_STRING)
        log_info("%s: column \"%s\" has more than 38 digits and is kept exactly, as a string; for "
                 "a decimal, set types: {%s: \"decimal(38,9)\"} under table-options",
                 table->base.label, column->name, column->name);
    else if (mysql_type_is_vague(&column->type) && my_column_holds_text(column))
        log_warn("%s: column \"%s\" has a label that is not text, so it is kept as the number that "
                 "stands for its labels",
                 table->base.label, column->name);
}

void my_table_give_notices(const MyTable *table, const MyTable *before)
{
    const MyDefinition *definition = &table->definition;

    if (definition->refusal != NULL)
        return;
    if (before != NULL && (before->definition.refusal != NULL ||
                           !text_equal(before->base.identity, table->base.identity)))
        before = NULL;
    if (definition->ancestor_count > 0 &&
        (before == NULL || before->definition.ancestor_count == 0))
        warn_of_ancestors(table);
    for (size_t i = 0; i < definition->count; i++)
        if (before == NULL || definition->columns[i].origin > before->definition.highest)
            tell_of_column(table, &definition->columns[i], &table->base.schema.fields[i]);
}

bool my_description_parse(SourceDescription description, Arena *arena, MyDefinition *out,
                          bool *is_read, Error *err)
{
    Schema schema;

    return my_description_read(description, arena, out, &schema, is_read, err);
}

bool my_table_restore(SourceDescription description, size_t index, const MyTable **out, Error *err)
{
    MyTable *table = source_table_create(sizeof *table);
    bool is_read;
    bool ok = my_description_read(description, &table->base.arena, &table->definition,
                                  &table->base.schema, &is_read, err);

    *out = is_read ? table : NULL;
    if (is_read) {
        take_names(table, index);
        finish(table);
    } else {
        source_table_release(&table->base);
    }
    return ok;
}
