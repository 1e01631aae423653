/* Finds what differs between two sets of columns. */
#include "base/log.h"
#include "base/text.h"
#include "pipeline/column_text.h"
#include "pipeline/schema_changes.h"

typedef struct {
    const Schema *schema;
    SourceColumns notes; /* empty if it has none */
} Side;

typedef struct {
    const Field *field;         /* NULL if the side lacks the column */
    const SourceColumn *source; /* NULL if the notes do */
} Known;

typedef struct {
    SchemaChanges *changes;
    const char *position;
    Side before;
    Side after;
    Arena arena;
} Comparison;

static Side side_of(ColumnSet set, Arena *arena)
{
    Side side = {.schema = set.schema};
    Error err;

    if (set.notes == NULL || source_columns_parse(set.notes, arena, &side.notes, &err))
        return side;
    log_warn("the history leaves out a table's former types in the source, as %s", err.message);
    return (Side){.schema = set.schema};
}

static Known known_at(const Side *side, size_t index)
{
    const Field *field = &side->schema->fields[index];

    return (Known){field, source_columns_find(side->notes, field->name, index)};
}

static bool is_same(const Field *a, const Field *b)
{
    return a->origin != 0 && b->origin != 0 ? a->origin == b->origin : text_equal(a->name, b->name);
}

static Known find_same(const Side *side, const Field *field, size_t guess)
{
    for (size_t step = 0; step < side->schema->count; step++) {
        size_t index = (guess + step) % side->schema->count;

        if (is_same(&side->schema->fields[index], field))
            return known_at(side, index);
    }
    return (Known){0};
}

static void add(Comparison *comparison, const Field *field, SchemaChange change)
{
    change.position = comparison->position;
    change.column = field->name;
    change.field_id = field->id;
    schema_changes_add(comparison->changes, &change);
}

static void add_if_different(Comparison *comparison, SchemaChangeKind kind, const Field *field,
                             const char *old_value, const char *new_value)
{
    if (!text_equal(old_value, new_value))
        add(comparison, field,
            (SchemaChange){.kind = kind, .old_value = old_value, .new_value = new_value});
}

static const char *type_of(Comparison *comparison, Known column)
{
    return column_text_type(column.field, column.source, &comparison->arena);
}

static void compare_types(Comparison *comparison, Known before, Known after)
{
    SchemaChange change = {.kind = SCHEMA_TYPE_CHANGED,
                           .old_value = type_of(comparison, before),
                           .new_value = type_of(comparison, after)};
    bool is_equal = before.source != NULL && after.source != NULL
                        ? text_equal(change.old_value, change.new_value)
                        : type_equal(before.field->type, after.field->type);

    if (before.field->id != after.field->id)
        change.old_field_id = before.field->id;
    if (!is_equal || change.old_field_id != 0)
        add(comparison, after.field, change);
}

static const char *nullability_of(const SourceColumn *source)
{
    return source->not_null ? "not null" : "nullable";
}

static void compare_column(Comparison *comparison, Known before, Known after)
{
    add_if_different(comparison, SCHEMA_COLUMN_RENAMED, after.field, before.field->name,
                     after.field->name);
    compare_types(comparison, before, after);
    if (before.source == NULL || after.source == NULL)
        return;
    add_if_different(comparison, SCHEMA_NULLABILITY_CHANGED, after.field,
                     nullability_of(before.source), nullability_of(after.source));
    /* Where only one side is an enum, the change of type says it all. */
    if (before.source->category == after.source->category)
        add_if_different(comparison, SCHEMA_LABELS_CHANGED, after.field,
                         column_text_list(before.source->labels, &comparison->arena),
                         column_text_list(after.source->labels, &comparison->arena));
}

static void add_dropped(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->before.schema->count; i++) {
        Known column = known_at(&comparison->before, i);

        if (find_same(&comparison->after, column.field, i).field == NULL)
            add(comparison, column.field,
                (SchemaChange){.kind = SCHEMA_COLUMN_DROPPED,
                               .old_value = type_of(comparison, column)});
    }
}

static void add_altered_and_new(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->after.schema->count; i++) {
        Known after = known_at(&comparison->after, i);
        Known before = find_same(&comparison->before, after.field, i);

        if (before.field != NULL)
            compare_column(comparison, before, after);
        else
            add(comparison, after.field,
                (SchemaChange){.kind = SCHEMA_COLUMN_ADDED,
                               .new_value = type_of(comparison, after)});
    }
}

static bool key_is_within(const Side *side, const Side *other)
{
    for (size_t i = 0; i < side->schema->count; i++) {
        if (!side->schema->fields[i].is_key)
            continue;
        const Field *same = find_same(other, &side->schema->fields[i], i).field;

        if (same == NULL || !same->is_key)
            return false;
    }
    return true;
}

static const char *key_of(const Schema *schema, Arena *arena)
{
    const char **names = ARENA_ARRAY(arena, const char *, schema->count);
    size_t count = 0;

    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].is_key)
            names[count++] = schema->fields[i].name;
    return column_text_list((TextList){names, count}, arena);
}

static void add_key(Comparison *comparison)
{
    const Side *before = &comparison->before;
    const Side *after = &comparison->after;

    if (key_is_within(before, after) && key_is_within(after, before))
        return;
    schema_changes_add(comparison->changes,
                       &(SchemaChange){.kind = SCHEMA_KEY_CHANGED,
                                       .position = comparison->position,
                                       .old_value = key_of(before->schema, &comparison->arena),
                                       .new_value = key_of(after->schema, &comparison->arena)});
}

void schema_changes_add_columns(SchemaChanges *changes, ColumnSet before, ColumnSet after,
                                const char *position)
{
    Comparison comparison = {.changes = changes, .position = position};

    comparison.before = side_of(before, &comparison.arena);
    comparison.after = side_of(after, &comparison.arena);
    add_dropped(&comparison);
    add_altered_and_new(&comparison);
    add_key(&comparison);
    arena_free(&comparison.arena);
}
