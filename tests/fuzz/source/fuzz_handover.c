/* The input's lines are the record of a copy, the `source` of an event, and a value for each column
 * that spells a text in its own way. */
#include "base/log.h"
#include "base/text.h"
#include "codec/json/parser.h"
#include "source/kafka/follower/spelling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void place(const CopyRecord *record, const char *origin)
{
    JsonParser *parser = json_parser_create();
    Cutoff *cutoff = cutoff_create(record, "a.b");
    Document document = {0};
    Error err;

    if (origin != NULL && json_parse(parser, slice_of_text(origin), &document, &err)) {
        Event event = {.kind = EVENT_UPDATE, .origin = document.nodes.items};
        Side side = cutoff_side(cutoff, &event);

        CHECK(side != SIDE_LATER_SNAPSHOT && cutoff_side(cutoff, &event) == side);
        event.kind = EVENT_READ;
        (void)cutoff_side(cutoff, &event);
    }
    document_free(&document);
    cutoff_free(cutoff);
    json_parser_free(parser);
}

static void spell(const char *type_name, TypeKind kind, const char *text)
{
    SourceColumn shown = {.type_name = type_name, .modifier = 3};
    EditionColumn column = {.type.kind = kind, .shown = shown};
    ShapeField field = {.type.kind = TYPE_STRING, .shown = shown};
    Speller *speller = spelling_find(&(Edition){.copy.database = DATABASE_MYSQL}, &column, &field);
    Column from;
    Column to;

    column_init(&from, field.type);
    column_init(&to, column.type);
    column_append_bytes(&from, slice_of_text(text));
    Fit fit = spelling_append(speller, &column, &to, &from);

    CHECK(to.count == 1 && (fit == FIT_NONE) == (column_state(&to, 0) == VALUE_NULL));
    CHECK(kind != TYPE_STRING || text_is_utf8(column_bytes(&to, 0)));
    column_free(&from);
    column_free(&to);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    char *lines = arena_slice_text(&arena, slice_make(data, size));
    const char *stored = strsep(&lines, "\n");
    const char *origin = strsep(&lines, "\n");
    CopyRecord record;

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    if (copy_record_parse(stored, &arena, &record)) {
        CHECK(copy_record_parse(copy_record_format(&record, &arena), &arena, &record));
        place(&record, origin);
    }
    if (lines != NULL && text_is_utf8(slice_of_text(lines))) {
        spell("duration", TYPE_STRING, lines);
        spell("json", TYPE_STRING, lines);
        spell("spatial", TYPE_BINARY, lines);
    }
    arena_free(&arena);
    return 0;
}
