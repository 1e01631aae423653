#include "lake/iceberg/catalog/rest/rest_reply.h"

#include <strings.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"

enum {
    SECRET_BYTES_MIN = 4, /* to hide a shorter one would give it away, and garble the rest */
    LIFETIME_SECONDS_MAX = 366 * 24 * 3600,
    DURATION_DIGITS_MAX = 9,
};

json_t *rest_reply_parse(Slice body)
{
    json_t *json = NULL;

    if (body.size > 0)
        json = json_loadb((const char *)body.data, body.size, JSON_ALLOW_NUL, NULL);
    if (json_is_object(json))
        return json;
    json_decref(json);
    return NULL;
}

static const char *first_text(const json_t *object, const char *const keys[3])
{
    for (size_t i = 0; i < 3; i++)
        if (json_text_at(object, keys[i]) != NULL)
            return json_text_at(object, keys[i]);
    return "";
}

RestFault rest_reply_fault(const json_t *json)
{
    static const char *const types[] = {"error", "__type", "type"};
    static const char *const messages[] = {"error_description", "message", "Message"};
    const json_t *inner = json_object_get(json, "error");
    const json_t *holder = json_is_object(inner) ? inner : json;

    return (RestFault){first_text(holder, types), first_text(holder, messages)};
}

bool rest_reply_has_error(const json_t *json)
{
    const json_t *error = json_object_get(json, "error");

    return error != NULL && !json_is_null(error);
}

static size_t longest_secret_at(const char *at, TextList secrets)
{
    size_t longest = 0;

    for (size_t i = 0; i < secrets.count; i++)
        if (secrets.items[i] != NULL && text_starts_with(at, secrets.items[i]))
            longest = MAX_OF(longest, strlen(secrets.items[i]));
    return longest >= SECRET_BYTES_MIN ? longest : 0;
}

const char *rest_reply_quote(const char *text, TextList secrets, Arena *arena)
{
    Buffer kept = {0};
    Buffer printable = {0};

    while (*text != '\0' && kept.size < REST_QUOTE_BYTES_MAX) {
        size_t hidden = longest_secret_at(text, secrets);

        buffer_append_slice(&kept, hidden > 0 ? slice_of_text("***") : slice_make(text, 1));
        text += MAX_OF(hidden, 1);
    }
    if (*text != '\0')
        buffer_append_text(&kept, "...");
    text_append_printable(&printable, buffer_slice(&kept));
    const char *quote = arena_slice_text(arena, buffer_slice(&printable));

    buffer_free(&printable);
    buffer_free(&kept);
    return quote;
}

/* The values should all be strings, but some servers write numbers and booleans bare. */
static const char *scalar_text(const json_t *json, Arena *arena)
{
    if (json_is_integer(json))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    if (json_is_boolean(json))
        return json_is_true(json) ? "true" : "false";
    return json_is_string(json) ? arena_text(arena, json_string_value(json)) : NULL;
}

static Properties properties_at(const json_t *parent, const char *name, Arena *arena)
{
    json_t *object = json_object_get(parent, name);
    Property *items = ARENA_ARRAY(arena, Property, json_object_size(object));
    size_t count = 0;

    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        const char *value = scalar_text(json_object_iter_value(at), arena);

        if (value != NULL)
            items[count++] = (Property){arena_text(arena, json_object_iter_key(at)), value};
    }
    return (Properties){items, count};
}

/* Servers differ in what they put between the method and the end of the path. */
static bool lists_endpoint(const json_t *endpoints, const char *pattern)
{
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const char *endpoint = json_string_value(json_array_get(endpoints, i));

        if (endpoint != NULL && text_matches(pattern, endpoint))
            return true;
    }
    return false;
}

/* ISO 8601, as PT30M or P1DT12H. It stops at a part that it cannot read, which errs on the short
 * side. */
static int64_t duration_ms(const char *text)
{
    static const struct {
        const char *unit;
        int64_t seconds;
    } parts[] = {{"D", 86400}, {"T", 0}, {"H", 3600}, {"M", 60}, {"S", 1}};
    int64_t seconds = 0;

    if (text == NULL || *text++ != 'P')
        return 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t digits = strspn(text, "0123456789");

        if (digits <= DURATION_DIGITS_MAX && text_starts_with(text + digits, parts[i].unit)) {
            seconds += (digits > 0 ? strtoll(text, NULL, 10) : 0) * parts[i].seconds;
            text += digits + 1;
        } else if (parts[i].seconds == 0) {
            break;
        }
    }
    return seconds * 1000;
}

bool rest_reply_config(const json_t *json, Arena *arena, RestConfig *out)
{
    const json_t *endpoints = json_object_get(json, "endpoints");

    *out = (RestConfig){
        .defaults = properties_at(json, "defaults", arena),
        .overrides = properties_at(json, "overrides", arena),
        .lists_endpoints = json_array_size(endpoints) > 0,
        .lists_transactions = lists_endpoint(endpoints, "POST */transactions/commit"),
        .lists_credentials = lists_endpoint(endpoints, "GET */tables/{*}/credentials"),
        .idempotency_ms = duration_ms(json_text_at(json, "idempotency-key-lifetime")),
    };
    return json_is_object(json_object_get(json, "defaults")) ||
           json_is_object(json_object_get(json, "overrides"));
}

bool rest_reply_token(const json_t *json, const char **token, int64_t *lifetime_ms)
{
    const json_t *expiry = json_object_get(json, "expires_in");
    const char *type = json_text_at(json, "token_type");
    double seconds = json_number_value(expiry);
    int64_t spelled;

    if (json_is_string(expiry) && text_to_int64(json_string_value(expiry), &spelled))
        seconds = (double)spelled;
    *lifetime_ms = seconds > 0 ? (int64_t)(MIN_OF(seconds, LIFETIME_SECONDS_MAX) * 1000) : 0;
    *token = json_text_at(json, "access_token");
    return *token != NULL && **token != '\0' && (type == NULL || strcasecmp(type, "bearer") == 0);
}

/* Paths are made by adding "/data/..." to it, and S3 takes a doubled slash as it stands. */
static void trim_location(json_t *root)
{
    const char *location = json_text_at(root, "location");
    size_t size = location != NULL ? strlen(location) : 0;

    if (size == 0 || location[size - 1] != '/')
        return;
    while (size > 1 && location[size - 1] == '/')
        size--;
    json_build_set(root, "location", memory_require(json_stringn(location, size)));
}

bool rest_reply_table(json_t *json, TableMetadata **out, Error *err)
{
    json_t *root = json_object_get(json, "metadata");
    const char *file = json_text_at(json, "metadata-location");

    if (!json_is_object(root))
        return error_set(err, ERROR_RETRY, "it holds no metadata");
    trim_location(root);
    if (!metadata_from_json(json_incref(root), out, err))
        return error_wrap(err, "the REST catalog gave metadata that cannot be read");
    (*out)->file = text_copy(file != NULL ? file : (*out)->location);
    return true;
}

RestVended rest_reply_vended(const json_t *json, Arena *arena)
{
    const json_t *list = json_object_get(json, "storage-credentials");
    RestCredential *items = ARENA_ARRAY(arena, RestCredential, json_array_size(list));
    RestVended vended = {properties_at(json, "config", arena), items, 0};

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *prefix = json_text_at(item, "prefix");

        if (prefix != NULL)
            items[vended.count++] =
                (RestCredential){arena_text(arena, prefix), properties_at(item, "config", arena)};
    }
    return vended;
}

/* What follows s3://, s3a:// or s3n://, or NULL. */
static const char *after_s3_scheme(const char *location)
{
    const char *end = strstr(location, "://");

    return end != NULL && text_starts_with(location, "s3") ? end + strlen("://") : NULL;
}

bool rest_credential_covers(const RestCredential *credential, const char *location)
{
    const char *prefix = after_s3_scheme(credential->prefix);
    const char *path = after_s3_scheme(location);

    if (prefix != NULL && path != NULL)
        return text_starts_with(path, prefix);
    return text_starts_with(location, credential->prefix);
}

const RestCredential *rest_vended_find(const RestVended *vended, const char *location)
{
    const RestCredential *best = NULL;

    for (size_t i = 0; i < vended->count; i++) {
        const RestCredential *credential = &vended->credentials[i];

        if (rest_credential_covers(credential, location) &&
            (best == NULL || strlen(credential->prefix) > strlen(best->prefix)))
            best = credential;
    }
    return best;
}

/* A server may leave out an empty list. With any other member, it is some other reply. */
static bool is_empty_page(const json_t *json, const json_t *items)
{
    size_t known = json_is_null(items);

    known += json_object_get(json, "next-page-token") != NULL;
    return json_is_object(json) && json_object_size(json) == known;
}

bool rest_reply_page(const json_t *json, const char *name, RestPage *out)
{
    const json_t *tables = json_object_get(json, "identifiers");
    const json_t *items = tables != NULL ? tables : json_object_get(json, "namespaces");
    const char *token = json_text_at(json, "next-page-token");

    *out = (RestPage){.items = items,
                      .count = json_array_size(items),
                      .are_tables = tables != NULL,
                      .next_token = text_equal(token, "") ? NULL : token};
    for (size_t i = 0; i < out->count; i++) {
        const char *found = rest_page_name(out, i);

        if (found == NULL)
            return false;
        out->has_name |= text_equal(found, name);
    }
    return json_is_array(items) || is_empty_page(json, items);
}

const char *rest_page_name(const RestPage *page, size_t index)
{
    const json_t *item = json_array_get(page->items, index);

    if (page->are_tables)
        return json_text_at(item, "name");
    return json_string_value(json_array_get(item, MAX_OF(json_array_size(item), 1) - 1));
}
