/* A table for statements to alter, for the unit test and the fuzz target. */
#ifndef WALBERG_TESTS_SUPPORT_MYSQL_PET_H
#define WALBERG_TESTS_SUPPORT_MYSQL_PET_H

#include "source/mysql/definition.h"
#include "source/mysql_ddl_column.h"

/* `columns` are as in CREATE TABLE, with KEY for the primary key and UNIQUE for one in its place.
 */
static inline MyDefinition pet_with(const char *columns, Arena *arena)
{
    enum {
        COLUMNS_MAX = 16
    };
    MysqlTokens tokens = mysql_tokens_of_statement(slice_of_text(columns));
    MyDefinition pet = {
        {"zoo", "pet"}, "utf8mb4", ARENA_ARRAY(arena, MyColumn, COLUMNS_MAX), .identity = "1"};

    do {
        MysqlColumn written;

        CHECK(pet.count < COLUMNS_MAX && mysql_column_take(&tokens, arena, &written));
        MyColumn *column = &pet.columns[pet.count++];

        *column = (MyColumn){.name = written.name,
                             .type = written.type,
                             .not_null = written.not_null || written.is_primary,
                             .is_generated = written.is_generated,
                             .is_auto_increment = written.is_auto_increment,
                             .key_place = written.is_primary || written.is_unique,
                             .origin = ++pet.highest};
        if (my_column_holds_text(column))
            column->charset = written.charset ? written.charset : pet.charset;
        pet.has_primary_key = pet.has_primary_key || written.is_primary;
    } while (mysql_take_symbol(&tokens, ','));
    return pet;
}

#endif
