/* What a statement in the log does to tables. Nothing is taken for harmless unless it is on a list.
 */
#ifndef WALBERG_SOURCE_MYSQL_DDL_STATEMENT_H
#define WALBERG_SOURCE_MYSQL_DDL_STATEMENT_H

#include "source/mysql/binlog/binlog.h"

typedef enum {
    EFFECT_CREATES,
    EFFECT_ALTERS, /* see my_alter */
    EFFECT_TRUNCATES,
    EFFECT_REWRITES, /* it may add, remove or change rows, which the log does not have */
    EFFECT_RENAMES,
    EFFECT_DROPS,
    EFFECT_DROPS_SPACE, /* the table's name is NULL */
} EffectKind;

typedef struct Alteration Alteration;

/* Names are UTF-8, and folded if the server folds them. */
typedef struct {
    EffectKind kind;
    MyName table;
    MyName new_name;
    const Alteration *alteration;
    bool is_conditional; /* a CREATE that does nothing if the table is there */
    const char *cause;   /* of a rewrite, as in "a partition of it was dropped" */
} Effect;

/* In the order in which they happen. A harmless statement has none. */
typedef struct {
    const Effect *items;
    size_t count;
} Effects;

/* ERROR_GAP if there is no telling which tables it changed, as for a write in statement format. It
 * may ask the server about a character set. */
MUST_CHECK bool my_statement_read(const MyServer *server, MyConnection *connection,
                                  const BinlogStatement *statement, Arena *arena, Effects *out,
                                  Error *err);

/* Sets `*after` to what the table has become, with a new origin for each new column. Returns NULL
 * if that is certain and the change is plain: the key is the same, every value that stays is as it
 * was, in a type that promotes, and new columns are NULL. Otherwise it returns why not, as in "the
 * column a was added with a default", and `*after` is only a model for origins. */
const char *my_alter(const MyDefinition *before, const Alteration *alteration, Arena *arena,
                     MyDefinition *after);

#endif
