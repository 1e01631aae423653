/* The tables whose metadata locks our views hold, and the watch that ends a view which is in
 * someone's way. While DDL waits for a table all others that want it wait too. So a read that has
 * to wait shows that, and takes no grant. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_HOLDS_H
#define WALBERG_SOURCE_MYSQL_COPY_HOLDS_H

#include "source/mysql/server.h"

typedef struct MyHolds MyHolds;

MyHolds *my_holds_create(const MyServer *server, MyConnection *const *views, size_t count,
                         const Flag *cancel);

/* Takes NULL. */
void my_holds_free(MyHolds *holds);

/* Each for the view's own thread. */
void my_holds_add(MyHolds *holds, size_t view, const char *sql_table);
void my_holds_clear(MyHolds *holds, size_t view);

/* As my_views_watch. It takes a second if someone is waiting. */
MUST_CHECK bool my_holds_watch(MyHolds *holds, const char *reader, Error *err);

#endif
