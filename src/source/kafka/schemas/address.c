#include "source/kafka/schemas/address.h"

#include <inttypes.h>

#include "base/text.h"
#include "codec/base64.h"
#include "net/url.h"
#include "row/hex.h"

#define APICURIO_2_PATH "/apis/registry/v2"
#define APICURIO_3_PATH "/apis/registry/v3"
#define APICURIO_AS_CONFLUENT_PATH "/apis/ccompat/"

/* A percent sign that starts no escape stands for itself. */
static const char *basic_authorization(Slice credentials, Arena *arena)
{
    Buffer plain = {0};
    Buffer header = {0};

    for (size_t at = 0; at < credentials.size; at++) {
        uint8_t byte;
        bool is_escape = credentials.data[at] == '%' && at + 2 < credentials.size &&
                         hex_parse(credentials.data + at + 1, 1, &byte);

        buffer_append_byte(&plain, is_escape ? byte : credentials.data[at]);
        at += is_escape ? 2 : 0;
    }
    if (memchr(credentials.data, ':', credentials.size) == NULL)
        buffer_append_byte(&plain, ':');
    buffer_append_text(&header, "Basic ");
    base64_format(buffer_slice(&plain), &header);
    const char *text = arena_slice_text(arena, buffer_slice(&header));

    buffer_free(&plain);
    buffer_free(&header);
    return text;
}

/* Confluent Cloud's secrets have slashes, which people do not escape. So all up to the last @ is
 * secret, and no part of it can end in a message as a host or a path. */
static const char *take_credentials(const char *text, Arena *arena, RegistryAddress *out)
{
    const char *scheme_end = strstr(text, "://");
    const char *at_sign = strrchr(text, '@');

    if (scheme_end == NULL || at_sign == NULL || at_sign < scheme_end)
        return text;
    const char *start = scheme_end + strlen("://");

    out->authorization = basic_authorization(slice_make(start, (size_t)(at_sign - start)), arena);
    return arena_printf(arena, "%.*s%s", (int)(start - text), text, at_sign + 1);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && text_equal(text + strlen(text) - strlen(end), end);
}

bool registry_address_parse(const char *text, Arena *arena, RegistryAddress *out, Error *err)
{
    Url url;

    *out = (RegistryAddress){0};
    if (!url_parse(take_credentials(text, arena, out), arena, &url, err))
        return false;
    if (url.query[0] != '\0')
        return error_set(err, ERROR_USAGE, "the URL has a query (?)");
    int path_size = (int)strlen(url.path);

    while (path_size > 0 && url.path[path_size - 1] == '/')
        path_size--;
    out->url = arena_printf(arena, "%s://%s%.*s", url.scheme, url.authority, path_size, url.path);
    out->apicurio_url = out->url;
    if (ends_with(out->url, APICURIO_2_PATH)) {
        out->api = REGISTRY_APICURIO_2;
    } else if (ends_with(out->url, APICURIO_3_PATH)) {
        out->api = REGISTRY_APICURIO_3;
    } else {
        const char *tail = strstr(out->url, APICURIO_AS_CONFLUENT_PATH);
        size_t root_size = tail != NULL ? (size_t)(tail - out->url) : strlen(out->url);

        out->apicurio_url = arena_printf(arena, "%.*s" APICURIO_2_PATH, (int)root_size, out->url);
    }
    return true;
}

static SchemaLink link_guid(const RegistryAddress *address, Uint128 number, Arena *arena)
{
    uint64_t halves[] = {__builtin_bswap64((uint64_t)(number >> 64)),
                         __builtin_bswap64((uint64_t)number)};
    Buffer guid = {0};

    hex_append_uuid(&guid, (const uint8_t *)halves);
    SchemaLink link = {
        .url = arena_printf(arena, "%s/schemas/guids/%s", address->url, buffer_text(&guid))};

    buffer_free(&guid);
    return link;
}

SchemaLink registry_link_id(const RegistryAddress *address, SchemaId id, Arena *arena)
{
    uint64_t number = (uint64_t)id.number;

    if (id.kind == SCHEMA_ID_GUID)
        return link_guid(address, id.number, arena);
    if (id.kind == SCHEMA_ID_SHORT && address->api == REGISTRY_CONFLUENT)
        return (SchemaLink){
            .url = arena_printf(arena, "%s/schemas/ids/%" PRIu64, address->url, number)};

    /* Apicurio 3 still has the interface of 2. */
    RegistryApi api = address->api == REGISTRY_CONFLUENT ? REGISTRY_APICURIO_2 : address->api;
    bool is_content =
        id.kind == SCHEMA_ID_CONTENT || (id.kind == SCHEMA_ID_SHORT && api == REGISTRY_APICURIO_3);
    const char *url = arena_printf(arena, "%s/ids/%s/%" PRIu64, address->apicurio_url,
                                   is_content ? "contentIds" : "globalIds", number);

    return (SchemaLink){api, url, arena_printf(arena, "%s/references", url)};
}

static const char *subject_url(const RegistryAddress *address, RegistryApi api, SchemaName name,
                               Arena *arena)
{
    const char *subject = url_encode(name.subject, arena);

    if (api == REGISTRY_CONFLUENT)
        return arena_printf(arena, "%s/subjects/%s/versions", address->url, subject);
    return arena_printf(arena, "%s/groups/%s/artifacts/%s/versions", address->apicurio_url,
                        url_encode(name.group != NULL ? name.group : "default", arena), subject);
}

SchemaLink registry_link_name(const RegistryAddress *address, RegistryApi api, SchemaName name,
                              Arena *arena)
{
    const char *url = arena_printf(arena, "%s/%s", subject_url(address, api, name, arena),
                                   url_encode(name.version, arena));

    if (api == REGISTRY_CONFLUENT)
        return (SchemaLink){.url = arena_printf(arena, "%s?deleted=true", url)};
    return (SchemaLink){api,
                        api == REGISTRY_APICURIO_3 ? arena_printf(arena, "%s/content", url) : url,
                        arena_printf(arena, "%s/references", url)};
}

const char *registry_topic_url(const RegistryAddress *address, RegistryApi api, const char *topic,
                               Arena *arena)
{
    return subject_url(address, api,
                       (SchemaName){.subject = arena_printf(arena, "%s-value", topic)}, arena);
}
