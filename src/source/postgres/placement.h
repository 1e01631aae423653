/* Works out which of a table's columns the log means.
 *
 * The log describes a relation by the names and types of its columns, and not by their numbers. So
 * "c" may be the column that has since been dropped, the one that was added after that, or one
 * that bore the name for a while. What we know is the table before (`base`) and after (`latest`):
 *
 *   - a column whose catalog row is untouched has had its name and type throughout;
 *   - columns keep their order, are added at the end, and never come back;
 *   - with no rewrite, all the types that a column has had are stored alike.
 *
 * Rows are decoded by the likeliest reading, since a later sighting may rule the others out. Before
 * they are committed it must be the only one left. */
#ifndef WALBERG_SOURCE_POSTGRES_PLACEMENT_H
#define WALBERG_SOURCE_POSTGRES_PLACEMENT_H

#include "source/postgres/table.h"

typedef struct {
    const char *name; /* as UTF-8 */
    uint32_t type_oid;
    int32_t type_modifier;
    bool in_identity;
    bool is_resolved; /* the catalog still has the type, and `type` is it */
    PgType type;
} LoggedColumn;

/* A leaf as the log described it for some rows, and the number that we took each column to have. */
typedef struct {
    uint32_t leaf;
    LoggedColumn *columns;
    uint32_t *numbers;
    size_t count;
} Sighting;

/* Fills in the numbers, if the columns are those of `table` by name and type. */
bool placement_match(const PgTable *table, Sighting *sighting);

/* Fills in the likeliest numbers, or returns false if none fit. `previous` may be NULL. */
bool placement_guess(const PgTable *base, const PgTable *latest, const Sighting *previous,
                     Sighting *sighting);

/* Whether no other numbers would explain the sightings, which are in the order of the log. */
bool placement_is_certain(const PgTable *base, const PgTable *latest, const Sighting *sightings,
                          size_t count);

#endif
