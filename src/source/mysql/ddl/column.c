/* What the server makes of a column's definition. */
#include "base/text.h"
#include "source/mysql/ddl/alteration.h"

enum {
    VARYING_BYTES_MAX = 65532,
    LENGTH_BITS_MAX = 32,
};

uint32_t my_charset_width(const char *charset)
{
    static const struct {
        const char *name;
        uint32_t width;
    } wide[] = {
        {"big5", 2},    {"cp932", 2}, {"euckr", 2},   {"gb2312", 2},  {"gbk", 2},
        {"sjis", 2},    {"ucs2", 2},  {"eucjpms", 3}, {"ujis", 3},    {"utf8mb3", 3},
        {"gb18030", 4}, {"utf16", 4}, {"utf32", 4},   {"utf16le", 4}, {"utf8mb4", 4},
    };

    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (text_equal(charset, wide[i].name))
            return wide[i].width;
    return 1;
}

/* The smallest TEXT or BLOB with room for that many characters. */
static void choose_long_type(MyColumn *column, uint64_t characters)
{
    MysqlType *type = &column->type;

    *type = (MysqlType){.kind = type->kind, .bits = 8};
    while (type->bits < LENGTH_BITS_MAX &&
           my_long_type_capacity(type) < characters * my_charset_width(column->charset))
        type->bits += 8;
}

static bool is_varying(const MysqlType *type)
{
    return type->kind == MYSQL_TEXT || type->kind == MYSQL_BLOB;
}

/* The server may make a TEXT of a VARCHAR that is too long. */
static const char *check_length(const MyColumn *column, Arena *arena)
{
    uint64_t bytes = (uint64_t)column->type.length * my_charset_width(column->charset);

    if (is_varying(&column->type) && bytes > VARYING_BYTES_MAX)
        return arena_printf(arena, "the column %s is too long for its type", column->name);
    return NULL;
}

static void give_charset(MyColumn *column, const char *charset)
{
    MysqlType *type = &column->type;

    if (text_equal(charset, "binary") && (type->kind == MYSQL_CHAR || type->kind == MYSQL_TEXT))
        type->kind = type->kind == MYSQL_CHAR ? MYSQL_BINARY : MYSQL_BLOB;
    column->charset = my_column_holds_text(column) ? charset : NULL;
}

const char *my_column_define(MyColumn *column, const MysqlColumn *written, const char *charset,
                             const Alteration *alteration, Arena *arena)
{
    bool is_mariadb = alteration->dialect == MYSQL_DIALECT_MARIADB;
    const char *name = written->name;
    MysqlType *type = &column->type;

    column->name = name;
    column->type = written->type;
    column->not_null = written->not_null;
    column->is_generated = written->is_generated;
    column->is_auto_increment = written->is_auto_increment;
    give_charset(column, written->charset ? written->charset : charset);
    if (is_mariadb && type->kind == MYSQL_JSON) {
        *type = (MysqlType){.kind = MYSQL_TEXT, .bits = LENGTH_BITS_MAX};
        column->charset = "utf8mb4";
    }
    if (is_varying(type) && type->bits > 0 && type->length > 0)
        choose_long_type(column, type->length);

    /* In these modes, the names of some types mean others. */
    if (is_mariadb && (alteration->mode & (MYSQL_MODE_ORACLE | MYSQL_MODE_MAXDB)) != 0)
        return arena_printf(arena, "the column %s was defined in another database's SQL", name);
    if (written->has_unknown_option || type->kind == MYSQL_OTHER || mysql_type_is_vague(type) ||
        (my_column_holds_text(column) && column->charset == NULL))
        return arena_printf(arena, "walberg does not know all that was said of the column %s",
                            name);
    /* They keep the spaces at their ends, which the reader of types has dropped. */
    if (text_equal(column->charset, "binary"))
        return arena_printf(arena, "the labels of the column %s are bytes", name);
    /* That is up to the session's explicit_defaults_for_timestamp. */
    if (type->kind == MYSQL_TIMESTAMP && !written->not_null && !written->says_null &&
        written->default_kind != MYSQL_DEFAULT_NULL)
        return arena_printf(arena, "the timestamp %s was not said to be NULL or NOT NULL", name);
    return check_length(column, arena);
}

const char *my_column_convert(MyColumn *column, const char *charset, Arena *arena)
{
    uint32_t width = my_charset_width(column->charset);

    if (!my_column_holds_text(column))
        return NULL;
    give_charset(column, charset);
    if (column->type.bits > 0)
        choose_long_type(column, my_long_type_capacity(&column->type) / width);
    return check_length(column, arena);
}
