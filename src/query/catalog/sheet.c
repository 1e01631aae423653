#include "query/catalog/sheet.h"

#include <inttypes.h>

#include "query/catalog/system.h"

Sheet sheet_make(const char *columns)
{
    Sheet sheet = {.columns = columns};

    for (SystemColumn column; system_next_column(&columns, &column);)
        sheet.width++;
    CHECK(sheet.width > 0 && sheet.width <= SHEET_COLUMNS_MAX);
    return sheet;
}

static Buffer *next_cell(Sheet *sheet)
{
    Buffer *literal = &sheet->literals[sheet->cell_count++ % sheet->width];

    if (literal->size > 0)
        buffer_append_byte(literal, ',');
    return literal;
}

/* It is quoted twice: as an element, and as a part of the SQL string that holds the array. */
void sheet_text(Sheet *sheet, const char *text)
{
    Buffer *literal = next_cell(sheet);

    if (text == NULL) {
        buffer_append_text(literal, "NULL");
        return;
    }
    buffer_append_byte(literal, '"');
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\')
            buffer_append_byte(literal, '\\');
        else if (*text == '\'')
            buffer_append_byte(literal, '\'');
        buffer_append_byte(literal, (uint8_t)*text);
    }
    buffer_append_byte(literal, '"');
}

void sheet_number(Sheet *sheet, int64_t number)
{
    buffer_printf(next_cell(sheet), "%" PRId64, number);
}

void sheet_letter(Sheet *sheet, char letter)
{
    sheet_text(sheet, (const char[]){letter, '\0'});
}

void sheet_flag(Sheet *sheet, bool flag)
{
    buffer_append_byte(next_cell(sheet), flag ? 't' : 'f');
}

void sheet_append_select(const Sheet *sheet, Buffer *out)
{
    const char *list = sheet->columns;
    SystemColumn column;

    CHECK(sheet->cell_count % sheet->width == 0);
    for (size_t at = 0; system_next_column(&list, &column); at++) {
        buffer_append_text(out, at == 0 ? "select unnest('{" : ", unnest('{");
        buffer_append_slice(out, buffer_slice(&sheet->literals[at]));
        buffer_printf(out, "}'::pg_catalog.%s[]) as ", column.type.base->name);
        buffer_append_slice(out, column.name);
    }
}

void sheet_free(Sheet *sheet)
{
    for (size_t at = 0; at < sheet->width; at++)
        buffer_free(&sheet->literals[at]);
}
