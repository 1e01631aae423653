/* The table of schema changes, which has a row for each. */
#ifndef WALBERG_PIPELINE_HISTORY_LAYOUT_H
#define WALBERG_PIPELINE_HISTORY_LAYOUT_H

#include "row/schema.h"

#define HISTORY_TABLE "schema_changes"

enum {
    HISTORY_PIPELINE,
    HISTORY_ID, /* counts the pipeline's changes, from 1 */
    HISTORY_RECORDED_AT,
    HISTORY_POSITION,
    HISTORY_SOURCE_TABLE,
    HISTORY_NAMESPACE,
    HISTORY_NAME,
    HISTORY_UUID,
    HISTORY_KIND,
    HISTORY_STATUS,
    HISTORY_COLUMN,
    HISTORY_FIELD_ID,
    HISTORY_OLD_FIELD_ID,
    HISTORY_OLD_VALUE,
    HISTORY_NEW_VALUE,
    HISTORY_DETAIL,
    HISTORY_COLUMN_COUNT,
};

/* With no ids. */
extern const Schema history_schema;

#endif
