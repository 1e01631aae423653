/* Lists of tables and columns, and templates for the lake's names.
 *
 * Spaces around a name are dropped. Double quotes protect what they enclose and are removed; two in
 * a row inside them stand for one. Errors are of usage, and never quote the text. */
#ifndef WALBERG_CMD_NAMES_H
#define WALBERG_CMD_NAMES_H

#include "base/property.h"
#include "cmd/host.h"
#include "cmd/node.h"
#include "cmd/options.h"

typedef enum {
    NAMES_TABLES,
    NAMES_COLUMNS,
} NamesKind;

/* From text with commas or line breaks between the names, or from a list of such texts. */
MUST_CHECK bool names_read_list(Loader *loader, const Node *node, NamesKind kind, TextList *out,
                                Error *err);

/* Exactly one table or pattern. */
MUST_CHECK bool names_parse_pattern(Arena *arena, const char *text, const char **out, Error *err);

/* `schema.name`, where * is not special. */
MUST_CHECK bool names_parse_qualified(Arena *arena, const char *text, QualifiedName *out,
                                      Error *err);

/* At least one such name, from text with commas between them or from a list of such texts. */
MUST_CHECK bool names_read_qualified(Loader *loader, const Node *node, QualifiedNames *out,
                                     Error *err);

/* `namespace.table` or `table`, both templates. The second form leaves `*namespace` NULL. */
MUST_CHECK bool names_parse_target(Arena *arena, const char *text, const char **namespace,
                                   const char **table, Error *err);

MUST_CHECK bool names_check_template(const char *text, Error *err);

#endif
