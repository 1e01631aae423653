/* The input's lines are the description of a followed table, the note on its columns, and a record.
 * What is accepted must survive a rewrite, a replay and the record. */
#include "base/log.h"
#include "base/text.h"
#include "codec/json/parser.h"
#include "source/kafka/follower/description.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_misfit(void *context, const char *key, const char *column, const char *reason,
                         Slice value_text)
{
    (void)key;
    CHECK(schema_find(context, column) != NULL && reason[0] != '\0' && text_is_utf8(value_text));
}

static void check_rewrite(SourceDescription description)
{
    Edition *again;
    Error err;

    CHECK(edition_parse(0, description, &again, &err));
    CHECK(text_equal(again->base.description.table, description.table));
    CHECK(text_equal(again->base.description.columns, description.columns));
    edition_release(again);
}

static void send(Follower *follower, const Datum *record)
{
    Event event = {.kind = EVENT_INSERT, .age = AGE_OLDER, .after = record};
    ChangeBatch changes;
    Error err;

    if (!follower_admit(follower, &event, &err))
        return;
    const SourceTable *version = follower_version(follower);

    changes_init(&changes, &version->schema);
    CHECK(follower_append(follower, &event, NULL, &changes, check_misfit, (void *)&version->schema,
                          &err) == (changes.rows.count == 1));
    changes_free(&changes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Selection selection;
    static const TopicOptions options;
    Arena arena = {0};
    char *lines = arena_slice_text(&arena, slice_make(data, size));
    SourceDescription description;
    TableAddress address;

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    description.table = strsep(&lines, "\n");
    description.columns = strsep(&lines, "\n");
    if (follower_read_address(description, &arena, &address)) {
        Follower *follower = follower_create(0, address, &selection, &options);
        JsonParser *parser = json_parser_create();
        Document record = {0};
        const char *cause;
        Error err;

        if (follower_restore(follower, description, &cause, &err)) {
            check_rewrite(follower_version(follower)->description);
            follower_begin_replay(follower);
            follower_end_replay(follower);
        }
        if (lines != NULL && json_parse(parser, slice_of_text(lines), &record, &err) &&
            record.nodes.items->kind == DATUM_OBJECT)
            send(follower, record.nodes.items);
        document_free(&record);
        json_parser_free(parser);
        follower_free(follower);
    }
    arena_free(&arena);
    return 0;
}
