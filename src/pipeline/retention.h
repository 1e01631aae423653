/* What the options have each table keep, whether sync or maintain expires it. */
#ifndef WALBERG_PIPELINE_RETENTION_H
#define WALBERG_PIPELINE_RETENTION_H

#include "lake/expiry.h"
#include "pipeline/config.h"

#define QUARANTINE_TABLE "quarantine"
#define QUARANTINE_PIPELINE "pipeline"
#define QUARANTINE_TIME "recorded_at"

Retention retention_of(const PipelineConfig *config);

/* They borrow `pins`. */
ExpiryRules retention_rules(const PipelineConfig *config, TableName name, bool is_log,
                            const SnapshotPins *pins);

#endif
