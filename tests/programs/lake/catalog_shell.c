/* Drives a catalog, and logs all it can. Each line of input is a JSON request, and is answered by a
 * line: {"file", "metadata", "atomic"}, or {"error", "kind", "hint"}.
 *
 *   {"do": "open", "kind", "uri", "warehouse", "options"}     after closing the one before
 *   {"do": "load", "space", "name"}
 *   {"do": "create", "space", "name", "schema": Iceberg's JSON}
 *   {"do": "create-many", "space", "schema", "count"}         t0, t1 and so on, all at once
 *   {"do": "commit", "space", "name", "properties", "snapshot": its id, if there is to be one}
 *   {"do": "transaction", ...}                                the same through catalog_commit_all
 *   {"do": "put", "location"}                                 with what access the catalog gave
 *
 * A commit builds on the version that was last given. Any request may have "patience-ms". */
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/catalog/catalog.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/schema_json.h"

typedef struct {
    Patience patience;
    TableMetadata *current;

    /* These last from one "open" to the next. */
    Arena options_arena;
    CatalogOptions options;
    Store *store;
    Catalog *catalog;

    /* These are for one request. */
    Arena arena;
    TableName name;
    Schema schema;
} Shell;

static const char *const kinds[] = {
    [ERROR_FATAL] = "fatal",     [ERROR_USAGE] = "usage",         [ERROR_DECISION] = "decision",
    [ERROR_RETRY] = "retry",     [ERROR_NOT_FOUND] = "not found", [ERROR_CONFLICT] = "conflict",
    [ERROR_UNKNOWN] = "unknown", [ERROR_CANCELLED] = "cancelled", [ERROR_GAP] = "gap",
};

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *copy_at(const json_t *object, const char *key, Arena *arena)
{
    return text_at(object, key) != NULL ? arena_text(arena, text_at(object, key)) : NULL;
}

static Properties properties_at(const json_t *request, const char *key, Arena *arena)
{
    json_t *object = json_object_get(request, key);
    Property *items = ARENA_ARRAY(arena, Property, json_object_size(object));
    size_t count = 0;

    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        items[count++] = (Property){arena_text(arena, json_object_iter_key(at)),
                                    copy_at(object, json_object_iter_key(at), arena)};
    return (Properties){items, count};
}

static void close_catalog(Shell *shell)
{
    catalog_close(shell->catalog);
    if (shell->store != NULL)
        store_close(shell->store);
    arena_free(&shell->options_arena);
    shell->catalog = NULL;
    shell->store = NULL;
}

static bool open_catalog(Shell *shell, const json_t *request, Error *err)
{
    Arena *arena = &shell->options_arena;

    close_catalog(shell);
    shell->options = (CatalogOptions){
        .kind = text_equal(text_at(request, "kind"), "rest") ? CATALOG_REST : CATALOG_GLUE,
        .uri = copy_at(request, "uri", arena),
        .properties = properties_at(request, "options", arena),
    };
    StoreOptions store = {copy_at(request, "warehouse", arena), .is_roaming = true,
                          .properties = shell->options.properties, .patience = &shell->patience};

    return store_open(&store, &shell->store, err) &&
           catalog_open(&shell->options, shell->store, &shell->patience, &shell->catalog, err);
}

static bool create_numbered(void *context, size_t number, Error *err)
{
    const Shell *shell = context;
    char *name = text_format("t%zu", number);
    TableMetadata *metadata;
    bool ok = catalog_create(shell->catalog, (TableName){shell->name.space, name}, &shell->schema,
                             (Properties){0}, &metadata, err);

    metadata_free(metadata);
    free(name);
    return ok;
}

static bool create_many(Shell *shell, unsigned count, Error *err)
{
    Pool *pool = pool_create("creator", count);
    bool ok = pool_for_each(pool, count, create_numbered, shell, err);

    pool_free(pool);
    return ok;
}

static bool commit(Shell *shell, const json_t *request, TableMetadata **out, Error *err)
{
    CHECK(shell->current != NULL);
    NewSnapshot snapshot = {json_integer_value(json_object_get(request, "snapshot")),
                            shell->current->last_sequence_number + 1,
                            "/list",
                            {&(Property){"operation", "append"}, 1},
                            0};
    MetadataUpdate update = {.snapshot = snapshot.id != 0 ? &snapshot : NULL,
                             .properties = properties_at(request, "properties", &shell->arena)};
    CatalogChange change = {shell->name, shell->current, &update, NULL};

    if (text_equal(text_at(request, "do"), "commit"))
        return catalog_commit(shell->catalog, shell->name, shell->current, &update, out, err);
    bool ok = catalog_commit_all(shell->catalog, &change, 1, err);

    *out = change.result;
    return ok;
}

static bool serve(Shell *shell, const json_t *request, TableMetadata **out, Error *err)
{
    const char *verb = text_at(request, "do");

    shell->name = (TableName){text_at(request, "space"), text_at(request, "name")};
    if (text_equal(verb, "open"))
        return open_catalog(shell, request, err);
    if (text_equal(verb, "put"))
        return store_put(shell->store, text_at(request, "location"), slice_of_text(verb),
                         STORE_PUT_UNIQUE, err);
    if (text_equal(verb, "load"))
        return catalog_load(shell->catalog, shell->name, out, err);
    if (text_equal(verb, "commit") || text_equal(verb, "transaction"))
        return commit(shell, request, out, err);
    if (!schema_json_parse(json_object_get(request, "schema"), &shell->arena, &shell->schema, err))
        return false;
    if (text_equal(verb, "create"))
        return catalog_create(shell->catalog, shell->name, &shell->schema, (Properties){0}, out,
                              err);
    CHECK(text_equal(verb, "create-many"));
    return create_many(shell, (unsigned)json_integer_value(json_object_get(request, "count")), err);
}

static void answer(Shell *shell, const json_t *request)
{
    TableMetadata *metadata = NULL;
    json_t *reply = json_build("{}");
    Buffer line = {0};
    Error err;

    shell->patience =
        (Patience){.limit_ms = json_integer_value(json_object_get(request, "patience-ms"))};
    if (!serve(shell, request, &metadata, &err)) {
        json_build_set(reply, "error", json_build_text(err.message));
        json_build_set(reply, "kind", json_build_text(kinds[err.kind]));
        json_build_set(reply, "hint", json_build_text(err.hint));
    } else if (metadata != NULL) {
        metadata_free(shell->current);
        shell->current = metadata;
        json_build_set(reply, "file", json_build_text(metadata->file));
        json_build_set(reply, "metadata", json_incref(metadata->root));
    }
    json_build_set(reply, "atomic",
                   json_boolean(shell->catalog != NULL && catalog_is_atomic(shell->catalog)));
    json_build_dump(reply, &line);
    CHECK(puts(buffer_text(&line)) >= 0 && fflush(stdout) == 0);
    buffer_free(&line);
    json_decref(reply);
    arena_reset(&shell->arena);
}

int main(void)
{
    Shell shell = {0};
    char *line = NULL;
    size_t capacity = 0;

    log_configure(LOG_DEBUG, LOG_FORMAT_TEXT);
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *request = json_loads(line, 0, NULL);

        answer(&shell, request);
        json_decref(request);
    }
    free(line);
    arena_free(&shell.arena);
    metadata_free(shell.current);
    close_catalog(&shell);
    return 0;
}
