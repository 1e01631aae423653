#include "lake/iceberg/catalog/glue/glue_client.h"

#include "base/clock.h"
#include "base/text.h"
#include "lake/iceberg/catalog/glue/glue_reply.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "net/aws/credentials.h"
#include "net/service.h"

#define REPLY_BYTES_MAX (64 * MIB)
#define CURE_ENDPOINT "check --region, and --catalog-uri or glue.endpoint if you give one"

struct GlueClient {
    const GlueSettings *settings;
    AwsCredentials *credentials;
    Service *service;
    atomic_bool has_worked; /* so the address is right, and a foreign reply is a proxy's outage */
};

typedef struct {
    const char *name;
    const char *member; /* that its answer has; may be NULL */
    bool is_repeatable; /* it makes no difference whether an earlier try had its effect */
    bool is_guarded;    /* losing a race is its answer, and no reason to try again */
} Operation;

static const Operation get_table = {"GetTable", .member = "Table", .is_repeatable = true};
static const Operation get_tables = {"GetTables", .is_repeatable = true};
static const Operation get_databases = {"GetDatabases", .is_repeatable = true};
static const Operation create_table = {.name = "CreateTable"};
static const Operation update_table = {"UpdateTable", .is_guarded = true};
static const Operation create_database = {"CreateDatabase", .is_repeatable = true};

typedef struct {
    GlueClient *client;
    const Operation *operation;
    const char *subject; /* for messages */
    Arena arena;
    Arena try_arena;
    AwsKeys keys; /* of the last try */
    json_t *answer;
} Call;

GlueClient *glue_client_create(const GlueSettings *settings, Patience *patience)
{
    GlueClient *client = NEW(GlueClient);

    client->settings = settings;
    client->credentials =
        settings->keys.id != NULL
            ? aws_credentials_of_keys(&settings->keys, settings->keys_origin, NULL, NULL)
            : aws_credentials_of_chain(settings->region, patience);
    client->service = service_create("the Glue catalog", CURE_ENDPOINT, patience);
    return client;
}

void glue_client_free(GlueClient *client)
{
    service_free(client->service);
    aws_credentials_free(client->credentials);
    free(client);
}

static bool authorize(ServiceCall *service_call, HttpRequest *request, Arena *arena, Error *err)
{
    Call *call = service_call->context;
    GlueClient *client = call->client;

    arena_reset(&call->try_arena);
    if (!aws_credentials_get(client->credentials, &call->try_arena, &call->keys, err))
        return false;
    AwsScope scope = {client->settings->region, "glue", .now_ms = clock_wall_us() / 1000};

    return aws_sign(request, &call->keys, &scope, arena, err);
}

static bool report(const Call *call, const GlueReply *reply, int status, ErrorKind kind, Error *err)
{
    const char *operation = call->operation->name;

    if (*reply->code != '\0')
        return error_set(err, kind, "Glue in %s answers %s of %s with %s: %s",
                         call->client->settings->region, operation, call->subject, reply->code,
                         reply->message);
    error_set(err, kind, "%s answers %s of %s with status %d and something other than Glue's JSON",
              call->client->settings->host, operation, call->subject, status);
    return error_hint(err, CURE_ENDPOINT);
}

static bool report_denied(Call *call, const GlueReply *reply, int status, Error *err)
{
    report(call, reply, status, ERROR_FATAL, err);
    return error_hint(
        err,
        "allow glue:%s on the catalog, the database and its tables for the keys from "
        "%s%s. Where Lake Formation governs the catalog, grant it there too",
        call->operation->name, aws_credentials_origin(call->client->credentials, &call->try_arena),
        call->operation == &create_database ? ", or create the database yourself" : "");
}

static bool report_refusal(Call *call, const GlueReply *reply, const HttpReply *http, Error *err)
{
    const GlueSettings *settings = call->client->settings;

    if (strstr(reply->message, "scoped to a valid region") != NULL) {
        error_set(err, ERROR_USAGE, "Glue at %s is not in the region %s", settings->host,
                  settings->region);
        return error_hint(err, "give --region the region of that endpoint");
    }
    if (aws_credentials_explain(call->client->credentials, &call->keys, reply->code, reply->message,
                                http, err))
        return error_wrap(err, "Glue refuses %s of %s", call->operation->name, call->subject);
    if (reply->verdict == GLUE_DENIED)
        return report_denied(call, reply, http->status, err);
    report(call, reply, http->status, ERROR_FATAL, err);
    if (text_equal(reply->code, "GlueEncryptionException"))
        return error_hint(err, "allow kms:Decrypt, kms:Encrypt and kms:GenerateDataKey on the key "
                               "that the catalog is encrypted with");
    return error_hint(err, "AWS's reference for Glue's %s says what it takes",
                      call->operation->name);
}

static bool judge(ServiceCall *service_call, const HttpReply *http, Error *err)
{
    Call *call = service_call->context;
    const Operation *operation = call->operation;
    GlueReply reply =
        glue_reply_parse(http->status, http_reply_header(http, "X-Amzn-ErrorType"),
                         buffer_slice(&http->body), operation->member, &call->try_arena);
    ErrorKind kind = ERROR_FATAL;

    call->answer = reply.body;
    switch (reply.verdict) {
    case GLUE_SUCCESS:
        call->client->has_worked = true;
        return true;
    case GLUE_DENIED:
    case GLUE_REFUSED:
        return report_refusal(call, &reply, http, err);
    case GLUE_OVER_QUOTA:
        report(call, &reply, http->status, ERROR_FATAL, err);
        return error_hint(err, "delete old table versions or unused tables from Glue and leave "
                               "glue.skip-archive true, or have AWS raise the quota");
    case GLUE_NOT_FOUND:
        kind = ERROR_NOT_FOUND;
        break;
    case GLUE_EXISTS:
        kind = ERROR_CONFLICT;
        break;
    case GLUE_RACE_LOST:
        kind = operation->is_guarded ? ERROR_CONFLICT : ERROR_RETRY;
        break;
    case GLUE_BUSY:
        kind = ERROR_RETRY;
        break;
    case GLUE_FAILED:
        kind = operation->is_repeatable ? ERROR_RETRY : ERROR_UNKNOWN;
        break;
    case GLUE_FOREIGN:
        if (call->client->has_worked)
            kind = operation->is_repeatable ? ERROR_RETRY : ERROR_UNKNOWN;
        break;
    }
    return report(call, &reply, http->status, kind, err);
}

static bool exchange(Call *call, Slice body, Error *err)
{
    ServiceCall service = {
        .request = {"POST", call->client->settings->url, .body = body,
                    .reply_bytes_max = REPLY_BYTES_MAX},
        .is_read = call->operation->is_repeatable,
        .authorize = authorize,
        .judge = judge,
        .context = call,
    };
    HttpReply reply = {0};

    http_set_header(&service.request, "Content-Type", "application/x-amz-json-1.1");
    http_set_header(&service.request, "X-Amz-Target",
                    arena_printf(&call->arena, "AWSGlue.%s", call->operation->name));
    bool ok = service_call(call->client->service, &service, &reply, err);

    if (!ok && service.is_in_doubt)
        err->kind = ERROR_UNKNOWN;
    http_reply_free(&reply);
    return ok;
}

/* Takes over `request`. `name` has no table for a call on a database. `member` may be NULL, and
 * gets the whole answer of an operation that names none. */
static bool invoke(GlueClient *client, const Operation *operation, TableName name, json_t *request,
                   json_t **member, Error *err)
{
    Call call = {.client = client, .operation = operation, .subject = name.space};
    Buffer body = {0};

    if (name.name != NULL) {
        call.subject = arena_printf(&call.arena, "%s.%s", name.space, name.name);
        json_build_set(request, "DatabaseName", json_build_text(name.space));
    }
    if (client->settings->catalog_id != NULL)
        json_build_set(request, "CatalogId", json_build_text(client->settings->catalog_id));
    json_build_dump(request, &body);
    json_decref(request);

    bool ok = exchange(&call, buffer_slice(&body), err);

    if (ok && member != NULL)
        *member =
            json_incref(operation->member != NULL ? json_object_get(call.answer, operation->member)
                                                  : call.answer);
    json_decref(call.answer);
    buffer_free(&body);
    arena_free(&call.try_arena);
    arena_free(&call.arena);
    return ok;
}

bool glue_client_get_table(GlueClient *client, TableName name, json_t **out, Error *err)
{
    json_t *request = json_build("{s:o}", "Name", json_build_text(name.name));

    return invoke(client, &get_table, name, request, out, err);
}

bool glue_client_get_page(GlueClient *client, const char *database, const char *token, json_t **out,
                          Error *err)
{
    json_t *request = json_build("{}");

    if (token != NULL)
        json_build_set(request, "NextToken", json_build_text(token));
    if (database == NULL)
        return invoke(client, &get_databases, (TableName){"the catalog", NULL}, request, out, err);
    return invoke(client, &get_tables, (TableName){database, "*"}, request, out, err);
}

bool glue_client_create_table(GlueClient *client, TableName name, json_t *input, Error *err)
{
    return invoke(client, &create_table, name, json_build("{s:O}", "TableInput", input), NULL, err);
}

bool glue_client_update_table(GlueClient *client, TableName name, json_t *input,
                              const char *version_id, Error *err)
{
    json_t *request =
        json_build("{s:O, s:o, s:b}", "TableInput", input, "VersionId", json_build_text(version_id),
                   "SkipArchive", client->settings->skips_archive);

    return invoke(client, &update_table, name, request, NULL, err);
}

bool glue_client_create_database(GlueClient *client, const char *name, Error *err)
{
    json_t *request = json_build("{s:{s:o}}", "DatabaseInput", "Name", json_build_text(name));

    return invoke(client, &create_database, (TableName){name, NULL}, request, NULL, err) ||
           err->kind == ERROR_CONFLICT;
}
