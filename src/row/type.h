/* The types of the lake's columns. */
#ifndef WALBERG_ROW_TYPE_H
#define WALBERG_ROW_TYPE_H

#include <stddef.h>
#include <stdint.h>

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
} TypeKind;

enum {
    DECIMAL_PRECISION_MAX = 38,
    TYPE_TEXT_SIZE = 32,
};

/* A list's elements are of `kind`, and may be NULL. */
typedef struct {
    TypeKind kind;
    uint8_t precision; /* of a decimal; otherwise 0 */
    uint8_t scale;
    bool is_list;
} Type;

static inline Type type_element(Type list)
{
    list.is_list = false;
    return list;
}

static inline bool type_kind_is_real(TypeKind kind)
{
    return kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
}

/* The bytes that one value takes, or 0 where that varies: strings, binaries and lists. */
size_t type_width(Type type);

bool type_equal(Type a, Type b);

/* Whether they are equal, or Iceberg lets values stored as `from` be read as `to`: int as long,
 * float as double, a decimal with more digits at the same scale, and lists of those. */
bool type_promotes(Type from, Type to);

/* Iceberg's names, such as long and decimal(9,2), and list<long>. Returns `out`. */
const char *type_format(Type type, char out[TYPE_TEXT_SIZE]);

/* The reverse, in any letter case and with spaces between the parts. Fails with ERROR_USAGE. */
MUST_CHECK bool type_parse(const char *text, Type *out, Error *err);

#endif
