#include "lake/iceberg/ledger/commit_columns.h"

#include "lake/iceberg/ledger/note_history.h"
#include "lake/iceberg/metadata/column_properties.h"
#include "lake/source_columns.h"

static bool others_took_ids(const Ledger *ledger)
{
    return ledger->view.metadata->last_column_id > ledger->last_column_id;
}

/* Another engine may have added a column and dropped it again, leaving values under its id. */
static bool check_ids_unused(const Ledger *ledger, const FileChange *change, Error *err)
{
    for (size_t i = 0; others_took_ids(ledger) && i < change->schema_count; i++)
        if (schema_highest_id(&change->schemas[i]) > ledger->last_column_id)
            return error_set(err, ERROR_RETRY, "another engine has used field ids of %s.%s",
                             ledger->name.space, ledger->name.name);
    return true;
}

static Properties plan_change(Commit *commit)
{
    const FileChange *change = commit->change;
    const LedgerView *view = &commit->ledger->view;
    const Schema *after = &change->schemas[change->schema_count - 1];
    Schema before = ledger_view_schema(view, &commit->arena);

    schema_update_free(&commit->schema);
    commit->schema = schema_update_plan(view->metadata, change->schemas, change->schema_count);
    commit->update.schema = &commit->schema;
    commit->draft.schema = (ManifestSchema){commit->schema.current, *after};
    return column_properties_follow(view->metadata, &before, after, &commit->arena);
}

bool commit_plan_columns(Commit *commit, Properties *out, Error *err)
{
    const LedgerView *view = &commit->ledger->view;

    *out = (Properties){0};
    if (commit->change->schema_count > 0) {
        *out = plan_change(commit);
        return check_ids_unused(commit->ledger, commit->change, err);
    }
    commit->draft.schema.json = view->metadata->schema;
    if (commit->change->count > 0)
        commit->draft.schema.fields = ledger_view_schema(view, &commit->arena);
    return true;
}

void commit_keep_source_columns(Commit *commit)
{
    MetadataUpdate *update = &commit->update;
    const TableMetadata *base = commit->ledger->view.metadata;
    int64_t from = update->snapshot != NULL ? update->snapshot->sequence_number
                                            : base->current.sequence_number;

    update->properties = note_history_keep(base, STAMP_PREFIX NOTE_SOURCE_COLUMNS, from,
                                           update->properties, &commit->arena);
}

void commit_note_ids(const Commit *commit)
{
    if (commit->update.schema != NULL && !others_took_ids(commit->ledger))
        commit->ledger->last_column_id = commit->schema.last_column_id;
}
