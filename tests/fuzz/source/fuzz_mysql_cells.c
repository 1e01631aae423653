/* The first byte chooses a sample's type, and the second a character set. The rest is read as a
 * cell of the log and of a copy, into every kind of column that may hold that type. What the log's
 * cell spells must give the copy the same value. */
#include "base/text.h"
#include "source/mysql/value/charset_parts.h"
#include "unit/source/mysql_cell_samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Only a server has real tables. This one has every kind of entry in every part. */
static const uint32_t *made_up_codes(void)
{
    static const uint32_t kinds[] = {CODE_EXISTS | 0xE9, CODE_EXISTS | CODE_IS_TWIN | 0x4E00,
                                     CODE_LOST, 0};
    static uint32_t codes[LONGER_AT + QUAD_COUNT];

    for (uint32_t i = codes[0] == 0 ? 0 : COUNT_OF(codes); i < COUNT_OF(codes); i++)
        codes[i] = i < 0x80 ? CODE_EXISTS | i : kinds[i % (i < PAIRS_AT ? 3 : 4)];
    return codes;
}

/* Returns the reason. */
static const char *read_checked(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *column)
{
    size_t row = column->count;
    const char *reason = cell->read(cell, bytes, scratch, column);
    Slice text;

    CHECK(column->count == row + 1 && (column_state(column, row) == VALUE_PRESENT || reason));
    CHECK(column->values.size ==
          (column->width > 0 ? column->count * column->width : column_end(column, row)));
    CHECK(column->type.kind != TYPE_STRING || text_is_utf8(column_bytes(column, row)));
    if (reason == NULL && cell->checks_key)
        (void)my_cell_check_key(cell, bytes, scratch);
    CHECK(my_cell_describe(cell, bytes, scratch, &text).data != NULL && text_is_utf8(text));
    return reason;
}

static void read_both(const MyCell *of_log, const MyCell *of_copy, Type type, Slice bytes)
{
    MyScratch scratch = {0};
    Buffer room = {0};
    Column column;

    column_init(&column, type);
    (void)read_checked(of_copy, bytes, &scratch, &column);
    const char *reason = read_checked(of_log, bytes, &scratch, &column);

    if (of_log->spell != of_copy->spell && of_copy->number_of_twin == NULL &&
        of_log->spell != NULL && of_log->spell(of_log, &bytes, &room) && bytes.size > 0 &&
        !text_equal(reason, REASON_UNREADABLE)) {
        CHECK(text_equal(reason, read_checked(of_copy, bytes, &scratch, &column)));
        CHECK(slice_equal(column_bytes(&column, 1), column_bytes(&column, 2)));
    }
    column_free(&column);
    buffer_free(&room);
    my_scratch_free(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const CellSample *sample = &cell_samples[data[0] % COUNT_OF(cell_samples)];
    CharsetForm form = data[1] % (FORM_GB18030 + 1);
    MyCharset chosen = {"any", form, form >= FORM_SINGLE, form >= FORM_SINGLE,
                        form >= FORM_SINGLE ? made_up_codes() : NULL};
    Arena arena = {0};
    MysqlType type = sample_type(sample->declaration, &arena);
    BinlogColumn logged = sample_column(&type, sample->stored_as, &arena);
    const MyCharset *charset = sample_charset(&type) != NULL ? &chosen : NULL;

    for (TypeKind kind = 0; kind <= TYPE_BINARY; kind++) {
        Field field = sample_field(&type, kind);

        if ((my_cell_kinds(&type) >> kind & 1) == 0)
            continue;
        field.is_key = data[1] >= 0x80;
        MyCell of_log = my_log_cell(MY_FLAVOR_MYSQL, &type, charset, &logged, &field);
        MyCell of_copy = my_copy_cell(&type, charset, &field);

        read_both(&of_log, &of_copy, field.type, slice_make(data + 2, size - 2));
    }
    arena_free(&arena);
    return 0;
}
