#include "source/kafka/debezium/envelope.h"

#include "base/text.h"
#include "source/kafka/debezium/members.h"

enum {
    MILLISECOND_US = 1000,
    OP_SHOWN_MAX = 20,
};

/* Years 1 to 9999, since a change log is partitioned by it. */
#define COMMIT_MS_MIN INT64_C(-62135596800000)
#define COMMIT_MS_MAX INT64_C(253402300799999)

/* Each is NULL where `source` has none. */
typedef struct {
    const Datum *db;
    const Datum *schema;
    const Datum *table;
    const Datum *transaction_id;
    const Datum *time_us;
    const Datum *time_ms;
} Origin;

Envelope envelope_split(const Datum *object)
{
    Envelope envelope = {0};

    DATUM_FOR_EACH(member, object)
    {
        Slice name = member->name;

        if (slice_is(name, "op"))
            envelope.op = member;
        else if (slice_is(name, "before"))
            envelope.before = member;
        else if (slice_is(name, "after"))
            envelope.after = member;
        else if (slice_is(name, "source"))
            envelope.source = member;
        else if (slice_is(name, "transaction"))
            envelope.transaction = member;
        else if (!slice_is(name, "ts_ms") && !slice_is(name, "ts_us") && !slice_is(name, "ts_ns"))
            envelope.has_others = true;
    }
    return envelope;
}

static bool is_row_or_none(const Datum *datum)
{
    return !is_given(datum) || datum->kind == DATUM_OBJECT;
}

bool envelope_is_likely(const Envelope *envelope)
{
    bool has_row =
        datum_is(envelope->after, DATUM_OBJECT) || datum_is(envelope->before, DATUM_OBJECT);

    if (datum_is(envelope->source, DATUM_OBJECT))
        return has_row || !envelope->has_others ||
               datum_member(envelope->source, "connector") != NULL ||
               (envelope->op != NULL && datum_member(envelope->source, "table") != NULL);
    return !envelope->has_others &&
           (has_row || (envelope->op != NULL && datum_is(envelope->before, DATUM_NULL) &&
                        datum_is(envelope->after, DATUM_NULL)));
}

bool envelope_read_op(Slice op, Event *event, Error *err)
{
    static const uint8_t letters[] = "crudtm";
    static const EventKind kinds[] = {EVENT_INSERT, EVENT_READ,     EVENT_UPDATE,
                                      EVENT_DELETE, EVENT_TRUNCATE, EVENT_NOTICE};

    for (size_t i = 0; op.size == 1 && i < COUNT_OF(kinds); i++) {
        if (op.data[0] == letters[i]) {
            event->kind = kinds[i];
            return true;
        }
    }
    Buffer shown = {0};

    text_append_json(&shown, slice_make(op.data, MIN_OF(op.size, OP_SHOWN_MAX)));
    error_format(err, ERROR_FATAL, "its op is %s, and not one of c, r, u, d, t and m",
                 buffer_text(&shown));
    buffer_free(&shown);
    return false;
}

static bool is_time(const Datum *datum, int64_t per_ms)
{
    return datum_is(datum, DATUM_INTEGER) && datum->integer >= COMMIT_MS_MIN * per_ms &&
           datum->integer <= COMMIT_MS_MAX * per_ms;
}

void envelope_set_commit(const Datum *id, const Datum *time_us, const Datum *time_ms, Event *event)
{
    event->commit.id = datum_is(id, DATUM_INTEGER) ? id->integer : 0;
    if (is_time(time_us, MILLISECOND_US))
        event->commit.time_us = time_us->integer;
    else if (is_time(time_ms, 1))
        event->commit.time_us = time_ms->integer * MILLISECOND_US;
    else
        event->commit.time_us =
            MIN_OF(MAX_OF(event->message->timestamp_ms, 0), COMMIT_MS_MAX) * MILLISECOND_US;
}

static Origin split_origin(const Datum *source)
{
    Origin origin = {0};

    DATUM_FOR_EACH(member, source)
    {
        Slice name = member->name;

        if (slice_is(name, "db"))
            origin.db = member;
        else if (slice_is(name, "schema"))
            origin.schema = member;
        else if (slice_is(name, "table"))
            origin.table = member;
        else if (slice_is(name, "txId"))
            origin.transaction_id = member;
        else if (slice_is(name, "ts_us"))
            origin.time_us = member;
        else if (slice_is(name, "ts_ms"))
            origin.time_ms = member;
    }
    return origin;
}

static bool read_names(const Origin *origin, Event *event, Error *err)
{
    Slice space = datum_text(datum_text(origin->schema).size > 0 ? origin->schema : origin->db);
    Slice table = datum_text(origin->table);

    if (space.size == 0 || table.size == 0)
        return true;
    if (!is_name(space) || !is_name(table))
        return error_set(err, ERROR_FATAL, "its table's name holds a NUL");
    event->space = space;
    event->table = table;
    return true;
}

static bool has_columns(const Datum *row)
{
    return is_given(row) && row->count > 0;
}

static bool read_rows(const Envelope *envelope, Event *event, Error *err)
{
    if (!is_row_or_none(envelope->before) || !is_row_or_none(envelope->after))
        return error_set(err, ERROR_FATAL, "its `before` or its `after` is not an object%s",
                         datum_member(event->origin, "collection") != NULL
                             ? ": MongoDB's events must be flattened by ExtractNewDocumentState"
                             : "");
    if (has_columns(envelope->before) && event->kind != EVENT_INSERT && event->kind != EVENT_READ)
        event->before = envelope->before;
    if (event->kind == EVENT_DELETE)
        return true;
    event->after = envelope->after;
    return has_columns(event->after) ||
           error_set(err, ERROR_FATAL, "its op needs a row, and it has no `after`");
}

bool envelope_read(const Envelope *envelope, Event *event, Error *err)
{
    Origin origin = {0};

    if (!datum_is(envelope->op, DATUM_STRING))
        return error_set(err, ERROR_FATAL, "it is an envelope with no op");
    if (!envelope_read_op(envelope->op->text, event, err))
        return false;
    if (datum_is(envelope->transaction, DATUM_OBJECT))
        event->transaction = envelope->transaction;
    if (datum_is(envelope->source, DATUM_OBJECT)) {
        event->origin = envelope->source;
        origin = split_origin(envelope->source);
    }
    envelope_set_commit(origin.transaction_id, origin.time_us, origin.time_ms, event);
    return event->kind == EVENT_NOTICE ||
           (read_names(&origin, event, err) &&
            (event->kind == EVENT_TRUNCATE || read_rows(envelope, event, err)));
}
