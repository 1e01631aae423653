/* Finds the types that a statement names. After an error each gives text. */
#ifndef WALBERG_QUERY_SQL_EXPR_TYPE_NAME_H
#define WALBERG_QUERY_SQL_EXPR_TYPE_NAME_H

#include "query/sql/translator.h"

/* How Postgres packs a type's modifiers into one number. */
enum {
    MODIFIER_HEADER = 4, /* is added to a length, and to a numeric's precision and scale */
    MODIFIER_SHIFT = 16, /* of a numeric's precision, and of an interval's fields */
    MODIFIER_LOW_MASK = 0xFFFF,
    NUMERIC_SCALE_MASK = 0x7FF,
    NUMERIC_SCALE_SIGN = 0x400,
    SECOND_DIGITS_MAX = 6,
};

/* Of a TypeName node, with its modifier. */
SqlType type_named(Translator *t, const Tree *type_name);

SqlType type_with_oid(Translator *t, uint32_t oid);

#endif
