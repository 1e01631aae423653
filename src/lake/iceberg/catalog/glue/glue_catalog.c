/* A commit writes a metadata file under a new name, and has happened once Glue points to it. Glue
 * swaps the pointer only if the entry still has the VersionId under which it showed our base. The
 * requests of each stage run side by side:
 *
 *   1  write the file; get the entry
 *   2  update the entry; remove the files that the new version drops from the log
 *
 * A file that Glue is known to have refused is removed. One that it may point to, now or once a
 * late request lands, never is. So that, and a crash, leave a file which nothing names. */
#include "lake/iceberg/catalog/glue/glue_catalog.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/catalog/folder_name.h"
#include "lake/iceberg/catalog/glue/glue_client.h"
#include "lake/iceberg/catalog/glue/glue_listing.h"
#include "lake/iceberg/catalog/glue/glue_table.h"
#include "lake/iceberg/catalog/metadata_file.h"
#include "lake/iceberg/catalog/side_by_side.h"
#include "lake/iceberg/metadata/metadata_update.h"

#define CURE_RESTORE_OR_DROP \
    "restore that file from a backup, or drop the table from Glue: the next start copies it anew"

enum {
    LOAD_TRIES_MAX = 4,     /* the file can be replaced and removed as we go to read it */
    VERSION_DIGITS_MAX = 9, /* Java reads it as an int */
    VERSION_NONE = -1,
};

typedef struct {
    Catalog catalog;
    Store *store;
    Arena arena;
    GlueSettings settings;
    GlueClient *client;
} GlueCatalog;

typedef struct {
    GlueCatalog *glue;
    TableName name;
    const TableMetadata *base; /* NULL for a new table */
    TableMetadata *next;
    json_t *table; /* its entry before the change */
    const char *version_id;
} Change;

static const char *name_of(const char *file)
{
    const char *slash = strrchr(file, '/');

    return slash != NULL ? slash + 1 : file;
}

/* The number only helps people to find their way, and a table from elsewhere may have none. */
static int64_t version_of(const char *file)
{
    const char *name = name_of(file);
    size_t digits = strspn(name, "0123456789");

    if (digits == 0 || digits > VERSION_DIGITS_MAX || name[digits] != '-')
        return VERSION_NONE;
    return strtoll(name, NULL, 10);
}

/* Sets `*file` to what the entry points to. */
static bool find_file(GlueCatalog *self, TableName name, Arena *arena, const char **file,
                      Error *err)
{
    json_t *table = NULL;
    bool ok = glue_client_get_table(self->client, name, &table, err) &&
              glue_table_file(table, name, file, err);

    if (ok)
        *file = arena_text(arena, *file);
    json_decref(table);
    return ok;
}

static bool load(GlueCatalog *self, TableName name, LoadManner manner, Arena *arena,
                 TableMetadata **out, Error *err)
{
    const char *missing = NULL;

    for (unsigned tries = 1; tries <= LOAD_TRIES_MAX; tries++) {
        const char *file;

        if (!find_file(self, name, arena, &file, err))
            return false;
        if (text_equal(file, missing)) {
            error_set(err, ERROR_FATAL, "%s is missing, though Glue's table %s.%s names it", file,
                      name.space, name.name);
            return error_hint(err, CURE_RESTORE_OR_DROP);
        }
        /* No name of a file is used twice. */
        if (manner.known != NULL && text_equal(file, manner.known->file))
            return true;
        if (metadata_file_read(self->store, file, manner, CURE_RESTORE_OR_DROP, out, err)) {
            (*out)->version = version_of(file);
            return true;
        }
        if (err->kind != ERROR_NOT_FOUND)
            return false;
        missing = file;
    }
    err->kind = ERROR_RETRY;
    return false;
}

static bool glue_list(Catalog *catalog, TableNames *out, Error *err)
{
    return glue_listing_read(((GlueCatalog *)catalog)->client, out, err);
}

static bool glue_load(Catalog *catalog, TableName name, LoadManner manner, TableMetadata **out,
                      Error *err)
{
    GlueCatalog *self = (GlueCatalog *)catalog;
    Arena arena = {0};
    GlueNames names = manner.is_peek ? GLUE_NAMES_ASCII : self->settings.names;
    bool ok = glue_name_check(name, names, err) && load(self, name, manner, &arena, out, err);

    arena_free(&arena);
    return ok;
}

static bool step_write_file(void *context, Error *err)
{
    const Change *change = context;
    TableMetadata *next = change->next;
    Arena arena = {0};
    char uuid[UUID_TEXT_SIZE];

    random_uuid(uuid);
    next->version = change->base != NULL ? change->base->version + 1 : 0;
    const char *name = arena_printf(&arena, "%05" PRId64 "-%s%s.metadata.json", next->version, uuid,
                                    metadata_wants_gzip(next) ? ".gz" : "");
    const char *file = metadata_file_location(next, name, &arena);
    bool ok = metadata_file_write(change->glue->store, next, file, STORE_PUT_UNIQUE, err);

    /* Whether or not the file is there, the table has not changed. */
    if (!ok && err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY;
    arena_free(&arena);
    return ok;
}

/* To a commit, a table that is gone is one more way to have lost a race. */
static bool report_gone_as_conflict(Error *err)
{
    if (err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_CONFLICT;
    return false;
}

static bool step_find_base(void *context, Error *err)
{
    Change *change = context;
    TableName name = change->name;
    const char *file;

    if (!glue_client_get_table(change->glue->client, name, &change->table, err))
        return report_gone_as_conflict(err);
    if (!glue_table_file(change->table, name, &file, err))
        return false;
    if (!text_equal(file, change->base->file))
        return error_set(err, ERROR_CONFLICT, "someone else has changed the table %s.%s",
                         name.space, name.name);
    return glue_table_version_id(change->table, name, &change->version_id, err);
}

static bool is_earlier(const char *name, const TableMetadata *base)
{
    return (text_matches("*.metadata.json", name) || text_matches("*.metadata.json.gz", name)) &&
           !text_equal(name, name_of(base->file));
}

static bool step_remove_unlogged(void *context, Error *err)
{
    const Change *change = context;

    (void)err;
    metadata_file_remove_unlogged(change->glue->store, change->base, change->next, is_earlier);
    return true;
}

/* A gateway may send a write twice and pass on only the second answer, which is a conflict with our
 * own work. To remove the file then would destroy the table. */
static bool doubt_conflict(const Change *change, Error *err)
{
    Arena arena = {0};
    const char *file;
    Error look;

    if (err->kind != ERROR_CONFLICT)
        return false;
    bool may_be_ours = find_file(change->glue, change->name, &arena, &file, &look)
                           ? text_equal(file, change->next->file)
                           : look.kind != ERROR_NOT_FOUND && look.kind != ERROR_DECISION;

    if (may_be_ours)
        err->kind = ERROR_UNKNOWN;
    arena_free(&arena);
    return false;
}

static bool step_update_entry(void *context, Error *err)
{
    const Change *change = context;
    json_t *input = glue_table_input(change->name, change->next, change->table);
    bool ok = glue_client_update_table(change->glue->client, change->name, input,
                                       change->version_id, err);

    json_decref(input);
    return ok || doubt_conflict(change, err) || report_gone_as_conflict(err);
}

/* The database is made only once it is found missing: who has it needs no right to make it. */
static bool create_entry(const Change *change, Error *err)
{
    GlueClient *client = change->glue->client;
    json_t *input = glue_table_input(change->name, change->next, NULL);
    bool ok = glue_client_create_table(client, change->name, input, err);

    if (!ok && err->kind == ERROR_NOT_FOUND)
        ok = glue_client_create_database(client, change->name.space, err) &&
             glue_client_create_table(client, change->name, input, err);
    if (!ok && err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_RETRY;
    json_decref(input);
    return ok || doubt_conflict(change, err);
}

static bool finish_change(bool ok, Change *change, TableMetadata **out, const Error *err)
{
    const char *file = change->next != NULL ? change->next->file : NULL;
    Error removal;

    json_decref(change->table);
    if (ok) {
        *out = change->next;
        return true;
    }
    if (file != NULL && err->kind != ERROR_UNKNOWN &&
        !store_delete(change->glue->store, file, &removal))
        log_error(LOG_DEBUG, &removal);
    metadata_free(change->next);
    return false;
}

static bool place_table(Change *change, const Schema *schema, Properties properties, Error *err)
{
    const char *root = store_root(change->glue->store);
    Arena arena = {0};
    const char *space;
    const char *table;
    bool ok = folder_name_of(change->name.space, &arena, &space, err) &&
              folder_name_of(change->name.name, &arena, &table, err);

    if (ok)
        change->next = metadata_create(arena_printf(&arena, "%s/%s/%s", root, space, table), schema,
                                       properties);
    arena_free(&arena);
    return ok;
}

static bool glue_create(Catalog *catalog, TableName name, const Schema *schema,
                        Properties properties, TableMetadata **out, Error *err)
{
    Change change = {.glue = (GlueCatalog *)catalog, .name = name};
    bool ok = glue_name_check(name, change.glue->settings.names, err) &&
              place_table(&change, schema, properties, err) && step_write_file(&change, err) &&
              create_entry(&change, err);

    return finish_change(ok, &change, out, err);
}

static bool glue_commit(Catalog *catalog, TableName name, const TableMetadata *base,
                        const MetadataUpdate *update, TableMetadata **out, Error *err)
{
    Change change = {.glue = (GlueCatalog *)catalog, .name = name, .base = base};
    Store *store = change.glue->store;
    bool ok = metadata_apply(base, update, &change.next, err) &&
              SIDE_BY_SIDE(store, &change, err, step_write_file, step_find_base) &&
              SIDE_BY_SIDE(store, &change, err, step_remove_unlogged, step_update_entry);

    return finish_change(ok, &change, out, err);
}

static void glue_close(Catalog *catalog)
{
    GlueCatalog *self = (GlueCatalog *)catalog;

    glue_client_free(self->client);
    arena_free(&self->arena);
    free(self);
}

static const CatalogDriver glue_driver = {
    .close = glue_close,
    .list = glue_list,
    .load = glue_load,
    .create = glue_create,
    .commit = glue_commit,
    .guards_properties = true,
};

bool glue_catalog_open(const CatalogOptions *options, Store *store, Patience *patience,
                       Catalog **out, Error *err)
{
    Arena arena = {0};
    GlueSettings settings;

    if (store_root(store) == NULL) {
        error_set(err, ERROR_USAGE, "the Glue catalog needs a warehouse to place the tables in");
        return error_hint(err, "give --warehouse s3://bucket/prefix");
    }
    if (!glue_settings_read(options, &arena, &settings, err)) {
        arena_free(&arena);
        return false;
    }
    GlueCatalog *self = NEW(GlueCatalog);

    *self = (GlueCatalog){
        .catalog = {&glue_driver}, .store = store, .arena = arena, .settings = settings};
    self->client = glue_client_create(&self->settings, patience);
    *out = &self->catalog;
    return true;
}
