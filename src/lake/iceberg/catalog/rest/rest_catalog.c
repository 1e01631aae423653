#include "lake/iceberg/catalog/rest/rest_catalog.h"

#include "base/text.h"
#include "lake/iceberg/catalog/catalog_driver.h"
#include "lake/iceberg/catalog/folder_name.h"
#include "lake/iceberg/catalog/rest/rest_commit.h"
#include "lake/iceberg/catalog/rest/rest_listing.h"
#include "lake/iceberg/catalog/rest/rest_namespaces.h"
#include "lake/iceberg/catalog/rest/rest_request.h"

enum {
    LOAD_TRIES_MAX = 3,   /* the table can appear, or a proxy recover, between load and listing */
    CREATE_TRIES_MAX = 2, /* the namespace can go after we have seen it */
};

typedef struct {
    Catalog catalog;
    Store *store;
    RestClient *client;
    RestAccess *access;
    RestNamespaces *namespaces;
    RestCommitter *committer;
} RestCatalog;

/* One load or creation. */
typedef struct {
    RestCatalog *catalog;
    Arena arena;
    RestName name;
    TableMetadata *metadata;
    RestVended vended;
} Fetch;

static bool fetch_begin(Catalog *catalog, TableName name, Fetch *fetch, Error *err)
{
    *fetch = (Fetch){.catalog = (RestCatalog *)catalog};
    return rest_name_of(rest_client_settings(fetch->catalog->client), name, &fetch->arena,
                        &fetch->name, err);
}

static bool fetch_end(bool ok, Fetch *fetch, TableMetadata **out, Error *err)
{
    ok = ok && rest_access_adopt(fetch->catalog->access, &fetch->name, fetch->metadata->location,
                                 &fetch->vended, err);
    if (ok)
        *out = fetch->metadata;
    else
        metadata_free(fetch->metadata);
    arena_free(&fetch->arena);
    return ok;
}

static bool accept_table(RestCall *call, json_t *json, Error *err)
{
    Fetch *fetch = call->context;

    fetch->vended = rest_reply_vended(json, &fetch->arena);
    return rest_reply_table(json, &fetch->metadata, err);
}

static RestCall call_for(Fetch *fetch, const char *verb, const char *path)
{
    return (RestCall){
        .action = arena_printf(&fetch->arena, "%s the table %s", verb, fetch->name.label),
        .path = path,
        .wants_access = true,
        .arena = &fetch->arena,
        .accept = accept_table,
        .context = fetch,
    };
}

static bool report_missing(const Fetch *fetch, Error *err)
{
    return error_set(err, ERROR_NOT_FOUND, "the REST catalog has no table %s", fetch->name.label);
}

/* All that a load has to be wrong about is the name, unless the server says that it is the route or
 * the size. */
static bool report_bad_load(const RestCall *call, Error *err)
{
    if (call->status == 400 && !rest_refusal_has_cure(call->status, call->fault)) {
        err->kind = ERROR_USAGE;
        return error_hint(err, "if the server does not take that name, " REST_CURE_NAME
                               "; some take only lower case (--name-case lower), or one level");
    }
    return false;
}

static bool load(Fetch *fetch, Error *err)
{
    RestClient *client = fetch->catalog->client;

    for (unsigned tries = 1;; tries++) {
        RestCall call = call_for(fetch, "load", fetch->name.path);
        RestListed listed;
        Error refusal;

        if (rest_client_call(client, &call, err))
            return true;
        if (rest_call_lacks_table(&call))
            return report_missing(fetch, err);
        if (call.status != 404)
            return report_bad_load(&call, err);
        refusal = *err;
        if (!rest_listing_find(client, &fetch->name, &fetch->arena, &listed, err))
            return false;
        if (listed == LISTED_NO)
            return report_missing(fetch, err);
        if (tries < LOAD_TRIES_MAX)
            continue;
        *err = refusal;
        if (listed == LISTED_UNCLEAR)
            return false;
        return error_hint(err, "the catalog lists that table: restore its metadata file if that is "
                               "lost, or drop the table, and the next start copies it anew");
    }
}

static bool rest_list(Catalog *catalog, TableNames *out, Error *err)
{
    return rest_listing_read(((RestCatalog *)catalog)->client, out, err);
}

/* The reply has all of the metadata, so there is nothing to save by knowing it. */
static bool rest_load(Catalog *catalog, TableName name, LoadManner manner, TableMetadata **out,
                      Error *err)
{
    Fetch fetch;
    bool ok = fetch_begin(catalog, name, &fetch, err) && load(&fetch, err);

    (void)manner;
    return fetch_end(ok, &fetch, out, err);
}

/* NULL where the server is to choose. */
static bool choose_location(Fetch *fetch, const char **out, Error *err)
{
    const char *root = store_root(fetch->catalog->store);
    const char *space;
    const char *table;

    *out = NULL;
    if (root == NULL)
        return true;
    if (!folder_name_of(fetch->name.given.space, &fetch->arena, &space, err) ||
        !folder_name_of(fetch->name.given.name, &fetch->arena, &table, err))
        return false;
    *out = arena_printf(&fetch->arena, "%s/%s/%s", root, space, table);
    return true;
}

static bool report_bad_creation(const Fetch *fetch, const RestCall *call, Error *err)
{
    if (call->status == 409 && !call->is_in_doubt)
        return error_set(err, ERROR_CONFLICT, "the REST catalog has a table or view %s already",
                         fetch->name.label);
    if (call->status != 400 || rest_refusal_has_cure(call->status, call->fault))
        return false;
    return error_hint(err, "if it is the location, %s; if it is the name, " REST_CURE_NAME,
                      store_root(fetch->catalog->store) != NULL
                          ? "leave out --warehouse, and the server chooses one"
                          : "set --warehouse, since this server may not choose one");
}

static bool create(Fetch *fetch, const json_t *body, Error *err)
{
    uint64_t seen = 0;

    for (unsigned tries = 1;; tries++) {
        RestCall call = call_for(fetch, "create", fetch->name.tables_path);

        call.body = body;
        if (!rest_namespaces_ensure(fetch->catalog->namespaces, &fetch->name, &seen, &fetch->arena,
                                    err))
            return false;
        if (rest_client_call(fetch->catalog->client, &call, err))
            return true;
        if (call.status != 404 || call.is_in_doubt || tries == CREATE_TRIES_MAX)
            return report_bad_creation(fetch, &call, err);
    }
}

static bool rest_create(Catalog *catalog, TableName name, const Schema *schema,
                        Properties properties, TableMetadata **out, Error *err)
{
    Fetch fetch;
    const char *location;
    bool ok = fetch_begin(catalog, name, &fetch, err) && choose_location(&fetch, &location, err);

    if (ok) {
        json_t *body = rest_request_create(&fetch.name, location, schema, properties);

        ok = create(&fetch, body, err);
        json_decref(body);
    }
    return fetch_end(ok, &fetch, out, err);
}

static bool commit(Catalog *catalog, TableName name, const TableMetadata *base,
                   const MetadataUpdate *update, TableMetadata **out, Error *err)
{
    CatalogChange change = {name, base, update, NULL};
    bool ok = rest_commit(((RestCatalog *)catalog)->committer, &change, err);

    *out = change.result;
    return ok;
}

static bool is_atomic(const Catalog *catalog)
{
    return rest_is_atomic(((const RestCatalog *)catalog)->committer);
}

static bool commit_all(Catalog *catalog, CatalogChange *changes, size_t count, Error *err)
{
    return rest_commit_all(((RestCatalog *)catalog)->committer, changes, count, err);
}

static void rest_close(Catalog *catalog)
{
    RestCatalog *self = (RestCatalog *)catalog;

    rest_committer_free(self->committer);
    rest_namespaces_free(self->namespaces);
    rest_access_free(self->access);
    rest_client_close(self->client);
    free(self);
}

static const CatalogDriver rest_driver = {
    .close = rest_close,
    .list = rest_list,
    .load = rest_load,
    .create = rest_create,
    .commit = commit,
    .guards_properties = false,
    .is_atomic = is_atomic,
    .commit_all = commit_all,
};

bool rest_catalog_open(const CatalogOptions *options, Store *store, Patience *patience,
                       Catalog **out, Error *err)
{
    RestClient *client;

    if (!rest_client_open(options, patience, &client, err))
        return false;
    RestCatalog *self = NEW(RestCatalog);

    *self = (RestCatalog){
        .catalog = {&rest_driver},
        .store = store,
        .client = client,
        .access = rest_access_create(client, options, store, patience),
        .namespaces = rest_namespaces_create(client),
    };
    self->committer = rest_committer_create(client, self->access);
    *out = &self->catalog;
    return true;
}
