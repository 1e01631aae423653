/* Postgres's own parser, from libpg_query. Its trees are JSON: sql/tree.h reads them. */
#ifndef WALBERG_QUERY_SQL_PARSE_H
#define WALBERG_QUERY_SQL_PARSE_H

#include "base/memory.h"
#include "query/failure.h"
#include "query/sql/tree.h"

#define SQL_TEXT_MAX MIB

/* What a thread needs to parse and translate any text that is within the limits. Few of these
 * pages are ever touched. */
#define SQL_STACK_BYTES (256 * MIB)

/* The statements of one text. Zeroed is empty. */
typedef struct {
    json_t *root;
    size_t count;
} Script;

/* `text` is valid UTF-8. */
MUST_CHECK bool script_parse(const char *text, Script *out, SqlError *err);

/* The same with no limit on the length, for the definition of a view. */
MUST_CHECK bool script_parse_definition(const char *text, Script *out, SqlError *err);

/* Valid while the script is, or after json_incref. */
Tree *script_statement(const Script *script, size_t index);

void script_free(Script *script);

#endif
