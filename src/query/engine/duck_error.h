/* Errors pass through DuckDB as text. */
#ifndef WALBERG_QUERY_ENGINE_DUCK_ERROR_H
#define WALBERG_QUERY_ENGINE_DUCK_ERROR_H

#include "base/buffer.h"
#include "query/failure.h"

/* Appends the text for one of our functions to fail with: "[SQLSTATE] message", and the hint. */
void duck_error_pack(const SqlError *error, Buffer *out);

/* Reads that, or one of DuckDB's own, for which it finds Postgres's SQLSTATE and where it can its
 * words. The generated SQL, which would mean nothing to the client, is left out. It fails. */
bool duck_error_unpack(const char *text, uint64_t memory_bytes, SqlError *err);

#endif
