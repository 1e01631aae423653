#include "lake/iceberg/ledger/ledger_view.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/memo.h"

void ledger_view_free(LedgerView *view)
{
    metadata_free(view->metadata);
    manifest_list_free(&view->list);
    *view = (LedgerView){0};
}

bool ledger_view_refuse(const Ledger *ledger, const TableMetadata *metadata, Error *err)
{
    if (err->kind != ERROR_DECISION) {
        error_wrap(err, "%s is corrupt", metadata->file);
        return error_hint(err, CURE_RESTORE, metadata->location);
    }
    if (ledger->sharing == TABLE_OWNED &&
        stamp_read_note(metadata, ledger->prefix, STAMP_KEY_OWNER) == NULL) {
        error_wrap(err, "the table in %s has no owner, so walberg did not make it",
                   metadata->location);
        return error_hint(err, "choose another namespace or table name, or " CURE_MOVE_AWAY,
                          metadata->location);
    }
    error_wrap(err, "cannot write the table in %s", metadata->location);
    return error_hint(err, CURE_MOVE_AWAY, metadata->location);
}

static bool check_same_table(const Ledger *ledger, const TableMetadata *metadata, Error *err)
{
    return text_equal(metadata->uuid, ledger->uuid) ||
           error_set(err, ERROR_DECISION, "it was replaced by another table");
}

bool ledger_view_shape(const Ledger *ledger, const LedgerView *view, Arena *arena, TableShape *out,
                       Error *err)
{
    return table_shape_read(view->metadata, arena, out, err) ||
           ledger_view_refuse(ledger, view->metadata, err);
}

Schema ledger_view_schema(const LedgerView *view, Arena *arena)
{
    Schema schema;
    Error err;

    CHECK(table_shape_read_schema(view->metadata, arena, &schema, &err));
    return schema;
}

bool ledger_view_check_columns(const Ledger *ledger, const LedgerView *view, Error *err)
{
    Arena arena = {0};
    Schema known = ledger_view_schema(&ledger->view, &arena);
    Schema found = ledger_view_schema(view, &arena);
    bool same = schema_equal(&known, &found);

    arena_free(&arena);
    if (same)
        return true;
    /* A takeover minds no other commit of the old owner's. */
    if (!stamp_equal(&view->stored, &ledger->view.stored))
        return error_set(err, ERROR_RETRY, "another process has just changed the columns of %s.%s",
                         ledger->name.space, ledger->name.name);
    error_set(err, ERROR_DECISION,
              "cannot write the table in %s: another engine has altered its columns",
              ledger->location);
    return ledger_hint_copy(ledger, "", err);
}

static void take_identity(Ledger *ledger, const LedgerView *view, const TableShape *shape)
{
    const TableMetadata *metadata = view->metadata;
    int64_t highest = schema_highest_id(&shape->schema);

    ledger->uuid = arena_text(&ledger->arena, metadata->uuid);
    ledger->location = arena_text(&ledger->arena, metadata->location);
    ledger->schema = schema_copy(&shape->schema, &ledger->arena);
    ledger->arrangement = arrangement_copy(&shape->arrangement, &ledger->arena);
    ledger->format_version = shape->format_version;
    ledger->is_mirror = ledger->sharing == TABLE_OWNED ||
                        (ledger->sharing == TABLE_GUEST && view->stored.stamp.owner != NULL);
    ledger->last_column_id = metadata->last_column_id;
    ledger->last_given_id = (int32_t)MIN_OF(MAX_OF(metadata->last_column_id, highest), INT32_MAX);
}

bool ledger_view_check(Ledger *ledger, LedgerView *view, Error *err)
{
    if (!stamp_read(view->metadata, ledger->prefix, &view->stored, err))
        return false;
    Arena arena = {0};
    TableShape shape;
    bool ok = table_shape_read(view->metadata, &arena, &shape, err) &&
              (ledger->uuid == NULL || check_same_table(ledger, view->metadata, err));

    if (ok && ledger->uuid == NULL)
        take_identity(ledger, view, &shape);
    arena_free(&arena);
    return ok || ledger_view_refuse(ledger, view->metadata, err);
}

bool ledger_view_reload(Ledger *ledger, LedgerView *view, Error *err)
{
    return catalog_load(ledger->options.catalog, ledger->name, &view->metadata, err) &&
           ledger_view_check(ledger, view, err);
}

bool ledger_view_explain_dropped(const Ledger *ledger, Error *err)
{
    if (err->kind != ERROR_NOT_FOUND)
        return false;
    error_set(err, ERROR_DECISION, "the table in %s was dropped or moved while walberg wrote to it",
              ledger->location);
    return error_hint(err, "start again, and it is copied anew");
}

static bool report_new_owner(const Ledger *ledger, const char *owner, Error *err)
{
    error_set(err, ERROR_DECISION, "the pipeline \"%s\" has taken over the table %s.%s", owner,
              ledger->name.space, ledger->name.name);
    return error_hint(err, "leave it out with --exclude-tables, or take it back with "
                           "--takeover-from");
}

bool ledger_view_check_stamp(const Ledger *ledger, const LedgerView *view, Error *err)
{
    const Stamp *found = &view->stored.stamp;
    const Stamp *known = &ledger->view.stored.stamp;

    if (stamp_equal(&view->stored, &ledger->view.stored))
        return true;
    if (found->owner != NULL && !text_equal(found->owner, ledger->options.pipeline))
        return report_new_owner(ledger, found->owner, err);
    if (!ledger->is_claimed || (ledger->options.has_peers && found->epoch > known->epoch))
        return error_set(err, ERROR_RETRY, "another process has just written to %s.%s",
                         ledger->name.space, ledger->name.name);
    if (found->owner != NULL && found->epoch <= known->epoch) {
        error_set(err, ERROR_GAP,
                  "another engine has overwritten or rolled back walberg's last commit to %s.%s",
                  ledger->name.space, ledger->name.name);
        return ledger_hint_copy(ledger, "", err);
    }
    error_set(err, ERROR_DECISION,
              "another process has claimed the table %s.%s: its owner is now %s at epoch %" PRId64
              ", and this process has epoch %" PRId64,
              ledger->name.space, ledger->name.name, found->owner != NULL ? found->owner : "nobody",
              found->epoch, known->epoch);
    return error_hint(err, "start again to stand by for it, and leave the table's walberg.* "
                           "properties as they are");
}

/* Each session opens the table again, and would say the same. */
static bool is_news(const Ledger *ledger, const char *kind, int64_t snapshot_id)
{
    char *text = text_format("%s %s %" PRId64, kind, ledger->uuid, snapshot_id);
    bool is_new = !memo_has(text);

    if (is_new)
        memo_add(text);
    free(text);
    return is_new;
}

static void warn_of_altered_rows(const Ledger *ledger, int64_t snapshot_id)
{
    Error warning;

    error_set(&warning, ERROR_DECISION,
              "another engine has changed the rows of %s.%s, in snapshot %" PRId64
              ": the table may no longer equal its source",
              ledger->name.space, ledger->name.name, snapshot_id);
    (void)ledger_hint_copy(ledger, "let nothing but walberg write rows there, and ", &warning);
    log_error(LOG_WARN, &warning);
}

bool ledger_view_trace(Ledger *ledger, LedgerView *view, Error *err)
{
    StoredStamp *stored = &view->stored;
    Lineage lineage = {.ancestry = ANCESTRY_DESCENDS};

    if (stored->snapshot_id != 0 &&
        !history_trace(ledger->options.store, view->metadata, stored->snapshot_id,
                       stored->sequence_number, &lineage, err))
        return false;
    view->ancestry = lineage.ancestry;
    if (lineage.ancestry == ANCESTRY_UNKNOWN && is_news(ledger, "lost", stored->snapshot_id))
        log_warn("cannot tell whether %s.%s was rolled back or had rows changed, because its "
                 "snapshots and metadata files since walberg's last commit are gone; going on",
                 ledger->name.space, ledger->name.name);
    if (lineage.ancestry != ANCESTRY_DIVERGES && lineage.altered_by != 0)
        stored->altered_by = lineage.altered_by;
    if (stored->altered_by != 0 && is_news(ledger, "altered", stored->altered_by))
        warn_of_altered_rows(ledger, stored->altered_by);
    return true;
}

bool ledger_view_complete(Ledger *ledger, LedgerView *view, Error *err)
{
    if (!live_files_read_list(ledger->options.store, view->metadata, &view->list, err))
        return ledger_view_explain_missing(ledger, view->metadata->current.id, err);
    view->has_digest = view->list.manifests.count == 0;
    return ledger_view_trace(ledger, view, err);
}

void ledger_view_install(Ledger *ledger, LedgerView *view)
{
    mutex_lock(&ledger->lock);
    LedgerView old = ledger->view;
    ledger->view = *view;
    mutex_unlock(&ledger->lock);

    *view = (LedgerView){0};
    ledger_view_free(&old);
}

bool ledger_view_is_stale(Ledger *ledger, int64_t snapshot_id, bool *stale, Error *err)
{
    TableMetadata *fresh;

    *stale = true;
    if (!catalog_load(ledger->options.catalog, ledger->name, &fresh, err))
        return err->kind == ERROR_NOT_FOUND;
    *stale = fresh->current.id != snapshot_id;
    metadata_free(fresh);
    return true;
}

bool ledger_view_explain_missing(Ledger *ledger, int64_t snapshot_id, Error *err)
{
    if (err->kind != ERROR_NOT_FOUND)
        return false;
    Error missing = *err;
    bool stale;

    if (!ledger_view_is_stale(ledger, snapshot_id, &stale, err))
        return false;
    if (stale)
        return error_set(err, ERROR_RETRY, "another engine has expired the snapshot in use: %s",
                         missing.message);
    error_set(err, ERROR_FATAL, "a file of the table is missing: %s", missing.message);
    return error_hint(err, CURE_RESTORE, ledger->location);
}

bool ledger_view_check_history(const Ledger *ledger, const LedgerView *view, Error *err)
{
    if (view->ancestry != ANCESTRY_DIVERGES)
        return true;
    error_set(err, ERROR_GAP,
              "the table %s.%s was rolled back: its rows do not come from snapshot %" PRId64
              ", where walberg left it",
              ledger->name.space, ledger->name.name, view->stored.snapshot_id);
    return ledger_hint_copy(ledger, "make that snapshot current again, or ", err);
}
