/* Pieces of DuckDB's SQL for the lake's types, names and paths. */
#ifndef WALBERG_QUERY_TABLES_DUCK_TEXT_H
#define WALBERG_QUERY_TABLES_DUCK_TEXT_H

#include "base/buffer.h"
#include "base/error.h"
#include "row/type.h"

void duck_append_type(Buffer *out, Type type);
void duck_append_literal(Buffer *out, const char *text);
void duck_append_name(Buffer *out, const char *name);

/* As a literal that read_parquet takes for that one file. ERROR_DECISION if there is none. */
MUST_CHECK bool duck_append_path(Buffer *out, const char *path, Error *err);

#endif
