/* The server does not take the clauses of an ALTER TABLE in turn. It first finds what becomes of
 * each old column, by its old name. Then it places the new and the moved ones, in the order of the
 * clauses and by the new names. */
#include "base/text.h"
#include "source/mysql/ddl/alteration.h"

#define CAUSE_KEY "its key may be another"

typedef struct {
    const MyDefinition *before;
    const Alteration *alteration;
    Arena *arena;
    MyDefinition *after;
    const MysqlStep **fates; /* of the old columns; NULL where no clause names one */
    bool converts;
    const char *cause; /* the first */
} Altering;

static void object(Altering *altering, const char *cause)
{
    if (altering->cause == NULL)
        altering->cause = cause;
}

static void object_to(Altering *altering, const char *column, const char *what)
{
    if (altering->cause == NULL)
        altering->cause = arena_printf(altering->arena, "the column %s %s", column, what);
}

static bool has_generated(const MyDefinition *definition)
{
    for (size_t i = 0; i < definition->count; i++)
        if (definition->columns[i].is_generated)
            return true;
    return false;
}

static bool has_key(const MyDefinition *definition)
{
    for (size_t i = 0; i < definition->count; i++)
        if (definition->columns[i].key_place > 0)
            return true;
    return false;
}

static const MysqlStep **fate_of(const Altering *altering, const char *name)
{
    const MyColumn *column = my_definition_find(altering->before, name);

    return column ? &altering->fates[column - altering->before->columns] : NULL;
}

static void note_fate(Altering *altering, const MysqlStep *step)
{
    const MysqlStep **fate = fate_of(altering, step->name);

    if (fate == NULL && !step->is_conditional)
        object_to(altering, step->name, "was changed, and walberg did not know of it");
    else if (fate != NULL && *fate != NULL)
        object_to(altering, step->name, "was changed twice in one statement");
    else if (fate != NULL)
        *fate = step;
}

static void note_charset(Altering *altering, const MysqlStep *step)
{
    if (step->name == NULL)
        object(altering, "it got the character set of its database");
    else if (altering->converts ||
             (step->kind == MYSQL_STEP_CONVERT &&
              !text_equal(altering->after->charset, altering->before->charset)))
        object(altering, "it got two character sets in one statement");
    altering->after->charset = step->name;
    altering->converts = altering->converts || step->kind == MYSQL_STEP_CONVERT;
}

/* With no primary key, the server takes the first unique index that allows no NULL. */
static void note_step(Altering *altering, const MysqlStep *step)
{
    const MyDefinition *before = altering->before;

    switch (step->kind) {
    case MYSQL_STEP_DROP_COLUMN:
    case MYSQL_STEP_CHANGE_COLUMN:
    case MYSQL_STEP_RENAME_COLUMN:
        note_fate(altering, step);
        break;
    case MYSQL_STEP_CHANGE_PRIMARY_KEY:
        object(altering, "its primary key was changed");
        break;
    case MYSQL_STEP_ADD_UNIQUE:
    case MYSQL_STEP_DROP_INDEX:
        if (!before->has_primary_key && (step->kind == MYSQL_STEP_ADD_UNIQUE || has_key(before)))
            object(altering, CAUSE_KEY);
        break;
    case MYSQL_STEP_SET_CHARSET:
    case MYSQL_STEP_CONVERT:
        note_charset(altering, step);
        break;
    default: /* new columns come later, and the rest is among the statement's other effects */
        break;
    }
}

static void check_nulls(Altering *altering, const MyColumn *old, const MyColumn *column)
{
    if (old->not_null == column->not_null)
        return;
    if (!altering->before->has_primary_key && (column->not_null || column->key_place > 0))
        object(altering, CAUSE_KEY);
    /* In any mode, a timestamp can get the present time for a NULL. */
    if (column->not_null && ((altering->alteration->mode & MYSQL_MODE_STRICT) == 0 ||
                             column->type.kind == MYSQL_TIMESTAMP))
        object_to(altering, column->name, "became NOT NULL, which may have replaced its NULLs");
}

static void check_change(Altering *altering, const MyColumn *old, const MyColumn *column)
{
    bool is_same =
        mysql_type_equal(&old->type, &column->type) && text_equal(old->charset, column->charset);

    if (old->is_generated || column->is_generated)
        object_to(altering, column->name, "may be generated otherwise");
    if (column->is_auto_increment && !old->is_auto_increment)
        object_to(altering, column->name, "became AUTO_INCREMENT");
    if (!my_column_widens(old, column, altering->alteration->mode))
        object_to(altering, column->name,
                  arena_printf(altering->arena, "became %s%s%s, which may not keep its values",
                               mysql_type_text(&column->type, altering->arena),
                               column->charset ? " in " : "",
                               column->charset ? column->charset : ""));
    if (!is_same && has_generated(altering->before))
        object_to(altering, column->name, "was changed, and a generated one may depend on it");
    check_nulls(altering, old, column);
}

static void define(Altering *altering, MyColumn *column, const MysqlColumn *written)
{
    object(altering, my_column_define(column, written, altering->after->charset,
                                      altering->alteration, altering->arena));
    if (altering->converts && my_column_holds_text(column))
        object_to(altering, column->name, "was defined while its table was converted");
    if (column->key_place > 0 && altering->before->has_primary_key)
        column->not_null = true;
}

static void drop(Altering *altering, const MyColumn *column)
{
    TextList *lapsed = &altering->after->lapsed;

    if (column->key_place > 0)
        object_to(altering, column->name, "was dropped from its key");
    if (column->alias == NULL)
        return;
    const char **names = ARENA_ARRAY(altering->arena, const char *, lapsed->count + 1);

    for (size_t i = 0; i < lapsed->count; i++)
        names[i] = lapsed->items[i];
    names[lapsed->count] = column->alias;
    *lapsed = (TextList){names, lapsed->count + 1};
}

static void carry_over(Altering *altering, const MyColumn *old, const MysqlStep *fate)
{
    MyDefinition *after = altering->after;

    if (fate != NULL && fate->kind == MYSQL_STEP_DROP_COLUMN) {
        drop(altering, old);
        return;
    }
    MyColumn *column = &after->columns[after->count++];

    *column = *old;
    if (fate != NULL && fate->kind == MYSQL_STEP_RENAME_COLUMN)
        column->name = fate->new_name;
    if (fate != NULL && fate->kind == MYSQL_STEP_CHANGE_COLUMN) {
        define(altering, column, fate->column);
        check_change(altering, old, column);
    } else if (altering->converts && my_column_holds_text(old)) {
        object(altering, my_column_convert(column, after->charset, altering->arena));
        check_change(altering, old, column);
    }
}

/* MySQL keeps the invisible primary key that it has generated in the first place. */
static bool starts_with_row_id(const Altering *altering)
{
    const MyColumn *first = &altering->after->columns[0];

    return altering->alteration->dialect == MYSQL_DIALECT_MYSQL && altering->after->count > 0 &&
           text_equal(first->name, "my_row_id") && first->is_auto_increment && first->key_place > 0;
}

/* `column` is one of those in `after`. */
static void place(Altering *altering, MyColumn *column, const MysqlColumn *written)
{
    MyDefinition *after = altering->after;
    MyColumn moved = *column;
    size_t to = (size_t)(column - after->columns);

    memmove(column, column + 1, (--after->count - to) * sizeof *column);
    const MyColumn *leader = written->after ? my_definition_find(after, written->after) : NULL;

    if (leader != NULL)
        to = (size_t)(leader - after->columns) + 1;
    else if (written->after != NULL)
        object_to(altering, moved.name, "was put after one that walberg did not know of");
    else if (written->is_first)
        to = starts_with_row_id(altering) ? 1 : 0;
    memmove(&after->columns[to + 1], &after->columns[to], (after->count++ - to) * sizeof *column);
    after->columns[to] = moved;
}

/* IF NOT EXISTS goes by the table as it was, and by the definitions before this one. */
static bool is_there(const Altering *altering, const MysqlStep *step)
{
    for (const MysqlStep *other = altering->alteration->steps.items; other < step; other++)
        if (other->column != NULL && text_equal_in_any_case(other->column->name, step->name))
            return true;
    return fate_of(altering, step->name) != NULL;
}

static void add(Altering *altering, const MysqlStep *step)
{
    const MysqlColumn *written = step->column;
    MyDefinition *after = altering->after;

    if (step->is_conditional && is_there(altering, step)) {
        if (fate_of(altering, step->name) == NULL && my_definition_find(after, step->name) == NULL)
            object_to(altering, step->name, "was defined twice in one statement");
        return;
    }
    MyColumn *column = &after->columns[after->count++];

    *column = (MyColumn){.origin = ++after->highest};
    if (written->is_generated || written->is_auto_increment)
        object_to(altering, step->name, "was added with generated values");
    else if (written->not_null || (written->default_kind != MYSQL_DEFAULT_ABSENT &&
                                   written->default_kind != MYSQL_DEFAULT_NULL))
        object_to(altering, step->name, "was added with a default");
    define(altering, column, written);
    place(altering, column, written);
}

static MyColumn *find_origin(const MyDefinition *definition, uint32_t origin)
{
    for (size_t i = 0; i < definition->count; i++)
        if (definition->columns[i].origin == origin)
            return &definition->columns[i];
    return NULL;
}

static void move(Altering *altering, const MysqlStep *step)
{
    const MyColumn *old = my_definition_find(altering->before, step->name);

    if (old != NULL && *fate_of(altering, step->name) == step)
        place(altering, find_origin(altering->after, old->origin), step->column);
    else if (old == NULL && my_definition_find(altering->after, step->name) != NULL)
        object_to(altering, step->name, "was defined twice in one statement");
}

static void check_names(Altering *altering)
{
    const MyDefinition *after = altering->after;
    bool generates = has_generated(after);

    for (size_t i = 0; i < after->count && altering->cause == NULL; i++) {
        const MyColumn *column = &after->columns[i];
        const MyColumn *namesake = my_definition_find(altering->before, column->name);

        if (my_definition_find(after, column->name) != column)
            object_to(altering, column->name, "was added, and walberg knew one of that name");
        if (generates && namesake != NULL && namesake->origin != column->origin)
            object_to(altering, column->name, "is another, and a generated one may depend on it");
    }
}

/* A table that is its own ancestor names its own columns there. */
static void rename_in_ancestors(const MyDefinition *before, Arena *arena, MyDefinition *after)
{
    const MyAncestor *own = my_definition_ancestor(before, before->table);

    if (own == NULL)
        return;
    MyAncestor *ancestors = ARENA_ARRAY(arena, MyAncestor, before->ancestor_count);
    const char **names = ARENA_ARRAY(arena, const char *, own->columns.count);

    for (size_t i = 0; i < own->columns.count; i++) {
        const MyColumn *old = my_definition_find(before, own->columns.items[i]);
        const MyColumn *column = old ? find_origin(after, old->origin) : NULL;

        names[i] = column ? column->name : own->columns.items[i];
    }
    memcpy(ancestors, before->ancestors, before->ancestor_count * sizeof *ancestors);
    ancestors[own - before->ancestors].columns.items = names;
    after->ancestors = ancestors;
}

const char *my_alter(const MyDefinition *before, const Alteration *alteration, Arena *arena,
                     MyDefinition *after)
{
    MysqlSteps steps = alteration->steps;
    MyDefinition draft = *before;
    Altering altering = {before,
                         alteration,
                         arena,
                         &draft,
                         .fates = ARENA_ARRAY(arena, const MysqlStep *, before->count),
                         .cause = alteration->rewrite};

    draft.columns = ARENA_ARRAY(arena, MyColumn, before->count + steps.count);
    draft.count = 0;
    if (before->refusal != NULL)
        object(&altering, "it was altered");
    for (size_t i = 0; i < steps.count; i++)
        note_step(&altering, &steps.items[i]);
    for (size_t i = 0; i < before->count; i++)
        carry_over(&altering, &before->columns[i], altering.fates[i]);
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.items[i].kind == MYSQL_STEP_ADD_COLUMN)
            add(&altering, &steps.items[i]);
        else if (steps.items[i].kind == MYSQL_STEP_CHANGE_COLUMN)
            move(&altering, &steps.items[i]);
    }
    check_names(&altering);
    rename_in_ancestors(before, arena, &draft);
    *after = my_definition_copy(&draft, arena);
    return altering.cause;
}
