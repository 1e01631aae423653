/* Turns a table's options, which name columns, into an arrangement of its fields.
 *
 * A term of a pattern with `*` is left out where the table lacks its column. Errors are of usage,
 * and name the table. The schemas' fields all have ids. */
#ifndef WALBERG_PIPELINE_ARRANGING_H
#define WALBERG_PIPELINE_ARRANGING_H

#include "base/buffer.h"
#include "source/selection.h"

/* The column that a name in the options has come to mean, whatever it is called by now. */
typedef struct {
    const char *name;
    uint32_t origin;
} Alias;

typedef struct {
    const Alias *items;
    size_t count;
} Aliases;

/* NULL if the name means no column. */
const Field *aliases_find(Aliases aliases, const Schema *schema, const char *name);

/* Of the names that the options have now. Those that were known keep their column. */
Aliases aliases_renew(Aliases known, const Schema *schema, const TableOptions *options,
                      Arena *arena);

typedef enum {
    MISFIT_FAILS,
    MISFIT_IS_LEFT_OUT, /* with a warning, and the call cannot fail */
} Misfit;

/* It is sorted by its key, unless the options say otherwise. */
MUST_CHECK bool arrange_mirror(const TableOptions *options, const Schema *schema, Aliases aliases,
                               Misfit misfit, Arena *arena, Arrangement *out, Error *err);

/* The schema has the log's own columns too. */
MUST_CHECK bool arrange_log(const TableOptions *options, const Schema *schema, Aliases aliases,
                            Misfit misfit, Arena *arena, Arrangement *out, Error *err);

/* Logs how a table's arrangement changes, and what the user may not expect of it. `before` is NULL
 * for a table that has had no rows. */
void arranging_announce(const Arrangement *before, const Arrangement *now, const Schema *schema,
                        const char *label);

/* As a user would write them. They fit the schema. */
void terms_describe(Terms terms, const Schema *schema, Buffer *out);

#endif
