/* The types of the lake's columns. */
#ifndef WALBERG_ROW_TYPE_H
#define WALBERG_ROW_TYPE_H

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;

/* With how a Column holds a value of each. */
typedef enum {
    TYPE_BOOLEAN,     /* one byte, 0 or 1 */
    TYPE_INT,         /* int32_t */
    TYPE_LONG,        /* int64_t */
    TYPE_FLOAT,       /* float */
    TYPE_DOUBLE,      /* double */
    TYPE_DECIMAL,     /* unscaled: int32_t up to 9 digits, int64_t up to 18, else Int128 */
    TYPE_DATE,        /* int32_t days since 1970 */
    TYPE_TIME,        /* int64_t microseconds since midnight */
    TYPE_TIMESTAMP,   /* int64_t microseconds since 1970 */
    TYPE_TIMESTAMPTZ, /* the same, in UTC */
    TYPE_UUID,        /* 16 bytes in the order of its text */
    TYPE_STRING,      /* valid UTF-8 */
    TYPE_BINARY,      /* any bytes */
    TYPE_STRUCT,      /* a Column for each member */
    TYPE_LIST,        /* only as the kind of a list's elements */
} TypeKind;

enum {
    DECIMAL_PRECISION_MAX = 38,
    TYPE_TEXT_SIZE = 96,
    TYPE_DEPTH_MAX = 16, /* of lists and structs within each other */
};

/* A list's elements are of `kind`, and may be NULL.
 *
 * A struct has at least one member. Members are optional, and differ in name. A type borrows them
 * as a Field borrows its name: schema_copy, type_copy and column_init make their own. */
typedef struct {
    TypeKind kind;
    uint8_t precision; /* of a decimal; otherwise 0 */
    uint8_t scale;
    bool is_list;
    struct Schema *members; /* of TYPE_STRUCT; for TYPE_LIST, what type_element and field_element
                               read; otherwise NULL */
} Type;

/* The result borrows what `element` borrows. */
Type type_list_of(Type element, Arena *arena);

/* The result borrows `members`. */
static inline Type type_struct_of(struct Schema *members)
{
    return (Type){.kind = TYPE_STRUCT, .members = members};
}

/* Any type but a list is returned as it is. */
Type type_element(Type list);

Type type_copy(Type type, Arena *arena);

static inline bool type_is_primitive(Type type)
{
    return !type.is_list && type.members == NULL;
}

static inline bool type_is_struct(Type type)
{
    return !type.is_list && type.kind == TYPE_STRUCT;
}

/* Whether it is more than a primitive or a list of primitives. */
static inline bool type_is_nested(Type type)
{
    return type.members != NULL;
}

static inline bool type_kind_is_real(TypeKind kind)
{
    return kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
}

/* The bytes that one value takes, or 0 where that varies: strings, binaries, lists and structs. */
size_t type_width(Type type);

/* 0 for a primitive, and one more for each list or struct around it. */
size_t type_depth(Type type);

/* The primitives in it, each of which is a column in a file. */
size_t type_leaf_count(Type type);

/* Members count with their names and order, but not their ids. */
bool type_equal(Type a, Type b);

/* Whether they are equal, or Iceberg lets values stored as `from` be read as `to`: int as long,
 * float as double, a decimal with more digits at the same scale, a struct with more members or
 * with its members in another order, and so within lists and structs. Members go by name. */
bool type_promotes(Type from, Type to);

/* Iceberg's names, such as long and decimal(9,2), and list<long> and struct<a: long, "b c": date>.
 */
const char *type_text(Type type, Arena *arena);

/* The same for messages: the text of a nested type may be cut short. Returns `out`. */
const char *type_format(Type type, char out[TYPE_TEXT_SIZE]);

/* The reverse, in any letter case and with spaces between the parts. Fails with ERROR_USAGE. */
MUST_CHECK bool type_parse_nested(const char *text, Arena *arena, Type *out, Error *err);

/* The same for a primitive or a list of primitives. */
MUST_CHECK bool type_parse(const char *text, Type *out, Error *err);

#endif
