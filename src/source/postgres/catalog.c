#include "source/postgres/catalog.h"

#include <jansson.h>

#include "base/text.h"
#include "source/postgres/oid.h"
#include "source/postgres/sql.h"

/* Negative with a row filter or a column list, for which Postgres 14 has no columns. */
#define MEMBERSHIP_SQL                                                                          \
    "(select case when to_jsonb(m) ->> 'prqual' is null and to_jsonb(m) ->> 'prattrs' is null"  \
    " then m.oid::int8 else -1 end from pg_publication_rel m join pg_publication p on p.oid = " \
    "m.prpubid"                                                                                 \
    " where m.prrelid = c.oid and p.pubname = '%s')"

/* Lower oids belong to the system. */
#define RELATIONS_SQL                                                                        \
    "select c.oid, n.nspname, c.relname, c.relkind, c.relreplident, c.relpersistence = 'p'," \
    " c.relfilenode, i.inhparent,"                                                           \
    " has_table_privilege(c.oid, 'select') and has_schema_privilege(n.oid, 'usage'),"        \
    " row_security_active(c.oid), " MEMBERSHIP_SQL ", " MEMBERSHIP_SQL ", i.xmin,"           \
    " c.reltoastrelid, c.relnatts"                                                           \
    " from pg_class c join pg_namespace n on n.oid = c.relnamespace"                         \
    " left join pg_inherits i on i.inhrelid = c.oid and c.relispartition"                    \
    " and not i.inhdetachpending"                                                            \
    " where c.relkind in ('r', 'p', 'f', 'v', 'm') and c.relpersistence <> 't'"              \
    " and c.oid >= 16384 and n.nspname <> 'information_schema' order by c.oid"

#define PUBLICATIONS_SQL                                     \
    "select p.xmin, p.pubowner, pg_current_wal_insert_lsn()" \
    " from (values (1, '%s'), (2, '%s')) ours(n, name)"      \
    " left join pg_publication p on p.pubname = ours.name order by n"

#define ATTRIBUTES_SQL                                                                             \
    "select a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod), a.attnum,"                \
    " a.atttypid, a.atttypmod, a.attnotnull, a.attgenerated, a.xmin, d.oid, a.atthasmissing"       \
    " from pg_attribute a left join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)" \
    " where a.attrelid = any(%s) and a.attnum > 0 and not a.attisdropped order by 1, 4"

#define INDEXES_SQL                                                                             \
    "select indrelid, array_to_string((indkey::int2[])[0:indnkeyatts - 1], ' '), indisprimary," \
    " indisreplident from pg_index where indrelid = any(%s) and indisunique and indimmediate"   \
    " and indisvalid and indislive and indpred is null and indexprs is null"                    \
    " order by indrelid, indexrelid"

#define TYPE_PARTS_SQL                                                                   \
    "array(select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0" \
    " and not attisdropped union all select rngsubtype from pg_range"                    \
    " where t.oid in (rngtypid, rngmultitypid))"

/* An xmin of long ago has wrapped around, and could seem to be of any time. */
#define IS_RECENT_SQL "age(xmin) between 0 and 1 << 30"

/* With the built-in types, which the log may name for a column that is gone. */
#define TYPES_SQL                                                                                \
    "with recursive used(oid) as (select atttypid from pg_attribute where attrelid = any(%s)"    \
    " and attnum > 0 union select oid from pg_type where oid < 10000 and typtype = 'b'"          \
    " union select unnest(array[t.typbasetype, t.typelem] || " TYPE_PARTS_SQL ")"                \
    " from used join pg_type t using (oid))"                                                     \
    " select t.oid, t.typname, t.typbasetype, t.typtypmod,"                                      \
    " case when t.typoutput = 'array_out'::regproc then t.typelem end, t.typdelim, t.typrelid,"  \
    " array_to_string(" TYPE_PARTS_SQL ", ' '),"                                                 \
    " concat((select string_agg(hashtext(e.xmin::text || e.enumlabel || e.oid)::text, ' '"       \
    "   order by e.oid) from pg_enum e where e.enumtypid = t.oid),"                              \
    "  (select string_agg(attnum || ':' || atttypid, ',' order by attnum) from pg_attribute"     \
    "   where attrelid = t.typrelid and attnum > 0),"                                            \
    "  case when t.oid = 'money'::regtype then hashtext(current_setting('lc_monetary')) end),"   \
    " (select nspname from pg_namespace where oid = t.typnamespace), t.typcategory,"             \
    " (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = t.oid)," \
    " (select xmin from (select xmin from pg_enum where enumtypid = t.oid union all select xmin" \
    "  from pg_attribute where attrelid = t.typrelid and attnum > 0) written"                    \
    "  where " IS_RECENT_SQL " order by age(xmin) limit 1),"                                     \
    " (select string_agg(case when " IS_RECENT_SQL " then xmin::text else '0' end, ' '"          \
    "  order by enumsortorder) from pg_enum where enumtypid = t.oid)"                            \
    " from used join pg_type t using (oid) order by 1"

/* A catalog row gets a new xmin whenever it changes. */
#define VERSIONS_OF(key, from) \
    "(select sum(hashtextextended(xmin::text, " key "::int8)) from " from ")"

static Numbers parse_numbers(Arena *arena, const char *text)
{
    uint32_t *items = ARENA_ARRAY(arena, uint32_t, strlen(text) / 2 + 1);
    size_t count = 0;

    for (;;) {
        char *end;
        unsigned long number = strtoul(text, &end, 10);

        if (end == text)
            return (Numbers){items, count};
        items[count++] = (uint32_t)number;
        text = end;
    }
}

static Relation read_relation(Arena *arena, Server *server, const PGresult *result, int row)
{
    const char *space = PQgetvalue(result, row, 1);
    const char *name = PQgetvalue(result, row, 2);
    Relation relation = {
        .oid = result_oid(result, row, 0),
        .space = server_to_utf8(server, arena, space),
        .name = server_to_utf8(server, arena, name),
        .sql_name =
            arena_printf(arena, "%s.%s", sql_identifier(arena, space), sql_identifier(arena, name)),
        .kind = PQgetvalue(result, row, 3)[0],
        .identity = PQgetvalue(result, row, 4)[0],
        .is_logged = result_bool(result, row, 5),
        .storage = result_oid(result, row, 6),
        .toast = result_oid(result, row, 13),
        .highest = result_oid(result, row, 14),
        .parent_oid = result_oid(result, row, 7),
        .attachment = result_oid(result, row, 12),
        .may_select = result_bool(result, row, 8),
        .hides_rows = result_bool(result, row, 9),
    };

    for (int which = 0; which < PUBLICATION_COUNT; which++) {
        int64_t membership = result_number(result, row, 10 + which);

        relation.memberships[which] = (uint32_t)MAX_OF(membership, 0);
        relation.is_narrowed[which] = membership < 0;
    }
    relation.label = arena_printf(arena, "%s.%s", relation.space, relation.name);
    return relation;
}

static void link_partitions(Catalog *catalog)
{
    for (size_t i = catalog->relation_count; i-- > 0;) {
        Relation *relation = &catalog->relations[i];

        relation->parent = catalog_relation(catalog, relation->parent_oid);
        if (relation->parent != NULL) {
            relation->next_sibling = relation->parent->first_child;
            relation->parent->first_child = relation;
        }
    }
}

static bool read_publications(Catalog *catalog, Server *server, Error *err)
{
    PGresult *result;

    if (!connection_query(&server->control, &result, err, PUBLICATIONS_SQL,
                          server->publications[PUBLICATION_CHANGES],
                          server->publications[PUBLICATION_INSERTS]))
        return false;
    for (int which = 0; which < PUBLICATION_COUNT; which++) {
        catalog->publications[which].version = result_oid(result, which, 0);
        catalog->publications[which].owner = result_oid(result, which, 1);
    }
    catalog->read_at = result_lsn(result, 2);
    PQclear(result);
    return true;
}

bool catalog_read_relations(Catalog *catalog, Server *server, Error *err)
{
    PGresult *result;

    if (!read_publications(catalog, server, err) ||
        !connection_query(&server->control, &result, err, RELATIONS_SQL,
                          server->publications[PUBLICATION_CHANGES],
                          server->publications[PUBLICATION_INSERTS]))
        return error_wrap(err, "listing the tables");
    catalog->relation_count = (size_t)PQntuples(result);
    catalog->relations = ARENA_ARRAY(&catalog->arena, Relation, catalog->relation_count);
    for (int row = 0; row < PQntuples(result); row++)
        catalog->relations[row] = read_relation(&catalog->arena, server, result, row);
    PQclear(result);
    link_partitions(catalog);
    return true;
}

/* The relation that a row of details is about. We asked only for those that we have. */
static Relation *owner_of(const Catalog *catalog, const PGresult *result, int row)
{
    Relation *relation = catalog_relation(catalog, result_oid(result, row, 0));

    CHECK(relation != NULL);
    return relation;
}

static void take_attributes(Catalog *catalog, Server *server, const PGresult *result)
{
    Arena *arena = &catalog->arena;
    Attribute *attributes = ARENA_ARRAY(arena, Attribute, (size_t)PQntuples(result));

    for (int row = 0; row < PQntuples(result); row++) {
        Relation *relation = owner_of(catalog, result, row);
        char generated = PQgetvalue(result, row, 7)[0];

        if (relation->attribute_count++ == 0)
            relation->attributes = &attributes[row];
        attributes[row] = (Attribute){
            .server_name = arena_text(arena, PQgetvalue(result, row, 1)),
            .name = server_to_utf8(server, arena, PQgetvalue(result, row, 1)),
            .type_name = server_to_utf8(server, arena, PQgetvalue(result, row, 2)),
            .number = result_oid(result, row, 3),
            .type_oid = result_oid(result, row, 4),
            .type_modifier = (int32_t)result_number(result, row, 5),
            .not_null = result_bool(result, row, 6),
            .is_published = generated == '\0' || (generated == 's' && server->publishes_generated),
            .is_generated = generated != '\0',
            .is_virtual = generated == 'v',
            .has_missing = result_bool(result, row, 10),
            .version = result_oid(result, row, 8),
            .default_oid = result_oid(result, row, 9),
        };
    }
}

static void take_indexes(Catalog *catalog, const PGresult *result)
{
    UniqueIndex *indexes = ARENA_ARRAY(&catalog->arena, UniqueIndex, (size_t)PQntuples(result));

    for (int row = 0; row < PQntuples(result); row++) {
        Relation *relation = owner_of(catalog, result, row);

        if (relation->index_count++ == 0)
            relation->indexes = &indexes[row];
        indexes[row] = (UniqueIndex){
            .columns = parse_numbers(&catalog->arena, PQgetvalue(result, row, 1)),
            .is_primary = result_bool(result, row, 2),
            .is_identity = result_bool(result, row, 3),
        };
    }
}

/* `text` is a JSON array, or empty. */
static TextList parse_labels(Arena *arena, const char *text)
{
    json_t *json = json_loads(text, 0, NULL);
    const char **labels = ARENA_ARRAY(arena, const char *, json_array_size(json));
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(json); i++)
        if (json_is_string(json_array_get(json, i)))
            labels[count++] = arena_text(arena, json_string_value(json_array_get(json, i)));
    json_decref(json);
    return (TextList){labels, count};
}

static void take_types(Catalog *catalog, Server *server, const PGresult *result)
{
    Arena *arena = &catalog->arena;

    catalog->type_count = (size_t)PQntuples(result);
    catalog->types = ARENA_ARRAY(arena, CatalogType, catalog->type_count);
    for (int row = 0; row < PQntuples(result); row++) {
        catalog->types[row] = (CatalogType){
            .oid = result_oid(result, row, 0),
            .name = server_to_utf8(server, arena, PQgetvalue(result, row, 1)),
            .space = server_to_utf8(server, arena, PQgetvalue(result, row, 9)),
            .category = PQgetvalue(result, row, 10)[0],
            .labels =
                parse_labels(arena, server_to_utf8(server, arena, PQgetvalue(result, row, 11))),
            .base_oid = result_oid(result, row, 2),
            .base_modifier = (int32_t)result_number(result, row, 3),
            .element_oid = result_oid(result, row, 4),
            .delimiter = PQgetvalue(result, row, 5)[0],
            .relation_oid = result_oid(result, row, 6),
            .parts = parse_numbers(arena, PQgetvalue(result, row, 7)),
            .definition = arena_text(arena, PQgetvalue(result, row, 8)),
            .defined_by = result_oid(result, row, 12),
            .label_versions = parse_numbers(arena, PQgetvalue(result, row, 13)),
        };
    }
}

/* The wanted relations, and those behind the composite types that have been read. */
static const char *wanted_oids(Catalog *catalog)
{
    LIST(uint32_t) oids = {0};

    for (size_t i = 0; i < catalog->relation_count; i++)
        if (catalog->relations[i].wanted)
            LIST_PUSH(&oids, catalog->relations[i].oid);
    for (size_t i = 0; i < catalog->type_count; i++)
        if (catalog->types[i].relation_oid != 0)
            LIST_PUSH(&oids, catalog->types[i].relation_oid);
    const char *expression = sql_oids(&catalog->arena, oids.items, oids.count);
    free(oids.items);
    return expression;
}

bool catalog_read_details(Catalog *catalog, Server *server, Error *err)
{
    const char *oids = wanted_oids(catalog);
    PGresult *attributes = NULL;
    PGresult *indexes = NULL;
    PGresult *types = NULL;
    bool ok = connection_query(&server->control, &attributes, err, ATTRIBUTES_SQL, oids) &&
              connection_query(&server->control, &indexes, err, INDEXES_SQL, oids) &&
              connection_query(&server->control, &types, err, TYPES_SQL, oids);

    if (ok) {
        take_attributes(catalog, server, attributes);
        take_indexes(catalog, indexes);
        take_types(catalog, server, types);
    }
    PQclear(attributes);
    PQclear(indexes);
    PQclear(types);
    return ok || error_wrap(err, "reading the tables' definitions");
}

void catalog_free(Catalog *catalog)
{
    arena_free(&catalog->arena);
    *catalog = (Catalog){0};
}

const char *catalog_digest_query(Catalog *catalog)
{
    // clang-format off
    return arena_printf(&catalog->arena,
        "with w(id) as (select unnest(%s)) select concat_ws(' ', "
        VERSIONS_OF("oid", "pg_class where oid in (table w)"
                           " or relkind in ('r', 'p') and relpersistence <> 't' and oid >= 16384") ", "
        VERSIONS_OF("attnum", "pg_attribute where attrelid in (table w) and attnum > 0") ", "
        VERSIONS_OF("indexrelid", "pg_index where indrelid in (table w)") ", "
        VERSIONS_OF("inhrelid", "pg_inherits") ", "
        VERSIONS_OF("oid", "pg_publication_rel where prrelid in (table w) or prpubid = %u") ", "
        VERSIONS_OF("oid", "pg_publication") ", "
        VERSIONS_OF("oid", "pg_namespace") ", "
        VERSIONS_OF("oid", "pg_type where typtype in ('d', 'e')") ", "
        VERSIONS_OF("oid", "pg_enum") "%s)",
        wanted_oids(catalog), catalog->given.oid,
        catalog->given.may_have_schemas ? ", " VERSIONS_OF("oid", "pg_publication_namespace") : "");
    // clang-format on
}

Relation *catalog_relation(const Catalog *catalog, uint32_t oid)
{
    return oid_find(oid, catalog->relations, catalog->relation_count, sizeof(Relation));
}

const CatalogType *catalog_type(const Catalog *catalog, uint32_t oid)
{
    return oid_find(oid, catalog->types, catalog->type_count, sizeof(CatalogType));
}

bool catalog_matches(const Catalog *catalog, const char *pattern)
{
    for (size_t i = 0; i < catalog->relation_count; i++)
        if (text_matches(pattern, catalog->relations[i].label))
            return true;
    return false;
}

static const CatalogType *through_domains(const Catalog *catalog, uint32_t oid, int32_t *modifier)
{
    const CatalogType *type = catalog_type(catalog, oid);

    if (type == NULL || type->base_oid == 0)
        return type;
    if (*modifier == -1)
        *modifier = type->base_modifier;
    return through_domains(catalog, type->base_oid, modifier);
}

bool catalog_resolve_type(const Catalog *catalog, uint32_t oid, int32_t modifier, PgType *out)
{
    const CatalogType *type = through_domains(catalog, oid, &modifier);
    bool is_array = type != NULL && type->element_oid != 0;

    if (is_array)
        type = through_domains(catalog, type->element_oid, &modifier);
    if (type != NULL)
        *out = (PgType){type->oid, modifier, is_array, type->delimiter};
    return type != NULL;
}
