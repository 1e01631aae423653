/* The input is a text for each type. Its value must come back from its own text, and from each type
 * that it widens to. */
#include "base/text.h"
#include "row/cast.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const Type types[] = {
    {.kind = TYPE_BOOLEAN},
    {.kind = TYPE_INT},
    {.kind = TYPE_LONG},
    {.kind = TYPE_FLOAT},
    {.kind = TYPE_DOUBLE},
    {TYPE_DECIMAL, 5, .scale = 2},
    {TYPE_DECIMAL, 38, .scale = 9},
    {TYPE_DECIMAL, 38, .scale = 38},
    {.kind = TYPE_DATE},
    {.kind = TYPE_TIME},
    {.kind = TYPE_TIMESTAMP},
    {.kind = TYPE_TIMESTAMPTZ},
    {.kind = TYPE_UUID},
    {.kind = TYPE_STRING},
};

static void cast_and_return(Column *column, Type type)
{
    Column other;

    column_init(&other, type);
    Fit fit = cast_append(&other, column, 0);
    bool is_large_long = column->type.kind == TYPE_LONG && type.kind == TYPE_DOUBLE;

    CHECK(other.count == 1 && (fit == FIT_NONE) == (other.absent_count == 1));
    if (fit == FIT_EXACT && cast_widens(column->type, type) && !is_large_long) {
        CHECK(cast_append(column, &other, 0) == FIT_EXACT);
        CHECK(slice_equal(column_bytes(column, 0), column_bytes(column, 1)));
        column_truncate(column, 1);
    }
    column_free(&other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(types) && text_is_utf8(slice_make(data, size)); i++) {
        Column column;

        column_init(&column, types[i]);
        if (cast_append_text(&column, slice_make(data, size)) != FIT_NONE)
            for (size_t to = 0; to < COUNT_OF(types); to++)
                cast_and_return(&column, types[to]);
        CHECK(column.count == 1);
        column_free(&column);
    }
    return 0;
}
