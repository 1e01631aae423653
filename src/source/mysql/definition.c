#include "source/mysql/definition.h"

#include "base/text.h"

int my_name_compare(MyName a, MyName b)
{
    int order = strcmp(a.space, b.space);

    return order != 0 ? order : strcmp(a.name, b.name);
}

MyName my_name_copy(MyName name, Arena *arena)
{
    return (MyName){arena_optional_text(arena, name.space), arena_optional_text(arena, name.name)};
}

const char *my_name_fold(const char *name, Arena *arena)
{
    Buffer lower = {0};

    text_append_lower(&lower, name);
    const char *kept = arena_slice_text(arena, buffer_slice(&lower));

    buffer_free(&lower);
    return kept;
}

/* Takes a `?` from the one, if the other goes on with a character of four bytes. */
static bool take_stand_in(const char **printed, const char **whole)
{
    if (**printed != '?' || (uint8_t) * *whole < 0xF0 || strnlen(*whole, 4) < 4)
        return false;
    *printed += 1;
    *whole += 4;
    return true;
}

bool my_labels_agree(const char *a, const char *b)
{
    while (*a != '\0' || *b != '\0') {
        if (*a == *b) {
            a++;
            b++;
        } else if (!take_stand_in(&a, &b) && !take_stand_in(&b, &a)) {
            return false;
        }
    }
    return true;
}

bool my_column_holds_text(const MyColumn *column)
{
    MysqlKind kind = column->type.kind;

    return kind == MYSQL_CHAR || kind == MYSQL_TEXT || kind == MYSQL_ENUM || kind == MYSQL_SET;
}

static TextList copy_texts(TextList texts, Arena *arena)
{
    if (texts.count == 0)
        return (TextList){0};
    const char **items = ARENA_ARRAY(arena, const char *, texts.count);

    for (size_t i = 0; i < texts.count; i++)
        items[i] = arena_text(arena, texts.items[i]);
    return (TextList){items, texts.count};
}

static MyColumn copy_column(MyColumn column, Arena *arena)
{
    column.name = arena_text(arena, column.name);
    column.type.labels = copy_texts(column.type.labels, arena);
    column.charset = arena_optional_text(arena, column.charset);
    column.alias = arena_optional_text(arena, column.alias);
    return column;
}

MyDefinition my_definition_copy(const MyDefinition *definition, Arena *arena)
{
    MyDefinition copy = *definition;
    MyAncestor *ancestors = ARENA_ARRAY(arena, MyAncestor, copy.ancestor_count);

    copy.table = my_name_copy(definition->table, arena);
    copy.charset = arena_optional_text(arena, definition->charset);
    copy.identity = arena_optional_text(arena, definition->identity);
    copy.lapsed = copy_texts(definition->lapsed, arena);
    copy.columns = ARENA_ARRAY(arena, MyColumn, copy.count);
    for (size_t i = 0; i < copy.count; i++)
        copy.columns[i] = copy_column(definition->columns[i], arena);
    for (size_t i = 0; i < copy.ancestor_count; i++) {
        const MyAncestor *ancestor = &definition->ancestors[i];

        ancestors[i] = (MyAncestor){my_name_copy(ancestor->table, arena), ancestor->on_delete,
                                    copy_texts(ancestor->columns, arena)};
    }
    copy.ancestors = ancestors;
    if (definition->refusal != NULL)
        copy.refusal = memcpy(ARENA_NEW(arena, Error), definition->refusal, sizeof(Error));
    return copy;
}

MyColumn *my_definition_find(const MyDefinition *definition, const char *column)
{
    /* An exact match comes first, since the server may tell apart what Unicode folds together. */
    for (size_t i = 0; i < definition->count; i++)
        if (strcmp(definition->columns[i].name, column) == 0)
            return &definition->columns[i];
    for (size_t i = 0; i < definition->count; i++)
        if (text_equal_in_any_case(definition->columns[i].name, column))
            return &definition->columns[i];
    return NULL;
}

static bool types_agree(const MysqlType *a, const MysqlType *b)
{
    MysqlType relabelled = *b;

    if (a->labels.count != b->labels.count)
        return false;
    for (size_t i = 0; i < a->labels.count; i++)
        if (!my_labels_agree(a->labels.items[i], b->labels.items[i]))
            return false;
    relabelled.labels = a->labels;
    return mysql_type_equal(a, &relabelled);
}

static bool match_column(const MyColumn *before, const MyColumn *after, Error *err)
{
    const char *name = after->name;

    if (!types_agree(&before->type, &after->type)) {
        Arena arena = {0};

        error_set(err, ERROR_CONFLICT, "the column %s is now %s", name,
                  mysql_type_text(&after->type, &arena));
        arena_free(&arena);
        return false;
    }
    if (!text_equal(before->charset, after->charset))
        return error_set(err, ERROR_CONFLICT, "the column %s has another character set", name);
    if (before->key_place != after->key_place)
        return error_set(err, ERROR_CONFLICT, "its key is another");
    if (before->not_null != after->not_null)
        return error_set(err, ERROR_CONFLICT, "the column %s is %s NOT NULL", name,
                         after->not_null ? "now" : "no longer");
    if (before->is_generated != after->is_generated)
        return error_set(err, ERROR_CONFLICT, "the column %s is %s generated", name,
                         after->is_generated ? "now" : "no longer");
    return true;
}

static bool tell_of_names(const MyDefinition *before, const MyDefinition *after, size_t at,
                          Error *err)
{
    for (size_t i = at; i < after->count; i++)
        if (my_definition_find(before, after->columns[i].name) == NULL)
            return error_set(err, ERROR_CONFLICT, "it has a new column %s", after->columns[i].name);
    for (size_t i = at; i < before->count; i++)
        if (my_definition_find(after, before->columns[i].name) == NULL)
            return error_set(err, ERROR_CONFLICT, "the column %s is gone", before->columns[i].name);
    return error_set(err, ERROR_CONFLICT, "its columns were moved or renamed");
}

bool my_definition_match(const MyDefinition *before, const MyDefinition *after, Error *err)
{
    for (size_t i = 0; i < MAX_OF(before->count, after->count); i++)
        if (i == MIN_OF(before->count, after->count) ||
            strcmp(before->columns[i].name, after->columns[i].name) != 0)
            return tell_of_names(before, after, i, err);
    for (size_t i = 0; i < before->count; i++)
        if (!match_column(&before->columns[i], &after->columns[i], err))
            return false;
    return true;
}

MyDefinition my_definition_inherit(const MyDefinition *found, const MyDefinition *model,
                                   const char *identity, Arena *arena)
{
    const MyDefinition none = {.identity = identity};
    MyDefinition heir = my_definition_copy(found, arena);

    if (model == NULL)
        model = &none;
    const char **lapsed = ARENA_ARRAY(arena, const char *, model->lapsed.count + model->count);

    heir.identity = arena_optional_text(arena, model->identity);
    heir.highest = model->highest;
    heir.lapsed = (TextList){lapsed, 0};
    heir.is_doubted = false;
    for (size_t i = 0; i < model->lapsed.count; i++)
        lapsed[heir.lapsed.count++] = arena_text(arena, model->lapsed.items[i]);
    for (size_t i = 0; i < heir.count; i++) {
        heir.columns[i].origin = 0;
        heir.columns[i].alias = NULL;
    }
    for (size_t i = 0; i < model->count; i++) {
        const MyColumn *former = &model->columns[i];
        MyColumn *column = my_definition_find(&heir, former->name);

        if (column != NULL && column->origin == 0) {
            column->origin = former->origin;
            column->alias = arena_optional_text(arena, former->alias);
        } else if (former->alias != NULL) {
            lapsed[heir.lapsed.count++] = arena_text(arena, former->alias);
        }
    }
    for (size_t i = 0; i < heir.count; i++)
        if (heir.columns[i].origin == 0)
            heir.columns[i].origin = ++heir.highest;
    return heir;
}

void my_definition_refuse(MyDefinition *definition, const Error *reason, Arena *arena)
{
    if (definition->refusal != NULL)
        return;
    Error *refusal = memcpy(ARENA_NEW(arena, Error), reason, sizeof *reason);

    refusal->kind = ERROR_USAGE;
    error_wrap(refusal, "cannot mirror %s.%s", definition->table.space, definition->table.name);
    definition->refusal = refusal;
}
