#include "query/catalog/grid.h"

#include <inttypes.h>

#include "query/catalog/system.h"

Grid grid_make(const char *columns)
{
    Grid grid = {.columns = columns};

    for (SystemColumn column; system_next_column(&columns, &column);)
        grid.width++;
    CHECK(grid.width > 0 && grid.width <= GRID_COLUMNS_MAX);
    return grid;
}

static Buffer *next_cell(Grid *grid)
{
    Buffer *literal = &grid->literals[grid->cell_count++ % grid->width];

    if (literal->size > 0)
        buffer_append_byte(literal, ',');
    return literal;
}

/* It is quoted twice: as an element, and as a part of the SQL string that holds the array. */
void grid_text(Grid *grid, const char *text)
{
    Buffer *literal = next_cell(grid);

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

void grid_number(Grid *grid, int64_t number)
{
    buffer_printf(next_cell(grid), "%" PRId64, number);
}

void grid_letter(Grid *grid, char letter)
{
    grid_text(grid, (const char[]){letter, '\0'});
}

void grid_flag(Grid *grid, bool flag)
{
    buffer_append_byte(next_cell(grid), flag ? 't' : 'f');
}

void grid_append_select(const Grid *grid, Buffer *out)
{
    const char *list = grid->columns;
    SystemColumn column;

    CHECK(grid->cell_count % grid->width == 0);
    for (size_t at = 0; system_next_column(&list, &column); at++) {
        buffer_append_text(out, at == 0 ? "select unnest('{" : ", unnest('{");
        buffer_append_slice(out, buffer_slice(&grid->literals[at]));
        buffer_printf(out, "}'::pg_catalog.%s[]) as ", column.type.base->name);
        buffer_append_slice(out, column.name);
    }
}

void grid_free(Grid *grid)
{
    for (size_t at = 0; at < grid->width; at++)
        buffer_free(&grid->literals[at]);
}
