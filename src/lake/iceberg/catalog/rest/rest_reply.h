/* What a REST catalog and its OAuth2 server answer with. Each call takes any JSON, or NULL, and one
 * that gives false with no error has found something other than the reply of its name. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_REST_REST_REPLY_H
#define WALBERG_LAKE_ICEBERG_CATALOG_REST_REST_REPLY_H

#include "lake/iceberg/metadata/metadata.h"

enum {
    REST_QUOTE_BYTES_MAX = 300
};

/* NULL unless the body is a JSON object. The caller releases it. */
json_t *rest_reply_parse(Slice body);

/* In Iceberg's form, OAuth2's or AWS's. It borrows from the JSON, and a missing text is "". */
typedef struct {
    const char *type;
    const char *message;
} RestFault;

RestFault rest_reply_fault(const json_t *json);
bool rest_reply_has_error(const json_t *json);

/* The server's words, fit for a message: short, printable, and with none of the `secrets`. */
const char *rest_reply_quote(const char *text, TextList secrets, Arena *arena);

typedef struct {
    Properties defaults;
    Properties overrides;
    bool lists_endpoints;
    bool lists_transactions;
    bool lists_credentials;
    int64_t idempotency_ms; /* how long a key may be used; 0 if keys are not offered */
} RestConfig;

MUST_CHECK bool rest_reply_config(const json_t *json, Arena *arena, RestConfig *out);

/* Borrows `*token`. The lifetime is 0 if it is not told. */
MUST_CHECK bool rest_reply_token(const json_t *json, const char **token, int64_t *lifetime_ms);

/* ERROR_RETRY if the reply holds no metadata, and ERROR_FATAL if that is malformed. */
MUST_CHECK bool rest_reply_table(json_t *json, TableMetadata **out, Error *err);

typedef struct {
    const char *prefix;
    Properties config;
} RestCredential;

/* What comes with a table, or from its credentials route. */
typedef struct {
    Properties config;
    const RestCredential *credentials;
    size_t count;
} RestVended;

RestVended rest_reply_vended(const json_t *json, Arena *arena);

/* The credential with the longest prefix that fits `location`, or NULL. */
const RestCredential *rest_vended_find(const RestVended *vended, const char *location);
bool rest_credential_covers(const RestCredential *credential, const char *location);

/* It borrows from the JSON. */
typedef struct {
    const json_t *items;
    size_t count;
    bool are_tables;
    bool has_name;
    const char *next_token; /* NULL on the last page */
} RestPage;

/* Looks for `name` in a page of tables, or as the last level in a page of namespaces. */
MUST_CHECK bool rest_reply_page(const json_t *json, const char *name, RestPage *out);

/* That name, of the item at `index`. */
const char *rest_page_name(const RestPage *page, size_t index);

#endif
