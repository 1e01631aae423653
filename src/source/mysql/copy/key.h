/* The leading columns of a table's key by which it can be cut, and the SQL for ranges of them. */
#ifndef WALBERG_SOURCE_MYSQL_COPY_KEY_H
#define WALBERG_SOURCE_MYSQL_COPY_KEY_H

#include "source/mysql/connection.h"
#include "source/mysql/definition.h"

typedef struct {
    const MyColumn *column;
    const char *sql_name;
} MyKeyPart;

typedef struct {
    const char *sql_index;
    const MyKeyPart *parts;
    size_t count;          /* 0 if the table cannot be cut */
    bool is_unique;        /* they are the whole key */
    const char *sql_other; /* a small column outside the key, or else a constant */
} MyKey;

/* A literal for each part. NULL stands for the start or the end of the table. */
typedef const char *const *MyBound;

/* It borrows the definition's columns. */
MUST_CHECK bool my_key_read(MyConnection *connection, const MyDefinition *definition, Arena *arena,
                            MyKey *out, Error *err);

/* Appends what follows the table's name in a SELECT of the rows above `low` and up to `high`. */
void my_key_append_range(const MyKey *key, MyBound low, MyBound high, Buffer *sql);

/* The key of the row that is `rows` rows above `low`; NULL if there are fewer. */
MUST_CHECK bool my_key_seek(const MyKey *key, MyConnection *connection, const char *sql_table,
                            MyBound low, uint64_t rows, Arena *arena, MyBound *out, Error *err);

#endif
