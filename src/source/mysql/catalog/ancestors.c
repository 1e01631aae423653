/* Follows foreign keys upwards, to all tables whose changes InnoDB may carry into a mirrored one.
 *
 * The rules come from SHOW CREATE TABLE. MariaDB's information_schema has them only for an account
 * that may do more than read, and either server's is silent on a table that is closed to us. */
#include <search.h>

#include "base/text.h"
#include "source/mysql/catalog/reading.h"

#define MYSQL_CHILDREN_SQL                                                                       \
    "select * from (select constraint_schema table_schema, table_name "                          \
    "from information_schema.referential_constraints "                                           \
    "where update_rule in ('CASCADE', 'SET NULL') or delete_rule in ('CASCADE', 'SET NULL')) t " \
    "where %s"
#define MARIADB_CHILDREN_SQL                                                    \
    "select table_schema, table_name from information_schema.key_column_usage " \
    "where referenced_table_name is not null and %s"

typedef struct {
    MyName table;
    const MyForeignKey *keys;
    const Error *obstacle; /* why those are not known, or NULL */
} Member;

struct MyLineage {
    void *members; /* a tree, by name */
    Arena arena;
};

/* The changes of one table that reach the mirrored one. */
typedef struct {
    MyName table;
    bool on_delete;
    LIST(const char *) columns;
} Reach;

typedef struct {
    LIST(Reach) reaches;
    bool has_grown;
} Closure;

static void keep_member(void *member)
{
    (void)member;
}

void my_lineage_free(MyLineage *lineage)
{
    if (lineage == NULL)
        return;
    tdestroy(lineage->members, keep_member);
    arena_free(&lineage->arena);
    free(lineage);
}

/* A parent that does not exist, as foreign_key_checks = 0 allows, has no keys. */
static bool find_member(MyReading *reading, MyLineage *lineage, MyName table, const Member **out,
                        Error *err)
{
    Member *const *known = tfind(&table, &lineage->members, my_choice_by_name);
    MyLayout layout;

    if (known != NULL) {
        *out = *known;
        return true;
    }
    Member *member = ARENA_NEW(&lineage->arena, Member);

    member->table = my_name_copy(table, &lineage->arena);
    if (my_reading_layout(reading, member->table, &lineage->arena, &layout, err)) {
        member->keys = layout.keys;
    } else if (err->kind == ERROR_USAGE) {
        error_wrap(err, "it is not known which changes cascade to it through %s.%s", table.space,
                   table.name);
        member->obstacle = memcpy(ARENA_NEW(&lineage->arena, Error), err, sizeof *err);
    } else if (err->kind != ERROR_NOT_FOUND) {
        return false;
    }
    memory_require(tsearch(member, &lineage->members, my_choice_by_name));
    *out = member;
    return true;
}

static bool has_column(const Reach *reach, const char *name)
{
    for (size_t i = 0; i < reach->columns.count; i++)
        if (text_equal_in_any_case(reach->columns.items[i], name))
            return true;
    return false;
}

static Reach *find_reach(Closure *closure, MyName table)
{
    for (size_t i = 0; i < closure->reaches.count; i++)
        if (my_name_compare(closure->reaches.items[i].table, table) == 0)
            return &closure->reaches.items[i];
    LIST_PUSH(&closure->reaches, (Reach){.table = table});
    return &closure->reaches.items[closure->reaches.count - 1];
}

static void extend(Closure *closure, const MyForeignKey *key, bool on_delete, bool on_update)
{
    if (!on_delete && !on_update)
        return;
    Reach *reach = find_reach(closure, key->parent);

    closure->has_grown |= on_delete && !reach->on_delete;
    reach->on_delete |= on_delete;
    for (size_t i = 0; on_update && i < key->parent_columns.count; i++) {
        if (has_column(reach, key->parent_columns.items[i]))
            continue;
        LIST_PUSH(&reach->columns, key->parent_columns.items[i]);
        closure->has_grown = true;
    }
}

/* A key of an ancestor counts if it deletes rows, or sets columns, whose change is carried on. */
static void follow(Closure *closure, size_t index, const MyForeignKey *key)
{
    const Reach *child = &closure->reaches.items[index];
    bool sets_columns = false;

    for (size_t i = 0; i < key->columns.count; i++)
        sets_columns |= has_column(child, key->columns.items[i]);
    extend(closure, key,
           (child->on_delete && key->on_delete == RULE_CASCADE) ||
               (sets_columns && key->on_delete == RULE_SET_NULL),
           sets_columns && key->on_update != RULE_INERT);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void keep_ancestors(const Closure *closure, MyDefinition *definition, Arena *arena)
{
    MyAncestor *ancestors = ARENA_ARRAY(arena, MyAncestor, closure->reaches.count);

    for (size_t i = 0; i < closure->reaches.count; i++) {
        const Reach *reach = &closure->reaches.items[i];
        const char **columns = ARENA_ARRAY(arena, const char *, reach->columns.count);

        for (size_t j = 0; j < reach->columns.count; j++)
            columns[j] = arena_text(arena, reach->columns.items[j]);
        qsort((void *)columns, reach->columns.count, sizeof *columns, by_text);
        ancestors[i] = (MyAncestor){
            my_name_copy(reach->table, arena), reach->on_delete, {columns, reach->columns.count}};
    }
    qsort(ancestors, closure->reaches.count, sizeof *ancestors, my_choice_by_name);
    definition->ancestors = ancestors;
    definition->ancestor_count = closure->reaches.count;
}

static bool find_keys(MyReading *reading, MyLineage *lineage, MyName table,
                      MyDefinition *definition, const MyForeignKey **out, Error *err)
{
    const Member *member;

    if (!find_member(reading, lineage, table, &member, err))
        return false;
    if (member->obstacle != NULL)
        my_definition_refuse(definition, member->obstacle, reading->arena);
    *out = member->keys;
    return true;
}

static bool close_over(MyReading *reading, MyLineage *lineage, MyDefinition *definition,
                       Closure *closure, Error *err)
{
    const MyForeignKey *key;

    if (!find_keys(reading, lineage, definition->table, definition, &key, err))
        return false;
    for (; key != NULL; key = key->next)
        extend(closure, key, key->on_delete != RULE_INERT, key->on_update != RULE_INERT);
    while (closure->has_grown) {
        closure->has_grown = false;
        for (size_t i = 0; i < closure->reaches.count; i++) {
            if (!find_keys(reading, lineage, closure->reaches.items[i].table, definition, &key,
                           err))
                return false;
            for (; key != NULL; key = key->next)
                follow(closure, i, key);
        }
    }
    keep_ancestors(closure, definition, reading->arena);
    return true;
}

static bool trace(MyReading *reading, MyLineage *lineage, MyDefinition *definition, Error *err)
{
    Closure closure = {0};
    bool ok = close_over(reading, lineage, definition, &closure, err);

    for (size_t i = 0; i < closure.reaches.count; i++)
        free((void *)closure.reaches.items[i].columns.items);
    free(closure.reaches.items);
    return ok;
}

/* MariaDB passes over a table that it cannot open, with only a warning. Then any may be a child. */
static bool list_children(MyReading *reading, const char *filter, MyRows *out, bool *is_whole,
                          Error *err)
{
    MyConnection *connection = reading->connection;
    MyRows warnings;

    *is_whole = true;
    if (reading->server->flavor != MY_FLAVOR_MARIADB)
        return my_query(connection, &reading->scratch, 2, out, err, MYSQL_CHILDREN_SQL, filter);
    if (!my_query(connection, &reading->scratch, 2, out, err, MARIADB_CHILDREN_SQL, filter) ||
        !my_query_row(connection, &reading->scratch, 1, &warnings, err, "select @@warning_count"))
        return false;
    *is_whole = text_equal(my_cell(&warnings, 0, 0), "0");
    return true;
}

bool my_ancestors_read(MyReading *reading, MyLineage **lineage, MyFinding *findings, size_t count,
                       Error *err)
{
    MyRows children;
    bool is_whole;

    if (!list_children(reading, my_reading_filter(reading, findings, count), &children, &is_whole,
                       err))
        return false;
    if (*lineage == NULL)
        *lineage = NEW(MyLineage);
    for (size_t i = 0; i < (is_whole ? children.count : count); i++) {
        MyFinding *child = is_whole
                               ? my_reading_find(reading, findings, count, &children.cells[2 * i])
                               : &findings[i];

        if (child != NULL && child->definition.refusal == NULL &&
            child->definition.ancestors == NULL &&
            !trace(reading, *lineage, &child->definition, err))
            return false;
    }
    return true;
}
