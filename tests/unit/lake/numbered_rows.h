/* Rows written as small numbers. Each number stands for one value of the column's type, and
 * different numbers for different values, as far as the type has any. */
#ifndef WALBERG_TESTS_LAKE_NUMBERED_ROWS_H
#define WALBERG_TESTS_LAKE_NUMBERED_ROWS_H

#include "unit/lake/table_rig.h"

enum {
    NUMBERED_COLUMNS_MAX = 6
};

enum {
    CELL_NULL = 0,
    CELL_UNCHANGED = -1,
    CELL_LARGE = 1000000, /* from here on a string or a binary has LARGE_VALUE_BYTES */
    LARGE_VALUE_BYTES = 50000,
};

/* A member whose name starts with it is always NULL, so a struct may gain one at its end. */
#define LATE_MEMBER_MARK '+'

typedef struct {
    int32_t cells[NUMBERED_COLUMNS_MAX];
} NumberedRow;

typedef LIST(NumberedRow) NumberedRows;

#define ROW(...) ((NumberedRow){{__VA_ARGS__}})

#define KEY_FIELD(field_name, ...)                                                            \
    {                                                                                         \
        .name = (field_name), .type = {.kind = __VA_ARGS__}, .required = true, .is_key = true \
    }
#define VALUE_FIELD(field_name, ...)                         \
    {                                                        \
        .name = (field_name), .type = {.kind = __VA_ARGS__ } \
    }

void numbered_append(Batch *batch, NumberedRow row);
void numbered_change(ChangeBatch *changes, ChangeKind kind, NumberedRow row);

/* Fails unless the table's committed rows are these, in any order. */
void numbered_expect(Rig *rig, const NumberedRow *rows, size_t count);

/* The same for a table that has evolved to `schema` since it was opened. */
void numbered_expect_as(Rig *rig, const Schema *schema, const NumberedRow *rows, size_t count);

#define EXPECT_ROWS(rig, ...)                                \
    numbered_expect(rig, (const NumberedRow[]){__VA_ARGS__}, \
                    sizeof((NumberedRow[]){__VA_ARGS__}) / sizeof(NumberedRow))

#endif
