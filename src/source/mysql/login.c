#include "source/mysql/login.h"

#include <errno.h>
#include <fcntl.h>
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the library shows to its plugins, with the TLS session. They need mysql.h, and this order.
 */
#include <mariadb/ma_pvio.h>
#undef MARIADB_TLS
#include <mariadb/ma_tls.h>

#include "base/clock.h"
#include "base/reader.h"

/* A server may ask for any plugin, and one would hand it the password as it is. */
#define SAFE_PLUGINS "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519"
#define CLEAR_PLUGIN "mysql_clear_password"

#define HINT_LOGIN "check the user name and the password in --source"
#define HINT_EXPIRED "give the account a new password with ALTER USER"
#define HINT_LOCKED "as an administrator, run ALTER USER with ACCOUNT UNLOCK"
#define HINT_TOO_MANY "lower --copy-jobs, or raise the limit on connections"

enum {
    PLUGIN_KIND_AUTHENTICATION = 2, /* from a header that needs others which are not installed */
    GREETING_PEEK_MAX = 512,
    GREETING_ID_AND_SALT_SIZE = 13,

    MYSQL_ACCOUNT_LOCKED = 3118,
    MYSQL_INSECURE_TRANSPORT = 3159,
};

static const struct {
    unsigned code;
    ErrorKind kind;
    const char *hint;
} refusals[] = {
    {ER_ACCESS_DENIED_ERROR, ERROR_FATAL, HINT_LOGIN ", and whether the account requires TLS"},
    {ER_ACCESS_DENIED_NO_PASSWORD_ERROR, ERROR_FATAL, HINT_LOGIN},
    {ER_HOST_NOT_PRIVILEGED, ERROR_FATAL, "make an account for this host with CREATE USER"},
    {ER_MUST_CHANGE_PASSWORD, ERROR_FATAL, HINT_EXPIRED},
    {ER_MUST_CHANGE_PASSWORD_LOGIN, ERROR_FATAL, HINT_EXPIRED},
    {ER_ACCOUNT_HAS_BEEN_LOCKED, ERROR_FATAL, HINT_LOCKED},
    {MYSQL_ACCOUNT_LOCKED, ERROR_FATAL, HINT_LOCKED},
    {MYSQL_INSECURE_TRANSPORT, ERROR_FATAL, "put ssl-mode=required in --source"},
    {CR_AUTH_PLUGIN_CANNOT_LOAD, ERROR_FATAL,
     "install the client library's plugins, which are in the package libmariadb3"},
    {ER_HOST_IS_BLOCKED, ERROR_RETRY, "as an administrator, run: mysqladmin flush-hosts"},
    {ER_CON_COUNT_ERROR, ERROR_RETRY, HINT_TOO_MANY},
    {ER_TOO_MANY_USER_CONNECTIONS, ERROR_RETRY, HINT_TOO_MANY},
    {ER_USER_LIMIT_REACHED, ERROR_RETRY, HINT_TOO_MANY},
    {0, ERROR_RETRY, "check that the server is running, and the host and port in --source"},
};

typedef struct {
    const MyAddress *address;
    const Flag *cancel;
    MYSQL *client;
    ino_t previewed; /* the socket whose greeting the library's options are set for; or 0 */
    bool lacks_tls;
    bool skips_authorities;
    int failure; /* an errno value, or 0 if the library knows better */
} Attempt;

/* The library's callback takes no argument of ours. */
static _Thread_local Attempt *attempt_of_thread;

/* The events that came, or 0 if it is time to give up. */
static int await(Attempt *attempt, int socket, short events, int64_t deadline_ms)
{
    struct pollfd watched[] = {
        {.fd = socket, .events = events},
        {.fd = attempt->cancel != NULL ? attempt->cancel->descriptor : -1, .events = POLLIN},
    };

    for (int64_t left_ms; (left_ms = deadline_ms - clock_monotonic_ms()) > 0;) {
        if ((poll(watched, COUNT_OF(watched), (int)left_ms) < 0 && errno != EINTR) ||
            watched[1].revents != 0)
            return 0;
        if (watched[0].revents != 0)
            return watched[0].revents;
    }
    attempt->failure = ETIMEDOUT;
    return 0;
}

/* False if more of it must come first. What is no greeting is left for the library to report. */
static bool read_greeting(Slice bytes, bool *lacks_tls)
{
    Reader reader = reader_over(bytes);

    (void)reader_u32_le(&reader);
    if (reader_u8(&reader) == MY_PACKET_ERROR)
        return true;
    (void)reader_text(&reader);
    (void)reader_slice(&reader, GREETING_ID_AND_SALT_SIZE);
    *lacks_tls = (__builtin_bswap16(reader_u16_be(&reader)) & CLIENT_SSL) == 0;
    return !reader.failed || bytes.size == GREETING_PEEK_MAX;
}

/* Unless it is given authorities, the library parses all of the system's for each connection, which
 * takes longer than the rest of a login. If it is given some, it verifies. So where nothing is to
 * be verified it gets a folder with none, and we take that back as OpenSSL makes the session. */
static void skip_authorities(Attempt *attempt)
{
    MyTlsMode mode = attempt->address->tls_mode;

    attempt->skips_authorities =
        !attempt->lacks_tls && (mode == MY_TLS_PREFERRED || mode == MY_TLS_REQUIRED);
    if (attempt->skips_authorities)
        (void)mysql_options(attempt->client, MYSQL_OPT_SSL_CAPATH, "/dev/null");
}

static void on_new_session(void *session, void *value, CRYPTO_EX_DATA *data, int index, long number,
                           void *pointer)
{
    (void)value, (void)data, (void)index, (void)number, (void)pointer;
    if (attempt_of_thread == NULL || !attempt_of_thread->skips_authorities)
        return;
    (void)mysql_options(attempt_of_thread->client, MYSQL_OPT_SSL_CAPATH, NULL);
    /* By its version, OpenSSL has copied the context's mode or is about to. */
    SSL_CTX_set_verify(SSL_get_SSL_CTX(session), SSL_VERIFY_NONE, NULL);
    SSL_set_verify(session, SSL_VERIFY_NONE, NULL);
}

/* The library tries each address of a name, and the sockets all get the same number. */
static ino_t identify(int socket)
{
    struct stat status;

    CHECK(fstat(socket, &status) == 0 && status.st_ino != 0);
    return status.st_ino;
}

/* With a server that offers no TLS the library goes on without, and yet takes the connection for
 * one on which a password may be sent as it is. So we look at the greeting before it does. */
static bool preview_greeting(Attempt *attempt, int socket, int64_t deadline_ms)
{
    uint8_t bytes[GREETING_PEEK_MAX];

    for (;; clock_sleep_ms(1)) {
        int events = await(attempt, socket, POLLIN | POLLRDHUP, deadline_ms);
        ssize_t size = events & POLLIN ? recv(socket, bytes, sizeof bytes, MSG_PEEK) : 0;

        if (size > 0 && read_greeting(slice_make(bytes, (size_t)size), &attempt->lacks_tls))
            break;
        if (events != POLLIN) {
            attempt->lacks_tls = false;
            return false;
        }
    }
    if (attempt->lacks_tls && attempt->address->tls_mode >= MY_TLS_REQUIRED)
        return false;
    attempt->previewed = identify(socket);
    skip_authorities(attempt);
    (void)mysql_options(attempt->client, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                        &(my_bool){attempt->address->tls_mode == MY_TLS_VERIFY_IDENTITY});
    if (attempt->lacks_tls)
        (void)mysql_options(attempt->client, MYSQL_OPT_SSL_ENFORCE, &(my_bool){false});
    return true;
}

/* The first wait is for TCP to connect, and so comes before the library reads. */
static int wait_for_library(my_socket socket, my_bool is_read, int timeout)
{
    Attempt *attempt = attempt_of_thread;

    (void)timeout;
    if (attempt == NULL)
        return 0;
    if (attempt->previewed != 0 && attempt->previewed != identify(socket)) {
        errno = attempt->failure = ECONNRESET;
        return 0;
    }
    /* Nobody overhears a Unix socket. */
    bool needs_preview = attempt->previewed == 0 && attempt->address->socket == NULL;
    int64_t deadline_ms = clock_monotonic_ms() + attempt->address->connect_timeout_ms;
    int events = await(attempt, socket, is_read ? POLLIN : POLLOUT, deadline_ms);

    attempt->failure = events != 0 ? 0 : attempt->failure;
    if (needs_preview && (events & POLLERR) != 0)
        (void)getsockopt(socket, SOL_SOCKET, SO_ERROR, &attempt->failure,
                         &(socklen_t){sizeof(int)});
    else if (events != 0 && (!needs_preview || preview_greeting(attempt, socket, deadline_ms)))
        return 1;
    errno = attempt->failure != 0 ? attempt->failure : ECONNRESET;
    return 0;
}

/* Plugins are loaded here, since two threads that load one at once would make one of them fail. */
static void set_up_library(void)
{
    static const char *const plugins[] = {"caching_sha2_password", "sha256_password",
                                          "client_ed25519", CLEAR_PLUGIN};

    CHECK(mysql_library_init(0, NULL, NULL) == 0);
    CHECK(SSL_get_ex_new_index(0, NULL, on_new_session, NULL, NULL) >= 0);
    MYSQL *client = memory_require(mysql_init(NULL));

    for (size_t i = 0; i < COUNT_OF(plugins); i++)
        (void)mysql_client_find_plugin(client, plugins[i], PLUGIN_KIND_AUTHENTICATION);
    mysql_close(client);
}

static bool set_options(MYSQL *client, const MyAddress *address)
{
    unsigned protocol = address->socket != NULL ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    unsigned timeout_s = (unsigned)(address->connect_timeout_ms / 1000);
    my_bool wants_tls =
        address->tls_mode >= (address->socket != NULL ? MY_TLS_REQUIRED : MY_TLS_PREFERRED);
    /* Over TCP the library is at its strictest until we have seen the greeting. */
    my_bool checks_name =
        address->socket != NULL ? address->tls_mode == MY_TLS_VERIFY_IDENTITY : wants_tls;
    const struct {
        enum mysql_option option;
        const void *value;
    } options[] = {
        {MYSQL_OPT_PROTOCOL, &protocol},
        {MYSQL_OPT_CONNECT_TIMEOUT, &timeout_s},
        {MYSQL_OPT_LOCAL_INFILE, &(unsigned){0}},
        {MYSQL_SET_CHARSET_NAME, "utf8mb4"},
        {MARIADB_OPT_RESTRICTED_AUTH,
         address->tls_mode >= MY_TLS_VERIFY_CA ? SAFE_PLUGINS "," CLEAR_PLUGIN : SAFE_PLUGINS},
        {MYSQL_OPT_SSL_ENFORCE, &wants_tls},
        {MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &checks_name},
        {MYSQL_OPT_SSL_CA, address->ca_file},
        {MYSQL_OPT_SSL_CERT, address->certificate_file},
        {MYSQL_OPT_SSL_KEY, address->key_file},
    };

    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].value != NULL &&
            mysql_options(client, options[i].option, options[i].value) != 0)
            return false;
    return mysql_optionsv(client, MARIADB_OPT_IO_WAIT, wait_for_library) == 0 &&
           mysql_optionsv(client, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "walberg") == 0;
}

static bool check_file(const char *parameter, const char *path, Error *err)
{
    if (path == NULL || access(path, R_OK) == 0)
        return true;
    error_system(err, errno, "cannot read %s, which is the %s of --source", path, parameter);
    err->kind = ERROR_USAGE;
    return false;
}

static bool refuse_plain_text(Error *err)
{
    error_set(err, ERROR_FATAL, "the server offers no TLS, which ssl-mode demands");
    return error_hint(err, "give the server a certificate with its options ssl_cert and ssl_key");
}

static bool explain(const Attempt *attempt, Error *err)
{
    const char *message = mysql_error(attempt->client);
    unsigned code = mysql_errno(attempt->client);
    size_t index = 0;
    char cause[128];

    if (attempt->cancel != NULL && flag_is_raised(attempt->cancel))
        return error_set(err, ERROR_CANCELLED, "cancelled");
    if (attempt->lacks_tls && attempt->address->tls_mode >= MY_TLS_REQUIRED)
        return refuse_plain_text(err);
    /* In place of the plugin's name, the library's message has bytes of the login. */
    if (code == CR_PLUGIN_NOT_ALLOWED) {
        error_set(err, ERROR_FATAL, "the server asks for a way of logging in that is not allowed");
        return error_hint(err,
                          "give the account a password of the server's default kind; " CLEAR_PLUGIN
                          " needs ssl-mode=verify_ca or verify_identity");
    }
    if (code == CR_SSL_CONNECTION_ERROR && strcasestr(message, "certificate") != NULL) {
        error_set(err, ERROR_FATAL, "%s", message);
        return error_hint(err, "check ssl-ca, ssl-cert and ssl-key in --source; with "
                               "verify_identity the server's certificate must name the host");
    }
    while (refusals[index].code != code && refusals[index].code != 0)
        index++;
    error_set(err, refusals[index].kind, "%s",
              attempt->failure != 0 ? strerror_r(attempt->failure, cause, sizeof cause) : message);
    return error_hint(err, "%s", refusals[index].hint);
}

/* A peer that is gone is noticed within a minute. None of this applies to a Unix socket. */
static void keep_alive(int socket)
{
    static const struct {
        int level;
        int name;
        int value;
    } options[] = {
        {SOL_SOCKET, SO_KEEPALIVE, 1},          {IPPROTO_TCP, TCP_KEEPIDLE, 30},
        {IPPROTO_TCP, TCP_KEEPINTVL, 10},       {IPPROTO_TCP, TCP_KEEPCNT, 3},
        {IPPROTO_TCP, TCP_USER_TIMEOUT, 60000},
    };

    for (size_t i = 0; i < COUNT_OF(options); i++)
        (void)setsockopt(socket, options[i].level, options[i].name, &options[i].value, sizeof(int));
}

static bool hand_over(const Attempt *attempt, MyWire *wire, Error *err)
{
    const MARIADB_TLS *session = attempt->client->net.pvio->ctls;
    SSL *tls = session != NULL ? session->ssl : NULL;
    int socket = mysql_get_socket(attempt->client);

    /* Whatever another version of the library may let through. */
    if (tls == NULL && attempt->address->tls_mode >= MY_TLS_REQUIRED)
        return refuse_plain_text(err);
    if (attempt->address->tls_mode >= MY_TLS_VERIFY_CA && SSL_get_verify_result(tls) != X509_V_OK)
        return error_set(err, ERROR_FATAL, "the server's certificate is not trusted");
    if (fcntl(socket, F_SETFL, O_NONBLOCK) != 0 || fcntl(socket, F_SETFD, FD_CLOEXEC) != 0)
        return error_system(err, errno, "cannot set up the socket");
    keep_alive(socket);
    my_wire_init(wire, socket, tls, attempt->cancel);
    return true;
}

static bool connect_to(Attempt *attempt, const MyHost *host, Error *err)
{
    const MyAddress *address = attempt->address;

    if (!set_options(attempt->client, address))
        return error_set(err, ERROR_FATAL, "the client library refuses an option: %s",
                         mysql_error(attempt->client));
    attempt_of_thread = attempt;
    /* With no password it takes that of MYSQL_PWD. */
    bool ok = mysql_real_connect(attempt->client, host->host, address->user, address->password,
                                 NULL, host->port, address->socket, 0) != NULL;

    attempt_of_thread = NULL;
    ERR_clear_error();
    return ok || explain(attempt, err);
}

bool my_login(const MyAddress *address, size_t host, const Flag *cancel, MyLogin *login,
              MyWire *wire, Error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!check_file("ssl-ca", address->ca_file, err) ||
        !check_file("ssl-cert", address->certificate_file, err) ||
        !check_file("ssl-key", address->key_file, err))
        return false;
    CHECK(pthread_once(&once, set_up_library) == 0);
    Attempt attempt = {address, cancel, .client = memory_require(mysql_init(NULL))};

    if (connect_to(&attempt, &address->hosts[host], err) && hand_over(&attempt, wire, err)) {
        *login = (MyLogin){attempt.client, mysql_thread_id(attempt.client)};
        return true;
    }
    Arena arena = {0};

    mysql_close(attempt.client);
    error_wrap(err, "cannot connect to %s", my_address_place(address, host, &arena));
    arena_free(&arena);
    return false;
}

void my_logout(MyLogin *login)
{
    mysql_close(login->client);
    ERR_clear_error();
}
