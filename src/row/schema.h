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

/* NULL if there is none with that id. */
Field *schema_find_id(const Schema *schema, int32_t id);

/* Of the fields and their elements; 0 if none has one. */
int32_t schema_highest_id(const Schema *schema);

/* Gives ids to the fields that have none, and then to the elements of lists, counting on from
 * `last_id` or the schema's highest. Returns the last id in use. They stop rising at INT32_MAX. */
int32_t schema_assign_ids(Schema *schema, int32_t last_id);

/* Whether they are the same in all but the fields' origins. */
bool schema_equal(const Schema *a, const Schema *b);

/* Whether rows of `before` are rows of `after` too, when columns are matched by id: the key is the
 * same, types are promoted at most, and whatever is new or was optional is optional. */
bool schema_evolves(const Schema *before, const Schema *after);

/* Whether the two have the same names, types and keys in the same order. Ids are not compared.
 * If not, `err` says what differs first, as a change from `before` to `after`. */
MUST_CHECK bool schema_match(const Schema *before, const Schema *after, Error *err);

#endif
