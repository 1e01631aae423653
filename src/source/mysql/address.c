#include "source/mysql/address.h"

#include <arpa/inet.h>
#include <strings.h>
#include <sys/un.h>

#include "base/suggest.h"
#include "base/text.h"
#include "row/hex.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

enum {
    DEFAULT_PORT = 3306,
    DEFAULT_CONNECT_TIMEOUT_S = 10,
    CONNECT_TIMEOUT_S_MAX = 3600,
    HOSTS_MAX = 32,
    ADDRESS_SIZE_MAX = 16384,
};

typedef enum {
    PARAMETER_SSL_MODE,
    PARAMETER_SSL_CA,
    PARAMETER_SSL_CERT,
    PARAMETER_SSL_KEY,
    PARAMETER_SOCKET,
    PARAMETER_CONNECT_TIMEOUT,
    PARAMETER_COUNT,
} Parameter;

static const char *const parameter_names[PARAMETER_COUNT] = {
    "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket", "connect-timeout"};

static const char *const mode_names[] = {"disabled", "preferred", "required", "verify_ca",
                                         "verify_identity"};

static bool refuse(const char *cause, Error *err)
{
    error_set(err, ERROR_USAGE, "%s", cause);
    return error_hint(err, "write it as mysql://user:password@host:3306/database; in a password or "
                           "a path write @ as %%40, / as %%2F, ? as %%3F and %% as %%25");
}

/* Ends `text` at its first `mark`, and returns what followed, or NULL. */
static char *cut(char *text, char mark)
{
    char *found = strchr(text, mark);

    if (found == NULL)
        return NULL;
    *found = '\0';
    return found + 1;
}

/* In place. Takes NULL. */
static bool unescape(char *text, Error *err)
{
    uint8_t *out = (uint8_t *)text;

    if (text == NULL)
        return true;
    for (const uint8_t *in = out; *in != '\0'; out++) {
        if (*in != '%') {
            *out = *in++;
            continue;
        }
        if (in[1] == '\0' || !hex_parse(in + 1, 1, out) || *out == '\0')
            return refuse("a % starts no escape", err);
        in += 3;
    }
    *out = '\0';
    return true;
}

static bool parse_number(const char *text, int64_t max, int64_t *out)
{
    return text_to_int64(text, out) && *out >= 1 && *out <= max;
}

static bool parse_host(char *text, MyHost *out, Error *err)
{
    const char *port;
    int64_t number = DEFAULT_PORT;

    if (text[0] == '[') {
        const char *rest = cut(++text, ']');

        if (rest == NULL || (rest[0] != '\0' && rest[0] != ':') ||
            inet_pton(AF_INET6, text, &(struct in6_addr){0}) != 1)
            return refuse("what is in brackets is no IPv6 address", err);
        port = rest[0] == ':' ? rest + 1 : NULL;
    } else {
        port = cut(text, ':');
        if (text[0] == '\0' || text[strspn(text, HOST_CHARACTERS)] != '\0')
            return refuse("a host is missing, or is neither a name nor an address", err);
    }
    if (port != NULL && !parse_number(port, UINT16_MAX, &number))
        return refuse("a port is no number from 1 to 65535", err);
    *out = (MyHost){text, (uint16_t)number};
    return true;
}

static bool parse_hosts(char *text, Arena *arena, MyAddress *out, Error *err)
{
    MyHost *hosts = ARENA_ARRAY(arena, MyHost, HOSTS_MAX);

    out->hosts = hosts;
    if (out->socket != NULL) {
        hosts[out->host_count++] = (MyHost){"localhost", DEFAULT_PORT};
        if (strlen(out->socket) >= sizeof((struct sockaddr_un){0}.sun_path))
            return error_set(err, ERROR_USAGE, "the socket's path is too long");
        return text[0] == '\0' || text_equal(text, "localhost") ||
               error_set(err, ERROR_USAGE, "it has both a socket and a host or a port");
    }
    for (char *rest; text != NULL; text = rest) {
        rest = cut(text, ',');
        if (out->host_count == HOSTS_MAX)
            return error_set(err, ERROR_USAGE, "it has more than %d hosts", HOSTS_MAX);
        if (!parse_host(text, &hosts[out->host_count++], err))
            return false;
    }
    return true;
}

static bool find_parameter(const char *name, Parameter *out, Error *err)
{
    Suggestion suggestion = suggestion_for(name);

    for (*out = 0; *out < PARAMETER_COUNT; (*out)++) {
        if (text_equal(name, parameter_names[*out]))
            return true;
        suggestion_offer(&suggestion, parameter_names[*out]);
    }
    return suggestion_refuse(
        &suggestion, "parameter",
        "the parameters are ssl-mode, ssl-ca, ssl-cert, ssl-key, socket and connect-timeout", err);
}

static bool split_parameters(char *text, const char **values, Error *err)
{
    for (char *rest; text != NULL && text[0] != '\0'; text = rest) {
        Parameter parameter;

        rest = cut(text, '&');
        char *value = cut(text, '=');

        if (!find_parameter(text, &parameter, err) || !unescape(value, err))
            return false;
        if (value == NULL || value[0] == '\0')
            return error_set(err, ERROR_USAGE, "%s has no value", text);
        if (values[parameter] != NULL)
            return error_set(err, ERROR_USAGE, "%s is given twice", text);
        values[parameter] = value;
    }
    return true;
}

static bool parse_mode(const char *text, MyTlsMode *out, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(mode_names); i++) {
        *out = (MyTlsMode)i;
        if (strcasecmp(text, mode_names[i]) == 0)
            return true;
    }
    return error_set(err, ERROR_USAGE,
                     "ssl-mode must be disabled, preferred, required, verify_ca or "
                     "verify_identity");
}

/* A file that is given is never left unused. */
static bool choose_tls(const char *mode, MyAddress *out, Error *err)
{
    MyTlsMode least = out->ca_file != NULL            ? MY_TLS_VERIFY_CA
                      : out->certificate_file != NULL ? MY_TLS_REQUIRED
                                                      : MY_TLS_DISABLED;

    out->tls_mode = MAX_OF(least, MY_TLS_PREFERRED);
    if (mode != NULL && !parse_mode(mode, &out->tls_mode, err))
        return false;
    if ((out->certificate_file == NULL) != (out->key_file == NULL))
        return error_set(err, ERROR_USAGE, "ssl-cert and ssl-key need each other");
    if (out->tls_mode < least)
        return error_set(err, ERROR_USAGE, "%s needs ssl-mode=%s or a stricter one",
                         out->ca_file != NULL ? "ssl-ca" : "ssl-cert", mode_names[least]);
    if (out->tls_mode != MY_TLS_VERIFY_CA || out->ca_file != NULL)
        return true;
    error_set(err, ERROR_USAGE, "ssl-mode=verify_ca needs ssl-ca");
    return error_hint(err, "to trust the system's authorities, use ssl-mode=verify_identity");
}

static bool parse_parameters(char *text, MyAddress *out, Error *err)
{
    const char *values[PARAMETER_COUNT] = {0};
    int64_t timeout_s = DEFAULT_CONNECT_TIMEOUT_S;

    if (!split_parameters(text, values, err))
        return false;
    if (values[PARAMETER_CONNECT_TIMEOUT] != NULL &&
        !parse_number(values[PARAMETER_CONNECT_TIMEOUT], CONNECT_TIMEOUT_S_MAX, &timeout_s))
        return error_set(err, ERROR_USAGE, "connect-timeout must be from 1 to %d seconds",
                         CONNECT_TIMEOUT_S_MAX);
    out->connect_timeout_ms = timeout_s * 1000;
    out->socket = values[PARAMETER_SOCKET];
    out->ca_file = values[PARAMETER_SSL_CA];
    out->certificate_file = values[PARAMETER_SSL_CERT];
    out->key_file = values[PARAMETER_SSL_KEY];
    return choose_tls(values[PARAMETER_SSL_MODE], out, err);
}

/* The password ends at the last @. One after a / or a ? could be meant in two ways, and the wrong
 * guess would put a part of the password where messages quote it. */
static bool parse(char *user, Arena *arena, MyAddress *out, Error *err)
{
    char *hosts = strrchr(user, '@');

    if (hosts == NULL || user[0] == '@' || user[0] == ':')
        return refuse("it names no user", err);
    if (hosts > user + strcspn(user, "/?"))
        return refuse("it has an @ after a / or a ?", err);
    *hosts++ = '\0';
    char *password = cut(user, ':');
    char *parameters = cut(hosts, '?');
    char *database = cut(hosts, '/');

    if (database != NULL && strchr(database, '/') != NULL)
        return refuse("it has a / after the database", err);
    if (!unescape(user, err) || !unescape(password, err) || !unescape(database, err))
        return false;
    if (database != NULL && !text_is_utf8(slice_of_text(database)))
        return refuse("the database's name is not UTF-8", err);
    out->user = user;
    out->password = password;
    out->database = database != NULL && database[0] != '\0' ? database : NULL;
    return parse_parameters(parameters, out, err) && parse_hosts(hosts, arena, out, err);
}

bool my_address_is_ours(const char *text)
{
    return text_starts_with(text, "mysql://") || text_starts_with(text, "mariadb://");
}

bool my_address_parse(const char *text, Arena *arena, MyAddress *out, Error *err)
{
    *out = (MyAddress){0};
    if (!my_address_is_ours(text))
        refuse("it does not begin with mysql:// or mariadb://", err);
    else if (strlen(text) > ADDRESS_SIZE_MAX)
        error_set(err, ERROR_USAGE, "it is longer than %d bytes", ADDRESS_SIZE_MAX);
    else if (parse(arena_text(arena, strstr(text, "//") + 2), arena, out, err))
        return true;
    return error_wrap(err, "--source is not a valid MySQL address");
}

const char *my_address_place(const MyAddress *address, size_t host, Arena *arena)
{
    const MyHost *place = &address->hosts[host];

    if (address->socket != NULL)
        return address->socket;
    if (strchr(place->host, ':') != NULL)
        return arena_printf(arena, "[%s]:%u", place->host, place->port);
    return arena_printf(arena, "%s:%u", place->host, place->port);
}
