/* The lake's description of a table is held against the snapshot's catalog. Rows are compared
 * whenever the columns have the same names and types. Any other change is a drift: it would explain
 * a difference, but takes nothing away from rows that are equal. */
#include "source/postgres/audit/audited.h"

#include "base/text.h"
#include "source/postgres/audit/expression.h"
#include "source/postgres/comparison.h"
#include "source/postgres/description.h"
#include "source/postgres/sql.h"

/* Output functions go by the catalog of the moment, whatever the snapshot. */
#define DEFINITIONS_SQL                                                                 \
    "select concat((select sum(hashtextextended(xmin::text, attnum)) from pg_attribute" \
    " where attnum > 0 and (attrelid = any(%s)"                                         \
    " or attrelid in (select oid from pg_class where relkind = 'c'))), ' ',"            \
    " (select sum(hashtextextended(xmin::text, oid::int8)) from pg_enum))"

static bool parse_description(SourceDescription description, PgTable **out, Error *err)
{
    return description_parse(description, out, err) &&
           (*out != NULL || error_set(err, ERROR_DECISION, "it does not say what it mirrors"));
}

static bool has_name_of(const Relation *relation, const PgTable *table)
{
    return relation != NULL && text_equal(relation->name, table->base.name) &&
           text_equal(relation->space, table->base.space);
}

/* NULL if no relation has its name. */
static const Relation *find_namesake(const Catalog *catalog, const PgTable *table)
{
    const Relation *relation = catalog_relation(catalog, table->oid);

    for (size_t i = 0; !has_name_of(relation, table); i++) {
        if (i == catalog->relation_count)
            return NULL;
        relation = &catalog->relations[i];
    }
    return relation;
}

bool audited_identify(const Catalog *catalog, const Selection *selection,
                      SourceDescription description, Arena *arena, AuditName *out, Error *err)
{
    PgTable *stored;

    if (!parse_description(description, &stored, err))
        return false;
    const Relation *relation = find_namesake(catalog, stored);
    const char *label = stored->base.label;

    *out = (AuditName){
        .space = arena_text(arena, stored->base.space),
        .label = arena_text(arena, label),
        .is_selected =
            !selection_excludes(selection, label) &&
            (selection_includes(selection, label) || (relation != NULL && relation->wanted)),
    };
    pg_table_release(stored);
    return true;
}

static bool check_root(const Relation *root, Error *err)
{
    if (root == NULL)
        return error_set(err, ERROR_CONFLICT, "the source has no table of that name");
    const char *reason = relation_why_unlogged(root);

    return root->wanted ||
           error_set(err, ERROR_CONFLICT, "it is now %s",
                     reason ? reason : "out of the publication, or in a table that is left out");
}

static bool is_same_type(PgType a, PgType b)
{
    return a.oid == b.oid && a.modifier == b.modifier && a.is_array == b.is_array;
}

static bool check_columns(const PgTable *stored, const PgTable *latest, Error *err)
{
    const Schema *lake = &stored->base.schema;
    const Schema *source = &latest->base.schema;

    for (size_t i = 0; i < source->count; i++)
        if (schema_find(lake, source->fields[i].name) == NULL)
            return error_set(err, ERROR_CONFLICT, "the lake lacks the source's column \"%s\"",
                             source->fields[i].name);
    for (size_t i = 0; i < lake->count; i++)
        if (schema_find(source, lake->fields[i].name) == NULL)
            return error_set(err, ERROR_CONFLICT, "the source lacks the lake's column \"%s\"",
                             lake->fields[i].name);
    for (size_t i = 0; i < source->count; i++) {
        const char *name = source->fields[i].name;

        if (!text_equal(name, lake->fields[i].name))
            return error_set(err, ERROR_CONFLICT, "another column of the source is now \"%s\"",
                             name);
        if (!is_same_type(stored->columns[i].decoder.source, latest->columns[i].decoder.source))
            return error_set(err, ERROR_CONFLICT, "the source's column \"%s\" has another type",
                             name);
    }
    return true;
}

/* The source's values are fitted to the lake's types, which would hide a type that is too narrow.
 * So the pipeline's own choice of a type counts for nothing here. */
static bool check_types(const PgTable *stored, const PgTable *latest, Error *err)
{
    for (size_t i = 0; i < pg_table_width(stored); i++) {
        const Field *field = &stored->base.schema.fields[i];
        const PgColumn *column = &latest->columns[i];
        PgType source = column->decoder.source;

        if (expression_is_lossless(source.oid, source.modifier, field->type) ||
            (column->alias != NULL && type_equal(latest->base.schema.fields[i].type, field->type)))
            continue;
        return audit_refuse_type(field, err);
    }
    return true;
}

/* NULL if there is none. A label that an enum has got may have had another name in the log. */
static const char *find_drift(const PgTable *stored, const PgTable *latest, Arena *arena)
{
    Difference difference;
    Error cause;

    if (!comparison_allows(stored, latest, &difference, &cause))
        return arena_text(arena, cause.message);
    if (difference.has_grown)
        return "it has new partitions";
    for (size_t i = 0; i < pg_table_width(stored); i++)
        difference.is_altered |=
            !text_equal(stored->columns[i].definition, latest->columns[i].definition);
    return difference.is_altered ? "its columns or their types were altered" : NULL;
}

static const PgTable *combine(const PgTable *stored, const PgTable *latest)
{
    PgTable *version = pg_table_derive(stored, latest);

    version->leaves = latest->leaves;
    version->leaf_count = latest->leaf_count;
    version->is_shuffled = latest->is_shuffled;
    for (size_t i = 0; i < pg_table_width(version); i++)
        version->columns[i].server_name = latest->columns[i].server_name;
    pg_table_finish(version);
    return version;
}

static bool match(Audited *table, const PgTable *stored, const PgTable *latest, Arena *arena,
                  Error *err)
{
    if (latest == NULL)
        return error_set(err, ERROR_CONFLICT, "its partitions no longer have a key in common");
    if (latest->refusal != NULL) {
        *err = *latest->refusal;
        err->kind = ERROR_USAGE;
        return false;
    }
    if (!check_columns(stored, latest, err) || !check_types(stored, latest, err))
        return false;
    table->version = combine(stored, latest);
    table->base.schema = &table->version->base.schema;
    table->base.drift = find_drift(stored, latest, arena);
    if (stored->publication == PUBLICATION_INSERTS) {
        table->base.doubt =
            "it has no key, so its updates and deletes reach the lake only with its next copy";
        table->base.doubt_cure = "give it a key, or run walberg resync for it";
    }
    return true;
}

static void write_select_list(Audited *table, Arena *arena)
{
    const PgTable *version = table->version;
    Buffer list = {0};

    table->wires = ARENA_ARRAY(arena, Wire, pg_table_width(version));
    for (size_t i = 0; i < pg_table_width(version); i++) {
        PgType source = version->columns[i].decoder.source;
        Type lake = version->base.schema.fields[i].type;
        const char *name = sql_identifier(arena, version->columns[i].server_name);
        uint32_t oid = source.is_array && !lake.is_list ? InvalidOid : source.oid;
        Expression expression =
            expression_make(arena_printf(arena, "t.%s", name), oid, lake, arena);

        buffer_printf(&list, "%s%s", i > 0 ? ", " : "", expression.sql);
        table->wires[i] = expression.wire;
    }
    table->select_list = arena_text(arena, buffer_text(&list));
    buffer_free(&list);
}

static const uint32_t *leaf_oids(const PgTable *version, Arena *arena)
{
    uint32_t *oids = ARENA_ARRAY(arena, uint32_t, version->leaf_count);

    for (size_t i = 0; i < version->leaf_count; i++)
        oids[i] = version->leaves[i].oid;
    return oids;
}

static bool plan_reading(Audited *table, Server *server, Error *err)
{
    write_select_list(table, &server->arena);
    if (!page_ranges_cut(&server->control, leaf_oids(table->version, &server->arena),
                         table->version->leaf_count, &server->arena, &table->ranges, err))
        return false;
    table->base.chunk_count = table->ranges.count;
    for (size_t i = 0; i < table->ranges.count; i++)
        table->base.bytes += table->ranges.items[i].bytes;
    return true;
}

bool audited_read(Audited *table, Server *server, const Catalog *catalog,
                  const Selection *selection, const AuditSubject *subject, Error *err)
{
    PgTable *stored;

    *table = (Audited){.context = subject->context};
    if (!parse_description(subject->description, &stored, err))
        return false;
    const Relation *root = find_namesake(catalog, stored);
    bool ok = check_root(root, err);
    PgTable *latest = ok ? table_plan(catalog, root, selection, stored) : NULL;

    ok =
        ok && match(table, stored, latest, &server->arena, err) && plan_reading(table, server, err);
    pg_table_release(latest);
    pg_table_release(stored);
    return ok;
}

void audited_free(Audited *table)
{
    pg_table_release(table->version);
    free(table->ranges.items);
}

bool audited_confirm(const Audited *table, Server *server, Error *err)
{
    const char *oids = sql_oids(&server->arena, leaf_oids(table->version, &server->arena),
                                table->version->leaf_count);
    Connection present = {0};
    PGresult *then = NULL;
    PGresult *now = NULL;
    bool ok = server_connect(server, &present, CONNECTION_SQL, server->control.cancel, err) &&
              connection_query_row(&server->control, &then, err, DEFINITIONS_SQL, oids) &&
              connection_query_row(&present, &now, err, DEFINITIONS_SQL, oids) &&
              (text_equal(PQgetvalue(then, 0, 0), PQgetvalue(now, 0, 0)) ||
               error_set(err, ERROR_RETRY, "a column or a type was altered while it was read"));

    PQclear(then);
    PQclear(now);
    connection_close(&present);
    return ok;
}
