#include "lake/iceberg/ledger/commit_shape.h"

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

static void plan_columns(Commit *commit, const Schema *before)
{
    const FileChange *change = commit->change;
    const TableMetadata *base = commit->ledger->view.metadata;
    const Schema *after = &change->schemas[change->schema_count - 1];

    schema_update_free(&commit->schema);
    commit->schema = schema_update_plan(base, change->schemas, change->schema_count);
    commit->update.schema = &commit->schema;
    commit_add_properties(commit, column_properties_follow(base, before, after, &commit->arena));
}

static bool plan_arrangement(Commit *commit, const TableShape *before, Error *err)
{
    const FileChange *change = commit->change;
    const TableMetadata *base = commit->ledger->view.metadata;
    ArrangementWish wish = {change->schema_count > 0 ? &change->schemas[change->schema_count - 1]
                                                     : &before->schema,
                            change->arrangement, change->files, change->count};

    arrangement_update_free(&commit->arrangement);
    if (!arrangement_update_plan(base, before, &wish, &commit->arrangement, err))
        return err->kind == ERROR_DECISION && ledger_view_refuse(commit->ledger, base, err);
    if (arrangement_update_changes(&commit->arrangement, base))
        commit->update.arrangement = &commit->arrangement;
    if (change->arrangement != NULL) {
        DeleteKind kind = change->arrangement->deletes;
        Property deletes = {DELETES_PROPERTY,
                            kind != DELETES_POSITION ? delete_kind_name(kind) : NULL};

        commit_add_properties(commit, (Properties){&deletes, 1});
    }
    return true;
}

/* Format 3 takes no new files of position deletes, but for those from before the upgrade. */
static bool check_deletes(const Commit *commit, int64_t format_version, Error *err)
{
    const FileChange *change = commit->change;

    for (size_t i = 0; format_version == ICEBERG_FORMAT_VECTORS && i < change->count; i++)
        if (change->files[i].content == CONTENT_POSITION_DELETES &&
            change->files[i].vector_count == 0)
            return error_set(err, ERROR_RETRY, "%s.%s has moved to Iceberg format version 3",
                             commit->ledger->name.space, commit->ledger->name.name);
    return true;
}

static bool foresee_shape(Commit *commit, TableShape *out, Error *err)
{
    TableMetadata *after;

    if (!metadata_apply(commit->ledger->view.metadata, &commit->update, &after, err))
        return false;
    bool ok = table_shape_read(after, &commit->arena, out, err) ||
              ledger_view_refuse(commit->ledger, commit->ledger->view.metadata, err);

    metadata_free(after);
    return ok;
}

bool commit_plan_shape(Commit *commit, TableShape *out, Error *err)
{
    Ledger *ledger = commit->ledger;

    if (!ledger_view_shape(ledger, &ledger->view, &commit->arena, out, err) ||
        !check_ids_unused(ledger, commit->change, err) ||
        !check_deletes(commit, out->format_version, err))
        return false;
    if (commit->change->schema_count > 0)
        plan_columns(commit, &out->schema);
    return plan_arrangement(commit, out, err) &&
           (!commit_reshapes(commit) || foresee_shape(commit, out, err));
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
