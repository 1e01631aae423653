/* What the files behind row.h share. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_BINDING_H
#define WALBERG_SOURCE_MYSQL_VALUE_BINDING_H

#include "source/mysql/value/row.h"

struct MyBinding {
    const MyTable *table;
    MyCell *cells; /* one for each field. A row may have more, which follow these. */
    Arena arena;
};

#endif
