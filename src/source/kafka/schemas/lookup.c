#include "source/kafka/schemas/lookup.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/text.h"
#include "net/service.h"
#include "source/kafka/schemas/reply.h"

#define REPLY_BYTES_MAX (4 * MIB)
#define HINT_URL                                                                                 \
    "check --schema-registry; the URL of Apicurio ends in /apis/registry/v3, /apis/registry/v2 " \
    "or /apis/ccompat/v7"

enum {
    SCHEMAS_MAX = 128,     /* one, and all that it refers to */
    OUTAGE_MS = 10 * 1000, /* that a search outlasts; then the session ends, and another begins */
};

struct SchemaLookup {
    Arena arena;
    RegistryAddress address;
    const Flag *cancel;
    Service *service;
    bool has_found[SCHEMA_ID_KIND_COUNT];
    bool is_trusted; /* it has had a schema of ours */
};

typedef struct {
    SchemaLookup *lookup;
    Arena scratch;
    HttpReply reply;
    const char *met[SCHEMAS_MAX]; /* the URLs of the references */
    size_t met_count;
    Slice texts[SCHEMAS_MAX];
    size_t text_count;
} Search;

bool schema_lookup_create(const char *url, const Flag *cancel, SchemaLookup **out, Error *err)
{
    SchemaLookup *lookup = NEW(SchemaLookup);

    if (!registry_address_parse(url, &lookup->arena, &lookup->address, err)) {
        schema_lookup_free(lookup);
        error_wrap(err, "--schema-registry");
        return error_hint(err, "write it as http://host:8081 or https://user:password@host");
    }
    lookup->cancel = cancel;
    lookup->service =
        service_create("the schema registry", "check that it runs, and --schema-registry", NULL);
    *out = lookup;
    return true;
}

void schema_lookup_free(SchemaLookup *lookup)
{
    if (lookup == NULL)
        return;
    service_free(lookup->service);
    arena_free(&lookup->arena);
    free(lookup);
}

static bool judge(ServiceCall *call, const HttpReply *reply, Error *err)
{
    int status = reply->status;
    bool is_passing = status >= 500 || status == 408 || status == 429;

    if (status == 200)
        return true;
    error_format(err,
                 is_passing      ? ERROR_RETRY
                 : status == 404 ? ERROR_NOT_FOUND
                                 : ERROR_USAGE,
                 "the schema registry answered %d to %s", status, call->request.url);
    if (status == 401 || status == 403)
        return error_hint(err, "give --schema-registry a user who may read schemas, as in "
                               "https://user:password@host");
    return is_passing ? false : error_hint(err, HINT_URL);
}

/* ERROR_NOT_FOUND for any 404, and never ERROR_FATAL. */
static bool get(Search *search, const char *url, Error *err)
{
    SchemaLookup *lookup = search->lookup;
    ServiceCall call = {
        .request = {.method = "GET", .url = url, .reply_bytes_max = REPLY_BYTES_MAX},
        .is_read = true,
        .judge = judge,
    };
    Errand errand = {.cancel = lookup->cancel, .deadline_ms = clock_monotonic_ms() + OUTAGE_MS};
    const Errand *before = errand_switch(&errand);

    if (lookup->address.authorization != NULL)
        http_set_header(&call.request, "Authorization", lookup->address.authorization);
    bool ok = service_call(lookup->service, &call, &search->reply, err);

    errand_switch(before);
    if (!ok && err->kind == ERROR_FATAL) {
        err->kind = ERROR_USAGE;
        error_format_context(err, "asking the schema registry");
    }
    return ok;
}

static bool refuse_reply(const char *url, Error *err)
{
    error_set(err, ERROR_USAGE, "the answer to %s is not that of a registry of Avro schemas", url);
    return error_hint(err, HINT_URL);
}

static bool refuse_schema(const char *url, Error *err)
{
    err->kind = ERROR_DECISION;
    error_wrap(err, "the schema at %s", url);
    return error_hint(err, "mend it in the registry, or leave its topic out of --topics");
}

static bool get_schema(Search *search, const SchemaLink *link, SchemaReply *out, Error *err)
{
    if (!get(search, link->url, err))
        return false;
    if (!schema_reply_read(link->api, buffer_slice(&search->reply.body), &search->scratch, out))
        return refuse_reply(link->url, err);
    if (out->language == NULL)
        return true;
    error_set(err, ERROR_DECISION, "the schema at %s is of the type %.20s", link->url,
              out->language);
    return error_hint(err, "have the connector write Avro or JSON, with AvroConverter or "
                           "JsonConverter");
}

static bool was_met(const Search *search, const char *url)
{
    for (size_t i = 0; i < search->met_count; i++)
        if (text_equal(search->met[i], url))
            return true;
    return false;
}

/* Adds the texts that it refers to, and then its own. */
static bool gather(Search *search, const SchemaLink *link, SchemaReply *reply, Error *err)
{
    if (link->references_url != NULL) {
        if (!get(search, link->references_url, err))
            return false;
        if (!schema_reply_read_references(buffer_slice(&search->reply.body), &search->scratch,
                                          reply))
            return refuse_reply(link->references_url, err);
    }
    for (size_t i = 0; i < reply->reference_count; i++) {
        SchemaLink next = registry_link_name(&search->lookup->address, link->api,
                                             reply->references[i], &search->scratch);
        SchemaReply referred;

        if (was_met(search, next.url))
            continue;
        if (search->met_count == SCHEMAS_MAX - 1)
            return error_set(err, ERROR_FATAL, "it refers to %d schemas or more", SCHEMAS_MAX);
        search->met[search->met_count++] = next.url;
        if (!get_schema(search, &next, &referred, err) || !gather(search, &next, &referred, err))
            return false;
    }
    search->texts[search->text_count++] = reply->text;
    return true;
}

static bool compile(Search *search, const SchemaLink *link, SchemaReply *reply, Arena *arena,
                    const AvroType **type, Error *err)
{
    /* Apicurio's references take a call of their own, which a schema that is whole can spare. */
    if (reply->reference_count == 0 &&
        avro_schema_parse_series(&reply->text, 1, arena, type, err)) {
        search->texts[search->text_count++] = reply->text;
        return true;
    }
    if (gather(search, link, reply, err) &&
        avro_schema_parse_series(search->texts, search->text_count, arena, type, err))
        return true;
    return (err->kind == ERROR_FATAL || err->kind == ERROR_NOT_FOUND) &&
           refuse_schema(link->url, err);
}

/* A wrong registry lacks every id, and would send a whole topic to the quarantine. */
static bool blame_message(Search *search, const SchemaLink *link, RegistryApi api,
                          const char *topic, Error *err)
{
    SchemaLookup *lookup = search->lookup;

    if (!lookup->is_trusted &&
        !get(search, registry_topic_url(&lookup->address, api, topic, &search->scratch), err)) {
        if (err->kind != ERROR_NOT_FOUND)
            return false;
        error_set(err, ERROR_DECISION,
                  "the schema registry has neither %s, which a message of %s names, nor the "
                  "subject %s-value",
                  link->url, topic, topic);
        return error_hint(err, "give --schema-registry the one that the connector uses; if it is, "
                               "register that subject, and such messages count as bad records");
    }
    lookup->is_trusted = true;
    return error_set(err, ERROR_FATAL, "it names a schema that the registry lacks: %s", link->url);
}

/* After a 404. */
static bool explain_absence(Search *search, const SchemaLink *link, SchemaId id, const char *topic,
                            Error *err)
{
    SchemaLookup *lookup = search->lookup;

    if (schema_reply_denies(buffer_slice(&search->reply.body)))
        return blame_message(search, link, link->api, topic, err);
    /* Zeroes at its start are no proof that a message is Apicurio's. */
    if (id.kind == SCHEMA_ID_LONG && !lookup->has_found[id.kind])
        return blame_message(search, link, lookup->address.api, topic, err);
    /* Where the path has worked, a proxy has lost the registry behind it. */
    err->kind = lookup->has_found[id.kind] ? ERROR_RETRY : ERROR_USAGE;
    return false;
}

static bool find(Search *search, const char *topic, SchemaId id, Arena *arena,
                 const AvroType **type, Error *err)
{
    SchemaLookup *lookup = search->lookup;
    SchemaLink link = registry_link_id(&lookup->address, id, &search->scratch);
    SchemaReply reply;

    if (!get_schema(search, &link, &reply, err))
        return err->kind == ERROR_NOT_FOUND && explain_absence(search, &link, id, topic, err);
    lookup->has_found[id.kind] = true;
    lookup->is_trusted = true;
    return compile(search, &link, &reply, arena, type, err);
}

bool schema_lookup_find(SchemaLookup *lookup, const char *topic, SchemaId id, Arena *arena,
                        WriterSchema *schema, const AvroType **type, Error *err)
{
    Search search = {.lookup = lookup};
    bool ok = find(&search, topic, id, arena, type, err);

    if (ok) {
        Slice *texts = ARENA_ARRAY(arena, Slice, search.text_count);

        for (size_t i = 0; i < search.text_count; i++)
            texts[i] = arena_slice(arena, search.texts[i]);
        schema->texts = texts;
        schema->text_count = search.text_count;
    }
    http_reply_free(&search.reply);
    arena_free(&search.scratch);
    return ok;
}
