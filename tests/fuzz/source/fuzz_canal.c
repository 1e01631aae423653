/* The input is the value of one of TiCDC's messages. */
#include "fuzz/source/canal_check.h"
#include "source/kafka/canal/copies.h"
#include "source/kafka/decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_row(const Shape *shape, const Datum *row)
{
    for (size_t i = 0; i < shape->count; i++) {
        const Datum *value = datum_member(row, shape->fields[i].name);

        if (value != NULL && value->kind != DATUM_NULL)
            (void)canal_check_value(&shape->fields[i], value);
    }
}

static void check_change(const Event *event)
{
    bool is_delete = event->kind == EVENT_DELETE || copies_is_key_change(event);
    Sendings sendings = {0};
    Buffer identity = {0};

    check_row(event->shape, event->before);
    check_row(event->shape, event->after);
    (void)copies_identify(&sendings, event, is_delete ? RANK_DELETE : RANK_INSERT, &identity);
    buffer_free(&identity);
    free(sendings.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const TopicOptions options = {.time_zone = "+08:00"};
    Message message = {.topic = "feed", .value = slice_make(data, size)};
    Event event = {0};
    Decoder *decoder;
    Error err;

    CHECK(canal_decoder_create(&options, NULL, &decoder, &err));
    if (decoder->decode(decoder, &message, &event, &err)) {
        CHECK(event.commit_ts > 0);
        canal_check_steps(&event);
        if (event.shape != NULL)
            check_change(&event);
    }
    event_free(&event);
    decoder->free(decoder);
    return 0;
}
