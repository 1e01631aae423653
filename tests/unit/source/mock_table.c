#include "unit/source/mock_table.h"

#include <stdio.h>

#include "row/postgres_oids.h"
#include "support/seeded.h"

#define BUILT_IN(oid) oid, oid
#define NUMERIC_MODIFIER(precision, scale) (((precision) << 16) + (scale) + 4)

static const MockType types[] = {
    {"int", BUILT_IN(OID_INT4), -1, OID_INT4, OID_INT4},
    {"oid", BUILT_IN(OID_OID), -1, OID_INT4, OID_OID},
    {"bigint", BUILT_IN(OID_INT8), -1, OID_INT8, OID_INT8},
    {"varchar5", BUILT_IN(OID_VARCHAR), 9, OID_TEXT, OID_TEXT},
    {"varchar9", BUILT_IN(OID_VARCHAR), 13, OID_TEXT, OID_TEXT},
    {"text", BUILT_IN(OID_TEXT), -1, OID_TEXT, OID_TEXT},
    {"domain", OID_FIRST_USER, OID_TEXT, -1, OID_TEXT, OID_TEXT},
    {"citext", BUILT_IN(OID_FIRST_USER + 1), -1, OID_TEXT, OID_FIRST_USER + 1},
    {"numeric5", BUILT_IN(OID_NUMERIC), NUMERIC_MODIFIER(5, 2), OID_NUMERIC, OID_NUMERIC},
    {"numeric9", BUILT_IN(OID_NUMERIC), NUMERIC_MODIFIER(9, 2), OID_NUMERIC, OID_NUMERIC},
    {"numeric", BUILT_IN(OID_NUMERIC), -1, OID_NUMERIC, OID_NUMERIC},
    {"timestamp", BUILT_IN(OID_TIMESTAMP), -1, OID_TIMESTAMP, OID_TIMESTAMP},
    {"timestamptz", BUILT_IN(OID_TIMESTAMPTZ), -1, OID_TIMESTAMP, OID_TIMESTAMPTZ},
};

bool statement_next(const char **script, Statement *out)
{
    size_t size = strcspn(*script, ";");
    char text[sizeof *out];

    CHECK(size < sizeof text);
    (void)snprintf(text, sizeof text, "%.*s", (int)size, *script);
    *script += size + ((*script)[size] == ';');
    *out = (Statement){0};
    return sscanf(text, "%15s %15s %15s", out->verb, out->first, out->second) > 0;
}

static const MockType *find_type(const char *name)
{
    size_t index = 0;

    for (; !text_equal(types[index].name, name); index++)
        CHECK(index + 1 < COUNT_OF(types));
    return &types[index];
}

static PgType resolve(const MockType *type)
{
    return (PgType){type->base_oid, type->modifier, false, ','};
}

bool mock_type_fits(const MockType *type, const PgTable *version, size_t column)
{
    bool prints_alike = false;

    for (size_t i = 0; i < COUNT_OF(types); i++)
        prints_alike |= types[i].oid == version->columns[column].decoder.source.oid &&
                        types[i].prints_as == type->prints_as;
    Type lake = version->base.schema.fields[column].type;

    return prints_alike &&
           (lake.kind == TYPE_STRING || type_promotes(pg_type_default(resolve(type)), lake));
}

static MockColumn *find_column(MockTable *table, const char *name)
{
    for (uint32_t number = 1; number <= table->highest; number++)
        if (!table->columns[number].is_dropped && text_equal(table->columns[number].name, name))
            return &table->columns[number];
    return NULL;
}

static bool needs_toast(const MockTable *table)
{
    for (uint32_t number = 1; number <= table->highest; number++) {
        const MockColumn *column = &table->columns[number];

        if (!column->is_dropped && column->type->stored_as == OID_TEXT &&
            column->type->modifier < 0)
            return true;
    }
    return false;
}

static void give_toast(MockTable *table)
{
    for (size_t i = 0; i < table->leaf_count; i++)
        if (table->leaves[i].leaf.toast == 0 && needs_toast(table))
            table->leaves[i].leaf.toast = ++table->last_oid;
}

static void rewrite(MockTable *table, bool keeps_toast)
{
    for (size_t i = 0; i < table->leaf_count; i++) {
        table->leaves[i].leaf.storage = ++table->last_oid;
        if (!keeps_toast || !needs_toast(table))
            table->leaves[i].leaf.toast = 0;
    }
    for (uint32_t number = 1; number <= table->highest; number++) {
        if (table->columns[number].has_missing)
            table->columns[number].version = table->xid;
        table->columns[number].has_missing = false;
    }
}

static bool add(MockTable *table, const Statement *statement)
{
    if (find_column(table, statement->first) != NULL || table->highest + 1 == MOCK_NUMBERS_MAX)
        return false;
    MockColumn *column = &table->columns[++table->highest];

    *column = (MockColumn){.type = find_type(statement->second),
                           .version = table->xid,
                           .has_missing = text_equal(statement->verb, "add-filled"),
                           .is_generated = text_equal(statement->verb, "add-generated")};
    memcpy(column->name, statement->first, sizeof column->name);
    if (column->has_missing || column->is_generated)
        column->filling = column->default_oid = ++table->last_oid;
    for (size_t i = 0; i < table->leaf_count; i++)
        table->leaves[i].numbers[table->leaves[i].count++] = (uint8_t)table->highest;
    if (column->is_generated)
        rewrite(table, false);
    return true;
}

static void retype(MockTable *table, MockColumn *column, const MockType *type, bool converts)
{
    const MockType *before = column->type;

    column->type = type;
    if (column->default_oid != 0)
        column->default_oid = ++table->last_oid;
    if (!converts && type->stored_as == before->stored_as &&
        (type->modifier < 0 || (before->modifier >= 0 && before->modifier <= type->modifier)))
        return;
    column->filling = ++table->last_oid;
    rewrite(table, false);
}

static bool alter_column(MockTable *table, const Statement *statement)
{
    MockColumn *column = find_column(table, statement->first);
    const char *verb = statement->verb;
    bool is_rename = text_equal(verb, "rename");

    if (column == NULL || (is_rename && find_column(table, statement->second) != NULL) ||
        (!is_rename && column == &table->columns[1]) ||
        (text_equal(verb, "default") && column->is_generated) ||
        (text_equal(verb, "ungenerate") && !column->is_generated))
        return false;
    column->version = table->xid;
    if (is_rename) {
        memcpy(column->name, statement->second, sizeof column->name);
    } else if (text_equal(verb, "drop")) {
        column->is_dropped = true;
    } else if (text_equal(verb, "default")) {
        column->default_oid = ++table->last_oid;
    } else if (text_equal(verb, "ungenerate")) {
        column->is_generated = false;
        column->default_oid = 0;
    } else {
        CHECK(text_equal(verb, "retype") || text_equal(verb, "convert"));
        retype(table, column, find_type(statement->second), text_equal(verb, "convert"));
    }
    return true;
}

static bool attach(MockTable *table, uint64_t shuffle)
{
    bool is_shuffled = shuffle != 0;
    uint32_t oid = ++table->last_oid;
    MockLeaf leaf = {
        .leaf = {.oid = oid, .attachment = table->xid, .storage = oid, .membership = oid}};

    for (uint32_t number = 1; number <= table->highest; number++) {
        if (table->columns[number].is_dropped)
            continue;
        size_t place = is_shuffled ? seeded_draw(&shuffle, leaf.count + 1) : leaf.count;

        leaf.numbers[leaf.count++] = leaf.numbers[place];
        leaf.numbers[place] = (uint8_t)number;
    }
    table->leaves[table->leaf_count++] = leaf;
    return true;
}

bool mock_table_alter(MockTable *table, const Statement *statement)
{
    const char *verb = statement->verb;
    bool ok = true;

    if (strncmp(verb, "add", strlen("add")) == 0) {
        ok = add(table, statement);
    } else if (text_equal(verb, "attach")) {
        ok = table->leaf_count < MOCK_LEAVES_MAX &&
             attach(table, strtoull(statement->first, NULL, 10));
    } else if (text_equal(verb, "detach")) {
        ok = table->leaf_count > 1;
        table->leaf_count -= ok;
    } else if (text_equal(verb, "vacuum")) {
        rewrite(table, true);
    } else if (text_equal(verb, "move")) {
        table->has_moved = !table->has_moved;
    } else {
        ok = alter_column(table, statement);
    }
    give_toast(table);
    return ok;
}

void mock_table_run(MockTable *table, const char *script)
{
    for (Statement statement; statement_next(&script, &statement); table->xid++)
        CHECK(mock_table_alter(table, &statement));
}

MockTable mock_table_make(void)
{
    MockTable table = {.xid = 1, .last_oid = 2 * OID_FIRST_USER};

    mock_table_run(&table, "add id int; attach 0");
    return table;
}

bool mock_table_shows(const MockTable *table, uint32_t number)
{
    return number <= table->highest && !table->columns[number].is_dropped &&
           !table->columns[number].is_generated;
}

static void plan_column(PgTable *plan, const MockColumn *column, uint32_t number)
{
    const MockType *type = column->type;
    Schema *schema = &plan->base.schema;
    Type lake = pg_type_default(resolve(type));

    plan->columns[schema->count] = (PgColumn){
        .note = {.type_schema = "pg_catalog", .type_name = type->name, .category = 'U'},
        .type_name = type->name,
        .type_oid = type->oid,
        .type_modifier = type->modifier,
        .definition = "",
        .version = column->version,
        .default_oid = column->default_oid,
        .decoder = value_decoder(resolve(type), lake),
        .has_missing = column->has_missing,
    };
    schema->fields[schema->count++] = (Field){.name = arena_text(&plan->base.arena, column->name),
                                              .type = lake,
                                              .required = number == 1,
                                              .is_key = number == 1,
                                              .origin = number};
}

static void plan_leaf(PgTable *plan, const MockTable *table, const MockLeaf *leaf)
{
    uint16_t *order = ARENA_ARRAY(&plan->base.arena, uint16_t, leaf->count);
    PgLeaf *planned = &plan->leaves[plan->leaf_count++];
    size_t count = 0;

    *planned = leaf->leaf;
    for (size_t i = 0; i < leaf->count; i++) {
        if (!mock_table_shows(table, leaf->numbers[i]))
            continue;
        order[count] = (uint16_t)pg_table_find(plan, leaf->numbers[i]);
        if (order[count] != count)
            planned->order = order;
        count++;
    }
    plan->is_shuffled |= planned->order != NULL;
}

PgTable *mock_table_plan(const MockTable *table)
{
    PgTable *plan = pg_table_create(OID_FIRST_USER + 2, "public", "t");
    Arena *arena = &plan->base.arena;

    plan->highest = table->highest;
    plan->base.schema.fields = ARENA_ARRAY(arena, Field, table->highest);
    plan->columns = ARENA_ARRAY(arena, PgColumn, table->highest);
    plan->leaves = ARENA_ARRAY(arena, PgLeaf, table->leaf_count);
    for (uint32_t number = 1; number <= table->highest; number++) {
        if (mock_table_shows(table, number))
            plan_column(plan, &table->columns[number], number);
        else if (!table->columns[number].is_dropped)
            pg_table_hide(plan, number);
    }
    for (size_t i = 0; i < table->leaf_count; i++)
        plan_leaf(plan, table, &table->leaves[i]);
    return plan;
}

/* Of the users' types, only those are read that a column has. */
static bool is_read(const MockTable *present, const MockType *type)
{
    bool is_used = false;

    for (uint32_t number = 1; number <= present->highest; number++)
        is_used |= !present->columns[number].is_dropped && present->columns[number].type == type;
    return is_used || type->oid < OID_FIRST_USER;
}

Sighting mock_table_describe(const MockTable *table, size_t leaf, const MockTable *present,
                             Arena *arena)
{
    const MockLeaf *own = &table->leaves[leaf];
    Sighting sighting = {own->leaf.oid, ARENA_ARRAY(arena, LoggedColumn, own->count),
                         ARENA_ARRAY(arena, uint32_t, own->count), 0};

    for (size_t i = 0; i < own->count; i++) {
        const MockColumn *column = &table->columns[own->numbers[i]];
        bool is_resolved = is_read(present, column->type);

        if (!mock_table_shows(table, own->numbers[i]))
            continue;
        sighting.columns[sighting.count] = (LoggedColumn){
            .name = arena_text(arena, column->name),
            .type_oid = column->type->oid,
            .type_modifier = column->type->modifier,
            .in_identity = own->numbers[i] == 1,
            .is_resolved = is_resolved,
            .type = is_resolved ? resolve(column->type) : (PgType){0},
        };
        sighting.numbers[sighting.count++] = own->numbers[i];
    }
    return sighting;
}
