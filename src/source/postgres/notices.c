#include "source/postgres/notices.h"

#include "base/log.h"
#include "base/text.h"

static bool matches_table(const Plan *plan, const char *pattern)
{
    for (size_t i = 0; i < plan->tables.count; i++)
        if (text_matches(pattern, plan->tables.items[i]->base.label))
            return true;
    return false;
}

void notices_of_selection(const Plan *plan, const Selection *selection)
{
    for (size_t i = 0; i < selection->exclude.count; i++)
        if (!catalog_matches(&plan->catalog, selection->exclude.items[i]))
            log_warn("--exclude-tables has %s, which matches no table",
                     selection->exclude.items[i]);
    for (size_t i = 0; i < selection->option_count; i++)
        if (!matches_table(plan, selection->options[i].pattern))
            log_warn("table-options has %s, which matches no mirrored table",
                     selection->options[i].pattern);
}

void notices_of_relations(const Plan *plan, const Catalog *earlier)
{
    for (size_t i = 0; i < plan->catalog.relation_count; i++) {
        const Relation *relation = &plan->catalog.relations[i];
        const Relation *before = earlier ? catalog_relation(earlier, relation->oid) : NULL;

        const char *reason = relation_why_unlogged(relation);

        if (relation->is_left_out && relation->kind != 'v' && !(before && before->is_left_out))
            log_warn("%s is left out: it is %s, so its changes are not in the log", relation->label,
                     reason ? reason : "not in the publication");
        if (relation->is_split && !(before && before->is_split))
            log_warn("%s has no key that holds across its partitions, so each is mirrored as a "
                     "table of its own; if their keys never collide, say so with `key` under "
                     "table-options",
                     relation->label);
    }
}

static void warn_of_inserts_only(const Relation *root)
{
    Error warning;

    error_set(
        &warning, ERROR_FATAL,
        "%s has no key that Postgres can publish: its inserts and truncates are mirrored, and "
        "after updates or deletes the whole table is copied again",
        root->label);
    error_hint(&warning, "add a primary key%s",
               root->identity == 'f'
                   ? " and set REPLICA IDENTITY DEFAULT, as FULL cannot hold a virtual column"
                   : ", or set REPLICA IDENTITY FULL on it (or on each of its partitions)");
    log_error(LOG_WARN, &warning);
}

static bool prints_names(const PgColumn *column)
{
    return text_equal(column->note.type_schema, "pg_catalog") &&
           (text_starts_with(column->note.type_name, "reg") ||
            text_equal(column->note.type_name, "aclitem"));
}

static void tell_of_columns(const Relation *root, const PgTable *table, uint32_t first_number)
{
    for (size_t i = 0; i < root->attribute_count; i++)
        if (!root->attributes[i].is_published && root->attributes[i].number >= first_number)
            log_warn("%s: the generated column \"%s\" is left out, because Postgres does not "
                     "publish it",
                     root->label, root->attributes[i].name);
    for (size_t i = 0; i < pg_table_width(table); i++) {
        const PgColumn *column = &table->columns[i];

        if (pg_table_number(table, i) < first_number)
            continue;
        if (prints_names(column))
            log_warn("%s: column \"%s\" (%s) prints the names of objects. After one of those is "
                     "renamed, only walberg resync gives its rows the new name",
                     root->label, column->note.name, column->type_name);
        if (column->wants_override)
            log_info("%s: column \"%s\" (%s) is kept exactly, as a string; for a decimal, set "
                     "types: {%s: \"decimal(38,9)\"} under table-options",
                     root->label, column->note.name, column->type_name, column->note.name);
    }
}

void notices_of_table(const Plan *plan, const Selection *selection, const PgTable *table,
                      const PgTable *earlier)
{
    const Relation *root = catalog_relation(&plan->catalog, table->oid);

    if (table->refusal != NULL)
        return;
    if (earlier != NULL && (earlier->oid != table->oid || earlier->refusal != NULL))
        earlier = NULL;
    if (table->publication == PUBLICATION_INSERTS &&
        (earlier == NULL || earlier->publication != PUBLICATION_INSERTS))
        warn_of_inserts_only(root);
    tell_of_columns(root, table, earlier ? earlier->highest + 1 : 0);
    for (size_t i = 0; i < table->leaf_count; i++) {
        const Relation *leaf = catalog_relation(&plan->catalog, table->leaves[i].oid);

        if (selection_excludes(selection, leaf->label) &&
            (earlier == NULL || pg_table_leaf(earlier, leaf->oid) == NULL))
            log_warn("%s is excluded, but its rows are mirrored as a part of %s", leaf->label,
                     root->label);
    }
}
