/* Each line is a plain record. The first byte chooses the options. Whatever they are, the table
 * only widens, a bad record leaves it alone, and its description gives it back. */
#include "base/log.h"
#include "base/text.h"
#include "source/kafka/decoder.h"
#include "source/kafka/follower.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    HAS_KEY = 1,
    HAS_PINS = 2,
    IS_DEBEZIUM = 4,
};

static const TableAddress address = {"web", "clicks", "web.clicks"};

static void check_misfit(void *context, const char *key, const char *column, const char *reason,
                         Slice value_text)
{
    CHECK(schema_find(context, column) != NULL && reason[0] != '\0' && text_is_utf8(value_text));
    CHECK((key != NULL) == schema_has_key(context));
}

static void check_widened(const Schema *before, const Schema *after)
{
    CHECK(before->count <= after->count);
    for (size_t i = 0; i < before->count; i++) {
        const Field *was = &before->fields[i];
        const Field *is = &after->fields[i];

        CHECK(was->origin == is->origin && was->is_key == is->is_key &&
              text_equal(was->name, is->name) && cast_widens(was->type, is->type));
    }
}

static void check_restored(const SourceTable *version, const Selection *selection,
                           const TopicOptions *options)
{
    Follower *again = follower_create(0, address, selection, options);
    const char *cause;
    Error err;

    CHECK(follower_restore(again, version->description, &cause, &err) && cause == NULL);
    CHECK(schema_equal(&follower_version(again)->schema, &version->schema));
    CHECK(text_equal(follower_version(again)->description.table, version->description.table));
    follower_free(again);
}

static void follow(Follower *follower, const Event *event)
{
    const SourceTable *before = source_table_hold(follower_version(follower));
    Error err;
    bool is_admitted = follower_admit(follower, event, &err);
    const SourceTable *after = follower_version(follower);

    CHECK(is_admitted || (err.kind == ERROR_FATAL && after == before));
    check_widened(&before->schema, &after->schema);
    source_table_release(before);
    if (!is_admitted)
        return;
    ChangeBatch changes;

    changes_init(&changes, &after->schema);
    bool is_added = follower_append(follower, event, NULL, &changes, check_misfit,
                                    (void *)&after->schema, &err);

    CHECK(changes.rows.count == is_added);
    for (size_t i = 0; i < changes.rows.column_count; i++)
        CHECK(changes.rows.columns[i].count == is_added);
    changes_free(&changes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const key[] = {"id"};
    static const TypeOverride pins[] = {
        {.column = "at", .type = {.kind = TYPE_TIMESTAMPTZ}},
        {.column = "price", .type = {.kind = TYPE_DECIMAL, .precision = 9, .scale = 2}},
        {.column = "days", .type = {.kind = TYPE_DATE, .is_list = true}},
        {.column = "raw", .type = {.kind = TYPE_BINARY}},
        {.column = "t", .type = {.kind = TYPE_TIME}},
    };

    if (size == 0)
        return 0;
    TableOptions table = {.pattern = "web.clicks",
                          .key = {key, data[0] & HAS_KEY ? COUNT_OF(key) : 0},
                          .types = pins,
                          .type_count = data[0] & HAS_PINS ? COUNT_OF(pins) : 0};
    Selection selection = {.options = &table, .option_count = 1};
    TopicOptions options = {.format = data[0] & IS_DEBEZIUM ? MESSAGES_DEBEZIUM : MESSAGES_JSON};
    Follower *follower = follower_create(0, address, &selection, &options);
    Event event = {0};
    Decoder *decoder;
    Error err;

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    CHECK(records_decoder_create(&options, NULL, &decoder, &err));
    for (size_t at = 1; at < size;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        Message message = {.topic = address.topic,
                           .value = {data + at, end ? (size_t)(end - data) - at : size - at}};

        if (decoder->decode(decoder, &message, &event, &err) && event.kind == EVENT_INSERT)
            follow(follower, &event);
        at += message.value.size + 1;
    }
    check_restored(follower_version(follower), &selection, &options);
    event_free(&event);
    decoder->free(decoder);
    follower_free(follower);
    return 0;
}
