/* What a copy selects for a column, and how the answer is spelled. */
#include "base/scan.h"
#include "base/text.h"
#include "row/number_text.h"
#include "source/mysql/value/cell.h"
#include "source/mysql/value/number.h"

enum {
    LABEL_NUMBER_SIZE = 8 /* bytes, ahead of a label that may have a twin */
};

/* TiDB's sets are not quite MySQL's: its latin1 holds UTF-8. It converts them itself. */
static bool is_converted_there(MyFlavor flavor, const MyColumn *column, const Field *field)
{
    return flavor == MY_FLAVOR_TIDB && column->charset != NULL && field->type.kind != TYPE_BINARY &&
           !text_starts_with(column->charset, "utf8") && !text_equal(column->charset, "binary");
}

const char *my_copy_charset(MyFlavor flavor, const MyColumn *column, const Field *field)
{
    return is_converted_there(flavor, column, field) ? "utf8mb4" : column->charset;
}

const char *my_copy_expression(MyFlavor flavor, const MyColumn *column, const Field *field,
                               Arena *arena)
{
    const MysqlType *type = &column->type;
    const char *name = my_quote_name(arena, column->name);
    const char *value = name;

    /* By themselves these print with 6 digits, or rounded to their scale. */
    if (type->kind == MYSQL_FLOAT || (type->kind == MYSQL_DOUBLE && type->has_length))
        return arena_printf(arena, "%s * 1e0", name);
    if (type->kind == MYSQL_YEAR && type->length > 0)
        return arena_printf(arena, "year(%s)", name);
    if ((type->kind == MYSQL_ENUM || type->kind == MYSQL_SET) && !my_cell_is_label(type, field))
        return arena_printf(arena, "cast(%s as unsigned)", name);
    if (is_converted_there(flavor, column, field))
        value = arena_printf(arena, "convert(%s using utf8mb4)", name);
    if (!my_cell_has_twin_labels(type, field))
        return value;
    return arena_printf(
        arena, "concat(unhex(lpad(hex(cast(%s as unsigned)), %d, '0')), cast(%s as binary))", name,
        2 * LABEL_NUMBER_SIZE, value);
}

static uint64_t number_of_label(Slice bytes)
{
    return my_big_endian(slice_make(bytes.data, MIN_OF(bytes.size, LABEL_NUMBER_SIZE)));
}

static bool spell_numbered_label(const MyCell *cell, Slice *bytes, Buffer *room)
{
    (void)cell;
    (void)room;
    return bytes->size >= LABEL_NUMBER_SIZE && scan_bytes(bytes, LABEL_NUMBER_SIZE).size > 0;
}

static bool spell_unfilled(const MyCell *cell, Slice *bytes, Buffer *room)
{
    (void)cell;
    (void)room;
    while (bytes->size > 1 && bytes->data[0] == '0' && bytes->data[1] != '.')
        (void)scan_next(bytes);
    return true;
}

static bool spell_real(const MyCell *cell, Slice *bytes, Buffer *room)
{
    bool is_float = cell->type->kind == MYSQL_FLOAT;
    NumberText number;

    return number_text_parse(*bytes, &number) &&
           my_print_real(room,
                         is_float ? number_text_to_float(&number) : number_text_to_double(&number),
                         is_float) &&
           my_spelled_in(room, bytes);
}

static bool spell_json(const MyCell *cell, Slice *bytes, Buffer *room)
{
    (void)cell;
    (void)room;
    return bytes->size > 0;
}

static const char *read_unspelled(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out)
{
    (void)scratch;
    return cell->parse(bytes, out);
}

MyCell my_copy_cell(const MysqlType *type, const MyCharset *charset, const Field *field)
{
    MyCell cell = my_cell_make(type, charset, field);
    bool is_real = type->kind == MYSQL_FLOAT || type->kind == MYSQL_DOUBLE;

    if (is_real || type->kind == MYSQL_INTEGER || type->kind == MYSQL_DECIMAL) {
        cell.spell = is_real ? spell_real : spell_unfilled;
        if (cell.parse != NULL && type_equal(field->type, mysql_type_in_lake(type)))
            cell.read = read_unspelled;
    } else if (type->kind == MYSQL_JSON) {
        cell.spell = spell_json;
        cell.may_be_withheld = true;
    } else if (my_cell_has_twin_labels(type, field)) {
        cell.spell = spell_numbered_label;
        cell.number_of_twin = number_of_label;
    }
    return cell;
}
