/* What Postgres's catalog says of the relations. Reading it takes no lock on any of them. */
#ifndef WALBERG_SOURCE_POSTGRES_CATALOG_H
#define WALBERG_SOURCE_POSTGRES_CATALOG_H

#include "source/lsn.h"
#include "source/postgres/server.h"
#include "source/postgres/value.h"

/* Numbers as the catalog prints them in a vector: separated by spaces. */
typedef struct {
    const uint32_t *items;
    size_t count;
} Numbers;

typedef struct {
    const char *server_name; /* in the server's encoding */
    const char *name;
    const char *type_name;
    uint32_t number;
    uint32_t type_oid;
    int32_t type_modifier;
    bool not_null;
    bool is_published; /* false for a generated column that the server does not send */
    bool is_generated;
    bool is_virtual;
    bool has_missing;     /* rows that are older than the column show a value in it */
    uint32_t version;     /* the transaction that last wrote its catalog row */
    uint32_t default_oid; /* 0 if it has no default */
} Attribute;

/* A unique index over plain columns that holds for all rows at all times. */
typedef struct {
    Numbers columns;
    bool is_primary;
    bool is_identity; /* named by REPLICA IDENTITY USING INDEX */
} UniqueIndex;

typedef struct Relation {
    uint32_t oid;
    const char *space;
    const char *name;
    const char *label;
    const char *sql_name; /* quoted, in the server's encoding */
    char kind;            /* as in pg_class */
    char identity;
    bool is_logged;
    uint32_t storage;
    uint32_t toast;      /* the oid of its TOAST table, or 0 */
    uint32_t highest;    /* number that a column has had */
    uint32_t parent_oid; /* of a partition */
    uint32_t attachment; /* the transaction that attached it */
    struct Relation *parent;
    struct Relation *first_child;
    struct Relation *next_sibling;
    bool may_select;
    bool hides_rows;
    /* Its row in pg_publication_rel, or 0; or see given.h. */
    uint32_t memberships[PUBLICATION_COUNT];
    /* That has a row filter or a column list, and so is no membership. */
    bool is_narrowed[PUBLICATION_COUNT];

    /* Of its own entry in a given publication. */
    bool is_listed;
    bool has_row_filter;
    bool has_column_list;

    /* What a plan has made of it. */
    bool is_left_out;
    bool is_split;

    /* Only after catalog_read_details, for those that are `wanted`. */
    bool wanted;
    Attribute *attributes;
    size_t attribute_count;
    UniqueIndex *indexes;
    size_t index_count;
} Relation;

typedef struct {
    uint32_t oid;
    const char *space;
    const char *name;
    char category;
    TextList labels;        /* of an enum, in their order */
    Numbers label_versions; /* the transaction that last wrote each; 0 if it was long ago */
    uint32_t base_oid;      /* of a domain */
    int32_t base_modifier;
    uint32_t element_oid; /* of an array */
    char delimiter;
    uint32_t relation_oid; /* of a composite type */
    Numbers parts;         /* the types that a composite or range type is made of */
    /* What decides how its values print, as words. While none goes, old values print as before. */
    const char *definition;
    uint32_t defined_by; /* the same for the last of its labels or attributes */
} CatalogType;

/* Zeroed where we use our own. */
typedef struct {
    uint32_t oid;
    const char *sql_name;
    bool has_all_tables;
    bool may_have_schemas; /* the server knows FOR TABLES IN SCHEMA */
    bool is_via_root;
    bool hides_generated;
} GivenPublication;

/* Zeroed is empty. Both arrays are in the order of their oids. */
typedef struct {
    Arena arena;
    Relation *relations;
    size_t relation_count;
    CatalogType *types;
    size_t type_count;
    struct {
        uint32_t version; /* the transaction that last changed its options or its owner */
        uint32_t owner;
    } publications[PUBLICATION_COUNT];
    GivenPublication given;
    Lsn read_at; /* all that it shows has committed before this */
} Catalog;

/* Call both in one REPEATABLE READ transaction. The first lists all of the users' relations. */
MUST_CHECK bool catalog_read_relations(Catalog *catalog, Server *server, Error *err);
MUST_CHECK bool catalog_read_details(Catalog *catalog, Server *server, Error *err);

void catalog_free(Catalog *catalog);

/* A query, cheap enough to poll, whose one value changes whenever the catalog may have. */
const char *catalog_digest_query(Catalog *catalog);

/* NULL if there is none. */
Relation *catalog_relation(const Catalog *catalog, uint32_t oid);
const CatalogType *catalog_type(const Catalog *catalog, uint32_t oid);
const Attribute *relation_attribute(const Relation *relation, uint32_t number);

/* Whether the pattern matches any relation. */
bool catalog_matches(const Catalog *catalog, const char *pattern);

/* Sees a type through its domains. Returns false for one that it has not read. */
MUST_CHECK bool catalog_resolve_type(const Catalog *catalog, uint32_t oid, int32_t modifier,
                                     PgType *out);

/* Why the log says nothing of this relation, as in "a view"; or NULL if it does. */
const char *relation_why_unlogged(const Relation *relation);

/* The index whose columns the log gives for an updated or deleted row, or NULL. */
const UniqueIndex *relation_identity_index(const Relation *relation);

/* Whether its updates and deletes can be published, in full and without being refused. */
bool relation_has_identity(const Relation *relation);

#endif
