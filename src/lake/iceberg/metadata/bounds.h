/* The bounds of a column in a manifest. Readers skip files by them, so a bound that is too tight
 * hides rows, while one that is left out only costs time. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_BOUNDS_H
#define WALBERG_LAKE_ICEBERG_METADATA_BOUNDS_H

#include "codec/parquet/writer.h"

enum {
    BOUND_UNITS_MAX = 16, /* the characters of a string, or the bytes of a binary */
    BOUND_BYTES_MAX = 4 * BOUND_UNITS_MAX,
};

typedef struct {
    bool is_known;
    size_t size;
    uint8_t bytes[BOUND_BYTES_MAX];
} Bound;

typedef struct {
    Bound lower;
    Bound upper;
} Bounds;

/* In Iceberg's binary form for single values. Either both are known or neither. */
Bounds bounds_of_column(Type type, const ParquetColumnSummary *column);

/* The same bounds for a column that has been promoted. */
Bounds bounds_promote(Bounds bounds, Type from, Type to);

#endif
