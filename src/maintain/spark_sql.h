/* Spark's procedures that do what maintain does, for tables too large for one machine. */
#ifndef WALBERG_MAINTAIN_SPARK_SQL_H
#define WALBERG_MAINTAIN_SPARK_SQL_H

#include "base/buffer.h"
#include "maintain/charges.h"
#include "maintain/workshop.h"

typedef struct {
    const char *catalog; /* Spark's name for the lake's */
    bool has_rival;      /* sync maintains the tables too */
} SparkOptions;

/* A table that cannot be read is blamed, and left out. It fails only when it is told to stop. */
MUST_CHECK bool spark_sql_append(const Workshop *workshop, Charges *charges, SparkOptions options,
                                 Buffer *out, Error *err);

#endif
