/* The definition of a column in a statement. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_DDL_COLUMN_H
#define WALBERG_SOURCE_KAFKA_CANAL_DDL_COLUMN_H

#include "source/kafka/canal/field.h"

typedef enum {
    DEFAULT_ABSENT,
    DEFAULT_NULL,
    DEFAULT_NUMBER,
    DEFAULT_STRING,
    DEFAULT_BYTES,    /* in hex or in bits */
    DEFAULT_COMPUTED, /* an expression, a stored generated column, AUTO_INCREMENT */
} DefaultKind;

typedef struct {
    ShapeField field;
    MysqlType type;
    bool not_null;
    bool is_primary;
    bool is_virtual; /* TiCDC leaves it out of rows */
    DefaultKind default_kind;
    Slice default_value;
} DdlColumn;

/* Takes its name and all that follows, up to the end of the item. */
MUST_CHECK bool ddl_column_take(MysqlTokens *tokens, const Zone *zone, Arena *arena,
                                DdlColumn *out);

/* What rows get when the column is added, as its field reads it, or NULL for NULL. False if the
 * statement does not tell that for certain. */
MUST_CHECK bool ddl_column_initial(const DdlColumn *column, Arena *arena, const Datum **out);

#endif
