#include "query/session/grid.h"

#include <wchar.h>

#include "base/text.h"
#include "query/oids.h"

#define PAGE_BYTES (4 * MIB)

enum {
    TAB_WIDTH = 8
};

typedef enum {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_CENTRE,
} Alignment;

typedef struct {
    size_t width;
    Slice rest;    /* of the value that is being printed */
    bool has_rest; /* an empty line is a line too */
} GridColumn;

struct Grid {
    const Shape *shape;
    FILE *out;
    GridColumn *columns;
    Buffer page; /* the values of rows, as a DataRow has them */
    size_t page_rows;
    size_t row_count;
    Buffer shown;
};

Grid *grid_create(const Shape *shape, FILE *out)
{
    Grid *grid = NEW(Grid);

    *grid = (Grid){.shape = shape, .out = out, .columns = NEW_ARRAY(GridColumn, shape->count + 1)};
    return grid;
}

static size_t show_character(Slice bytes, wchar_t character, size_t column, Buffer *out)
{
    size_t before = out->size;

    if (character == '\t')
        buffer_printf(out, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
    else if (character == '\r')
        buffer_append_text(out, "\\r");
    else if (character < ' ' || (character >= 0x7F && character < 0xA0))
        buffer_printf(out, character < 0x80 ? "\\x%02X" : "\\u%04X", (unsigned)character);
    if (out->size > before)
        return out->size - before;
    buffer_append_slice(out, bytes);
    int width = wcwidth(character);
    return width >= 0 ? (size_t)width : 1;
}

/* Puts the column's next line in `shown`, and returns its width. */
static size_t take_line(Grid *grid, GridColumn *column)
{
    Reader reader = reader_over(column->rest);
    size_t width = 0;

    grid->shown.size = 0;
    while (reader.left > 0 && *reader.next != '\n') {
        mbstate_t state = {0};
        wchar_t character = *reader.next;
        size_t size = character < 0x80
                          ? 1
                          : mbrtowc(&character, (const char *)reader.next, reader.left, &state);

        width += show_character(reader_slice(&reader, size <= reader.left ? size : 1), character,
                                width, &grid->shown);
    }
    column->has_rest = reader_u8(&reader) == '\n';
    column->rest = slice_make(reader.next, reader.left);
    return width;
}

static void measure(Grid *grid, GridColumn *column, Slice value)
{
    column->rest = value;
    do {
        size_t width = take_line(grid, column);

        column->width = MAX_OF(column->width, width);
    } while (column->has_rest);
}

static Alignment alignment_of(uint32_t oid)
{
    static const uint32_t numbers[] = {OID_INT2,   OID_INT4,    OID_INT8, OID_FLOAT4,
                                       OID_FLOAT8, OID_NUMERIC, OID_OID,  OID_XID,
                                       OID_XID8,   OID_CID,     OID_MONEY};

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i] == oid)
            return ALIGN_RIGHT;
    return ALIGN_LEFT;
}

/* A value that goes on in the next line is marked with a plus. */
static void print_cell(Grid *grid, size_t index, bool is_header)
{
    GridColumn *column = &grid->columns[index];
    Alignment alignment = is_header ? ALIGN_CENTRE : alignment_of(grid->shape->columns[index].oid);
    bool is_last = index + 1 == grid->shape->count;
    bool has_line = column->has_rest;
    int room = (int)(column->width - take_line(grid, column));
    int before = alignment == ALIGN_CENTRE ? room / 2 : alignment == ALIGN_RIGHT ? room : 0;
    bool is_padded = is_header || !is_last || column->has_rest;

    fprintf(grid->out, " %*s%s", has_line || is_padded ? before : 0, "", buffer_text(&grid->shown));
    if (is_padded)
        fprintf(grid->out, "%*s%c", room - before, "", column->has_rest ? '+' : ' ');
    fputc(is_last ? '\n' : '|', grid->out);
}

static void print_cells(Grid *grid, bool is_header)
{
    for (size_t i = 0; i < grid->shape->count; i++)
        grid->columns[i].has_rest = true;
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0; i < grid->shape->count; i++) {
            print_cell(grid, i, is_header);
            has_more |= grid->columns[i].has_rest;
        }
    }
}

static void print_header(Grid *grid)
{
    for (size_t i = 0; i < grid->shape->count; i++) {
        Slice name = slice_of_text(grid->shape->columns[i].name);

        measure(grid, &grid->columns[i], name);
        grid->columns[i].rest = name;
    }
    print_cells(grid, true);
    fputc('-', grid->out);
    for (size_t i = 0; i < grid->shape->count; i++) {
        fputs(i > 0 ? "-+-" : "", grid->out);
        for (size_t k = 0; k < grid->columns[i].width; k++)
            fputc('-', grid->out);
    }
    fputs("-\n", grid->out);
}

static void print_page(Grid *grid)
{
    locale_t before = uselocale(text_utf8_locale());
    Reader reader = reader_over(buffer_slice(&grid->page));
    size_t count = grid->shape->count;
    Slice value;

    for (size_t i = 0; i < grid->page_rows * count; i++)
        if (row_value(&reader, &value))
            measure(grid, &grid->columns[i % count], value);
    if (grid->row_count == grid->page_rows)
        print_header(grid);
    reader = reader_over(buffer_slice(&grid->page));
    for (; grid->page_rows > 0; grid->page_rows--) {
        for (size_t i = 0; i < count; i++)
            (void)row_value(&reader, &grid->columns[i].rest);
        print_cells(grid, false);
    }
    grid->page.size = 0;
    uselocale(before);
}

void grid_add(Grid *grid, Slice row)
{
    Reader values = row_reader(row);

    buffer_append(&grid->page, values.next, values.left);
    grid->page_rows++;
    grid->row_count++;
    if (grid->page.size >= PAGE_BYTES)
        print_page(grid);
}

void grid_finish(Grid *grid)
{
    print_page(grid);
    fprintf(grid->out, "(%zu row%s)\n\n", grid->row_count, grid->row_count == 1 ? "" : "s");
}

void grid_free(Grid *grid)
{
    if (grid == NULL)
        return;
    buffer_free(&grid->page);
    buffer_free(&grid->shown);
    free(grid->columns);
    free(grid);
}
