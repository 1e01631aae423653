#include "query/catalog/census.h"

#include <xxhash.h>

#include "base/text.h"
#include "query/catalog/system.h"
#include "query/catalog/type_traits.h"
#include "query/sql/parse.h"
#include "query/sql/translate.h"

#define KEY_SUFFIX "_pkey"

enum {
    NAME_BYTES_MAX = 63
};

_Static_assert((int)SERVING_VIEWS_MAX <= (int)OID_FIRST_USER, "no view has the oid of an index");

static void add_relation(Census *census, CensusRelation entry)
{
    entry.named = (CensusName){.schema = entry.relation.schema, .name = entry.relation.name};
    LIST_PUSH(&census->relations, entry);
}

static void add_system_relation(Census *census, const char *schema, const SystemRelation *system)
{
    const char *list = system->columns;
    SystemColumn column;
    size_t count = 0;

    while (system_next_column(&list, &column))
        count++;
    RelationColumn *columns = ARENA_ARRAY(&census->arena, RelationColumn, count);

    list = system->columns;
    for (size_t at = 0; system_next_column(&list, &column); at++)
        columns[at] = (RelationColumn){.name = arena_slice_text(&census->arena, column.name),
                                       .type = column.type};
    add_relation(census, (CensusRelation){
                             .relation = {system->oid, schema, system->name, NULL, columns, count},
                             .kind = system->oid < OID_FIRST_SYSTEM_VIEW ? KIND_TABLE : KIND_VIEW,
                         });
}

static void add_system(Census *census)
{
    size_t count;
    const SystemGroup *const *groups = system_groups(&count);

    for (size_t group = 0; group < count; group++)
        for (size_t at = 0; at < groups[group]->count; at++)
            add_system_relation(census, groups[group]->schema, &groups[group]->relations[at]);
}

/* The name that Postgres gives a key that was not named. */
static const char *key_name(Arena *arena, const char *table)
{
    size_t size = MIN_OF(strlen(table), NAME_BYTES_MAX - strlen(KEY_SUFFIX));

    while (size > 0 && (table[size] & 0xC0) == 0x80)
        size--;
    return arena_printf(arena, "%.*s" KEY_SUFFIX, (int)size, table);
}

static int compare_key_places(const void *a, const void *b)
{
    unsigned left = ((const RelationColumn *)a)->key_place;
    unsigned right = ((const RelationColumn *)b)->key_place;

    return (left > right) - (left < right);
}

static void add_table(Census *census, const Relation *table)
{
    RelationColumn *key = ARENA_ARRAY(&census->arena, RelationColumn, table->column_count);
    size_t size = 0;

    for (size_t at = 0; at < table->column_count; at++) {
        if (table->columns[at].key_place > 0) {
            key[size] = table->columns[at];
            key[size++].not_null = false;
        }
    }
    add_relation(census,
                 (CensusRelation){.relation = *table, .kind = KIND_TABLE, .has_key = size > 0});
    if (size == 0)
        return;
    qsort(key, size, sizeof *key, compare_key_places);
    Relation index = {.oid = OID_DERIVED + table->oid,
                      .schema = table->schema,
                      .name = key_name(&census->arena, table->name),
                      .columns = key,
                      .column_count = size};

    add_relation(census, (CensusRelation){.relation = index, .kind = KIND_INDEX, .table = table});
}

static bool describe_view(Census *census, const CensusSource *source, Relation *view, SqlError *err)
{
    TranslateRequest request = {
        .names = source->names, .session = source->session, .describes = true};
    Arena scratch = {0};
    Translation translation;
    Script script;
    bool ok = script_parse_definition(view->definition, &script, err) &&
              sql_translate(script_statement(&script, 0), &request, &scratch, &translation, err);

    if (ok) {
        RelationColumn *columns =
            ARENA_ARRAY(&census->arena, RelationColumn, translation.column_count);

        for (size_t at = 0; at < translation.column_count; at++) {
            SqlType type = translation.columns[at].type;

            columns[at] = (RelationColumn){
                .name = arena_text(&census->arena, translation.columns[at].name),
                .type = {.base = type.base, .is_array = type.is_array, .modifier = type.modifier},
            };
        }
        view->columns = columns;
        view->column_count = translation.column_count;
    }
    script_free(&script);
    arena_free(&scratch);
    return ok;
}

/* A view that is broken has no columns, and one that has a table's name is left out. Whoever
 * selects from either learns why. */
static bool add_view(Census *census, const CensusSource *source, size_t place, SqlError *err)
{
    const ServingView *given = &source->views.items[place];
    Relation view = {.oid = OID_DERIVED + (uint32_t)place,
                     .schema = given->schema,
                     .name = given->name,
                     .definition = given->definition};
    const Relation *table = NULL;

    if (!(moment_find(source->moment, view.schema, view.name, &table, err) &&
          describe_view(census, source, &view, err)) &&
        text_equal(err->state, SQLSTATE_CANCELLED))
        return false;
    if (table == NULL)
        add_relation(census, (CensusRelation){.relation = view, .kind = KIND_VIEW});
    return true;
}

static void add_type(Census *census, const BaseType *type)
{
    LIST_PUSH(&census->types, (CensusType){{.schema = type->schema, .name = type->name}, type});
}

static void add_types(Census *census, const Relation *const *tables, size_t table_count)
{
    size_t count;
    const BaseType *types = base_types(&count);

    for (size_t at = 0; at < count; at++)
        add_type(census, &types[at]);
    types = type_pseudo_types(&count);
    for (size_t at = 0; at < count; at++)
        add_type(census, &types[at]);
    for (size_t table = 0; table < table_count; table++)
        for (size_t at = 0; at < tables[table]->column_count; at++)
            if (tables[table]->columns[at].type.base->oid >= OID_FIRST_USER)
                add_type(census, tables[table]->columns[at].type.base);
}

/* Of tables that were last changed at different times, the one that knows more labels is newer. */
static int compare_types(const void *a, const void *b)
{
    const BaseType *left = ((const CensusType *)a)->type;
    const BaseType *right = ((const CensusType *)b)->type;

    if (left->oid != right->oid)
        return left->oid < right->oid ? -1 : 1;
    return (left->label_count < right->label_count) - (left->label_count > right->label_count);
}

static void drop_repeated_types(Census *census)
{
    CensusType *types = census->types.items;
    size_t kept = 0;

    qsort(types, census->types.count, sizeof *types, compare_types);
    for (size_t at = 0; at < census->types.count; at++)
        if (kept == 0 || types[at].type->oid != types[kept - 1].type->oid)
            types[kept++] = types[at];
    census->types.count = kept;
}

/* Lower comes first; SIZE_MAX if the schema is not searched. */
static size_t search_rank(const SessionFacts *session, const char *schema)
{
    if (text_equal(schema, PG_CATALOG))
        return 0;
    for (size_t at = 0; at < session->search_path_count; at++)
        if (text_equal(schema, session->search_path[at]))
            return at + 1;
    return SIZE_MAX;
}

static int compare_in_search_order(const void *a, const void *b, void *session)
{
    const CensusName *left = *(CensusName *const *)a;
    const CensusName *right = *(CensusName *const *)b;
    int order = strcmp(left->name, right->name);

    if (order != 0)
        return order;
    size_t left_rank = search_rank(session, left->schema);
    size_t right_rank = search_rank(session, right->schema);

    return (left_rank > right_rank) - (left_rank < right_rank);
}

/* Each item starts with a CensusName. */
static void mark_visible(void *items, size_t count, size_t size, const SessionFacts *session)
{
    CensusName **names = NEW_ARRAY(CensusName *, count);

    for (size_t at = 0; at < count; at++)
        names[at] = (CensusName *)((char *)items + at * size);
    qsort_r(names, count, sizeof(CensusName *), compare_in_search_order, (void *)session);
    for (size_t at = 0; at < count; at++)
        names[at]->is_visible = search_rank(session, names[at]->schema) != SIZE_MAX &&
                                (at == 0 || !text_equal(names[at]->name, names[at - 1]->name));
    free(names);
}

static int compare_schemas(const void *a, const void *b)
{
    return strcmp(((const CensusSchema *)a)->name, ((const CensusSchema *)b)->name);
}

static bool is_schema_oid(const CensusSchema *schemas, size_t count, uint32_t oid)
{
    for (size_t at = 0; at < count; at++)
        if (schemas[at].oid == oid)
            return true;
    return false;
}

/* It follows from the name, so that a client can use it in its next statement. */
static uint32_t schema_oid(const char *name, const CensusSchema *earlier, size_t count)
{
    if (text_equal(name, PG_CATALOG))
        return OID_PG_CATALOG;
    if (text_equal(name, INFORMATION_SCHEMA))
        return OID_INFORMATION_SCHEMA;
    if (text_equal(name, "public"))
        return OID_PUBLIC;
    uint32_t oid = OID_FIRST_USER + XXH32(name, strlen(name), 0) % OID_DERIVED;

    while (is_schema_oid(earlier, count, oid))
        oid++;
    return oid;
}

static void add_schemas(Census *census)
{
    size_t kept = 0;

    LIST_PUSH(&census->schemas, (CensusSchema){.name = "public"});
    for (size_t at = 0; at < census->relations.count; at++)
        LIST_PUSH(&census->schemas,
                  (CensusSchema){.name = census->relations.items[at].named.schema});
    for (size_t at = 0; at < census->types.count; at++)
        LIST_PUSH(&census->schemas, (CensusSchema){.name = census->types.items[at].named.schema});
    CensusSchema *schemas = census->schemas.items;

    qsort(schemas, census->schemas.count, sizeof *schemas, compare_schemas);
    for (size_t at = 0; at < census->schemas.count; at++) {
        const char *name = schemas[at].name;

        if (kept > 0 && text_equal(name, schemas[kept - 1].name))
            continue;
        schemas[kept] = (CensusSchema){name, schema_oid(name, schemas, kept)};
        kept++;
    }
    census->schemas.count = kept;
}

bool census_take(const CensusSource *source, Census *out, SqlError *err)
{
    const Relation *const *tables;
    size_t count;

    *out = (Census){0};
    if (!moment_list(source->moment, &tables, &count, err))
        return false;
    add_system(out);
    for (size_t at = 0; at < count; at++)
        if (system_find(tables[at]->schema, tables[at]->name) == NULL)
            add_table(out, tables[at]);
    for (size_t at = 0; at < source->views.count; at++)
        if (!add_view(out, source, at, err))
            return false;
    add_types(out, tables, count);
    drop_repeated_types(out);
    add_schemas(out);
    mark_visible(out->relations.items, out->relations.count, sizeof(CensusRelation),
                 source->session);
    mark_visible(out->types.items, out->types.count, sizeof(CensusType), source->session);
    return true;
}

uint32_t census_schema_oid(const Census *census, const char *name)
{
    const CensusSchema *found = bsearch(&(CensusSchema){.name = name}, census->schemas.items,
                                        census->schemas.count, sizeof *found, compare_schemas);

    return found != NULL ? found->oid : 0;
}

void census_free(Census *census)
{
    free(census->relations.items);
    free(census->types.items);
    free(census->schemas.items);
    arena_free(&census->arena);
    *census = (Census){0};
}
