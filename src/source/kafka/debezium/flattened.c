#include "source/kafka/debezium/flattened.h"

#include "base/scan.h"
#include "source/kafka/debezium/envelope.h"
#include "source/kafka/debezium/members.h"

#define PREFIX "__"
#define CONTEXT_HEADER "__debezium.context.connectorName" /* which only newer versions send */

/* What add.fields can name with no dot. A table could well have `__id`, `__name` or `__version` of
 * its own, so those stay columns. */
static const char *const added_fields[] = {
    "op",
    "deleted",
    "ts_ms",
    "ts_us",
    "ts_ns",
    "connector",
    "snapshot",
    "db",
    "schema",
    "table",
    "sequence",
    "txId",
    "lsn",
    "xmin",
    "server_id",
    "gtid",
    "file",
    "pos",
    "row",
    "thread",
    "query",
    "scn",
    "commit_scn",
    "lcr_position",
    "rs_id",
    "ssn",
    "redo_thread",
    "user_name",
    "row_id",
    "total_order",
    "data_collection_order",
};

static bool skip_prefix(Slice *name, const char *prefix)
{
    size_t size = strlen(prefix);

    return name->size > size && slice_starts_with(*name, prefix) && scan_bytes(name, size).size > 0;
}

bool flattened_is_metadata(Slice name)
{
    if (LIKELY(!skip_prefix(&name, PREFIX)))
        return false;
    return is_among(name, added_fields, COUNT_OF(added_fields)) || skip_prefix(&name, "source_") ||
           skip_prefix(&name, "transaction_");
}

/* Moves it into an object of its own. NULL if there is none. */
static const Datum *take_metadata(Datum *row, Arena *arena)
{
    Datum *taken = NULL;
    uint32_t kept = 1;

    for (uint32_t at = 1, span; at < row->span; at += span) {
        span = row[at].span;
        if (!flattened_is_metadata(row[at].name)) {
            if (kept != at)
                memmove(&row[kept], &row[at], span * sizeof(Datum));
            kept += span;
            continue;
        }
        if (taken == NULL) {
            taken = ARENA_ARRAY(arena, Datum, 1 + row->span - at);
            *taken = (Datum){.kind = DATUM_OBJECT, .span = 1};
        }
        memcpy(&taken[taken->span], &row[at], span * sizeof(Datum));
        taken->span += span;
        taken->count++;
        row->count--;
    }
    row->span = kept;
    return taken;
}

/* Empty if it is not told. A header is bare, or a string of JSON. */
static Slice find_op(const Datum *added, const Message *message)
{
    const Datum *deleted = datum_member(added, PREFIX "deleted");
    Slice op = member_text(added, PREFIX "op");

    if (datum_is(deleted, DATUM_BOOLEAN) ? deleted->boolean
                                         : slice_is(member_text(added, PREFIX "deleted"), "true"))
        return slice_of_text("d");
    if (op.size > 0 || !message_header(message, PREFIX "op", &op))
        return op;
    if (op.size == strlen("\"c\"") && op.data[0] == '"')
        return slice_make(op.data + 1, 1);
    return op.size == 1 ? op : (Slice){0};
}

static const Datum *find_source_field(const Datum *added, const char *name, const char *short_name)
{
    const Datum *field = datum_member(added, name);

    return field != NULL ? field : datum_member(added, short_name);
}

/* An object that shares nothing with its key is more likely a stray message than a row. */
static bool has_key_column(const Datum *row, const Datum *key)
{
    DATUM_FOR_EACH(part, key)
    {
        DATUM_FOR_EACH(column, row)
        {
            if (part->name.size == 0 || slice_equal(column->name, part->name))
                return true;
        }
    }
    return false;
}

static bool holds_value(const Datum *row, const Datum *value)
{
    DATUM_FOR_EACH(column, row)
    {
        if (datum_is_spelled_as(column, value))
            return true;
    }
    return false;
}

static bool has_sign_of_debezium(const Datum *row, const Event *event)
{
    const Datum *key = event->key;
    Slice header;

    return event->shape != NULL || event->added != NULL ||
           (key != NULL && (key[1].name.size > 0 || holds_value(row, &key[1]))) ||
           message_header(event->message, CONTEXT_HEADER, &header);
}

bool flattened_read(Datum *row, Event *event, Error *err)
{
    const Datum *added = take_metadata(row, &event->arena);
    Slice op = find_op(added, event->message);

    event->added = added;
    event->kind = event->key != NULL ? EVENT_UPDATE : EVENT_INSERT;
    if (op.size > 0 && !envelope_read_op(op, event, err))
        return false;
    envelope_set_commit(find_source_field(added, PREFIX "source_txId", PREFIX "txId"),
                        datum_member(added, PREFIX "source_ts_us"),
                        datum_member(added, PREFIX "source_ts_ms"), event);
    if (event->kind == EVENT_TRUNCATE || event->kind == EVENT_NOTICE)
        return true;
    if (row->count == 0)
        return error_set(err, ERROR_FATAL, "it is no envelope of Debezium's, and has no columns");
    if (event->key != NULL && !has_key_column(row, event->key))
        return error_set(err, ERROR_FATAL,
                         "it is no envelope of Debezium's, nor a row with its key's columns");
    event->may_be_stray = op.size == 0 && !has_sign_of_debezium(row, event);
    *(event->kind == EVENT_DELETE ? &event->before : &event->after) = row;
    return true;
}
