#ifndef WALBERG_ROW_SCHEMA_H
#define WALBERG_ROW_SCHEMA_H

#include "base/arena.h"
#include "row/type.h"

typedef struct {
    const char *name;
    Type type;
    bool required; /* never NULL */
    bool is_key;
    int32_t id;         /* given by the table format; 0 until then */
    int32_t element_id; /* of a list */
    uint32_t origin;    /* the source's number for the column, which a rename keeps; 0 if none */
} Field;

/* The fields marked `is_key` name one row. Where none is marked the rows are a multiset, and a row
 * is named by all its values. */
typedef struct {
    Field *fields;
    size_t count;
} Schema;

Schema schema_copy(const Schema *schema, Arena *arena);
bool schema_has_key(const Schema *schema);

/* NULL if there is none of that name. */
Field *schema_find(const Schema *schema, const char *name);

/* Whether the two have the same names, types and keys in the same order. Ids are not compared.
 * If not, `err` says what differs first, as a change from `before` to `after`. */
MUST_CHECK bool schema_match(const Schema *before, const Schema *after, Error *err);

#endif
