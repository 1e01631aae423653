/* Which of a server's tables are wanted, by their names alone. */
#ifndef WALBERG_SOURCE_MYSQL_CATALOG_CHOICE_H
#define WALBERG_SOURCE_MYSQL_CATALOG_CHOICE_H

#include "source/mysql/catalog.h"

/* Whether a table of that database could be selected. */
bool my_choice_may_have(const MyServer *server, const char *space);

/* Whether --tables has it with no `*`. */
bool my_choice_names(const MyServer *server, MyName table);

/* Whether gh-ost or pt-online-schema-change would give that name to a working table for another of
 * `all`, which are sorted. */
bool my_choice_is_working_table(MyName table, const MyName *all, size_t count);

/* For qsort and bsearch, of whatever begins with a MyName. */
int my_choice_by_name(const void *a, const void *b);

#endif
