#include "source/kafka/order/key_change.h"

#include "codec/json/parser.h"
#include "source/kafka/order/digest.h"

#define NEW_KEY_HEADER "__debezium.newkey"
#define OLD_KEY_HEADER "__debezium.oldkey"

bool key_change_begins(const Sighting *sighting)
{
    Slice key;

    return (sighting_is(sighting, EVENT_DELETE) || sighting_is(sighting, EVENT_TOMBSTONE)) &&
           message_header(sighting->message, NEW_KEY_HEADER, &key);
}

/* A flattened row that does not say what it is may have any of these kinds. */
static bool find_old_key(const Sighting *sighting, Slice *out)
{
    return (sighting_is(sighting, EVENT_INSERT) ||
            (sighting_is(sighting, EVENT_UPDATE) && sighting->event->origin == NULL)) &&
           message_header(sighting->message, OLD_KEY_HEADER, out);
}

bool key_change_ends(const Sighting *sighting)
{
    Slice key;

    return find_old_key(sighting, &key);
}

/* Headers have a converter of their own, so even the right key may be spelled in another way. */
static bool spells_key(Slice header, const Datum *key)
{
    JsonParser *parser = json_parser_create();
    Document document = {0};
    bool is_same = false;
    Error err;

    if (key != NULL && json_parse(parser, header, &document, &err)) {
        const Datum *root = document.nodes.items;
        uint64_t wanted = digest_datum(0, key);

        is_same = digest_datum(0, root) == wanted ||
                  digest_datum(0, datum_member(root, "payload")) == wanted;
    }
    document_free(&document);
    json_parser_free(parser);
    return is_same;
}

bool key_change_joins(const Sighting *former, const Sighting *insert, bool is_next)
{
    Slice old_key;

    if (!find_old_key(insert, &old_key) ||
        digest_table(former->event) != digest_table(insert->event))
        return false;
    if (former->point.kind == POINT_NONE)
        return is_next || spells_key(old_key, former->event->key);
    return log_point_order(&former->point, &insert->point) == POINT_SAME &&
           former->detail == insert->detail &&
           (is_next || former->is_located || spells_key(old_key, former->event->key));
}
