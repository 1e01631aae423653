#include "source/column_options.h"

ColumnOptions column_options_begin(const Schema *schema, Arena *arena)
{
    return (ColumnOptions){schema, arena,
                           .aliases = ARENA_ARRAY(arena, const char *, schema->count)};
}

void column_options_end(ColumnOptions *options)
{
    free(options->former.items);
    *options = (ColumnOptions){0};
}

void column_options_recall(ColumnOptions *options, const char *alias, uint32_t origin)
{
    if (alias != NULL)
        LIST_PUSH(&options->former, (FormerAlias){alias, origin});
}

static const FormerAlias *find_former(const ColumnOptions *options, const char *name)
{
    for (size_t i = 0; i < options->former.count; i++)
        if (strcmp(options->former.items[i].name, name) == 0)
            return &options->former.items[i];
    return NULL;
}

static Field *find_field(const ColumnOptions *options, const char *name)
{
    const FormerAlias *former = find_former(options, name);

    for (size_t i = 0; former != NULL && i < options->schema->count; i++)
        if (options->schema->fields[i].origin == former->origin)
            return &options->schema->fields[i];
    return schema_find(options->schema, name);
}

Field *column_options_find(ColumnOptions *options, const char *option, const char *name, Error *err)
{
    Field *field = find_field(options, name);

    if (field == NULL) {
        error_set(err, ERROR_USAGE, "`%s` names \"%s\", which is not one of its mirrored columns",
                  option, name);
        error_hint(err, "correct it under table-options; letter case counts");
        return NULL;
    }
    const char **alias = &options->aliases[field - options->schema->fields];

    if (*alias == NULL || strcmp(name, field->name) != 0)
        *alias = arena_text(options->arena, name);
    return field;
}

bool column_options_retype(ColumnOptions *options, const TableOptions *given, ColumnRetyper *retype,
                           void *context, Error *err)
{
    const char **lapsed = ARENA_ARRAY(options->arena, const char *, given->type_count);

    options->lapsed = (TextList){lapsed, 0};
    for (size_t i = 0; i < given->type_count; i++) {
        const TypeOverride *override = &given->types[i];
        const Field *field = column_options_find(options, "types", override->column, err);

        if (field != NULL) {
            if (!retype(context, (size_t)(field - options->schema->fields), override->type, err))
                return false;
        } else if (!override->from_wildcard) {
            if (find_former(options, override->column) == NULL)
                return false; /* a slip, rather than a column that was dropped */
            lapsed[options->lapsed.count++] = arena_text(options->arena, override->column);
        }
    }
    return true;
}
