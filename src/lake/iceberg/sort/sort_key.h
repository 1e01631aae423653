/* Spells a row's place in an order as bytes that compare the way Iceberg sorts: -0 is below 0, all
 * NaNs are one greatest value, and strings go by their bytes. No spelling starts with another. */
#ifndef WALBERG_LAKE_ICEBERG_SORT_SORT_KEY_H
#define WALBERG_LAKE_ICEBERG_SORT_SORT_KEY_H

#include "lake/arrangement.h"
#include "row/gather.h"

typedef struct {
    Term term;
    size_t column;
    Type source;
    Type result;
    size_t width; /* of the result */
    bool may_be_null;
} SortPart;

/* Zeroed has no terms. */
typedef LIST(SortPart) SortKey;

/* Adds terms that fit the schema, for batches that start with its columns. */
void sort_key_add(SortKey *key, Terms terms, const Schema *schema);
void sort_key_free(SortKey *key);

/* Appends each row's spelling to a binary column. */
void sort_key_spell(const SortKey *key, RowView view, Column *out);

#endif
