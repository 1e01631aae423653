#include "query/wire/handshake.h"

#include <ctype.h>

#include "base/text.h"
#include "query/session/message.h"
#include "query/session/setting_rules.h"

/* What stands in place of the protocol's version in the other first messages. */
enum {
    CODE_CANCEL = 80877102,
    CODE_TLS = 80877103,
    CODE_GSS = 80877104,
    VERSION_MAJOR = 3,
};

bool handshake_send(Handshake *handshake, SqlError *err)
{
    Peer *peer = handshake->inbox->peer;
    Interrupt interrupt = {.deadline_ms = handshake->deadline_ms};

    return peer->calls->send(peer, &handshake->out, &interrupt, err);
}

void handshake_free(Handshake *handshake)
{
    free(handshake->settings.items);
    buffer_free(&handshake->out);
    arena_free(&handshake->arena);
}

/* Bytes that came before the handshake were not encrypted, and could be anyone's. */
static bool answer_encryption(Handshake *handshake, uint32_t code, SqlError *err)
{
    Peer *peer = handshake->inbox->peer;
    bool agrees = code == CODE_TLS && peer->door->offers_tls;

    if (!inbox_is_empty(handshake->inbox))
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "received unencrypted data after a request for encryption");
    buffer_append_byte(&handshake->out, agrees ? 'S' : 'N');
    handshake->is_secure = agrees;
    return handshake_send(handshake, err) &&
           (!agrees || peer->calls->secure(peer, handshake->deadline_ms, err));
}

/* Words are parted by white space, and a backslash takes the next byte as it is. */
static char *take_word(const char **at, Arena *arena)
{
    Buffer word = {0};

    while (isspace((unsigned char)**at))
        ++*at;
    for (; **at != '\0' && !isspace((unsigned char)**at); ++*at) {
        *at += **at == '\\' && (*at)[1] != '\0';
        buffer_append_byte(&word, (uint8_t)(**at));
    }
    char *copy = arena_slice_text(arena, buffer_slice(&word));
    buffer_free(&word);
    return copy;
}

static bool read_options(Handshake *handshake, const char *at, SqlError *err)
{
    for (char *word; *(word = take_word(&at, &handshake->arena)) != '\0';) {
        bool is_setting = text_starts_with(word, "-c") || text_starts_with(word, "--");
        char *name = text_equal(word, "-c") ? take_word(&at, &handshake->arena)
                                            : word + (is_setting ? strlen("-c") : 0);
        char *equals = strchr(name, '=');

        if (!is_setting || equals == NULL) {
            sql_fail(err, SQLSTATE_SYNTAX_ERROR,
                     "invalid command-line argument for server process: %s", word);
            return sql_hint(err, "write each option as -c name=value");
        }
        *equals = '\0';
        for (char *dash = name; (dash = strchr(dash, '-')) != NULL;)
            *dash = '_';
        LIST_PUSH(&handshake->settings, (Property){name, equals + 1});
    }
    return true;
}

static bool read_pairs(Handshake *handshake, Reader *reader, Properties *out, SqlError *err)
{
    Property *pairs = ARENA_ARRAY(&handshake->arena, Property, reader->left / 2 + 1);

    *out = (Properties){.items = pairs};
    while (reader->left > 0 && *reader->next != '\0') {
        const char *key = arena_text(&handshake->arena, reader_text(reader));
        const char *value = arena_text(&handshake->arena, reader_text(reader));

        if (!text_is_utf8(slice_of_text(key)) || !text_is_utf8(slice_of_text(value)))
            return sql_fail(err, SQLSTATE_BAD_CHARACTER, "the startup message is not in UTF-8");
        pairs[out->count++] = (Property){key, value};
    }
    return reader->left == 1 ||
           sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                    "invalid startup packet layout: expected terminator as last byte");
}

/* Tells a newer client that we speak 3.0, and know none of its additions to the protocol. */
static void negotiate(Buffer *out, uint32_t version, Properties pairs)
{
    uint32_t count = 0;

    for (size_t i = 0; i < pairs.count; i++)
        count += text_starts_with(pairs.items[i].key, "_pq_.");
    if (count == 0 && version == VERSION_MAJOR << 16)
        return;
    size_t start = message_begin(out, 'v');

    message_u32(out, VERSION_MAJOR << 16);
    message_u32(out, count);
    for (size_t i = 0; i < pairs.count; i++)
        if (text_starts_with(pairs.items[i].key, "_pq_."))
            message_text(out, pairs.items[i].key);
    message_end(out, start);
}

static bool read_names(Handshake *handshake, Properties pairs, SqlError *err)
{
    const char *user = properties_get(pairs, "user");
    const char *database = properties_get(pairs, "database");
    const char *replication = properties_get(pairs, "replication");
    bool replicates = false;

    if (user == NULL || *user == '\0')
        return sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION,
                        "no user name specified in startup packet");
    if (replication != NULL && (!read_bool(replication, &replicates) || replicates))
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg serves no replication connections");
    handshake->user = user;
    handshake->database = database != NULL && *database != '\0' ? database : user;
    return (strlen(user) <= USER_NAME_MAX && strlen(handshake->database) <= USER_NAME_MAX) ||
           sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION,
                    "the names of the user and the database can have at most %d bytes",
                    USER_NAME_MAX);
}

static bool is_setting(const char *key)
{
    return !text_equal(key, "user") && !text_equal(key, "database") &&
           !text_equal(key, "options") && !text_equal(key, "replication") &&
           !text_starts_with(key, "_pq_.");
}

static bool read_startup(Handshake *handshake, uint32_t version, Reader *reader, SqlError *err)
{
    const Peer *peer = handshake->inbox->peer;
    Properties pairs;

    if (version >> 16 != VERSION_MAJOR)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                        "unsupported frontend protocol %u.%u: server supports 3.0 to 3.0",
                        version >> 16, version & UINT16_MAX);
    if (peer->door->offers_tls && !peer->is_local && !handshake->is_secure) {
        sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION, "this server requires TLS");
        return sql_hint(err, "connect with sslmode=require");
    }
    if (!read_pairs(handshake, reader, &pairs, err))
        return false;
    negotiate(&handshake->out, version, pairs);
    const char *options = properties_get(pairs, "options");

    if (!read_names(handshake, pairs, err) ||
        !read_options(handshake, options != NULL ? options : "", err))
        return false;
    for (size_t i = 0; i < pairs.count; i++)
        if (is_setting(pairs.items[i].key))
            LIST_PUSH(&handshake->settings, pairs.items[i]);
    return true;
}

bool handshake_start(Handshake *handshake, SqlError *err)
{
    Peer *peer = handshake->inbox->peer;
    bool has_asked[] = {false, false}; /* for TLS, and for GSS */
    Slice body;

    while (
        inbox_body(handshake->inbox, HANDSHAKE_MESSAGE_MAX, handshake->deadline_ms, &body, err)) {
        Reader reader = reader_over(body);
        uint32_t code = reader_u32_be(&reader);

        if (reader.failed)
            return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid length of startup packet");
        if (code == CODE_CANCEL) {
            int32_t id = (int32_t)reader_u32_be(&reader);
            uint32_t secret = reader_u32_be(&reader);

            if (!reader.failed && reader.left == 0)
                peer->calls->cancel(peer, id, secret);
            return true;
        }
        if ((code != CODE_TLS && code != CODE_GSS) || has_asked[code == CODE_GSS] ||
            handshake->is_secure)
            return read_startup(handshake, code, &reader, err);
        has_asked[code == CODE_GSS] = true;
        if (!answer_encryption(handshake, code, err))
            return false;
    }
    return false;
}
