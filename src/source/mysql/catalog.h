/* What information_schema says of the tables to mirror, at present. */
#ifndef WALBERG_SOURCE_MYSQL_CATALOG_H
#define WALBERG_SOURCE_MYSQL_CATALOG_H

#include "source/mysql/definition.h"
#include "source/mysql/server.h"

/* Zeroed is empty. */
typedef struct {
    LIST(MyDefinition) tables; /* by name */
    LIST(MyName) names;        /* of all tables and views in the databases that were looked at */
    LIST(MyName) working;      /* selected, but left out as a tool's working tables */
    Arena arena;
} MyCatalog;

/* Whether that database is one of the server's own. */
bool my_catalog_is_system(const MyServer *server, const char *space);

/* Whether the options and the address ask for a table of that name. */
bool my_catalog_selects(const MyServer *server, MyName table);

/* The selected tables, without views, and without the working tables of gh-ost and
 * pt-online-schema-change. It takes a few queries for each 500 tables, and one for each with a
 * foreign key that may cascade. Ancestors are read only if the options want a stream. DDL that runs
 * meanwhile can leave a table with a mixture of before and after. */
MUST_CHECK bool my_catalog_read(MyCatalog *catalog, const MyServer *server,
                                MyConnection *connection, Error *err);

/* One table, without its ancestors. ERROR_NOT_FOUND if there is none. */
MUST_CHECK bool my_catalog_read_table(const MyServer *server, MyConnection *connection,
                                      MyName table, Arena *arena, MyDefinition *out, Error *err);

void my_catalog_free(MyCatalog *catalog);

/* NULL if it has none. */
const MyDefinition *my_catalog_find(const MyCatalog *catalog, MyName table);

/* ERROR_USAGE if a pattern of --tables, or the address's database, matches nothing. */
MUST_CHECK bool my_catalog_check_patterns(const MyCatalog *catalog, const MyServer *server,
                                          Error *err);

/* Tells of tables that are left out, and of options that match nothing. */
void my_catalog_give_notices(const MyCatalog *catalog, const MyServer *server);

#endif
