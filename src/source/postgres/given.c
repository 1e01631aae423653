#include "source/postgres/given.h"

#include <xxhash.h>

#include "source/postgres/sql.h"

enum {
    VERSION_WITH_SCHEMAS = 150000 /* and with row filters and column lists */
};

#define PUBLICATION_SQL                                                                       \
    "select oid, xmin, puballtables, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 'n',"         \
    " concat_ws(', ', case when not pubinsert then 'insert' end,"                             \
    "  case when not pubupdate then 'update' end, case when not pubdelete then 'delete' end," \
    "  case when not pubtruncate then 'truncate' end) from pg_publication p where pubname = %s"

/* Each row is a route: the relation, its text, and whether it is an entry, filtered or narrowed. */
#define ENTRIES_SQL "select prrelid, oid::text, true, %s from pg_publication_rel where prpubid = %u"

/* A move to another schema and back writes the table's row in pg_depend. */
#define SCHEMAS_SQL                                                                  \
    " union all select c.oid, concat(s.oid, ' ', d.xmin), false, false, false"       \
    " from pg_publication_namespace s join pg_class c on c.relnamespace = s.pnnspid" \
    " left join pg_depend d on (d.classid, d.objid, d.refclassid)"                   \
    "  = ('pg_class'::regclass, c.oid, 'pg_namespace'::regclass)"                    \
    " where s.pnpubid = %u and c.relkind in ('r', 'p')"

/* Never 0. */
static uint32_t mix(uint32_t digest, const void *data, size_t size)
{
    return (uint32_t)XXH3_64bits_withSeed(data, size, digest) | 1;
}

static bool take_publication(Catalog *catalog, const PGresult *result, Error *err)
{
    GivenPublication *given = &catalog->given;

    if (PQntuples(result) == 0) {
        error_set(err, ERROR_USAGE, "the database has no publication %s", given->sql_name);
        return error_hint(err,
                          "correct --publication, in which letter case counts; or have a DBA run "
                          "CREATE PUBLICATION %s FOR TABLE with the tables to mirror",
                          given->sql_name);
    }
    given->oid = result_oid(result, 0, 0);
    given->has_all_tables = result_bool(result, 0, 2);
    given->is_via_root = result_bool(result, 0, 3);
    given->hides_generated = result_bool(result, 0, 4);
    /* With no owner to explain a new version, each counts as a change of its options. */
    for (int which = 0; which < PUBLICATION_COUNT; which++) {
        catalog->publications[which].version = result_oid(result, 0, 1);
        catalog->publications[which].owner = 0;
    }
    if (PQgetlength(result, 0, 5) == 0)
        return true;
    error_set(err, ERROR_USAGE,
              "the publication %s does not publish %s, so the lake would miss those changes",
              given->sql_name, PQgetvalue(result, 0, 5));
    return error_hint(
        err, "run: ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate')",
        given->sql_name);
}

static bool read_publication(Catalog *catalog, Server *server, Error *err)
{
    PGresult *result;

    if (!connection_query(&server->control, &result, err, PUBLICATION_SQL,
                          sql_literal(&catalog->arena, server->given)))
        return error_wrap(err, "reading the publication %s", catalog->given.sql_name);
    bool ok = take_publication(catalog, result, err);

    PQclear(result);
    return ok;
}

/* Fills in a digest of each relation's own route. */
static bool read_routes(Catalog *catalog, Server *server, uint32_t *routes, Error *err)
{
    const GivenPublication *given = &catalog->given;
    PGresult *result;

    if (!connection_query(
            &server->control, &result, err, ENTRIES_SQL "%s order by 1, 3 desc",
            given->may_have_schemas ? "prqual is not null, prattrs is not null" : "false, false",
            given->oid,
            given->may_have_schemas ? arena_printf(&catalog->arena, SCHEMAS_SQL, given->oid) : ""))
        return error_wrap(err, "reading the publication %s", given->sql_name);
    for (int row = 0; row < PQntuples(result); row++) {
        Relation *relation = catalog_relation(catalog, result_oid(result, row, 0));

        /* A temporary table is not among them, and an entry makes other routes needless. */
        if (relation == NULL || relation->is_listed)
            continue;
        routes[relation - catalog->relations] =
            mix(0, PQgetvalue(result, row, 1), (size_t)PQgetlength(result, row, 1));
        relation->is_listed = result_bool(result, row, 2);
        relation->has_row_filter = result_bool(result, row, 3);
        relation->has_column_list = result_bool(result, row, 4);
    }
    PQclear(result);
    return true;
}

/* An ancestor's routes hold only since the relation was attached to it. */
static uint32_t membership_of(const Catalog *catalog, const Relation *relation,
                              const uint32_t *routes)
{
    uint32_t own = routes[relation - catalog->relations];

    if (catalog->given.has_all_tables)
        return catalog->given.oid;
    uint32_t inherited = relation->parent ? membership_of(catalog, relation->parent, routes) : 0;

    if (inherited == 0 || relation->is_listed)
        return own;
    return mix(own, (uint32_t[]){inherited, relation->attachment}, 2 * sizeof(uint32_t));
}

bool given_read(Catalog *catalog, Server *server, Error *err)
{
    uint32_t *routes = ARENA_ARRAY(&catalog->arena, uint32_t, catalog->relation_count);

    catalog->given = (GivenPublication){
        .sql_name = sql_identifier(&catalog->arena, server->given),
        .may_have_schemas = connection_version(&server->control) >= VERSION_WITH_SCHEMAS,
    };
    if (!read_publication(catalog, server, err) || !read_routes(catalog, server, routes, err))
        return false;
    for (size_t i = 0; i < catalog->relation_count; i++) {
        Relation *relation = &catalog->relations[i];
        uint32_t membership = membership_of(catalog, relation, routes);

        for (int which = 0; which < PUBLICATION_COUNT; which++)
            relation->memberships[which] = membership;
    }
    return true;
}

bool given_publishes_any(const Relation *relation)
{
    bool is_published = relation->memberships[PUBLICATION_CHANGES] != 0;

    for (const Relation *child = relation->first_child; child != NULL; child = child->next_sibling)
        is_published = is_published || given_publishes_any(child);
    return is_published;
}

static const Attribute *find_generated(const Relation *leaf)
{
    for (size_t i = 0; i < leaf->attribute_count; i++)
        if (leaf->attributes[i].is_generated && leaf->attributes[i].is_published)
            return &leaf->attributes[i];
    return NULL;
}

static bool check_options(const GivenPublication *given, const Relation *leaf, Error *err)
{
    const Attribute *generated = given->hides_generated ? find_generated(leaf) : NULL;

    if (given->is_via_root && leaf->parent != NULL) {
        error_set(err, ERROR_USAGE,
                  "the publication %s has publish_via_partition_root, which hides what is done to "
                  "a single partition",
                  given->sql_name);
        return error_hint(err, "run: ALTER PUBLICATION %s SET (publish_via_partition_root = false)",
                          given->sql_name);
    }
    if (generated == NULL)
        return true;
    error_set(err, ERROR_USAGE, "the publication %s leaves out its generated column \"%s\"",
              given->sql_name, generated->name);
    return error_hint(err, "run: ALTER PUBLICATION %s SET (publish_generated_columns = stored)",
                      given->sql_name);
}

bool given_check_leaf(const Catalog *catalog, const Relation *leaf, Error *err)
{
    const char *name = catalog->given.sql_name;

    if (leaf->memberships[PUBLICATION_CHANGES] == 0) {
        error_set(err, ERROR_USAGE, "%s is not in the publication %s", leaf->label, name);
        return error_hint(err, "run: ALTER PUBLICATION %s ADD TABLE ONLY %s", name, leaf->sql_name);
    }
    if (!leaf->has_row_filter && !leaf->has_column_list)
        return check_options(&catalog->given, leaf, err);
    error_set(err, ERROR_USAGE, "the publication %s has a %s for %s, so the log lacks some of it",
              name, leaf->has_row_filter ? "row filter" : "column list", leaf->label);
    return error_hint(err,
                      "run: ALTER PUBLICATION %s DROP TABLE ONLY %s; ALTER PUBLICATION %s ADD "
                      "TABLE ONLY %s",
                      name, leaf->sql_name, name, leaf->sql_name);
}

bool given_check_same(const Catalog *catalog, uint32_t oid, Error *err)
{
    if (oid == catalog->given.oid)
        return true;
    error_set(err, ERROR_GAP,
              "the publication is not the one that the lake has followed, which leaves a gap in "
              "the changes: it was made again, or --publication has changed");
    return error_hint(err, CURE_LOG_GAP);
}
