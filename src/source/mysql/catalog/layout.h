/* What SHOW CREATE TABLE tells, and information_schema may keep from an account: how many columns a
 * table has, and the rules of its foreign keys. */
#ifndef WALBERG_SOURCE_MYSQL_CATALOG_LAYOUT_H
#define WALBERG_SOURCE_MYSQL_CATALOG_LAYOUT_H

#include "source/mysql/definition.h"

typedef enum {
    RULE_INERT, /* it changes no row */
    RULE_CASCADE,
    RULE_SET_NULL,
} MyRule;

typedef struct MyForeignKey {
    TextList columns;
    MyName parent; /* its space is NULL if that is the child's */
    TextList parent_columns;
    MyRule on_delete;
    MyRule on_update;
    struct MyForeignKey *next;
} MyForeignKey;

typedef struct {
    size_t column_count;
    MyForeignKey *keys; /* those with a rule that changes rows */
} MyLayout;

/* The text must have its names in backticks. */
MUST_CHECK bool my_layout_parse(Slice statement, Arena *arena, MyLayout *out);

#endif
