#include "query/session/aligned.h"

#include <wchar.h>

#include "base/text.h"
#include "row/postgres_oids.h"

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
} AlignedColumn;

struct AlignedTable {
    const Shape *shape;
    FILE *out;
    AlignedColumn *columns;
    Buffer page; /* the values of rows, as a DataRow has them */
    size_t page_rows;
    size_t row_count;
    Buffer shown;
};

AlignedTable *aligned_create(const Shape *shape, FILE *out)
{
    AlignedTable *table = NEW(AlignedTable);

    *table = (AlignedTable){
        .shape = shape, .out = out, .columns = NEW_ARRAY(AlignedColumn, shape->count + 1)};
    return table;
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
static size_t take_line(AlignedTable *table, AlignedColumn *column)
{
    Reader reader = reader_over(column->rest);
    size_t width = 0;

    table->shown.size = 0;
    while (reader.left > 0 && *reader.next != '\n') {
        mbstate_t state = {0};
        wchar_t character = *reader.next;
        size_t size = character < 0x80
                          ? 1
                          : mbrtowc(&character, (const char *)reader.next, reader.left, &state);

        width += show_character(reader_slice(&reader, size <= reader.left ? size : 1), character,
                                width, &table->shown);
    }
    column->has_rest = reader_u8(&reader) == '\n';
    column->rest = slice_make(reader.next, reader.left);
    return width;
}

static void measure(AlignedTable *table, AlignedColumn *column, Slice value)
{
    column->rest = value;
    do {
        size_t width = take_line(table, column);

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
static void print_cell(AlignedTable *table, size_t index, bool is_header)
{
    AlignedColumn *column = &table->columns[index];
    Alignment alignment = is_header ? ALIGN_CENTRE : alignment_of(table->shape->columns[index].oid);
    bool is_last = index + 1 == table->shape->count;
    bool has_line = column->has_rest;
    int room = (int)(column->width - take_line(table, column));
    int before = alignment == ALIGN_CENTRE ? room / 2 : alignment == ALIGN_RIGHT ? room : 0;
    bool is_padded = is_header || !is_last || column->has_rest;

    fprintf(table->out, " %*s%s", has_line || is_padded ? before : 0, "",
            buffer_text(&table->shown));
    if (is_padded)
        fprintf(table->out, "%*s%c", room - before, "", column->has_rest ? '+' : ' ');
    fputc(is_last ? '\n' : '|', table->out);
}

static void print_cells(AlignedTable *table, bool is_header)
{
    for (size_t i = 0; i < table->shape->count; i++)
        table->columns[i].has_rest = true;
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0; i < table->shape->count; i++) {
            print_cell(table, i, is_header);
            has_more |= table->columns[i].has_rest;
        }
    }
}

static void print_header(AlignedTable *table)
{
    for (size_t i = 0; i < table->shape->count; i++) {
        Slice name = slice_of_text(table->shape->columns[i].name);

        measure(table, &table->columns[i], name);
        table->columns[i].rest = name;
    }
    print_cells(table, true);
    fputc('-', table->out);
    for (size_t i = 0; i < table->shape->count; i++) {
        fputs(i > 0 ? "-+-" : "", table->out);
        for (size_t k = 0; k < table->columns[i].width; k++)
            fputc('-', table->out);
    }
    fputs("-\n", table->out);
}

static void print_page(AlignedTable *table)
{
    locale_t before = uselocale(text_utf8_locale());
    Reader reader = reader_over(buffer_slice(&table->page));
    size_t count = table->shape->count;
    Slice value;

    for (size_t i = 0; i < table->page_rows * count; i++)
        if (row_value(&reader, &value))
            measure(table, &table->columns[i % count], value);
    if (table->row_count == table->page_rows)
        print_header(table);
    reader = reader_over(buffer_slice(&table->page));
    for (; table->page_rows > 0; table->page_rows--) {
        for (size_t i = 0; i < count; i++)
            (void)row_value(&reader, &table->columns[i].rest);
        print_cells(table, false);
    }
    table->page.size = 0;
    uselocale(before);
}

void aligned_add(AlignedTable *table, Slice row)
{
    Reader values = row_reader(row);

    buffer_append(&table->page, values.next, values.left);
    table->page_rows++;
    table->row_count++;
    if (table->page.size >= PAGE_BYTES)
        print_page(table);
}

void aligned_finish(AlignedTable *table)
{
    print_page(table);
    fprintf(table->out, "(%zu row%s)\n\n", table->row_count, table->row_count == 1 ? "" : "s");
}

void aligned_free(AlignedTable *table)
{
    if (table == NULL)
        return;
    buffer_free(&table->page);
    buffer_free(&table->shown);
    free(table->columns);
    free(table);
}
