/* The first two bytes choose a column each, and the rest is the first message of a COPY. */
#include "source/postgres/audit/copy_binary.h"

enum {
    COLUMN_COUNT = 2,
    IS_LIST = 0x80,
};

static const struct {
    Wire wire;
    Type type;
} choices[] = {
    {WIRE_BOOL, {.kind = TYPE_BOOLEAN}},
    {WIRE_INTEGER, {.kind = TYPE_INT}},
    {WIRE_INTEGER, {.kind = TYPE_LONG}},
    {WIRE_NUMERIC, {.kind = TYPE_LONG}},
    {WIRE_NUMERIC, {.kind = TYPE_DECIMAL, .precision = 9, .scale = 2}},
    {WIRE_NUMERIC, {.kind = TYPE_DECIMAL, .precision = 38, .scale = 37}},
    {WIRE_FLOAT, {.kind = TYPE_FLOAT}},
    {WIRE_FLOAT, {.kind = TYPE_DOUBLE}},
    {WIRE_SPELLED_FLOAT, {.kind = TYPE_FLOAT}},
    {WIRE_DATE, {.kind = TYPE_DATE}},
    {WIRE_DATE, {.kind = TYPE_TIMESTAMP}},
    {WIRE_TIMESTAMP, {.kind = TYPE_DATE}},
    {WIRE_TIMESTAMP, {.kind = TYPE_TIMESTAMPTZ}},
    {WIRE_TIME, {.kind = TYPE_TIME}},
    {WIRE_UUID, {.kind = TYPE_UUID}},
    {WIRE_BYTES, {.kind = TYPE_BINARY}},
    {WIRE_TEXT, {.kind = TYPE_STRING}},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Field fields[COLUMN_COUNT];
    Wire wires[COLUMN_COUNT];
    BinaryCopy copy = {.wires = wires};
    Batch rows;
    Error err;

    if (size < COLUMN_COUNT)
        return 0;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        size_t choice = (size_t)(data[i] % IS_LIST) % COUNT_OF(choices);

        wires[i] = choices[choice].wire;
        fields[i] = (Field){.name = "c", .type = choices[choice].type};
        fields[i].type.is_list = data[i] >= IS_LIST;
    }
    CHECK(encoding_open("UTF8", &copy.encoding, &err));
    batch_init(&rows, &(Schema){fields, COLUMN_COUNT});
    if (copy_binary_parse(&copy, slice_make(data + COLUMN_COUNT, size - COLUMN_COUNT), &rows,
                          &err)) {
        CHECK(rows.count == (copy.has_ended ? 0 : 1));
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            const Column *column = &rows.columns[i];

            CHECK(column->count == rows.count);
            CHECK(column->width == 0 || column->values.size == rows.count * column->width);
        }
    }
    batch_free(&rows);
    buffer_free(&copy.scratch);
    encoding_close(copy.encoding);
    return 0;
}
