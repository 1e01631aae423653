/* The input is taken as a registry's reply, as its URL, and as a message and a header of that. */
#include "source/kafka/schemas/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const RegistryAddress address = {.url = "http://host", .apicurio_url = "http://host"};
static const char *const header_words[] = {"none", "schema_id", "globalId", "contentId"};

/* No name may add to the path or the query. */
static void check_links(const SchemaReply *reply, Arena *arena)
{
    for (size_t i = 0; i < reply->reference_count; i++) {
        SchemaLink link =
            registry_link_name(&address, REGISTRY_APICURIO_2, reply->references[i], arena);
        size_t slashes = 0;

        for (const char *at = link.url; *at != '\0'; at++)
            slashes += *at == '/';
        CHECK(slashes == 8 && strpbrk(link.url, "?# \r\n") == NULL);
    }
}

static bool find_header(const Message *message, const char *name, Slice *out)
{
    *out = message->value;
    return strstr(name, message->handle) != NULL;
}

/* The message has the headers with `word` in their names. */
static void read_frames(Slice bytes, const char *word, Arena *arena)
{
    Message message = {
        .key = bytes, .value = bytes, .find_header = find_header, .handle = (void *)word};
    Frame frame;
    Error err;

    for (MessagePart part = 0; part < MESSAGE_PART_COUNT; part++)
        if (message_is_framed(&message, part) && frame_parse(&message, part, &frame, &err))
            CHECK(registry_link_id(&address, frame.id, arena).url && frame.body.size <= bytes.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice bytes = slice_make(data, size);
    RegistryAddress parsed;
    SchemaReply reply;
    Arena arena = {0};
    Error err;

    if (schema_reply_read(REGISTRY_CONFLUENT, bytes, &arena, &reply))
        check_links(&reply, &arena);
    if (schema_reply_read(REGISTRY_APICURIO_3, bytes, &arena, &reply) &&
        schema_reply_read_references(bytes, &arena, &reply))
        check_links(&reply, &arena);
    (void)schema_reply_denies(bytes);
    if (registry_address_parse(arena_slice_text(&arena, bytes), &arena, &parsed, &err))
        CHECK(strchr(parsed.url, '@') == NULL);
    for (size_t i = 0; i < COUNT_OF(header_words); i++)
        read_frames(bytes, header_words[i], &arena);
    arena_free(&arena);
    return 0;
}
