/* Opening and reading. ledger_commit.c has the claims and commits, side_commit.c those that leave
 * the stamp alone, and listing.c the list of files. */
#include "lake/iceberg/ledger/ledger.h"

#include <strings.h>

#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/ledger/ledger_view.h"
#include "lake/iceberg/ledger/snapshot_draft.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/schema_json.h"

/* Iceberg's libraries keep these out of the properties. The Hadoop catalog refuses the last. */
static const char *const reserved_keys[] = {
    "format-version",           "uuid",
    "snapshot-count",           "current-snapshot-id",
    "current-snapshot-summary", "current-snapshot-timestamp-ms",
    "current-schema",           "default-partition-spec",
    "default-sort-order",       "write.metadata.path",
};

/* Other engines go by these too when they compact. */
static const Property default_properties[] = {
    {"write.parquet.compression-codec", "zstd"},
    /* Java would put 100 rows in a page however large, and filling one value decompresses them all.
     */
    {"write.parquet.row-group-check-min-record-count", "1"},
    {REMOVE_OLD_METADATA_PROPERTY, "true"},
    /* Java gives up after four tries, which a busy pipeline can all beat. */
    {"commit.retry.num-retries", "20"},
    {"commit.retry.max-wait-ms", "2000"},
};

static bool check_property(const Property *property, Error *err)
{
    bool is_reserved = text_starts_with(property->key, STAMP_PREFIX);
    int64_t count;

    if (*property->key == '\0' || !text_is_utf8(slice_of_text(property->key)) ||
        !text_is_utf8(slice_of_text(property->value)))
        return error_set(err, ERROR_USAGE, "a table property has no key, or is not UTF-8");
    for (size_t i = 0; i < COUNT_OF(reserved_keys); i++)
        is_reserved |= text_equal(property->key, reserved_keys[i]);
    if (is_reserved)
        return error_set(err, ERROR_USAGE, "the table property %s is reserved", property->key);
    if (text_equal(property->key, "write.metadata.compression-codec") &&
        strcasecmp(property->value, "none") != 0 && strcasecmp(property->value, "gzip") != 0)
        return error_set(err, ERROR_USAGE, "the table property %s must be none or gzip",
                         property->key);
    if (text_equal(property->key, METADATA_LOG_PROPERTY) &&
        (!text_to_int64(property->value, &count) || count < 1 || count > INT32_MAX))
        return error_set(err, ERROR_USAGE, "the table property %s must be a number from 1 to %d",
                         property->key, INT32_MAX);
    return true;
}

bool ledger_check_properties(Properties properties, Error *err)
{
    for (size_t i = 0; i < properties.count; i++)
        if (!check_property(&properties.items[i], err))
            return error_hint(err, "correct it or leave it out of --table-property");
    return true;
}

static Ledger *ledger_new(const LedgerOptions *options, TableName name, TableSharing sharing)
{
    Ledger *ledger = NEW(Ledger);

    ledger->options = *options;
    ledger->name.space = arena_text(&ledger->arena, name.space);
    ledger->name.name = arena_text(&ledger->arena, name.name);
    ledger->sharing = sharing;
    ledger->prefix = stamp_prefix(options->pipeline, sharing, &ledger->arena);
    ledger->next_snapshot_id = snapshot_draft_new_id();
    mutex_init(&ledger->lock);
    return ledger;
}

void ledger_close(Ledger *ledger)
{
    if (ledger == NULL)
        return;
    ledger_view_free(&ledger->view);
    mutex_destroy(&ledger->lock);
    arena_free(&ledger->arena);
    free(ledger);
}

/* `loaded` is whether the view has its metadata. */
static bool finish_opening(bool loaded, Ledger *ledger, Ledger **out, Error *err)
{
    bool ok = loaded && ledger_view_check(ledger, &ledger->view, err) &&
              ledger_view_complete(ledger, &ledger->view, err);

    if (!ok)
        ledger_close(ledger);
    *out = ok ? ledger : NULL;
    return ok;
}

bool ledger_open(const LedgerOptions *options, TableName name, TableSharing sharing, Ledger **out,
                 Error *err)
{
    for (unsigned tries = 1;; tries++) {
        Ledger *ledger = ledger_new(options, name, sharing);
        bool loaded = catalog_load(options->catalog, name, &ledger->view.metadata, err);

        if (finish_opening(loaded, ledger, out, err))
            return true;
        if (err->kind != ERROR_RETRY || tries == VIEW_TRIES_MAX)
            return false;
    }
}

static Properties first_properties(const Ledger *ledger, const Schema *schema,
                                   const char *commit_id, Properties notes, Arena *arena)
{
    Properties chosen = ledger->options.table_properties;
    Property *items = ARENA_ARRAY(arena, Property, COUNT_OF(default_properties) + 1 + chosen.count);
    StoredStamp stored = {{.owner = ledger->options.pipeline, .epoch = 1}, .commit_id = commit_id};
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(default_properties); i++)
        items[count++] = default_properties[i];
    items[count++] = (Property){KEY_COLUMNS_PROPERTY, schema_json_key_columns(schema, arena)};
    for (size_t i = 0; i < chosen.count; i++)
        items[count++] = chosen.items[i];
    return stamp_properties((Properties){items, count}, &stored, notes, ledger->prefix, arena);
}

/* `err` holds the ERROR_UNKNOWN that the creation ended with. */
static bool find_created(Ledger *ledger, const char *commit_id, Error *err)
{
    Catalog *catalog = ledger->options.catalog;
    TableMetadata **metadata = &ledger->view.metadata;
    Error look;

    if (!catalog_load(catalog, ledger->name, metadata, &look)) {
        if (look.kind == ERROR_NOT_FOUND)
            err->kind = ERROR_RETRY;
        return false;
    }
    StoredStamp stored;

    if (!stamp_read(*metadata, ledger->prefix, &stored, &look) ||
        !text_equal(stored.commit_id, commit_id))
        return error_set(err, ERROR_CONFLICT, "someone else has made the table in %s",
                         (*metadata)->location);
    return catalog_repair(catalog, ledger->name, *metadata, err);
}

/* A catalog's server numbers the fields of a new table its own way, but not those of a later
 * schema. The first one is left with no snapshot, so no reader goes by its ids. */
static bool keep_ids(Ledger *ledger, const Schema *given, Error *err)
{
    Schema wanted = schema_copy(given, &ledger->arena);

    (void)schema_assign_ids(&wanted, 0);
    if (schema_highest_id(given) == 0 || schema_equal(&wanted, &ledger->schema))
        return true;
    if (!ledger_reserve_ids(ledger, &wanted, err) || !ledger_renumber(ledger, &wanted, err))
        return false;
    ledger->schema = ledger_committed_schema(ledger, &ledger->arena);
    return true;
}

bool ledger_create(const LedgerOptions *options, TableName name, TableSharing sharing,
                   const Schema *schema, Properties notes, Ledger **out, Error *err)
{
    Ledger *ledger = ledger_new(options, name, sharing);
    Arena arena = {0};
    char commit_id[UUID_TEXT_SIZE];

    random_uuid(commit_id);
    Properties properties = first_properties(ledger, schema, commit_id, notes, &arena);
    bool created =
        catalog_create(options->catalog, name, schema, properties, &ledger->view.metadata, err) ||
        (err->kind == ERROR_UNKNOWN && find_created(ledger, commit_id, err));

    arena_free(&arena);
    ledger->is_claimed = !ledger_is_joint(ledger);
    if (!finish_opening(created, ledger, out, err))
        return false;
    if (keep_ids(ledger, schema, err))
        return true;
    ledger_close(ledger);
    *out = NULL;
    return false;
}

const Schema *ledger_schema(const Ledger *ledger)
{
    return &ledger->schema;
}

void ledger_assign_ids(Ledger *ledger, Schema *schema)
{
    mutex_lock(&ledger->lock);
    ledger->last_given_id = schema_assign_ids(schema, ledger->last_given_id);
    mutex_unlock(&ledger->lock);
}

bool ledger_reserve_ids(Ledger *ledger, const Schema *schema, Error *err)
{
    int32_t highest = schema_highest_id(schema);

    mutex_lock(&ledger->lock);
    ledger->last_given_id = MAX_OF(ledger->last_given_id, highest);
    mutex_unlock(&ledger->lock);
    if (highest <= FIELD_ID_MAX)
        return true;
    error_set(err, ERROR_DECISION, "the table %s.%s has used up Iceberg's %d field ids",
              ledger->name.space, ledger->name.name, FIELD_ID_MAX);
    return error_hint(err, CURE_MOVE_AWAY, ledger->location);
}

Schema ledger_committed_schema(const Ledger *ledger, Arena *arena)
{
    return ledger_view_schema(&ledger->view, arena);
}

const Arrangement *ledger_arrangement(const Ledger *ledger)
{
    return &ledger->arrangement;
}

int64_t ledger_format_version(const Ledger *ledger)
{
    return ledger->format_version;
}

const char *ledger_uuid(const Ledger *ledger)
{
    return ledger->uuid;
}

const char *ledger_location(const Ledger *ledger)
{
    return ledger->location;
}

Stamp ledger_stamp(const Ledger *ledger)
{
    return ledger->view.stored.stamp;
}

const char *ledger_note(const Ledger *ledger, const char *key)
{
    return stamp_read_note(ledger->view.metadata, ledger->prefix, key);
}

int64_t ledger_snapshot_id(const Ledger *ledger)
{
    return ledger->view.metadata->current.id;
}

/* resync knows only of mirrors, which are the tables that have one owner. */
bool ledger_hint_copy(const Ledger *ledger, const char *opening, Error *err)
{
    if (!ledger->is_mirror)
        return error_hint(err, "%s" CURE_MOVE_AWAY, opening, ledger->location);
    return error_hint(err, "%s" CURE_RESYNC ".%s", opening, ledger->name.space, ledger->name.name);
}

bool ledger_check_history(const Ledger *ledger, Error *err)
{
    return ledger_view_check_history(ledger, &ledger->view, err);
}

static bool inspect(Ledger *ledger, LedgerView *fresh, int64_t *snapshot_id, Error *err)
{
    if (!ledger_view_reload(ledger, fresh, err) || !ledger_view_check_stamp(ledger, fresh, err) ||
        !ledger_view_check_columns(ledger, fresh, err))
        return false;
    int64_t current = fresh->metadata->current.id;

    if (current == ledger_snapshot_id(ledger) || current == ledger->inspected_id)
        return true;
    if (!ledger_view_trace(ledger, fresh, err) || !ledger_view_check_history(ledger, fresh, err))
        return false;
    ledger->inspected_id = current;
    if (fresh->stored.altered_by == ledger->view.stored.altered_by)
        *snapshot_id = current;
    return true;
}

/* The view stays, since the other side may be building on its files. */
bool ledger_inspect(Ledger *ledger, int64_t *snapshot_id, Error *err)
{
    LedgerView fresh = {0};
    bool ok = inspect(ledger, &fresh, snapshot_id, err);

    ledger_view_free(&fresh);
    return ok || ledger_view_explain_dropped(ledger, err);
}

bool ledger_needs_repair(const Ledger *ledger)
{
    return ledger->view.metadata->needs_repair;
}

LedgerCounts ledger_counts(const Ledger *ledger)
{
    const LedgerView *view = &ledger->view;
    LedgerCounts counts = {.sequence_number = view->metadata->current.sequence_number};

    for (size_t i = 0; i < view->list.manifests.count; i++) {
        const Manifest *manifest = &view->list.manifests.items[i];

        counts.manifests += manifest_has_live_files(manifest);
        *(manifest->holds_deletes ? &counts.delete_files : &counts.data_files) +=
            (uint64_t)manifest_live_files(manifest);
    }
    return counts;
}

const TableMetadata *ledger_metadata(const Ledger *ledger)
{
    return ledger->view.metadata;
}

bool ledger_is_stale(Ledger *ledger, bool *stale, Error *err)
{
    mutex_lock(&ledger->lock);
    int64_t snapshot_id = ledger_snapshot_id(ledger);
    mutex_unlock(&ledger->lock);

    return ledger_view_is_stale(ledger, snapshot_id, stale, err);
}
