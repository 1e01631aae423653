/* A follower that is given events as text, and tells what comes of them as text. */
#ifndef WALBERG_TESTS_UNIT_SOURCE_FOLLOWING_H
#define WALBERG_TESTS_UNIT_SOURCE_FOLLOWING_H

#include "codec/json/parser.h"
#include "source/kafka/follower.h"
#include "support/assertions.h"

/* What is NULL the event lacks. JSON has single quotes. A shape is as in "id long, n int default".
 */
typedef struct Sent {
    EventKind kind;
    EventAge age;
    const char *shape;
    const char *key_shape;
    const char *key;
    const char *key_names;
    const char *before;
    const char *after;
    const char *connector;
    bool has_sparse_before;
    bool may_be_stray;
    const struct Sent *former;
} Sent;

typedef struct {
    TopicOptions topics;
    TableOptions options;
    Selection selection;
    Follower *follower;
    bool wants_old_values;
    const char *cause; /* of the last restart */
    Error err;

    JsonParser *parser;
    LIST(const char *) shape_texts;
    LIST(Shape *) shapes;
    Buffer text;
    Arena arena;
} Following;

/* `key` is a comma list, and `types` is as a shape. Both may be NULL. */
void following_start(Following *following, MessageFormat format, const char *key,
                     const char *types);
void following_free(Following *following);

/* Takes NULL. */
const Datum *following_parse(Following *following, const char *text, Document *document);

/* Another follower goes on from the description, with these options. */
bool following_restart(Following *following, const char *key, const char *types);

/* As in "PUT 1|a|NULL; !column=value" for a row and a misfit; or "bad: " or "halt: " and why. It
 * checks that the version evolves, and that its description gives it back. */
const char *following_send(Following *following, Sent sent);

/* `field` is a shape of one, or a new name alone. `initial` is JSON or NULL. */
bool following_alter(Following *following, DdlKind kind, const char *column, const char *field,
                     const char *initial);

/* As in "id* long, name string", where the star marks the key. */
const char *following_columns(Following *following);
uint32_t following_origin(const Following *following, const char *name);

#define PLACEHOLDER "'__debezium_unavailable_value'"

/* These need a `Following f` in scope. */
#define SEND(expected, ...) assert_string_equal(following_send(&f, (Sent){__VA_ARGS__}), expected)
#define REFUSED(part, ...) following_assert_holds(following_send(&f, (Sent){__VA_ARGS__}), part)
#define COLUMNS(expected) assert_string_equal(following_columns(&f), expected)

static inline void following_assert_holds(const char *text, const char *part)
{
    ASSERT_HOLDS(text, part);
}

#endif
