#ifndef WALBERG_SOURCE_MYSQL_QUOTE_H
#define WALBERG_SOURCE_MYSQL_QUOTE_H

#include "source/mysql/connection.h"
#include "source/mysql/definition.h"

/* With its database, for a statement. */
static inline const char *my_quote_table(Arena *arena, MyName table)
{
    return arena_printf(arena, "%s.%s", my_quote_name(arena, table.space),
                        my_quote_name(arena, table.name));
}

#endif
