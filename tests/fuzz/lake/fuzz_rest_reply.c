/* The input is the body of a reply from a REST catalog or its OAuth2 server. It is read as each
 * kind of reply, and what it gives is used as the driver uses it. */
#include "base/text.h"
#include "lake/iceberg/catalog/rest/rest_refusal.h"
#include "lake/iceberg/catalog/rest/rest_request.h"
#include "lake/iceberg/metadata/json_builder.h"

#define SECRET "hush-hush"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void commit_to(json_t *json, const RestName *name)
{
    NewSnapshot snapshot = {.id = 1, .sequence_number = INT64_MAX, .manifest_list = "/list"};
    MetadataUpdate update = {.snapshot = &snapshot, .expired = &(int64_t){2}, .expired_count = 1};
    TableMetadata *base;
    TableMetadata *next;
    Error err;

    if (!rest_reply_table(json, &base, &err))
        return;
    CHECK(base->file != NULL);
    if (metadata_is_writable(base) && base->last_sequence_number < INT64_MAX &&
        metadata_apply(base, &update, &next, &err)) {
        json_t *body = rest_request_commit(name, base, &update);
        Buffer text = {0};

        json_build_dump(body, &text);
        buffer_free(&text);
        json_decref(body);
        metadata_free(next);
    }
    metadata_free(base);
}

static void explain(const json_t *json, const RestSettings *settings, Arena *arena)
{
    RestFault fault = rest_reply_fault(json);
    Error err;

    fault.type = rest_reply_quote(fault.type, (TextList){&(const char *){SECRET}, 1}, arena);
    fault.message = rest_reply_quote(fault.message, settings->secrets, arena);
    CHECK(strstr(fault.type, SECRET) == NULL && text_is_utf8(slice_of_text(fault.message)));
    rest_refusal_explain(settings, "fuzz", &(HttpReply){.status = 400}, fault, &err);
    CHECK(err.hint[0] != '\0');
}

static void configure(json_t *json, Arena *arena)
{
    const Property ours[] = {{"credential", "id:" SECRET}, {"client.region", "eu-west-1"}};
    CatalogOptions options = {CATALOG_REST, "https://catalog", "eu-west-1", {ours, COUNT_OF(ours)}};
    RestConfig config;
    RestSettings settings;
    RestName name;
    Error err;

    if (!rest_reply_config(json, arena, &config))
        config = (RestConfig){0};
    CHECK(config.idempotency_ms >= 0);
    if (!rest_settings_read(&options, &config, arena, &settings, &err))
        return;
    CHECK(text_starts_with(settings.base, settings.uri));
    CHECK(strpbrk(settings.base + strlen(settings.uri), "?# \r\n") == NULL);
    explain(json, &settings, arena);
    if (rest_name_of(&settings, (TableName){"a.b", "t"}, arena, &name, &err))
        commit_to(json, &name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    json_t *json = rest_reply_parse(slice_make(data, size));
    RestVended vended = rest_reply_vended(json, &arena);
    const RestCredential *credential = rest_vended_find(&vended, "s3://b/t/");
    const char *token;
    int64_t lifetime_ms;
    RestPage page;

    CHECK(credential == NULL || rest_credential_covers(credential, "s3://b/t/data/"));
    CHECK(!rest_reply_token(json, &token, &lifetime_ms) || (*token != '\0' && lifetime_ms >= 0));
    CHECK(!rest_reply_page(json, "t", &page) || !text_equal(page.next_token, ""));
    configure(json, &arena);
    json_decref(json);
    arena_free(&arena);
    return 0;
}
