/* The server turns each value into UTF-8 text, and row/cast.h reads that. So neither the character
 * sets nor the parsers that filled the lake judge their own work. */
#include "source/mysql/audit/projection.h"

#include <inttypes.h>
#include <math.h>

#include "base/scan.h"
#include "base/text.h"
#include "row/cast.h"
#include "row/column_number.h"
#include "row/number_text.h"
#include "row/uuid_text.h"
#include "source/mysql/value/number.h"
#include "source/mysql/value/row.h"

#define BATCH_BYTES (128 * KIB) /* stays in the processor's cache until it is hashed */

typedef enum {
    WAY_TEXT,
    WAY_BYTES,
    WAY_FOREIGN_TEXT, /* its own bytes come too, in a second cell */
    WAY_EXACT_REAL,   /* by its value, of which its digits are only the start */
    WAY_SPELLED_REAL, /* by the fewest digits that tell it from its neighbours */
} Way;

typedef struct {
    Way way;
    const MyCharset *charset; /* of foreign text */
    bool is_float;
    bool may_be_withheld;
} Projected;

struct MyProjection {
    const Schema *schema;
    Projected *columns;
    const char *expressions;
    size_t width;
};

typedef struct {
    const MyProjection *projection;
    RowVisitor visitor;
    Batch rows;
    size_t held_bytes;
    Buffer text;
} Reading;

/* Whether it may hold bytes that stand for no character of Unicode, without being UTF-8 itself. */
static bool is_foreign(const MyServer *server, const char *charset)
{
    return charset != NULL && server->flavor != MY_FLAVOR_TIDB &&
           !text_starts_with(charset, "utf8") && !text_equal(charset, "latin1") &&
           !text_equal(charset, "binary");
}

static Way choose_way(const MyServer *server, const MyColumn *column, TypeKind lake)
{
    MysqlKind kind = column->type.kind;

    if (lake == TYPE_BINARY || (lake == TYPE_UUID && (kind == MYSQL_BINARY || kind == MYSQL_BLOB)))
        return WAY_BYTES;
    if ((kind == MYSQL_FLOAT || kind == MYSQL_DOUBLE) && !type_kind_is_real(lake))
        return lake == TYPE_INT || lake == TYPE_LONG ? WAY_EXACT_REAL : WAY_SPELLED_REAL;
    return lake == TYPE_STRING && is_foreign(server, column->charset) ? WAY_FOREIGN_TEXT : WAY_TEXT;
}

static const char *choose_expression(const MyColumn *column, TypeKind lake, Arena *arena)
{
    const MysqlType *type = &column->type;
    const char *name = my_quote_name(arena, column->name);

    if (lake == TYPE_BINARY && type->kind != MYSQL_BINARY && type->kind != MYSQL_BLOB &&
        type->kind != MYSQL_GEOMETRY)
        return arena_printf(arena, "cast(%s as binary)", name);
    switch (type->kind) {
    case MYSQL_INTEGER:
    case MYSQL_DECIMAL: /* without the zeroes of ZEROFILL */
        return lake == TYPE_STRING || lake == TYPE_BOOLEAN ? arena_printf(arena, "%s + 0", name)
                                                           : name;
    case MYSQL_YEAR:
        return type->length > 0 ? arena_printf(arena, "year(%s)", name) : name;
    case MYSQL_FLOAT:
    case MYSQL_DOUBLE: /* with all its digits, and the sign of its zero */
        return arena_printf(arena, "%s * 1e0", name);
    case MYSQL_BIT:
        if (lake == TYPE_STRING)
            return arena_printf(arena, "lpad(bin(%s + 0), %" PRIu32 ", '0')", name, type->length);
        return arena_printf(arena, "cast(%s as unsigned)", name);
    case MYSQL_ENUM:
    case MYSQL_SET:
        return lake == TYPE_STRING ? name : arena_printf(arena, "cast(%s as unsigned)", name);
    default:
        return name;
    }
}

bool my_projection_make(const MyServer *server, const MyTable *table, Arena *arena,
                        MyProjection **out, Error *err)
{
    const Schema *schema = &table->base.schema;
    MyProjection *projection = ARENA_NEW(arena, MyProjection);
    Buffer list = {0};
    bool ok = true;

    *projection = (MyProjection){schema, ARENA_ARRAY(arena, Projected, schema->count),
                                 .width = schema->count};
    for (size_t i = 0; ok && i < schema->count; i++) {
        const MyColumn *column = &table->definition.columns[i];
        TypeKind lake = schema->fields[i].type.kind;
        Projected *projected = &projection->columns[i];

        projected->way = choose_way(server, column, lake);
        projected->is_float = column->type.kind == MYSQL_FLOAT;
        projected->may_be_withheld = column->type.kind == MYSQL_JSON;
        buffer_printf(&list, "%s%s", i > 0 ? ", " : "", choose_expression(column, lake, arena));
        if (projected->way != WAY_FOREIGN_TEXT)
            continue;
        buffer_printf(&list, ", cast(%s as binary)", my_quote_name(arena, column->name));
        projection->width++;
        ok = my_charset_named(server->charsets, server->control, column->charset,
                              &projected->charset, err);
    }
    projection->expressions = arena_slice_text(arena, buffer_slice(&list));
    buffer_free(&list);
    *out = projection;
    return ok;
}

/* What does not fit gets the stand-in that the lake should have too. That is no infinity. */
static void take_cast(Slice text, Column *out)
{
    NumberText number;

    if (!type_kind_is_real(out->type.kind) || !number_text_parse(scan_trimmed(text), &number)) {
        (void)cast_append_text(out, text);
        return;
    }
    double value = out->type.kind == TYPE_FLOAT ? number_text_to_float(&number)
                                                : number_text_to_double(&number);

    if (isinf(value) && number.kind == NUMBER_FINITE)
        (void)cast_refuse(out);
    else
        column_append_real(out, value);
}

static void take_text(Slice text, Column *out)
{
    bool is_string = out->type.kind == TYPE_STRING;

    if (LIKELY(text_is_utf8(text))) {
        if (is_string)
            column_append_bytes(out, text);
        else
            take_cast(text, out);
    } else if (is_string) {
        text_append_utf8(&out->values, text);
        column_end_value(out);
    } else {
        (void)cast_refuse(out);
    }
}

static void take_bytes(Slice bytes, Column *out)
{
    if (out->type.kind == TYPE_BINARY)
        column_append_bytes(out, bytes);
    else if (bytes.size == UUID_SIZE)
        column_append_fixed(out, bytes.data, UUID_SIZE);
    else
        (void)cast_refuse(out);
}

/* Where the lake has U+FFFD, the server gives a question mark or half a surrogate pair. */
static void take_foreign_text(Reading *reading, const MyCharset *charset, Slice text, Slice bytes,
                              Column *out)
{
    bool may_lack = memchr(text.data, '?', text.size) != NULL || !text_is_utf8(text);

    reading->text.size = 0;
    if (may_lack && bytes.data != NULL && !my_charset_append(charset, bytes, &reading->text))
        text = buffer_slice(&reading->text);
    take_text(text, out);
}

static void take_real(Reading *reading, const Projected *projected, Slice text, Column *out)
{
    NumberText number;
    double value = number_text_parse(text, &number) ? number_text_to_double(&number) : NAN;

    reading->text.size = 0;
    if (projected->way == WAY_EXACT_REAL && value >= -0x1p63 && value < 0x1p63)
        (void)cast_integer(out, llround(value));
    else if (projected->way == WAY_SPELLED_REAL &&
             my_print_real(&reading->text, value, projected->is_float))
        take_text(buffer_slice(&reading->text), out);
    else
        (void)cast_refuse(out);
}

static bool hand_over(Reading *reading, Error *err)
{
    bool ok = reading->visitor.on_rows(reading->visitor.context, &reading->rows, err);

    batch_clear(&reading->rows);
    reading->held_bytes = 0;
    return ok;
}

static bool take_row(void *context, const Slice *cells, Error *err)
{
    Reading *reading = context;

    for (size_t i = 0; i < reading->rows.column_count; i++) {
        const Projected *projected = &reading->projection->columns[i];
        Column *out = &reading->rows.columns[i];
        Slice cell = *cells;

        cells += projected->way == WAY_FOREIGN_TEXT ? 2 : 1;
        reading->held_bytes += cell.size + sizeof(uint64_t);
        if (cell.data == NULL)
            column_append_absent(out, VALUE_NULL);
        else if (cell.size == 0 && projected->may_be_withheld)
            return my_refuse_withheld(reading->projection->schema->fields[i].name, err);
        else if (projected->way == WAY_TEXT)
            take_text(cell, out);
        else if (projected->way == WAY_BYTES)
            take_bytes(cell, out);
        else if (projected->way == WAY_FOREIGN_TEXT)
            take_foreign_text(reading, projected->charset, cell, cells[-1], out);
        else
            take_real(reading, projected, cell, out);
    }
    batch_end_row(&reading->rows);
    return reading->held_bytes < BATCH_BYTES || hand_over(reading, err);
}

bool my_projection_read(const MyProjection *projection, MyViews *views, size_t view,
                        MyRanges *ranges, size_t chunk, RowVisitor visitor, Error *err)
{
    Reading reading = {projection, visitor, .held_bytes = 0};
    MyScan scan = {projection->expressions, projection->width, take_row, &reading};

    batch_init(&reading.rows, projection->schema);
    bool ok = my_views_scan(views, view, ranges, chunk, &scan, err) && hand_over(&reading, err);

    batch_free(&reading.rows);
    buffer_free(&reading.text);
    return ok;
}
