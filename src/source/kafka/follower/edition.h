/* One version of a followed table. It is changed only until edition_finish. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_EDITION_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_EDITION_H

#include "source/kafka/cutoff.h"
#include "source/kafka/follower.h"
#include "source/kafka/follower/form.h"

enum {
    FORMER_NAMES_MAX = 2000 /* the oldest is forgotten first */
};

#define NO_COLUMN SIZE_MAX

typedef enum {
    STANDING_LIVE,
    STANDING_DOUBTED, /* it and another may be one column under two names, so it is never dropped */
    STANDING_KEPT,    /* the same, and the source no longer has it */
    STANDING_RETIRED, /* it has the values of a type that the source's column no longer has */
} Standing;

typedef struct {
    const char *name;
    Slice source_name;
    const char *option_name; /* by which `key` or `types` has found it, or NULL */
    uint32_t origin;
    Standing standing;
    unsigned key_place; /* from 1; 0 outside the key */
    Type type;
    bool is_pinned;
    Form *form; /* NULL unless its type is inferred */

    bool is_declared; /* by a shape or by DDL, which gave the next three */
    Type source_type;
    SourceColumn shown; /* its `type_name` is NULL if that is not known */
    bool is_vague;      /* it was made of such a field, and holds its values as they were sent */

    bool is_copied; /* its type and `shown` are still a copy's, and not those of Debezium's field */
    uint32_t sent_as; /* a digest of that field; 0 until it has come */

    bool has_initial;
    Slice initial; /* as column_bytes gives it */
} EditionColumn;

/* Of a column that was renamed or, if none has the origin, dropped. */
typedef struct {
    Slice name;
    uint32_t origin;
} FormerName;

/* The database's copy that a table began with. Zeroed is none. */
typedef struct {
    CopyRecord record;
    DatabaseKind database;
    bool is_repeated; /* the changes that it has are applied all the same */
} EditionCopy;

typedef struct {
    SourceTable base;
    EditionCopy copy;
    const char *topic;
    bool is_settled; /* an event has told its key; until then any columns are from DDL */
    EditionColumn *columns;
    size_t count;
    size_t capacity;
    FormerName *former_names; /* the oldest first */
    size_t former_count;
    size_t former_capacity;
    size_t key_count;
} Edition;

Edition *edition_create(size_t index, TableAddress address);
Edition *edition_copy(const Edition *edition);

static inline TableAddress edition_address(const Edition *edition)
{
    return (TableAddress){edition->base.space, edition->base.name, edition->topic};
}

/* Makes the rest of `base`. It fails if the table has passed a limit. */
MUST_CHECK bool edition_finish(Edition *edition, Error *err);

/* Takes NULL. */
void edition_release(const Edition *edition);

/* Of the columns that are not retired. It looks at `guess` first. */
size_t edition_find(const Edition *edition, Slice source_name, size_t guess);
size_t edition_find_origin(const Edition *edition, uint32_t origin);

/* The latest entry for that name, or NULL. */
const FormerName *edition_find_former(const Edition *edition, Slice source_name);

/* By its name, or else by one that it has had. */
size_t edition_find_ever(const Edition *edition, Slice source_name, size_t guess);

/* Where the values of a shape's field belong, if the shape may be an old one. */
size_t edition_find_field(const Edition *edition, const Shape *shape, size_t field);

/* Whether the field is to be read by what the column knows of its type. */
bool edition_column_knows_more(const EditionColumn *column, const ShapeField *field);

/* Whether the column can stay as it is for the field's values. */
bool edition_column_takes(const Edition *edition, const EditionColumn *column,
                          const ShapeField *field);

/* Appends a column with nothing but an origin. Pointers to the others end. */
EditionColumn *edition_append(Edition *edition, Slice source_name);

/* Gives the column the lake's name that is nearest to `wanted`. It must have its type. */
void edition_name(Edition *edition, EditionColumn *column, Slice wanted);

void edition_set_copy(Edition *edition, const CopyRecord *record);
void edition_add_former(Edition *edition, Slice source_name, uint32_t origin);
void edition_set_shown(Edition *edition, EditionColumn *column, const SourceColumn *shown);

/* These two cast the initial value to the column's type. `from` has one row. */
void edition_set_type(Edition *edition, EditionColumn *column, Type type);
Fit edition_set_initial(Edition *edition, EditionColumn *column, const Column *from);

#endif
