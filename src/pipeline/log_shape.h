/* How the rows of one layout are written to a change log. */
#ifndef WALBERG_PIPELINE_LOG_SHAPE_H
#define WALBERG_PIPELINE_LOG_SHAPE_H

#include "pipeline/layout.h"

typedef struct {
    Schema schema; /* as log_schema_of_rows gives it */
    Arrangement arrangement;
} LogShape;

/* For a layout from layout_follow_log. A log must not stop for its options, so where these no
 * longer fit its columns it warns, and takes the default. Any thread. */
LogShape log_shape_make(const Table *table, const Layout *layout, const Selection *selection,
                        Arena *arena);

#endif
