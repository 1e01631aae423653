#include "source/postgres/plan.h"

#include "source/postgres/given.h"

typedef struct {
    Plan *plan;
    const Selection *selection;
    PlanRecall *recall;
    void *context;
} Planner;

static void want(Relation *relation)
{
    relation->wanted = true;
    for (Relation *child = relation->first_child; child != NULL; child = child->next_sibling)
        want(child);
}

/* A partition is mirrored as a part of its parent, and shares its fate. It stands alone only if the
 * patterns match it and none of its ancestors, or if it is named and its ancestor is excluded. */
static bool is_selected(const Selection *selection, const Relation *relation)
{
    for (const Relation *above = relation->parent; above != NULL; above = above->parent)
        if (selection_includes(selection, above->label) ||
            selection_excludes(selection, above->label))
            return selection_excludes(selection, above->label) &&
                   selection_names(selection, relation->label);
    return selection_includes(selection, relation->label) &&
           !selection_excludes(selection, relation->label);
}

bool plan_read(Plan *plan, Server *server, const Selection *selection, Error *err)
{
    Catalog *catalog = &plan->catalog;

    if (!catalog_read_relations(catalog, server, err) ||
        (server->given != NULL && !given_read(catalog, server, err)))
        return false;
    for (size_t i = 0; i < catalog->relation_count; i++) {
        Relation *relation = &catalog->relations[i];

        if (!is_selected(selection, relation))
            continue;
        bool is_unpublished = server->given != NULL && !given_publishes_any(relation);

        if (is_unpublished && selection->include.count == 0)
            continue;
        relation->is_left_out = (is_unpublished || relation_why_unlogged(relation) != NULL) &&
                                !selection_names(selection, relation->label);
        if (!relation->is_left_out)
            want(relation);
    }
    return catalog_read_details(catalog, server, err);
}

static void add_tree(const Planner *planner, Relation *root)
{
    PgTable *table = table_plan(&planner->plan->catalog, root, planner->selection,
                                planner->recall(planner->context, root));

    root->is_split = table == NULL;
    if (table != NULL) {
        LIST_PUSH(&planner->plan->tables, table);
        return;
    }
    for (Relation *child = root->first_child; child != NULL; child = child->next_sibling)
        if (!selection_excludes(planner->selection, child->label))
            add_tree(planner, child);
}

static void release_tables(Plan *plan)
{
    for (size_t i = 0; i < plan->tables.count; i++)
        pg_table_release(plan->tables.items[i]);
    plan->tables.count = 0;
}

void plan_make_tables(Plan *plan, const Selection *selection, PlanRecall *recall, void *context)
{
    Planner planner = {plan, selection, recall, context};

    release_tables(plan);
    for (size_t i = 0; i < plan->catalog.relation_count; i++) {
        Relation *relation = &plan->catalog.relations[i];

        if (relation->wanted && (relation->parent == NULL || !relation->parent->wanted))
            add_tree(&planner, relation);
    }
}

bool plan_check_patterns(const Plan *plan, const Server *server, const Selection *selection,
                         Error *err)
{
    TextList include = selection->include;

    for (size_t i = 0; i < include.count; i++) {
        if (catalog_matches(&plan->catalog, include.items[i]))
            continue;
        error_set(err, ERROR_USAGE, "--tables has %s, which matches no table in the database %s",
                  include.items[i], server->database);
        return error_hint(err, "correct or remove it; write schema.table, in the letter case that "
                               "Postgres stores");
    }
    if (plan->tables.count > 0)
        return true;
    error_set(err, ERROR_USAGE, "there is no table to mirror in the database %s", server->database);
    return error_hint(err, "check the database in --source, %s--tables and --exclude-tables",
                      server->given ? "the tables of --publication, " : "");
}

void plan_free(Plan *plan)
{
    release_tables(plan);
    catalog_free(&plan->catalog);
    free(plan->tables.items);
    *plan = (Plan){0};
}
