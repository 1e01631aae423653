/* The input is lines: a partition's stored mark, and then the `source` of one change each. */
#include "codec/json/parser.h"
#include "source/kafka/order/digest.h"
#include "source/kafka/order/floors.h"
#include "source/kafka/order/mark.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Slice take_line(Slice *text)
{
    const uint8_t *end = memchr(text->data, '\n', text->size);
    Slice line = slice_make(text->data, end != NULL ? (size_t)(end - text->data) : text->size);
    size_t used = line.size + (end != NULL);

    *text = slice_make(text->data + used, text->size - used);
    return line;
}

static void format(const Mark *mark, const Floors *floors, Buffer *out)
{
    mark_format(mark, out);
    floors_format(floors, 0, out);
}

static void check_stored_form(const Mark *mark, const Floors *floors)
{
    Buffer texts[2] = {0};
    Floors other_floors = {0};
    Mark other;

    format(mark, floors, &texts[0]);
    CHECK(strpbrk(buffer_text(&texts[0]), " ,;") == NULL);
    Slice text = buffer_slice(&texts[0]);

    CHECK(mark_scan(&text, &other) && floors_scan(&text, 0, &other_floors));
    format(&other, &other_floors, &texts[1]);
    CHECK(slice_equal(buffer_slice(&texts[0]), buffer_slice(&texts[1])));
    floors_free(&other_floors);
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}

/* It also serves as the change's row, its transaction, and the fields of a flattened row. */
static void meet(Mark *mark, Floors *floors, const Datum *source, size_t choice)
{
    Message message = {0};
    Event event = {
        .kind = (EventKind)(choice % (EVENT_TRUNCATE + 1)),
        .table = slice_of_text(choice % 5 == 0 ? "a" : "b"),
        .key = choice % 7 == 0 ? NULL : source,
        .after = source,
        .origin = choice % 11 == 0 ? NULL : source,
        .added = source,
        .transaction = source,
    };
    LogPoint before = mark->point;
    Sighting sighting;

    sighting_read(&sighting, &message, &event);
    const LogPoint *point = &sighting.point;
    Ruling ruling = mark_admit(mark, &sighting, false);
    bool is_admitted = ruling == RULING_APPLY || ruling == RULING_APPLY_ANEW;
    PointOrder order = log_point_order(point, &before);

    CHECK(!log_point_is_behind(point, point));
    CHECK(!log_point_is_behind(point, &before) || !log_point_is_behind(&before, point));
    CHECK(is_admitted || event.kind == EVENT_TOMBSTONE || order == POINT_SAME ||
          log_point_is_earlier(point, &before) || log_point_is_behind(point, &before));
    if (event.kind == EVENT_TRUNCATE)
        (void)floors_raise(floors, &sighting, (TopicPlace){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    JsonParser *parser = json_parser_create();
    Slice text = slice_make(data, size);
    Slice stored = take_line(&text);
    Document document = {0};
    Floors floors = {0};
    Mark mark;
    Error err;

    if (!mark_scan(&stored, &mark) || !floors_scan(&stored, 0, &floors))
        mark = (Mark){0};
    while (text.size > 0) {
        Slice line = take_line(&text);

        (void)digest_collection(collection_name_cut(line));
        if (json_parse(parser, line, &document, &err) && document.nodes.items->kind == DATUM_OBJECT)
            meet(&mark, &floors, document.nodes.items, line.size);
    }
    check_stored_form(&mark, &floors);
    floors_free(&floors);
    document_free(&document);
    json_parser_free(parser);
    return 0;
}
