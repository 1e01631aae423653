/* The parts of my_alter. Those that return text give NULL, or why the change is not plain. */
#ifndef WALBERG_SOURCE_MYSQL_DDL_ALTERATION_H
#define WALBERG_SOURCE_MYSQL_DDL_ALTERATION_H

#include "source/mysql/ddl/statement.h"
#include "source/mysql_ddl.h"

struct Alteration {
    MysqlSteps steps; /* all that its statement has */
    MysqlDialect dialect;
    uint64_t mode;
    const char *rewrite; /* the cause, if it also rewrites the table */
};

/* The most bytes that a character takes. */
uint32_t my_charset_width(const char *charset);

/* The most bytes that a TEXT or a BLOB holds. */
static inline uint64_t my_long_type_capacity(const MysqlType *type)
{
    return (UINT64_C(1) << type->bits) - 1;
}

/* Gives `column` what the catalog will say of it, but for its key. `charset` is the table's. */
const char *my_column_define(MyColumn *column, const MysqlColumn *written, const char *charset,
                             const Alteration *alteration, Arena *arena);

/* The same, for CONVERT TO CHARACTER SET. */
const char *my_column_convert(MyColumn *column, const char *charset, Arena *arena);

/* Whether the server keeps each value as we read it, and its type in the lake promotes. */
bool my_column_widens(const MyColumn *from, const MyColumn *to, uint64_t mode);

#endif
