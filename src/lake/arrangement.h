/* How a table's rows lie in its files. Columns are named by field id. */
#ifndef WALBERG_LAKE_ARRANGEMENT_H
#define WALBERG_LAKE_ARRANGEMENT_H

#include "row/schema.h"
#include "row/transform.h"

typedef enum {
    DELETES_POSITION,
    DELETES_VECTOR,
    DELETES_EQUALITY,
    DELETES_COPY_ON_WRITE,
    DELETES_NONE, /* the table is only appended to, so its rows are never looked for */
} DeleteKind;

typedef struct {
    int32_t field_id;
    Transform transform;
    bool descends; /* these two are false in a partitioning */
    bool puts_nulls_last;
} Term;

typedef struct {
    const Term *items;
    size_t count;
} Terms;

enum {
    TERMS_MAX = 16 /* of a partitioning */
};

/* Zeroed is the plainest. With no order, compaction leaves rows in the order they came in. */
typedef struct {
    DeleteKind deletes;
    Terms partitioning;
    Terms order;
} Arrangement;

/* The words of --deletes, and "none". */
const char *delete_kind_name(DeleteKind kind);
MUST_CHECK bool delete_kind_parse(const char *name, DeleteKind *out);

Terms terms_copy(Terms terms, Arena *arena);
bool terms_equal(Terms a, Terms b);

/* The same for equal terms, and 0 only for none. */
uint64_t terms_hash(Terms terms);

/* Whether the schema has each term's field, of a type that its transform fits. */
bool terms_fit(Terms terms, const Schema *schema);

/* Whether each term's field is a part of the key. */
bool terms_follow_key(Terms terms, const Schema *schema);

/* Whether there is a key, and engines agree on which rows an equality delete of it names. */
bool key_suits_equality(const Schema *schema);

Arrangement arrangement_copy(const Arrangement *arrangement, Arena *arena);
bool arrangement_equal(const Arrangement *a, const Arrangement *b);

#endif
