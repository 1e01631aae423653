/* The server's certificate and key. */
#ifndef WALBERG_QUERY_WIRE_TLS_H
#define WALBERG_QUERY_WIRE_TLS_H

#include <openssl/ssl.h>

#include "base/error.h"

/* Zeroed is no TLS. */
typedef struct {
    SSL_CTX *context;
    uint8_t hash[EVP_MAX_MD_SIZE]; /* of the certificate, for tls-server-end-point */
    unsigned hash_size;            /* 0 if its kind of signature defines none */
} Tls;

/* Both are PEM files. The first may hold a chain. Free `out` even if it fails. */
MUST_CHECK bool tls_load(const char *certificate_path, const char *key_path, Tls *out, Error *err);
void tls_free(Tls *tls);

/* OpenSSL's first complaint on this thread, after which it has none. */
const char *tls_take_reason(void);

#endif
