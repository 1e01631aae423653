/* The terms of a partitioning or a sort order, in the spellings of Spark, Trino and Iceberg:
 *
 *   days(created_at), bucket(id, 16), "odd name"        total desc nulls first, id
 *
 * Errors are of usage. */
#ifndef WALBERG_CMD_TERMS_H
#define WALBERG_CMD_TERMS_H

#include "source/selection.h"

typedef enum {
    TERMS_OF_PARTITIONING,
    TERMS_OF_ORDER,
} TermsKind;

/* It leaves the pattern alone. The word `none` gives no terms. */
MUST_CHECK bool terms_parse(Arena *arena, const char *text, TermsKind kind, NamedTerms *out,
                            Error *err);

#endif
