/* Only the server compares values, so that collations are its affair. A bound is a value that it
 * gave, as a literal that it reads back exactly. */
#include "source/mysql/copy/key.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    LABELS_MAX = 1000, /* a range of an enum lists them */
};

enum {
    CELL_INDEX,
    CELL_COLUMN,
    CELL_IS_ORDERED, /* the index has its values in the order in which they compare */
    CELL_DIRECTION,
    CELL_COUNT,
};

typedef enum {
    FORM_NONE,
    FORM_NUMBER,
    FORM_ORDINAL, /* it sorts by the number that stands for it */
    FORM_BYTES,
    FORM_TEXT,
} Form;

/* A float's text is not exact, nor is that of MariaDB's YEAR(2), and a set's order is in no list
 * that a range could be. */
static Form form_of(const MysqlType *type)
{
    switch (type->kind) {
    case MYSQL_YEAR:
        return type->length > 0 ? FORM_NONE : FORM_NUMBER;
    case MYSQL_INTEGER:
    case MYSQL_DECIMAL:
        return FORM_NUMBER;
    case MYSQL_BIT:
        return FORM_ORDINAL;
    case MYSQL_ENUM:
        return type->labels.count > 0 && type->labels.count <= LABELS_MAX ? FORM_ORDINAL
                                                                          : FORM_NONE;
    case MYSQL_CHAR:
    case MYSQL_TEXT:
    case MYSQL_BINARY:
    case MYSQL_BLOB:
        return FORM_BYTES;
    case MYSQL_DATE:
    case MYSQL_TIME:
    case MYSQL_DATETIME:
    case MYSQL_TIMESTAMP:
    case MYSQL_INET4:
    case MYSQL_INET6:
    case MYSQL_UUID:
        return FORM_TEXT;
    default:
        return FORM_NONE;
    }
}

static bool is_enum(const MyKeyPart *part)
{
    return part->column->type.kind == MYSQL_ENUM;
}

/* Whether the `count` rows from `first` are of the columns that the definition has for its key. */
static bool is_key(const MyDefinition *definition, const MyRows *rows, size_t first, size_t count)
{
    size_t key_count = 0;

    for (size_t i = 0; i < definition->count; i++)
        key_count += definition->columns[i].key_place > 0;
    for (size_t i = 0; i < count; i++) {
        const MyColumn *column =
            my_definition_find(definition, my_cell_text(rows, first + i, CELL_COLUMN));

        if (column == NULL || column->key_place != i + 1)
            return false;
    }
    return count == key_count;
}

/* Where the statistics are far too low, MySQL scans from the start an index that has all the
 * columns of a statement. */
static const char *find_other(const MyDefinition *definition, Arena *arena)
{
    for (size_t i = 0; i < definition->count; i++) {
        const MyColumn *column = &definition->columns[i];
        Form form = form_of(&column->type);

        if (column->key_place == 0 && !column->is_generated && form != FORM_NONE &&
            (form != FORM_BYTES || column->type.bits == 0))
            return my_quote_name(arena, column->name);
    }
    return "0";
}

/* Past a prefix or a change of direction the index does not have the order of the columns. */
static MyKey make_key(const MyDefinition *definition, const MyRows *rows, size_t first,
                      size_t count, Arena *arena)
{
    MyKeyPart *parts = ARENA_ARRAY(arena, MyKeyPart, count);
    MyKey key = {.sql_index = my_quote_name(arena, my_cell_text(rows, first, CELL_INDEX)),
                 .parts = parts,
                 .sql_other = find_other(definition, arena)};

    for (size_t row = first; row < first + count; row++) {
        const MyColumn *column =
            my_definition_find(definition, my_cell_text(rows, row, CELL_COLUMN));

        if (form_of(&column->type) == FORM_NONE ||
            (column->type.kind == MYSQL_ENUM && row > first) ||
            !text_equal(my_cell(rows, row, CELL_IS_ORDERED), "1") ||
            !text_equal(my_cell(rows, row, CELL_DIRECTION), my_cell(rows, first, CELL_DIRECTION)))
            break;
        parts[key.count++] = (MyKeyPart){column, my_quote_name(arena, column->name)};
    }
    key.is_unique = key.count == count;
    return key;
}

/* MariaDB's index orders a CHAR with its padding, even where the collation compares without. A
 * range of that would pass over rows. TiDB takes no literal in its Chinese character sets. */
static bool read_indexes(MyConnection *connection, MyName table, Arena *arena, MyRows *out,
                         Error *err)
{
    const char *of_table =
        arena_printf(arena, "table_schema = %s and table_name = %s",
                     my_quote_text(arena, table.space), my_quote_text(arena, table.name));

    return my_query(connection, arena, CELL_COUNT, out, err,
                    "select index_name, column_name, sub_part is null and column_name not in"
                    " (select column_name from information_schema.columns where %s"
                    " and (data_type = 'char' and instr(collation_name, '_nopad_')"
                    " /*T! or character_set_name in ('gbk', 'gb18030') */)), collation"
                    " from information_schema.statistics where %s"
                    " and non_unique = 0 and index_type = 'BTREE'"
                    " /*!80000 and is_visible = 'YES' */ /*M!100600 and ignored = 'NO' */"
                    " order by index_name <> 'PRIMARY', index_name, seq_in_index",
                    of_table, of_table);
}

bool my_key_read(MyConnection *connection, const MyDefinition *definition, Arena *arena, MyKey *out,
                 Error *err)
{
    MyRows rows;

    *out = (MyKey){0};
    if (!read_indexes(connection, definition->table, arena, &rows, err))
        return false;
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count &&
               text_equal(my_cell(&rows, end, CELL_INDEX), my_cell(&rows, first, CELL_INDEX)))
            end++;
        if (is_key(definition, &rows, first, end - first)) {
            *out = make_key(definition, &rows, first, end - first, arena);
            break;
        }
    }
    return true;
}

static size_t ordinal_of(MyBound bound)
{
    return strtoul(bound[0], NULL, 10);
}

/* The server uses an index for no comparison of an enum but equality. */
static void append_ordinals(const MyKeyPart *part, size_t first, size_t end, Buffer *sql)
{
    if (first >= end) {
        buffer_append_text(sql, "false");
        return;
    }
    buffer_printf(sql, "%s in (%zu", part->sql_name, first);
    for (size_t i = first + 1; i < end; i++)
        buffer_printf(sql, ",%zu", i);
    buffer_append_byte(sql, ')');
}

/* As a term for each part, since it uses none for a comparison of rows either. */
static void append_side(const MyKey *key, MyBound low, MyBound high, Buffer *sql)
{
    MyBound bound = high != NULL ? high : low;

    buffer_append_byte(sql, '(');
    for (size_t i = 0; i < key->count; i++) {
        const MyKeyPart *part = &key->parts[i];
        bool is_inclusive = high != NULL && i + 1 == key->count;

        buffer_append_text(sql, i > 0 ? " or " : "");
        for (size_t before = 0; before < i; before++)
            buffer_printf(sql, "%s = %s and ", key->parts[before].sql_name, bound[before]);
        if (!is_enum(part))
            buffer_printf(sql, "%s %s%s %s", part->sql_name, high != NULL ? "<" : ">",
                          is_inclusive ? "=" : "", bound[i]);
        else if (high != NULL)
            append_ordinals(part, low != NULL ? ordinal_of(low) : 0,
                            ordinal_of(high) + is_inclusive, sql);
        else
            append_ordinals(part, ordinal_of(low) + 1, part->column->type.labels.count + 1, sql);
    }
    buffer_append_byte(sql, ')');
}

void my_key_append_range(const MyKey *key, MyBound low, MyBound high, Buffer *sql)
{
    if (key->count == 0)
        return;
    buffer_printf(sql, " force index (%s)", key->sql_index);
    if (low != NULL) {
        buffer_append_text(sql, " where ");
        append_side(key, low, NULL, sql);
    }
    if (high != NULL) {
        buffer_append_text(sql, low != NULL ? " and " : " where ");
        append_side(key, low, high, sql);
    }
}

static void append_value(const MyKeyPart *part, Buffer *sql)
{
    Form form = form_of(&part->column->type);

    if (form == FORM_ORDINAL)
        buffer_printf(sql, "cast(%s as unsigned)", part->sql_name);
    else if (form == FORM_BYTES)
        buffer_printf(sql, "hex(%s)", part->sql_name);
    else
        buffer_append_text(sql, part->sql_name);
}

/* NULL unless the text is of its form. */
static const char *make_literal(const MyColumn *column, const char *text, Arena *arena)
{
    Form form = form_of(&column->type);

    if (text == NULL)
        return NULL;
    if (form == FORM_TEXT)
        return my_quote_text(arena, text);
    if (text[strspn(text, form == FORM_BYTES ? "0123456789ABCDEF" : "0123456789-.")] != '\0')
        return NULL;
    if (form != FORM_BYTES)
        return arena_text(arena, text);
    return arena_printf(arena, "_%s x'%s'", column->charset != NULL ? column->charset : "binary",
                        text);
}

/* Where only an enum's last label is left, the server would sort the rows by it. */
static void append_order(const MyKey *key, MyBound low, Buffer *sql)
{
    const MyKeyPart *lead = &key->parts[0];
    size_t first = key->count > 1 && low != NULL && is_enum(lead) &&
                   ordinal_of(low) == lead->column->type.labels.count;

    for (size_t i = first; i < key->count; i++)
        buffer_printf(sql, "%s%s", i > first ? ", " : " order by ", key->parts[i].sql_name);
}

static bool make_bound(const MyKey *key, const MyRows *row, Arena *arena, MyBound *out, Error *err)
{
    const char **literals = ARENA_ARRAY(arena, const char *, key->count);

    for (size_t i = 0; i < key->count; i++) {
        literals[i] = make_literal(key->parts[i].column, my_cell(row, 0, i), arena);
        if (literals[i] == NULL)
            return error_set(err, ERROR_CONFLICT, "its column %s has a value of another type",
                             key->parts[i].column->name);
    }
    *out = literals;
    return true;
}

bool my_key_seek(const MyKey *key, MyConnection *connection, const char *sql_table, MyBound low,
                 uint64_t rows, Arena *arena, MyBound *out, Error *err)
{
    Arena scratch = {0};
    Buffer sql = {0};
    MyRows found;

    for (size_t i = 0; i < key->count; i++) {
        buffer_append_text(&sql, i > 0 ? ", " : "select ");
        append_value(&key->parts[i], &sql);
    }
    buffer_printf(&sql, ", %s from %s", key->sql_other, sql_table);
    my_key_append_range(key, low, NULL, &sql);
    append_order(key, low, &sql);
    *out = NULL;
    bool ok = my_query(connection, &scratch, key->count + 1, &found, err, "%s limit %" PRIu64 ", 1",
                       buffer_text(&sql), rows - 1) &&
              (found.count == 0 || make_bound(key, &found, arena, out, err));

    buffer_free(&sql);
    arena_free(&scratch);
    return ok;
}
