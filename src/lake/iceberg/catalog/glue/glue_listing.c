#include "lake/iceberg/catalog/glue/glue_listing.h"

#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/catalog/glue/glue_table.h"
#include "lake/iceberg/metadata/json_text.h"

enum {
    PAGES_MAX = 100000
};

static bool list(GlueClient *client, const char *database, TableNames *out, Error *err);

static bool take_entry(GlueClient *client, const char *database, const json_t *entry,
                       TableNames *out, Error *err)
{
    TableName name = {database, json_text_at(entry, "Name")};
    const char *file;

    if (name.name == NULL)
        return error_set(err, ERROR_FATAL, "Glue lists a database or table with no name");
    if (database != NULL) {
        if (glue_table_file(entry, name, &file, err))
            table_names_add(out, name);
        return true;
    }
    if (list(client, name.name, out, err))
        return true;

    /* A database that has just gone, or that is closed to us, hides only its own tables. */
    log_error(LOG_DEBUG, err);
    return err->kind == ERROR_NOT_FOUND || err->kind == ERROR_FATAL;
}

/* Moves `*token` on to the next page's, which is NULL after the last. */
static bool list_page(GlueClient *client, const char *database, char **token, TableNames *out,
                      Error *err)
{
    json_t *page = NULL;
    bool ok = glue_client_get_page(client, database, *token, &page, err);
    const json_t *entries = json_object_get(page, database != NULL ? "TableList" : "DatabaseList");
    const char *next = json_text_at(page, "NextToken");

    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        ok = take_entry(client, database, json_array_get(entries, i), out, err);
    if (ok && next != NULL && text_equal(next, *token))
        ok = error_set(err, ERROR_FATAL, "Glue repeats a page of a listing");
    text_replace(token, text_equal(next, "") ? NULL : next);
    json_decref(page);
    return ok;
}

/* With no `database`, it goes through them all. */
static bool list(GlueClient *client, const char *database, TableNames *out, Error *err)
{
    char *token = NULL;
    unsigned pages = 0;
    bool ok;

    do {
        ok = pages++ < PAGES_MAX
                 ? list_page(client, database, &token, out, err)
                 : error_set(err, ERROR_FATAL, "a listing of Glue has over %d pages", PAGES_MAX);
    } while (ok && token != NULL);
    free(token);
    return ok;
}

bool glue_listing_read(GlueClient *client, TableNames *out, Error *err)
{
    return list(client, NULL, out, err);
}
