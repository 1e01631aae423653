/* How one version of a source table lies in the lake: which field each of its columns is. It never
 * changes, and any thread may hold it. */
#ifndef WALBERG_PIPELINE_LAYOUT_H
#define WALBERG_PIPELINE_LAYOUT_H

#include "lake/table.h"
#include "pipeline/arranging.h"
#include "pipeline/schema_changes.h"
#include "source/table.h"

#define NOTE_DESCRIPTION "source-table"
#define NOTE_FIELDS "source-fields"

typedef struct {
    const int32_t *items;
    size_t count;
} FieldIds;

typedef struct {
    Schema schema; /* with ids and origins */
    Arrangement arrangement;
    Aliases aliases;
    FieldIds partitioned_by; /* all that its files may be, also those of earlier arrangements */
    const char *identity; /* of the source table that the origins are of; NULL if there are none */
    SourceDescription description;
    const char *fields; /* what the lake stores of it */

    const SourceTable *source; /* NULL for one that was read from the lake */
    atomic_uint holders;
    Arena arena;
} Layout;

/* From a table's schema and its notes. It has no origins if these do not fit each other, because
 * someone else has altered the columns. The notes and the arrangement may be NULL. */
const Layout *layout_read(const Schema *schema, const Arrangement *arrangement,
                          SourceDescription description, const char *fields);

/* A column keeps the field that it has in `before` where Iceberg allows its change of type, and
 * else gets a new one from `table`. Of another source table, columns are matched by name. With no
 * `table` new fields have no id; `before` may then be NULL too. Its arrangement is the plainest. */
const Layout *layout_follow(const Layout *before, const SourceTable *source, Table *table);

/* The same for a change log: it has the aliases that arrange_log needs. */
const Layout *layout_follow_log(const Layout *before, const SourceTable *source, Table *table,
                                const Selection *selection);

/* As layout_follow, for a mirror whose rows are all to be replaced, and arranged as the options
 * say. NULL, with an error of usage, if those do not fit its columns; but beside a change log, here
 * and below, what does not fit is left out. */
MUST_CHECK const Layout *layout_renew(const Layout *before, const SourceTable *source, Table *table,
                                      const Selection *selection, Error *err);

/* The same for a mirror that keeps its files. The stream may not have come to the columns that the
 * options were written for, so while these do not fit it warns, and keeps the arrangement. NULL if
 * only a whole copy will do, with `*cause` as in TableNews. Where a recast is due or will do, the
 * terms that have lost their fields go instead. */
MUST_CHECK const Layout *layout_evolve(const Layout *before, const SourceTable *source,
                                       Table *table, const Selection *selection,
                                       const char **cause);

/* Whether the files of `before` would not do for `after`, which layout_evolve made of it. */
bool layout_recasts(const Layout *before, const Layout *after);

/* Where a recast takes the values of one of the fields of `after` from. */
FieldSource layout_source_of(const Layout *before, const Layout *after, size_t field);

/* Whether the options fit the table's mirror and its change log. `before` may be NULL. */
MUST_CHECK bool layout_check(const Layout *before, const SourceTable *source,
                             const Selection *selection, Error *err);

/* Those that hold for `source`. It takes NULL. */
Aliases layout_aliases(const Layout *layout, const SourceTable *source);

/* As arranging_announce. */
void layout_announce(const Layout *before, const Layout *after, const char *label);

/* Whether the lake would store the same for both. */
bool layout_equal(const Layout *a, const Layout *b);

void layout_list_changes(const Layout *before, const Layout *after, const char *position,
                         SchemaChanges *changes);

/* These take NULL. */
const Layout *layout_hold(const Layout *layout);
void layout_release(const Layout *layout);

/* Takes over `layout`, and releases what was there. */
void layout_put(const Layout **holder, const Layout *layout);

#endif
