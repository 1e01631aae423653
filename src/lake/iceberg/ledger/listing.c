/* Lists the live files. It copies what it needs of the view under the lock, and holds no part of
 * the JSON, whose counts of references are the committing thread's. */
#include <strings.h>

#include "lake/iceberg/ledger/ledger_view.h"
#include "lake/iceberg/metadata/schema_json.h"

typedef struct {
    Ledger *ledger;
    Arena *arena;
    TableShape shape;
    int64_t snapshot_id;
    int64_t sequence_number;
    ManifestList list;

    LIST(LiveFile) files;
    FilesDigest digest;
    Schema keys;         /* of the last equality deletes, which the next are likely to share */
    const char *refusal; /* the first thing that we cannot follow */
} Listing;

/* A column that was dropped is still in an earlier schema, whichever version the view has by now.
 */
static bool find_key(Listing *listing, int64_t id, Field *out)
{
    Ledger *ledger = listing->ledger;
    const Field *field =
        id == (int32_t)id ? schema_find_id(&listing->shape.schema, (int32_t)id) : NULL;
    bool is_found = field != NULL;

    if (is_found) {
        *out = *field;
    } else {
        mutex_lock(&ledger->lock);
        is_found = schema_json_find_field(ledger->view.metadata->root, id, listing->arena, out);
        mutex_unlock(&ledger->lock);
    }
    out->required = false;
    out->is_key = false;
    return is_found && type_is_primitive(out->type);
}

static bool has_keys_of(const Schema *keys, const ManifestEntry *entry)
{
    for (size_t i = 0; i < MIN_OF(keys->count, entry->equality_id_count); i++)
        if (keys->fields[i].id != entry->equality_ids[i])
            return false;
    return keys->count == entry->equality_id_count;
}

static bool take_keys(Listing *listing, const ManifestEntry *entry)
{
    size_t count = entry->equality_id_count;

    if (has_keys_of(&listing->keys, entry))
        return count > 0;
    listing->keys = (Schema){ARENA_ARRAY(listing->arena, Field, count), count};
    for (size_t i = 0; i < count; i++)
        if (!find_key(listing, entry->equality_ids[i], &listing->keys.fields[i]))
            return false;
    return count > 0;
}

static void list_entry(void *context, const ManifestEntry *entry)
{
    Listing *listing = context;

    if (listing->refusal != NULL)
        return;
    LiveFile file = live_file_copy(&entry->file, listing->arena);

    if (!live_file_is_vector(&file) && strcasecmp(entry->format, "parquet") != 0)
        listing->refusal =
            arena_printf(listing->arena, "the %s file %s", entry->format, file.location);
    if (file.content == CONTENT_EQUALITY_DELETES) {
        if (!take_keys(listing, entry))
            listing->refusal = arena_printf(
                listing->arena, "equality deletes by unknown columns in %s", file.location);
        file.keys = listing->keys;
    }
    files_digest_add(&listing->digest, &file);
    LIST_PUSH(&listing->files, file);
}

static bool copy_view(Listing *listing, Error *err)
{
    Ledger *ledger = listing->ledger;

    mutex_lock(&ledger->lock);
    const LedgerView *view = &ledger->view;
    bool ok = ledger_view_shape(ledger, view, listing->arena, &listing->shape, err);

    listing->snapshot_id = view->metadata->current.id;
    listing->sequence_number = view->metadata->current.sequence_number;
    manifest_list_add_live(&listing->list, &view->list);
    ledger->has_listed = true;
    mutex_unlock(&ledger->lock);
    return ok;
}

static bool read_listing(Listing *listing, Error *err)
{
    Ledger *ledger = listing->ledger;
    ManifestSource source = {ledger->options.store, ledger->options.manifests};

    if (!live_files_visit(source, ledger->location, &listing->shape, &listing->list, list_entry,
                          listing, err))
        return ledger_view_explain_missing(ledger, listing->snapshot_id, err);
    if (listing->refusal != NULL) {
        error_set(err, ERROR_DECISION, "another engine has written %s, which walberg cannot follow",
                  listing->refusal);
        return ledger_hint_copy(ledger, "have that engine compact the table into Parquet, or ",
                                err);
    }

    mutex_lock(&ledger->lock);
    if (ledger_snapshot_id(ledger) == listing->snapshot_id) {
        ledger->view.has_digest = true;
        ledger->view.digest = listing->digest;
    }
    mutex_unlock(&ledger->lock);
    return true;
}

bool ledger_list_files(Ledger *ledger, Arena *arena, FileListing *out, Error *err)
{
    Listing listing = {.ledger = ledger, .arena = arena};
    bool ok = copy_view(&listing, err) && read_listing(&listing, err);

    *out = (FileListing){.format_version = listing.shape.format_version,
                         .sequence_number = listing.sequence_number,
                         .schema = listing.shape.schema,
                         .arrangement = listing.shape.arrangement,
                         .count = ok ? listing.files.count : 0};
    out->files = ARENA_ARRAY(arena, LiveFile, out->count);
    for (size_t i = 0; i < out->count; i++)
        out->files[i] = listing.files.items[i];
    free(listing.files.items);
    manifest_list_free(&listing.list);
    return ok;
}
