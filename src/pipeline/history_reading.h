/* Reads the history back, with nothing but the lake. */
#ifndef WALBERG_PIPELINE_HISTORY_READING_H
#define WALBERG_PIPELINE_HISTORY_READING_H

#include "lake/reading.h"
#include "pipeline/history_layout.h"

typedef struct {
    /* By the columns of history_layout.h, with numbers in decimal. NULL where there is no value. */
    const char *texts[HISTORY_COLUMN_COUNT];
    int64_t id;
    int64_t recorded_us;
} HistoryRecord;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(HistoryRecord) records;
} HistoryRecords;

/* Those of all pipelines, oldest first. Fails if the lake has no history. Free `out` whatever the
 * result. */
MUST_CHECK bool history_read(LakeReader *reader, const char *space, HistoryRecords *out,
                             Error *err);
void history_records_free(HistoryRecords *records);

#endif
