/* Quoting. In every server encoding an ASCII byte stands for itself, so bytes are safe to work on.
 */
#ifndef WALBERG_SOURCE_POSTGRES_SQL_H
#define WALBERG_SOURCE_POSTGRES_SQL_H

#include "base/arena.h"

char *sql_identifier(Arena *arena, const char *name);
char *sql_literal(Arena *arena, const char *text);

/* An expression of type bytea. */
char *sql_bytes(Arena *arena, const char *bytes);

/* An expression of type oid[]. */
char *sql_oids(Arena *arena, const uint32_t *oids, size_t count);

#endif
