/* How a database's driver words a value that its column cannot hold. */
#ifndef WALBERG_SOURCE_REJECT_H
#define WALBERG_SOURCE_REJECT_H

#include "source/table.h"

/* A cell of the row as UTF-8, valid until the next call. Returns false for NULL. */
typedef bool RejectCellText(void *row, size_t column, Slice *out);

/* The key for a Reject, written over `out`. NULL if the schema has none. */
const char *reject_key(const Schema *schema, RejectCellText *text_of, void *row, Buffer *out);

/* Fails with ERROR_DECISION. `cure` is a type that would hold the value. */
MUST_CHECK bool reject_refuse_key(const SourceTable *table, const Field *field, const char *reason,
                                  const char *cure, Error *err);

/* Gives an error about `types` its hint. `kinds` has a bit for each TypeKind that would do. */
MUST_CHECK bool reject_hint_types(unsigned kinds, Error *err);

#endif
