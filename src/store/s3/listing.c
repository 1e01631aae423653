#include "store/s3/listing.h"

#include <ctype.h>

#include "base/text.h"
#include "store/s3/refusal.h"

typedef struct {
    const S3Client *client;
    const char *folder;
    NameRange range;
    bool wants_folders;
    StoreVisit *visit;
    StoreEntryVisit *visit_entry; /* in place of that, for a survey */
    void *context;

    Arena arena;
    const char *prefix;
    const char *query;         /* of the first page */
    LIST(const char *) tokens; /* all that were followed */
    bool is_done;
} Listing;

static const S3Operation list_objects = {
    .method = "GET", .verb = "list", .permission = "s3:ListBucket", .is_on_bucket = true};

static bool accept_page(S3Request *request, Error *err)
{
    return s3_reply_page(buffer_slice(&request->reply.body), &request->arena, request->context) ||
           s3_refusal_of_stranger(request, err);
}

/* Keys come in the order of their bytes. */
static void visit_keys(Listing *listing, TextList keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        if (!text_starts_with(keys.items[i], listing->prefix))
            continue;
        const char *name = keys.items[i] + strlen(listing->prefix);

        if (listing->range.before != NULL && strcmp(name, listing->range.before) >= 0)
            listing->is_done = true;

        /* Some tools mark a folder with an empty object of its name. */
        if (*name != '\0' && strchr(name, '/') == NULL)
            listing->visit(listing->context, name);
    }
}

static void visit_entries(const Listing *listing, const S3Page *page)
{
    for (size_t i = 0; i < page->keys.count; i++) {
        const char *key = page->keys.items[i];

        if (text_starts_with(key, listing->prefix) && key[strlen(key) - 1] != '/')
            listing->visit_entry(listing->context,
                                 &(StoreEntry){key + strlen(listing->prefix), page->facts[i].bytes,
                                               page->facts[i].written_ms});
    }
}

static void visit_prefixes(Listing *listing, TextList prefixes, Arena *arena)
{
    for (size_t i = 0; i < prefixes.count; i++) {
        if (!text_starts_with(prefixes.items[i], listing->prefix))
            continue;
        const char *rest = prefixes.items[i] + strlen(listing->prefix);
        Slice name = slice_make(rest, strcspn(rest, "/"));

        if (name.size > 0)
            listing->visit(listing->context, arena_slice_text(arena, name));
    }
}

static bool follow_token(Listing *listing, const char *token, Error *err)
{
    listing->is_done |= token == NULL;
    if (listing->is_done)
        return true;
    const char *encoded = url_encode(token, &listing->arena);

    for (size_t i = 0; i < listing->tokens.count; i++) {
        if (text_equal(listing->tokens.items[i], encoded)) {
            error_set(err, ERROR_FATAL, "cannot list %s: the store's pages go round in a circle",
                      listing->folder);
            return error_hint(err, "check that the store, and any proxy on the way to it, honours "
                                   "continuation-token");
        }
    }
    LIST_PUSH(&listing->tokens, encoded);
    return true;
}

/* S3 cannot be told where a range ends. One that starts with the folder is cut off early, since
 * most of a full page would lie past it. */
static const char *first_page_size(const Listing *listing)
{
    return listing->range.after == NULL && listing->range.before != NULL ? "max-keys=100&" : "";
}

static bool list_page(Listing *listing, Error *err)
{
    size_t count = listing->tokens.count;
    char *query = count == 0 ? text_format("%s%s", first_page_size(listing), listing->query)
                             : text_format("continuation-token=%s&%s",
                                           listing->tokens.items[count - 1], listing->query);
    S3Page page = {0};
    S3Request request = {.operation = &list_objects,
                         .location = listing->folder,
                         .query = query,
                         .accept = accept_page,
                         .context = &page};
    bool ok = s3_request_send(listing->client, &request, err);

    if (ok && listing->visit_entry != NULL)
        visit_entries(listing, &page);
    else if (ok && listing->wants_folders)
        visit_prefixes(listing, page.prefixes, &request.arena);
    else if (ok)
        visit_keys(listing, page.keys);
    ok = ok && follow_token(listing, page.next_token, err);
    s3_request_free(&request);
    free(query);
    return ok;
}

/* What all names in the range start with. */
static const char *stem_of(NameRange range, Arena *arena)
{
    size_t size = 0;

    /* A store may refuse a prefix that ends inside a character. */
    while (range.after != NULL && range.before != NULL && range.after[size] != '\0' &&
           range.after[size] == range.before[size] && isascii(range.after[size]))
        size++;
    return arena_slice_text(arena, slice_make(range.after, size));
}

static void make_query(Listing *listing, const char *key)
{
    Arena *arena = &listing->arena;
    bool is_closed = *key == '\0' || key[strlen(key) - 1] == '/';

    listing->prefix = arena_printf(arena, "%s%s", key, is_closed ? "" : "/");
    const char *prefix = url_encode(listing->prefix, arena);

    listing->query = arena_printf(arena, "%sencoding-type=url&list-type=2&prefix=%s%s",
                                  listing->visit_entry != NULL ? "" : "delimiter=%2F&", prefix,
                                  url_encode(stem_of(listing->range, arena), arena));
    if (listing->range.after != NULL && *listing->range.after != '\0')
        listing->query = arena_printf(arena, "%s&start-after=%s%s", listing->query, prefix,
                                      url_encode(listing->range.after, arena));
}

static bool list(Listing *listing, Error *err)
{
    S3Location location;
    bool ok = s3_location_parse(listing->folder, &listing->arena, &location, err);

    if (ok)
        make_query(listing, location.key);
    while (ok && !listing->is_done)
        ok = list_page(listing, err);
    free(listing->tokens.items);
    arena_free(&listing->arena);
    return ok;
}

bool s3_list(const S3Client *client, const char *folder, NameRange range, StoreVisit *visit,
             void *context, Error *err)
{
    Listing listing = {
        .client = client, .folder = folder, .range = range, .visit = visit, .context = context};

    return list(&listing, err);
}

bool s3_list_folders(const S3Client *client, const char *folder, StoreVisit *visit, void *context,
                     Error *err)
{
    Listing listing = {.client = client,
                       .folder = folder,
                       .wants_folders = true,
                       .visit = visit,
                       .context = context};

    return list(&listing, err);
}

bool s3_survey(const S3Client *client, const char *folder, StoreEntryVisit *visit, void *context,
               Error *err)
{
    Listing listing = {
        .client = client, .folder = folder, .visit_entry = visit, .context = context};

    return list(&listing, err);
}
