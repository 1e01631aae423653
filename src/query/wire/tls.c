#include "query/wire/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <unistd.h>

#include "base/memory.h"

const char *tls_take_reason(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());

    ERR_clear_error();
    return reason != NULL ? reason : "no reason is known";
}

/* Without this OpenSSL would ask on the terminal. */
static int give_no_passphrase(char *out, int size, int is_writing, void *context)
{
    (void)out;
    (void)size;
    (void)is_writing;
    (void)context;
    return -1;
}

static bool cannot_load(const char *option, const char *path, const char *cure, Error *err)
{
    const char *reason = tls_take_reason();

    if (access(path, R_OK) != 0) {
        error_system(err, errno, "%s: cannot open %s", option, path);
        err->kind = ERROR_USAGE;
        return false;
    }
    error_set(err, ERROR_USAGE, "%s: cannot use %s: %s", option, path, reason);
    return error_hint(err, "%s", cure);
}

/* RFC 5929: by the hash of its own signature, but never one that is weaker than SHA-256. */
static void hash_certificate(Tls *tls)
{
    X509 *certificate = SSL_CTX_get0_certificate(tls->context);
    int kind = NID_undef;

    (void)X509_get_signature_info(certificate, &kind, NULL, NULL, NULL);
    const EVP_MD *digest =
        kind == NID_md5 || kind == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(kind);

    if (digest == NULL || X509_digest(certificate, digest, tls->hash, &tls->hash_size) != 1)
        tls->hash_size = 0;
    ERR_clear_error();
}

bool tls_load(const char *certificate_path, const char *key_path, Tls *out, Error *err)
{
    SSL_CTX *context = memory_require(SSL_CTX_new(TLS_server_method()));

    *out = (Tls){.context = context};
    CHECK(SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1);
    CHECK(SSL_CTX_set_num_tickets(context, 0) == 1);
    (void)SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    (void)SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION |
                                           SSL_OP_CIPHER_SERVER_PREFERENCE);
    (void)SSL_CTX_set_mode(context,
                           SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_default_passwd_cb(context, give_no_passphrase);
    if (SSL_CTX_use_certificate_chain_file(context, certificate_path) != 1)
        return cannot_load("--query-tls-cert", certificate_path,
                           "give a PEM file with the server's certificate first", err);
    if (SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return cannot_load("--query-tls-key", key_path,
                           "give the certificate's own key, in a PEM file with no passphrase", err);
    hash_certificate(out);
    return true;
}

void tls_free(Tls *tls)
{
    SSL_CTX_free(tls->context);
    *tls = (Tls){0};
}
