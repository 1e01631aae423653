#include "query/catalog/directory.h"

#include "base/text.h"
#include "query/catalog/facts.h"
#include "query/catalog/system.h"

#define SQLSTATE_DUPLICATE_TABLE "42P07"

struct Directory {
    Names names;
    /* The same, but every fact has no rows. A view over the catalog has the same columns then, and
     * finding them does not need the catalog that they are wanted for. */
    Names hollow_names;
    CensusSource source;
    Census census;
    bool has_census;
    LIST(const Relation *) made;
    Arena arena;
};

static const Relation *make_view(Directory *self, uint32_t oid, const char *schema,
                                 const char *name, const char *definition)
{
    Relation *view = ARENA_NEW(&self->arena, Relation);

    *view = (Relation){.oid = oid, .schema = schema, .name = name, .definition = definition};
    return view;
}

static const Relation *recall(const Directory *self, const char *schema, const char *name)
{
    for (size_t at = 0; at < self->made.count; at++)
        if (text_equal(name, self->made.items[at]->name) &&
            text_equal(schema, self->made.items[at]->schema))
            return self->made.items[at];
    return NULL;
}

static const Relation *remember(Directory *self, const Relation *relation)
{
    LIST_PUSH(&self->made, relation);
    return relation;
}

static const Relation *make_system_view(Directory *self, const char *schema,
                                        const SystemRelation *system)
{
    Buffer text = {0};

    system_append_definition(&text, system);
    const char *definition = arena_slice_text(&self->arena, buffer_slice(&text));

    buffer_free(&text);
    return make_view(self, system->oid, arena_text(&self->arena, schema), system->name, definition);
}

static const Relation *make_fact_view(Directory *self, const FactView *fact, bool has_rows)
{
    FactSource source = {&self->census, self->source.views, self->source.session};
    Sheet sheet = sheet_make(fact->columns);
    Buffer text = {0};

    if (has_rows)
        fact->fill(&source, &sheet);
    sheet_append_select(&sheet, &text);
    const char *definition = arena_slice_text(&self->arena, buffer_slice(&text));

    buffer_free(&text);
    sheet_free(&sheet);
    return make_view(self, 0, FACTS_SCHEMA, fact->name, definition);
}

static bool need_census(Directory *self, SqlError *err)
{
    if (self->has_census)
        return true;
    census_free(&self->census);
    self->has_census = census_take(&self->source, &self->census, err);
    return self->has_census;
}

static bool find_in_lake(Directory *self, const char *schema, const char *name,
                         const Relation **out, SqlError *err)
{
    if (!moment_find(self->source.moment, schema, name, out, err))
        return false;
    for (size_t at = 0; at < self->source.views.count; at++) {
        const ServingView *view = &self->source.views.items[at];

        if (!text_equal(name, view->name) || !text_equal(schema, view->schema))
            continue;
        if (*out != NULL) {
            sql_fail(err, SQLSTATE_DUPLICATE_TABLE, "%s.%s is both a table and a serving view",
                     schema, name);
            return sql_hint(err, "rename the view under views in the server's configuration");
        }
        *out = remember(self, make_view(self, OID_DERIVED + (uint32_t)at, view->schema, view->name,
                                        view->definition));
    }
    return true;
}

static bool find_relation(void *context, const char *schema, const char *name, const Relation **out,
                          SqlError *err)
{
    Directory *self = context;
    const SystemRelation *system = system_find(schema, name);
    const FactView *fact = text_equal(schema, FACTS_SCHEMA) ? fact_find(name) : NULL;

    *out = recall(self, schema, name);
    if (*out != NULL)
        return true;
    if (fact != NULL && fact->needs_census && !need_census(self, err))
        return false;
    if (fact != NULL)
        *out = remember(self, make_fact_view(self, fact, true));
    else if (system != NULL)
        *out = remember(self, make_system_view(self, schema, system));
    /* Every plain name is looked for in pg_catalog first, which must cost no request. */
    else if (!text_equal(schema, PG_CATALOG))
        return find_in_lake(self, schema, name, out, err);
    return true;
}

static bool find_hollow_relation(void *context, const char *schema, const char *name,
                                 const Relation **out, SqlError *err)
{
    const FactView *fact = text_equal(schema, FACTS_SCHEMA) ? fact_find(name) : NULL;

    if (fact == NULL)
        return find_relation(context, schema, name, out, err);
    *out = make_fact_view(context, fact, false);
    return true;
}

/* A domain is seen as its base type. */
static const BaseType *information_schema_type(const char *name)
{
    static const char *const domains[][2] = {
        {"sql_identifier", "name"},  {"character_data", "varchar"}, {"yes_or_no", "varchar"},
        {"cardinal_number", "int4"}, {"time_stamp", "timestamptz"},
    };

    for (size_t at = 0; at < COUNT_OF(domains); at++)
        if (text_equal(name, domains[at][0]))
            return base_type_named(domains[at][1]);
    return NULL;
}

static bool is_wanted(const BaseType *type, const char *schema, const char *name, uint32_t oid)
{
    if (name != NULL)
        return text_equal(name, type->name) && text_equal(schema, type->schema);
    return type->oid == oid || type->array_oid == oid;
}

/* The lake knows a type only by the columns that have it. */
static bool find_type(void *context, const char *schema, const char *name, uint32_t oid,
                      const BaseType **out, SqlError *err)
{
    Directory *self = context;
    const Relation *const *tables;
    size_t count;

    *out = text_equal(schema, INFORMATION_SCHEMA) ? information_schema_type(name) : NULL;
    if (*out != NULL || (name != NULL ? text_equal(schema, PG_CATALOG) : oid < OID_FIRST_USER))
        return true;
    if (!moment_list(self->source.moment, &tables, &count, err))
        return false;
    for (size_t table = 0; table < count; table++) {
        for (size_t at = 0; at < tables[table]->column_count; at++) {
            const BaseType *type = tables[table]->columns[at].type.base;

            if (is_wanted(type, schema, name, oid) &&
                (*out == NULL || type->label_count > (*out)->label_count))
                *out = type;
        }
    }
    return true;
}

Directory *directory_create(Moment *moment, ServingViews views, const SessionFacts *session)
{
    Directory *self = NEW(Directory);

    self->names = (Names){self, find_relation, find_type};
    self->hollow_names = (Names){self, find_hollow_relation, find_type};
    self->source = (CensusSource){moment, views, session, &self->hollow_names};
    return self;
}

const Names *directory_names(Directory *directory)
{
    return &directory->names;
}

void directory_free(Directory *directory)
{
    if (directory == NULL)
        return;
    census_free(&directory->census);
    free(directory->made.items);
    arena_free(&directory->arena);
    free(directory);
}
