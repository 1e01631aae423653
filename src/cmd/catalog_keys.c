#include "cmd/catalog_keys.h"

#include "base/suggest.h"
#include "base/text.h"

#define LEAVE_OUT_IO "leave it out: walberg chooses the store by each location's scheme"
#define USE_CATALOG "choose the catalog with --catalog hadoop, rest or glue"
#define USE_PROFILE "put the role or profile in AWS's config file, and name it in AWS_PROFILE"

enum {
    SHOWN_DISTANCE_MAX = 3 /* a word this close to a key is no secret */
};

typedef struct {
    const char *pattern;
    const char *catalog; /* NULL for a key of the store, which all catalogs take */
} KnownKey;

static const KnownKey known_keys[] = {
    {"client.region", NULL},
    {"s3.endpoint", NULL},
    {"s3.region", NULL},
    {"s3.path-style-access", NULL},
    {"s3.access-key-id", NULL},
    {"s3.secret-access-key", NULL},
    {"s3.session-token", NULL},
    {"s3.session-token-expires-at-ms", NULL},
    {"s3.sse.type", NULL},
    {"s3.sse.key", NULL},
    {"warehouse", "rest"},
    {"prefix", "rest"},
    {"token", "rest"},
    {"credential", "rest"},
    {"scope", "rest"},
    {"audience", "rest"},
    {"resource", "rest"},
    {"oauth2-server-uri", "rest"},
    {"header.*", "rest"},
    {"namespace-separator", "rest"},
    {"rest.auth.type", "rest"},
    {"rest.sigv4-enabled", "rest"},
    {"rest.signing-name", "rest"},
    {"rest.signing-region", "rest"},
    {"rest.access-key-id", "rest"},
    {"rest.secret-access-key", "rest"},
    {"rest.session-token", "rest"},
    {"glue.endpoint", "glue"},
    {"glue.id", "glue"},
    {"glue.region", "glue"},
    {"glue.skip-archive", "glue"},
    {"glue.skip-name-validation", "glue"},
    {"glue.access-key-id", "glue"},
    {"glue.secret-access-key", "glue"},
    {"glue.session-token", "glue"},
    {"client.access-key-id", "glue"},
    {"client.secret-access-key", "glue"},
    {"client.session-token", "glue"},
};

/* What comes along when a set-up is pasted from Spark or PyIceberg, each with its cure. */
static const Property foreign_keys[] = {
    {"io-impl", LEAVE_OUT_IO},
    {"py-io-impl", LEAVE_OUT_IO},
    {"catalog-impl", USE_CATALOG},
    {"type", USE_CATALOG},
    {"uri", "give it as --catalog-uri"},
    {"client.assume-role.arn", USE_PROFILE},
    {"client.credentials-provider", USE_PROFILE},
    {"client.factory", USE_PROFILE},
};

static bool check_scope(const KnownKey *known, const char *catalog, Error *err)
{
    if (known->catalog == NULL || text_equal(known->catalog, catalog))
        return true;
    error_set(err, ERROR_USAGE, "%s does not apply to the %s catalog", known->pattern, catalog);
    if (text_equal(known->pattern, "warehouse"))
        return error_hint(err, "give the lake's location as --warehouse, or add --catalog rest");
    return error_hint(err, "leave it out, or use --catalog %s", known->catalog);
}

static bool refuse_unknown(const char *key, size_t number, Error *err)
{
    Suggestion suggestion = suggestion_for(key);

    for (size_t at = 0; at < COUNT_OF(known_keys); at++)
        suggestion_offer(&suggestion, known_keys[at].pattern);
    suggestion_format(&suggestion, "key", "docs/options.md lists the keys that walberg reads", err);
    if (suggestion.distance > SHOWN_DISTANCE_MAX) {
        Error shown = *err;

        error_set(err, ERROR_USAGE, "key number %zu is unknown (not shown, as it may be a secret)",
                  number);
        error_hint(err, "%s", shown.hint);
    }
    return false;
}

static bool check_key(const char *key, size_t number, const char *catalog, Error *err)
{
    const char *cure = properties_get((Properties){foreign_keys, COUNT_OF(foreign_keys)}, key);

    if (cure != NULL) {
        error_set(err, ERROR_USAGE, "%s is a setting of other Iceberg clients", key);
        return error_hint(err, "%s", cure);
    }
    for (size_t at = 0; at < COUNT_OF(known_keys); at++)
        if (text_matches(known_keys[at].pattern, key))
            return check_scope(&known_keys[at], catalog, err);
    return refuse_unknown(key, number, err);
}

bool catalog_keys_check(const CatalogOptions *catalog, Error *err)
{
    static const char *const names[] = {
        [CATALOG_HADOOP] = "hadoop", [CATALOG_REST] = "rest", [CATALOG_GLUE] = "glue"};

    for (size_t at = 0; at < catalog->properties.count; at++)
        if (!check_key(catalog->properties.items[at].key, at + 1, names[catalog->kind], err))
            return error_wrap(err, "--catalog-option");
    return true;
}
