/* How one version of a source table lies in the lake: which field each of its columns is. It never
 * changes, and any thread may hold it. */
#ifndef WALBERG_PIPELINE_LAYOUT_H
#define WALBERG_PIPELINE_LAYOUT_H

#include "lake/table.h"
#include "pipeline/schema_changes.h"
#include "source/table.h"

#define NOTE_DESCRIPTION "source-table"
#define NOTE_FIELDS "source-fields"

typedef struct {
    Schema schema; /* with ids and origins */
    Arrangement arrangement;
    const char *identity; /* of the source table that the origins are of; NULL if there are none */
    SourceDescription description;
    const char *fields; /* what the lake stores of it */

    const SourceTable *source; /* NULL for one that was read from the lake */
    atomic_uint holders;
    Arena arena;
} Layout;

/* From a table's schema and its notes. It has no origins if these do not fit each other, because
 * someone else has altered the columns. The notes may be NULL. */
const Layout *layout_read(const Schema *schema, SourceDescription description, const char *fields);

/* A column keeps the field that it has in `before` where Iceberg allows its change of type, and
 * else gets a new one from `table`. Of another source table, columns are matched by name. With no
 * `table` new fields have no id; `before` may then be NULL too. */
const Layout *layout_follow(const Layout *before, const SourceTable *source, Table *table);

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
