#include "lake/iceberg/catalog/rest/rest_listing.h"

#include "base/log.h"
#include "base/text.h"
#include "net/url.h"

enum {
    PAGES_MAX = 100000
};

typedef struct {
    const char *wanted; /* NULL to go through all pages */
    bool is_found;
    const char *space; /* of the names for `names` */
    size_t depth;      /* of the namespaces that it asks for; 0 for tables */
    TableNames *names; /* may be NULL */
    char *token;       /* of the page to ask for; NULL after the last */
} Search;

static bool report_endless(const RestCall *call, Error *err)
{
    error_set(err, ERROR_FATAL, "cannot %s: the REST catalog repeats a page, or has over %d",
              call->action, PAGES_MAX);
    return error_hint(err, "check that no proxy drops the parameter pageToken from requests");
}

/* A server with one level of namespaces may ignore the parent, and list the top level again. */
static void collect(const Search *search, const RestPage *page)
{
    for (size_t i = 0; i < page->count; i++)
        if (json_array_size(json_array_get(page->items, i)) == search->depth)
            table_names_add(search->names, (TableName){search->space, rest_page_name(page, i)});
}

static bool accept_page(RestCall *call, json_t *json, Error *err)
{
    Search *search = call->context;
    RestPage page;

    if (!rest_reply_page(json, search->wanted, &page))
        return rest_call_stray(err);
    if (!page.has_name && text_equal(page.next_token, search->token))
        return report_endless(call, err);
    if (search->names != NULL)
        collect(search, &page);
    search->is_found = page.has_name;
    text_replace(&search->token, page.next_token);
    return true;
}

/* `path` ends where a parameter of the query can start. Sets `*status` for a refusal. */
static bool search_pages(RestClient *client, RestCall first, Search search, bool *is_found,
                         int *status, Error *err)
{
    Arena arena = {0};
    bool ok = true;

    search.token = text_copy("");
    for (unsigned pages = 0; ok && !search.is_found && search.token != NULL; pages++) {
        RestCall call = first;

        arena_reset(&arena);
        call.path =
            arena_printf(&arena, "%spageToken=%s", first.path, url_encode(search.token, &arena));
        call.arena = &arena;
        call.accept = accept_page;
        call.context = &search;
        ok = pages < PAGES_MAX ? rest_client_call(client, &call, err) : report_endless(&call, err);
        *status = call.status;
    }
    *is_found = search.is_found;
    free(search.token);
    arena_free(&arena);
    return ok;
}

/* The listing of what the first `depth` levels hold. */
static RestCall listing_at(const RestClient *client, const RestName *name, size_t depth,
                           Arena *arena)
{
    const char *action = arena_printf(arena, "find %s in the listings", name->label);

    if (depth == name->depth)
        return (RestCall){.action = action, .path = arena_printf(arena, "%s?", name->tables_path)};
    if (depth > 0)
        return (RestCall){
            .action = action,
            .path = arena_printf(arena, "namespaces?parent=%s&", name->spaces[depth - 1])};
    return (RestCall){
        .action = action, .path = "namespaces?", .outlasts_404 = rest_client_knows_route(client)};
}

bool rest_listing_find(RestClient *client, const RestName *name, Arena *arena, RestListed *out,
                       Error *err)
{
    for (size_t depth = name->depth;; depth--) {
        bool is_table = depth == name->depth;
        const char *wanted = is_table ? name->given.name : name->levels[depth];
        bool is_found;
        int status = 0;

        if (search_pages(client, listing_at(client, name, depth, arena), (Search){.wanted = wanted},
                         &is_found, &status, err)) {
            *out = is_table ? LISTED_YES : LISTED_UNCLEAR;
            if (!is_found)
                *out = LISTED_NO;
            return true;
        }
        if (status != 404 || depth == 0)
            return false;
    }
}

/* Adds the names of what `path` lists, under `space`. */
static bool read_pages(RestClient *client, const char *path, const char *space, size_t depth,
                       TableNames *out, Error *err)
{
    RestCall call = {.action = depth > 0 ? "list the namespaces" : "list the tables", .path = path};
    Search search = {.space = space, .depth = depth, .names = out};
    bool is_found;
    int status;

    return search_pages(client, call, search, &is_found, &status, err);
}

/* A namespace that has just gone, that is closed to us or that we cannot name hides only its own
 * tables. */
static bool excuse(const Error *err)
{
    log_error(LOG_DEBUG, err);
    return err->kind == ERROR_FATAL || err->kind == ERROR_USAGE;
}

/* `found` has the name of its parent, which is "" at the top, and its own last level. */
static bool read_space(RestClient *client, TableName found, TableNames *spaces, TableNames *out,
                       Arena *arena, Error *err)
{
    const char *space =
        arena_printf(arena, "%s%s%s", found.space, *found.space != '\0' ? "." : "", found.name);
    RestName name;

    /* We split a name at its dots, and so would ask for another namespace. */
    if (strchr(found.name, '.') != NULL)
        return true;
    if (!rest_name_of(rest_client_settings(client), (TableName){space, "*"}, arena, &name, err))
        return excuse(err);
    const char *tables = arena_printf(arena, "%s?", name.tables_path);
    const char *below = arena_printf(arena, "namespaces?parent=%s&", name.spaces[name.depth - 1]);

    return (read_pages(client, tables, space, 0, out, err) || excuse(err)) &&
           (read_pages(client, below, space, name.depth + 1, spaces, err) || excuse(err));
}

bool rest_listing_read(RestClient *client, TableNames *out, Error *err)
{
    TableNames spaces = {0};
    Arena arena = {0};
    bool ok = read_pages(client, "namespaces?", "", 1, &spaces, err);

    for (size_t i = 0; ok && i < spaces.names.count; i++) {
        arena_reset(&arena);
        ok = read_space(client, spaces.names.items[i], &spaces, out, &arena, err);
    }
    arena_free(&arena);
    table_names_free(&spaces);
    return ok;
}
