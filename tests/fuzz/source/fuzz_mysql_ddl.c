/* The input is a byte that chooses the server and the session, and then a statement. */
#include "base/text.h"
#include "source/mysql/ddl/statement.h"
#include "support/mysql_pet.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_name(const char *name)
{
    CHECK(name != NULL && text_is_utf8(slice_of_text(name)));
}

static void check_plain(const MyDefinition *before, const MyDefinition *after)
{
    unsigned keys = 0;

    for (size_t i = 0; i < after->count; i++) {
        const MyColumn *column = &after->columns[i];

        keys += column->key_place;
        CHECK(my_definition_find(after, column->name) == column);
        CHECK((column->charset != NULL) == my_column_holds_text(column));
        if (column->origin > before->highest)
            CHECK(!column->not_null && !column->is_generated && column->key_place == 0);
        else
            CHECK(type_promotes(mysql_type_in_lake(&before->columns[column->origin - 1].type),
                                mysql_type_in_lake(&column->type)));
    }
    CHECK(keys == 1);
}

static void check_alteration(const Alteration *alteration, Arena *arena)
{
    MyDefinition before = pet_with("id int key, a varchar(9), b enum('x','y'), c decimal(5,2), "
                                   "d text charset latin1, e timestamp, f float, g char(2)",
                                   arena);
    MyDefinition after;

    before.columns[1].alias = "a";
    const char *cause = my_alter(&before, alteration, arena, &after);

    for (size_t i = 0; i < after.count; i++) {
        check_name(after.columns[i].name);
        CHECK(after.columns[i].origin > 0 && after.columns[i].origin <= after.highest);
    }
    if (cause == NULL)
        check_plain(&before, &after);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t modes[] = {0, MYSQL_MODE_STRICT,
                                     MYSQL_MODE_ANSI_QUOTES | MYSQL_MODE_REAL_AS_FLOAT,
                                     MYSQL_MODE_NO_BACKSLASH_ESCAPES | MYSQL_MODE_MSSQL};
    static const char *const excluded[] = {"tools.*"};
    static const Selection selection = {.exclude = {excluded, 1}};
    static const SourceOptions options = {.selection = &selection};

    if (size == 0)
        return 0;
    MyServer server = {.options = &options,
                       .flavor = data[0] & 4 ? MY_FLAVOR_MARIADB : MY_FLAVOR_MYSQL,
                       .folds_names = data[0] & 8};
    BinlogStatement statement = {.sql = slice_make(data + 1, size - 1),
                                 .space = "zoo",
                                 .sql_mode = modes[data[0] & 3],
                                 .uses_temporary = data[0] & 64,
                                 .has_failed = data[0] & 128};
    Arena arena = {0};
    Effects effects;
    Error err;

    if (!my_statement_read(&server, NULL, &statement, &arena, &effects, &err))
        CHECK(err.kind == ERROR_GAP && err.hint[0] != '\0' && effects.count == 0);
    for (size_t i = 0; i < effects.count; i++) {
        const Effect *effect = &effects.items[i];

        check_name(effect->table.space);
        if (effect->kind != EFFECT_DROPS_SPACE)
            check_name(effect->table.name);
        if (effect->kind == EFFECT_RENAMES)
            check_name(effect->new_name.name);
        if (effect->kind == EFFECT_ALTERS)
            check_alteration(effect->alteration, &arena);
        CHECK((effect->kind == EFFECT_REWRITES) == (effect->cause != NULL));
    }
    arena_free(&arena);
    return 0;
}
