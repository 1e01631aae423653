#include "source/kafka/order/sighting.h"

#include "base/scan.h"
#include "source/kafka/order/digest.h"

#define RUN_HEADER "__debezium.context.runId"

enum {
    SAFE_DIGITS_MAX = 19
};

/* The members of `source` that matter. Each is NULL where it is absent or null. */
typedef struct {
    const Datum *connector, *name, *db, *schema, *table, *snapshot, *ts_ms, *ts_us;
    const Datum *sequence, *lsn, *txId;
    const Datum *server_id, *gtid, *file, *pos, *row;
    const Datum *commit_scn, *scn, *rs_id, *ssn, *redo_thread;
    const Datum *deleted; /* of a flattened row */
} Origin;

/* The compiler sorts these by length, which a loop over a table would not. */
#define TAKE_MEMBER(member)                                                                       \
    if (name.size == sizeof #member - 1 && memcmp(name.data, #member, sizeof #member - 1) == 0) { \
        origin->member = value;                                                                   \
        return;                                                                                   \
    }

static inline void take_member(Origin *origin, Slice name, const Datum *value)
{
    if (value->kind == DATUM_NULL)
        return;
    TAKE_MEMBER(connector)
    TAKE_MEMBER(name)
    TAKE_MEMBER(db)
    TAKE_MEMBER(schema)
    TAKE_MEMBER(table)
    TAKE_MEMBER(snapshot)
    TAKE_MEMBER(ts_ms)
    TAKE_MEMBER(ts_us)
    TAKE_MEMBER(sequence)
    TAKE_MEMBER(lsn)
    TAKE_MEMBER(txId)
    TAKE_MEMBER(server_id)
    TAKE_MEMBER(gtid)
    TAKE_MEMBER(file)
    TAKE_MEMBER(pos)
    TAKE_MEMBER(row)
    TAKE_MEMBER(commit_scn)
    TAKE_MEMBER(scn)
    TAKE_MEMBER(rs_id)
    TAKE_MEMBER(ssn)
    TAKE_MEMBER(redo_thread)
    TAKE_MEMBER(deleted)
}

/* A bare __ts_ms is the connector's time, not the database's. */
static void take_added_fields(Origin *origin, const Datum *added)
{
    DATUM_FOR_EACH(member, added)
    {
        Slice name = member->name;

        if (scan_word(&name, "__") && (scan_word(&name, "source_") || !scan_word(&name, "ts_")))
            take_member(origin, name, member);
    }
}

/* 0 for all that is not a whole number. */
static uint64_t number_of(const Datum *datum)
{
    if (datum_is(datum, DATUM_INTEGER))
        return (uint64_t)MAX_OF(datum->integer, 0);
    Slice text = datum_is(datum, DATUM_NUMBER) ? datum->text : datum_text(datum);
    uint64_t number;

    return scan_unsigned(&text, UINT64_MAX, &number) && text.size == 0 ? number : 0;
}

/* Cuts the digits off the end of the text. */
static uint64_t take_last_number(Slice *text)
{
    Slice digits = *text;
    uint64_t number;

    while (text->size > 0 && ascii_is_digit(text->data[text->size - 1]))
        text->size--;
    (void)scan_bytes(&digits, text->size);
    return scan_unsigned(&digits, UINT64_MAX, &number) ? number : 0;
}

/* There are two in each change, so it is made to be quick. One of 20 digits is not taken. */
static inline bool scan_lsn(Slice *text, uint64_t *out)
{
    bool is_quoted = scan_symbol(text, '"');
    size_t most = MIN_OF(text->size, SAFE_DIGITS_MAX);
    size_t count = 0;
    uint64_t lsn = 0;

    for (; count < most && ascii_is_digit(text->data[count]); count++)
        lsn = 10 * lsn + (text->data[count] & 0xFU);
    (void)scan_bytes(text, count);
    *out = lsn;
    return (count > 0 || scan_word(text, "null")) && (!is_quoted || scan_byte(text, '"'));
}

static inline bool read_sequence(Slice text, uint64_t *commit_before, uint64_t *lsn)
{
    return scan_symbol(&text, '[') && scan_lsn(&text, commit_before) && scan_symbol(&text, ',') &&
           scan_lsn(&text, lsn) && scan_symbol(&text, ']') && *lsn != 0;
}

static bool read_postgres(const Origin *origin, Sighting *out)
{
    LogPoint *point = &out->point;

    if (!read_sequence(datum_text(origin->sequence), &point->major, &point->minor))
        return false;
    point->kind = POINT_POSTGRES;
    point->log = (uint32_t)digest_text(point->writer, datum_text(origin->db));
    point->transaction = number_of(origin->txId);
    out->is_located = true;
    return true;
}

/* The GTIDs of both MySQL and MariaDB end in a counter. */
static bool read_binlog(const Origin *origin, Sighting *out)
{
    Slice file = datum_text(origin->file);
    Slice gtid = datum_text(origin->gtid);
    LogPoint *point = &out->point;

    point->major = take_last_number(&file);
    point->minor = number_of(origin->pos);
    if (point->major == 0 || point->minor == 0)
        return false;
    point->kind = POINT_BINLOG;
    point->log = (uint32_t)digest_text(point->writer, file);
    point->transaction = take_last_number(&gtid);
    point->writer =
        (uint32_t)digest_text(digest_number(point->writer, number_of(origin->server_id)), gtid);
    out->row = number_of(origin->row);
    out->detail = out->row;
    out->is_located = true;
    return true;
}

/* A truncate commits by itself, and its commit_scn may be absent or left from the one before. */
static bool read_oracle(const Origin *origin, Sighting *out)
{
    const Datum *const details[] = {origin->txId, origin->scn, origin->rs_id, origin->ssn};
    LogPoint *point = &out->point;

    point->major = number_of(origin->commit_scn);
    if (out->event->kind == EVENT_TRUNCATE)
        point->major = MAX_OF(point->major, number_of(origin->scn));
    if (point->major == 0)
        return false;
    point->kind = POINT_ORACLE;
    point->minor = 0;
    point->log = point->writer;
    point->writer = (uint32_t)digest_number(point->log, MAX_OF(number_of(origin->redo_thread), 1));
    for (size_t i = 0; i < COUNT_OF(details); i++)
        out->detail = digest_datum(out->detail, details[i]);
    out->is_located = origin->rs_id != NULL;
    return true;
}

/* Other connectors use the same names for what may have no order. */
static bool read_point(const Origin *origin, Sighting *out)
{
    Slice connector = datum_text(origin->connector);
    bool is_any = connector.size == 0;

    out->point.writer = (uint32_t)digest_text(0, datum_text(origin->name));
    return ((is_any || slice_is(connector, "postgresql")) && read_postgres(origin, out)) ||
           ((is_any || slice_is(connector, "mysql") || slice_is(connector, "mariadb")) &&
            read_binlog(origin, out)) ||
           ((is_any || slice_is(connector, "oracle")) && read_oracle(origin, out));
}

/* Old connectors call a snapshot's rows inserts. */
static bool is_of_snapshot(const Origin *origin, const Event *event)
{
    Slice phase = datum_text(origin->snapshot);

    return event->kind == EVENT_READ ||
           (event->kind == EVENT_INSERT && (slice_is(phase, "true") || slice_is(phase, "last")));
}

static void read_transaction(const Origin *origin, Sighting *out)
{
    const Datum *transaction = out->event->transaction;

    out->transaction = digest_transaction(transaction);
    if (out->transaction == 0)
        return;
    CollectionName name = collection_name_cut(datum_text(origin->table));

    if (name.space.size == 0)
        name.space =
            collection_name_cut(datum_text(origin->schema ? origin->schema : origin->db)).table;
    out->collection = digest_collection(name);
    out->total_order = number_of(datum_member(transaction, "total_order"));
}

/* Returns whether it has an envelope. */
static bool read_origin(const Event *event, Origin *out)
{
    if (datum_is(event->origin, DATUM_OBJECT)) {
        DATUM_FOR_EACH(member, event->origin)
        {
            take_member(out, member->name, member);
        }
        return true;
    }
    if (event->added != NULL)
        take_added_fields(out, event->added);
    return false;
}

static uint64_t time_of(const Origin *origin)
{
    return origin->ts_us ? number_of(origin->ts_us) : number_of(origin->ts_ms) * 1000;
}

static bool is_incremental(const Origin *origin)
{
    return slice_is(datum_text(origin->snapshot), "incremental");
}

Citation sighting_cite(const Event *event)
{
    Origin origin = {0};

    (void)read_origin(event, &origin);
    Citation cited = {.is_of_snapshot = is_of_snapshot(&origin, event),
                      .is_incremental = is_incremental(&origin),
                      .time_us = (int64_t)MIN_OF(time_of(&origin), (uint64_t)INT64_MAX),
                      .transaction = number_of(origin.txId),
                      .gtid = datum_text(origin.gtid),
                      .file = datum_text(origin.file),
                      .offset = number_of(origin.pos)};

    if (!read_sequence(datum_text(origin.sequence), &cited.commit_before, &cited.lsn)) {
        cited.commit_before = 0;
        cited.lsn = number_of(origin.lsn);
    }
    return cited;
}

void sighting_read(Sighting *sighting, const Message *message, Event *event)
{
    Origin origin = {0};

    *sighting = (Sighting){.message = message, .event = event};
    if (event == NULL || event->kind == EVENT_TOMBSTONE)
        return;
    bool has_envelope = read_origin(event, &origin);

    sighting->spells_deletes = has_envelope || origin.deleted != NULL;
    if (is_of_snapshot(&origin, event)) {
        sighting->is_incremental = is_incremental(&origin);
        return;
    }
    uint64_t time_us = time_of(&origin);

    /* With neither a time nor snapshots to tell by, a restored database would stay unheard. */
    bool is_comparable = has_envelope || (event->added != NULL && time_us > 0);

    if (!is_comparable || !read_point(&origin, sighting))
        sighting->point = (LogPoint){0};
    sighting->point.time_us = time_us;
    read_transaction(&origin, sighting);
}

bool sighting_precedes(const Sighting *sighting, const Sighting *other)
{
    PointOrder order = log_point_order(&sighting->point, &other->point);

    if (order == POINT_EARLIER || order == POINT_LATER)
        return order == POINT_EARLIER;
    if (sighting->transaction == other->transaction && sighting->total_order != other->total_order)
        return sighting->total_order < other->total_order;
    if (order == POINT_SAME && sighting->row != other->row)
        return sighting->row < other->row;
    return sighting->message->timestamp_ms < other->message->timestamp_ms;
}

uint64_t sighting_fingerprint(const Sighting *sighting)
{
    const Event *event = sighting->event;
    uint64_t digest = digest_number(sighting->detail + event->kind, sighting->total_order);

    digest = digest_text(digest_text(digest, event->space), event->table);
    digest = digest_datum(digest, event->before);
    return digest_datum(digest, event->after != NULL ? event->after : event->key);
}

/* The rows of a COPY share their LSN. In a compressed transaction of MySQL's all share their
 * position, and each statement counts its rows from 0. */
bool sighting_is_unique(const Sighting *sighting)
{
    PointKind kind = sighting->point.kind;

    return sighting->total_order > 0 ||
           (kind == POINT_POSTGRES && sighting->event->kind != EVENT_INSERT) ||
           (kind == POINT_ORACLE && sighting->is_located && sighting->event->key != NULL);
}

/* Headers are slow to unpack, and a keyed table of Postgres's ends right without. */
uint64_t sighting_run(const Sighting *sighting)
{
    Slice id;

    if (sighting_is_unique(sighting) ||
        (sighting->point.kind != POINT_BINLOG && sighting->event->key != NULL) ||
        !message_header(sighting->message, RUN_HEADER, &id))
        return 0;
    return (uint32_t)digest_text(0, id) | 1;
}
