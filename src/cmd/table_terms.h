/* Finds the terms in what was given for --partition, --sort, and their keys under table-options. */
#ifndef WALBERG_CMD_TABLE_TERMS_H
#define WALBERG_CMD_TABLE_TERMS_H

#include "cmd/host.h"
#include "cmd/node.h"
#include "cmd/terms.h"

/* For the tables of one pattern, from a text or a list of texts. */
MUST_CHECK bool table_terms_read(Loader *loader, const Node *node, const char *pattern,
                                 TermsKind kind, NamedTerms *out, Error *err);

/* From PATTERN=TERMS with semicolons or line breaks between several, from a list of such texts, or
 * from a map of patterns to terms. */
MUST_CHECK bool table_terms_read_all(Loader *loader, const Node *node, TermsKind kind,
                                     TermsByTable *out, Error *err);

#endif
