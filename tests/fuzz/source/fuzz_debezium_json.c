/* The input is a value, and maybe a tab and a key. The second time that it is decoded its schema is
 * known, which must make no difference. */
#include "fuzz/source/shape_reading.h"
#include "source/kafka/decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void describe_row(const Shape *shape, const Datum *row, Buffer *out)
{
    buffer_append_byte(out, ' ');
    if (row == NULL)
        return;
    CHECK(row->kind == DATUM_OBJECT);
    datum_format(row, out);
    shape_read_row(shape, row, out);
}

static void describe(Decoder *decoder, const Message *message, Event *event, Buffer *out)
{
    Error err;

    if (!decoder->decode(decoder, message, event, &err)) {
        CHECK(err.kind == ERROR_FATAL || err.kind == ERROR_USAGE);
        buffer_append_text(out, err.message);
        return;
    }
    CHECK(event->space.size > 0 && event->table.size > 0);
    CHECK(event->kind > EVENT_UPDATE || event->after != NULL);
    buffer_printf(out, "%d %p", (int)event->kind, (const void *)event->shape);
    describe_row(event->key_shape, event->key, out);
    describe_row(event->shape, event->before, out);
    describe_row(event->shape, event->after, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const TopicOptions options;
    const uint8_t *tab = size > 0 ? memchr(data, '\t', size) : NULL;
    Message message = {.topic = "pg.public.t", .value = slice_make(data, size)};
    Buffer results[2] = {{0}};
    Event event = {0};
    Decoder *decoder;
    Error err;

    if (tab != NULL) {
        message.value.size = (size_t)(tab - data);
        message.key = slice_make(tab + 1, size - message.value.size - 1);
    }
    CHECK(debezium_decoder_create(&options, NULL, &decoder, &err));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        describe(decoder, &message, &event, &results[i]);
    CHECK(slice_equal(buffer_slice(&results[0]), buffer_slice(&results[1])));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        buffer_free(&results[i]);
    event_free(&event);
    decoder->free(decoder);
    return 0;
}
