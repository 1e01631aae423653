#ifndef WALBERG_ROW_SCHEMA_H
#define WALBERG_ROW_SCHEMA_H

#include "base/arena.h"
#include "row/type.h"

#define ELEMENT_NAME "element"

/* A column, or a member of a struct. */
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
typedef struct Schema {
    Field *fields;
    size_t count;
} Schema;

/* The elements of a list as a field of their own, which borrows from the list. */
Field field_element(const Field *list);

/* The reverse: sets the type and the element id of `list`, which then borrows from `element`. */
void field_make_list(Field *list, const Field *element, Arena *arena);

/* Gives `field` the ids of `earlier`, whose type promotes to its own. New members get none. It
 * writes to the members, so they must be the caller's own, as after schema_copy. */
void field_carry_ids(Field *field, const Field *earlier);

/* With the names and members at every depth. */
Schema schema_copy(const Schema *schema, Arena *arena);
bool schema_has_key(const Schema *schema);
size_t schema_leaf_count(const Schema *schema);

/* NULL if there is none of that name. */
Field *schema_find(const Schema *schema, const char *name);

/* The same, quickly if it stands at `guess` or soon after. */
Field *schema_find_near(const Schema *schema, const char *name, size_t guess);

/* NULL if there is none with that id. Members are not searched. */
Field *schema_find_id(const Schema *schema, int32_t id);

/* Whether every field, element and member has one. */
bool schema_has_ids(const Schema *schema);

/* Of the fields, their elements and members; 0 if none has one. */
int32_t schema_highest_id(const Schema *schema);

/* Gives ids to the fields that have none, and then to what is within each, as Iceberg's catalogs
 * do. It counts on from `last_id` or the schema's highest, and returns the last id in use. They
 * stop rising at INT32_MAX. It writes to the members, as field_carry_ids does. */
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
