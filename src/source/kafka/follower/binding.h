/* Which column of an edition each member of a message feeds, and how it is read. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_BINDING_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_BINDING_H

#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/follower/edition.h"

enum {
    BINDINGS_MAX = 12 /* more than one event and its former can use */
};

typedef enum {
    PART_ROW,
    PART_KEY,
    PART_BARE_KEY, /* one value with no name */
} MessagePart;

typedef struct {
    Slice name;
    size_t column; /* may be NO_COLUMN */
    ValueReader *read;
    const ShapeField *field; /* for `read` */
    const Form *form;        /* NULL unless the column grows with these values */
    size_t next;             /* the feed whose member came after this one's the last time */
    MessagePart part;
    bool has_default;
} Feed;

/* What a message has for one column. */
typedef struct {
    const Datum *datum; /* NULL if it has nothing */
    const Feed *feed;
} Cell;

typedef struct {
    const Shape *shape; /* NULL for values with no schema */
    MessagePart part;
    unsigned followed_ages; /* a bit for each EventAge at which the shape changes nothing */
    const EditionColumn *unreadable; /* a copied one that needs a schema, where there is none */

    const Edition *edition;
    const Placeholder *placeholder;
    Feed *feeds;
    size_t count;
    size_t first;
    uint32_t *slots; /* a hash table of the feeds, which counts them from 1 */
    size_t slot_mask;
    Cell *blank; /* a row that has no members */
    LIST(Column *) scratch;
    Arena arena;
} Binding;

/* Those that were used last. */
typedef struct {
    const Edition *edition;
    const Placeholder *placeholder; /* NULL unless the messages are Debezium's */
    bool gives_initials;            /* to the columns that a shape lacks */
    TextList pinned_names;
    Binding *recent[BINDINGS_MAX];
} Bindings;

/* It is valid until they are cleared, or BINDINGS_MAX others have been asked for. */
Binding *bindings_get(Bindings *bindings, const Shape *shape, MessagePart part);
void bindings_clear(Bindings *bindings);

/* Sets the cells of the object's members, and leaves the others. Returns false if values with no
 * schema need a column, or a wider one. */
bool binding_gather(const Bindings *bindings, Binding *binding, const Datum *object, Cell *cells);

static inline bool key_is_bare(const Datum *key)
{
    return key != NULL && key->count == 1 && key[1].name.size == 0;
}

#endif
