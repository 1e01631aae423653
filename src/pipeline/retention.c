#include "pipeline/retention.h"

#include "base/text.h"
#include "lake/log_layout.h"

Retention retention_of(const PipelineConfig *config)
{
    return (Retention){.snapshots_ms = config->retain_snapshots_ms,
                       .changes_ms = config->retain_changes_ms,
                       .removal_delay_ms = config->removal_delay_ms,
                       .orphan_age_ms = config->orphan_age_ms};
}

ExpiryRules retention_rules(const PipelineConfig *config, TableName name, bool is_log,
                            const SnapshotPins *pins)
{
    ExpiryRules rules = {.retention = retention_of(config), .pins = pins, .is_streamed = is_log};

    if (is_log)
        rules.dated_by = log_own_schema.fields[LOG_COMMIT_TIME].name;
    if (text_equal(name.space, config->system_namespace) &&
        text_equal(name.name, QUARANTINE_TABLE)) {
        rules.dated_by = QUARANTINE_TIME;
        rules.signed_by = QUARANTINE_PIPELINE;
    }
    return rules;
}
