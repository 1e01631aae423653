/* A commit creates the file of the next version, if it is absent, and then rewrites the hint. It
 * has happened once the file exists: hadoop_commit.c has the steps. A crash in between leaves the
 * hint stale, so a load goes by the listing, and the hint serves only to notice that files are
 * lost.
 */
#include "lake/iceberg/catalog/hadoop_catalog.h"

#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/catalog/hadoop_commit.h"
#include "lake/iceberg/catalog/hadoop_listing.h"
#include "lake/iceberg/catalog/metadata_file.h"
#include "lake/iceberg/metadata/metadata_update.h"

enum {
    LOAD_TRIES_MAX = 4 /* the newest file can be replaced and removed as we go to read it */
};

typedef struct {
    Catalog catalog;
    Store *store;
} HadoopCatalog;

static bool open_folder(Catalog *catalog, TableName name, HadoopFolder *folder, Error *err)
{
    return hadoop_folder_open(folder, ((HadoopCatalog *)catalog)->store, name, err);
}

static bool report_lost(HadoopFolder *folder, const HadoopHead *head, Error *err)
{
    const char *file = hadoop_folder_file(folder, head->hinted, SPELLING_PLAIN);

    if (head->hinted == HINT_GARBAGE)
        error_set(err, ERROR_FATAL, "the metadata files beside %s are missing", folder->hint);
    else
        error_set(err, ERROR_FATAL, "%s is missing, though version-hint.text names it", file);
    if (head->newest == 0)
        return error_hint(err, "restore the metadata from a backup, or " CURE_MOVE_AWAY,
                          folder->table);
    return error_hint(err, "if the hint is what is wrong, remove it; otherwise " CURE_RESTORE,
                      folder->table);
}

static bool check_location(HadoopFolder *folder, const TableMetadata *metadata, Error *err)
{
    if (store_same_location(folder->store, metadata->location, folder->table))
        return true;
    error_set(err, ERROR_DECISION,
              "the table in %s was moved or copied there: its metadata names files in %s",
              folder->table, metadata->location);
    return error_hint(err, "put it back where it was, or " CURE_MOVE_AWAY, folder->table);
}

static bool is_vacant(const HadoopHead *head)
{
    return head->newest == 0 && head->hinted == HINT_MISSING;
}

/* This catalog is the default, so one forgotten option leads here. Taking the lake for empty would
 * move the source's slot on, and leave a gap in the tables of the other catalog. */
static bool report_vacant(const HadoopFolder *folder, Error *err)
{
    bool is_served;

    if (!hadoop_folder_has_served_files(folder, &is_served, err))
        return false;
    if (!is_served)
        return error_set(err, ERROR_NOT_FOUND, "there is no table in %s", folder->table);
    error_set(err, ERROR_DECISION, "%s holds a table of a REST or Glue catalog", folder->table);
    return error_hint(err, "name that catalog with --catalog, or choose another --warehouse");
}

static bool read_newest(HadoopFolder *folder, const HadoopHead *head, LoadManner manner,
                        TableMetadata **out, Error *err)
{
    const char *file = hadoop_folder_file(folder, head->newest, head->spelling);
    const char *cure = arena_printf(&folder->arena, CURE_RESTORE, folder->table);

    if (!metadata_file_read(folder->store, file, manner, cure, out, err))
        return false;
    if (*out == NULL)
        return true;
    (*out)->version = head->newest;
    (*out)->needs_repair = head->hinted != head->newest;
    return check_location(folder, *out, err);
}

static bool load(HadoopFolder *folder, LoadManner manner, TableMetadata **out, Error *err)
{
    for (unsigned tries = 1; tries <= LOAD_TRIES_MAX; tries++) {
        HadoopHead head;
        bool is_guessed =
            manner.known != NULL && tries == 1 && hadoop_folder_guess_head(folder, &head);

        if (!is_guessed && !hadoop_folder_find_head(folder, &head, err))
            return false;
        if (is_vacant(&head))
            return report_vacant(folder, err);
        if (hadoop_folder_is_behind_hint(&head))
            return report_lost(folder, &head, err);
        if (read_newest(folder, &head, manner, out, err))
            return true;
        if (err->kind != ERROR_NOT_FOUND)
            return false;
    }
    err->kind = ERROR_RETRY;
    return false;
}

static bool check_vacant(HadoopFolder *folder, Error *err)
{
    HadoopHead head;

    return hadoop_folder_find_head(folder, &head, err) &&
           (is_vacant(&head) ||
            error_set(err, ERROR_CONFLICT, "there is a table in %s already", folder->table));
}

static bool finish_call(bool ok, HadoopFolder *folder, TableMetadata **out)
{
    hadoop_folder_close(folder);
    if (!ok) {
        metadata_free(*out);
        *out = NULL;
    }
    return ok;
}

static bool hadoop_list(Catalog *catalog, TableNames *out, Error *err)
{
    return hadoop_listing_read(((HadoopCatalog *)catalog)->store, out, err);
}

static bool hadoop_load(Catalog *catalog, TableName name, LoadManner manner, TableMetadata **out,
                        Error *err)
{
    HadoopFolder folder;
    bool ok = open_folder(catalog, name, &folder, err) && load(&folder, manner, out, err);

    return finish_call(ok, &folder, out);
}

static bool hadoop_create(Catalog *catalog, TableName name, const Schema *schema,
                          Properties properties, TableMetadata **out, Error *err)
{
    HadoopFolder folder;
    bool ok = open_folder(catalog, name, &folder, err) && check_vacant(&folder, err);

    if (ok) {
        *out = metadata_create(folder.table, schema, properties);
        ok = hadoop_commit_publish(&folder, NULL, *out, err);
    }
    return finish_call(ok, &folder, out);
}

static bool hadoop_commit(Catalog *catalog, TableName name, const TableMetadata *base,
                          const MetadataUpdate *update, TableMetadata **out, Error *err)
{
    HadoopFolder folder;
    bool ok = open_folder(catalog, name, &folder, err) && metadata_apply(base, update, out, err) &&
              hadoop_commit_publish(&folder, base, *out, err);

    return finish_call(ok, &folder, out);
}

static bool hadoop_repair(Catalog *catalog, TableName name, const TableMetadata *current,
                          Error *err)
{
    HadoopFolder folder;
    bool ok =
        open_folder(catalog, name, &folder, err) && hadoop_commit_finish(&folder, current, err);

    hadoop_folder_close(&folder);
    return ok;
}

static bool hadoop_probe(Catalog *catalog, Error *err)
{
    return store_probe(((HadoopCatalog *)catalog)->store, err);
}

static void hadoop_close(Catalog *catalog)
{
    free(catalog);
}

static const CatalogDriver hadoop_driver = {
    .close = hadoop_close,
    .list = hadoop_list,
    .load = hadoop_load,
    .create = hadoop_create,
    .commit = hadoop_commit,
    .guards_properties = true,
    .probe = hadoop_probe,
    .repair = hadoop_repair,
};

Catalog *hadoop_catalog_create(Store *store)
{
    HadoopCatalog *self = NEW(HadoopCatalog);

    *self = (HadoopCatalog){.catalog = {&hadoop_driver}, .store = store};
    return &self->catalog;
}
