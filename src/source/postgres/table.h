/* A version of one mirrored table: what the catalog said of its columns, its key and its leaves. It
 * stands on its own, so that it can be stored with the lake's table and compared later. */
#ifndef WALBERG_SOURCE_POSTGRES_TABLE_H
#define WALBERG_SOURCE_POSTGRES_TABLE_H

#include "lake/source_columns.h"
#include "source/postgres/server.h"
#include "source/postgres/value.h"

typedef struct {
    uint64_t hash;
    uint32_t version; /* the transaction that last wrote it; 0 if unknown or long ago */
} PgLabel;

/* Its field has the name, and as its origin the root's attnum, which is its "number". */
typedef struct {
    SourceColumn note;
    const char *type_name;
    uint32_t type_oid;
    int32_t type_modifier;
    /* What decides how its values print, as words. While none goes, old values print as before. */
    const char *definition;
    uint32_t version;     /* the transaction that last wrote its catalog row; 0 if unknown */
    uint32_t default_oid; /* 0 if it has no default */
    const char *alias;    /* the name that table-options know it by, or NULL */
    ValueDecoder decoder;
    const PgLabel *labels; /* by hash; NULL unless it holds an enum's labels */

    /* These are not stored. */
    const char *server_name;        /* in the server's encoding */
    uint32_t defined_by;            /* the last transaction to change `definition`; 0 for none */
    const uint32_t *label_versions; /* for those of its note; may be NULL */
    bool is_generated;              /* in some leaf */
    bool has_missing;               /* rows that are older than the column show a value in it */
    bool wants_override; /* a number that is kept as a string, and the user has not said so */
} PgColumn;

/* Where rows are: the table itself, unless that is partitioned. */
typedef struct {
    uint32_t oid;
    uint32_t attachment; /* changes if it, or a table between it and the root, is attached anew */
    uint32_t storage;
    uint32_t toast;
    uint32_t membership; /* changes with each spell in the publication; 0 while it is out */
    uint64_t activity;   /* without an identity: the reading from before it was copied */

    /* These are not stored. */
    bool is_missing;       /* the lake has yet to get its rows */
    bool may_go_unlogged;  /* without leaving the publication */
    const uint16_t *order; /* the table's columns in its own order; NULL if that is the same */
} PgLeaf;

typedef struct {
    SourceTable base;
    uint32_t oid;
    uint32_t highest; /* number that a column has had */
    PgColumn *columns;
    /* The numbers, rising, of generated columns that the log leaves out. It has such a column after
     * a DROP EXPRESSION. A version in between lists all that may be one. */
    const uint32_t *hidden;
    size_t hidden_count;
    PgLeaf *leaves; /* by oid */
    size_t leaf_count;
    bool is_shuffled; /* some leaf has its columns in another order */
    bool is_unproven; /* it has rows that were placed with no catalog to go by */
    TextList lapsed;  /* names in `types` whose columns were dropped */
    Publication publication;
    uint32_t publication_version;
    uint32_t publication_owner;
    uint32_t given_oid;   /* of a DBA's publication; 0 for our own */
    const Error *refusal; /* why it cannot be mirrored, or NULL */

    /* Set by pg_table_finish. */
    bool has_key;
    bool has_labels;
} PgTable;

/* A table is filled in, finished, and only then shared. */
PgTable *pg_table_create(uint32_t oid, const char *space, const char *name);
void pg_table_finish(PgTable *table);

/* An unfinished table like `table`, with its own fields, columns and leaves. It may borrow from
 * `other` too, which may be NULL. */
PgTable *pg_table_derive(const PgTable *table, const PgTable *other);

/* These take NULL. */
void pg_table_release(const PgTable *table);
void pg_table_replace(const PgTable **holder, const PgTable *table);

static inline size_t pg_table_width(const PgTable *table)
{
    return table->base.schema.count;
}

static inline uint32_t pg_table_number(const PgTable *table, size_t column)
{
    return table->base.schema.fields[column].origin;
}

/* The index of the column with that number, or the table's width. */
size_t pg_table_find(const PgTable *table, uint32_t number);

bool pg_table_hides(const PgTable *table, uint32_t number);

/* For an unfinished table, and a number above those that it hides. */
void pg_table_hide(PgTable *table, uint32_t number);

/* NULL if it has none. */
const PgLeaf *pg_table_leaf(const PgTable *table, uint32_t oid);

bool pg_table_is_published(const PgTable *table);

/* NULL if it has none. */
const PgLabel *pg_column_label(const PgColumn *column, Slice text);

#endif
