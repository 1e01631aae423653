#include "source/kafka/debezium/lookalikes.h"

#include "base/text.h"
#include "source/kafka/debezium/members.h"

#define HEARTBEAT_PREFIX "__debezium-heartbeat"
#define HEARTBEAT_KEY "serverName"

#define HAS_ONLY(object, names) has_only(object, names, COUNT_OF(names))

static bool has_only(const Datum *object, const char *const *names, size_t count)
{
    DATUM_FOR_EACH(member, object)
    {
        if (!is_among(member->name, names, count))
            return false;
    }
    return object->count > 0;
}

static bool has(const Datum *object, const char *name)
{
    return datum_member(object, name) != NULL;
}

static bool is_boundary(const Datum *object, Slice status, const char *topic)
{
    static const char *const names[] = {"status", "id", "ts_ms"};

    if ((!slice_is(status, "BEGIN") && !slice_is(status, "END")) ||
        !datum_is(datum_member(object, "id"), DATUM_STRING))
        return false;
    if (has(object, "data_collections"))
        return true;
    return text_matches("*.transaction", topic) &&
           (has(object, "event_count") || HAS_ONLY(object, names));
}

/* The topic's prefix can be set, and then the key tells. */
static bool is_heartbeat(const Datum *object, const Event *event)
{
    static const char *const names[] = {"ts_ms", "ts_us", "ts_ns"};

    return HAS_ONLY(object, names) && (has(event->key, HEARTBEAT_KEY) ||
                                       text_starts_with(event->message->topic, HEARTBEAT_PREFIX));
}

/* Of the schema change topic, or of the connector's own history. */
static bool is_schema_change(const Datum *object)
{
    return datum_is(datum_member(object, "source"), DATUM_OBJECT) && !has(object, "op") &&
           (has(object, "ddl") || has(object, "tableChanges"));
}

/* A signalling table has the same columns, but its `data` is text. */
static bool is_signal(const Datum *object)
{
    static const char *const names[] = {"id", "type", "data"};

    return HAS_ONLY(object, names) && member_text(object, "type").size > 0 &&
           datum_is(datum_member(object, "data"), DATUM_OBJECT);
}

static bool is_notification(const Datum *object)
{
    static const char *const names[] = {"id", "type", "aggregate_type", "additional_data",
                                        "timestamp"};

    return HAS_ONLY(object, names) && has(object, "aggregate_type") &&
           has(object, "additional_data");
}

bool lookalike_read(const Datum *object, Event *event)
{
    Slice status = member_text(object, "status");

    if (is_boundary(object, status, event->message->topic)) {
        event->kind = slice_is(status, "END") ? EVENT_END : EVENT_BEGIN;
        event->transaction = object;
        return true;
    }
    if (is_schema_change(object))
        event->origin = datum_member(object, "source");
    else if (!is_heartbeat(object, event) && !is_signal(object) && !is_notification(object))
        return false;
    event->kind = EVENT_NOTICE;
    return true;
}

bool lookalike_refuse(const Datum *object, Error *err)
{
    if (datum_is(datum_member(object, "isDdl"), DATUM_BOOLEAN) && has(object, "database"))
        return error_set(err, ERROR_FATAL,
                         "it looks like canal-json: set --message-format canal-json");
    if (datum_is(datum_member(object, "data"), DATUM_OBJECT) && has(object, "database") &&
        has(object, "table") && has(object, "type"))
        return error_set(err, ERROR_FATAL, "it looks like Maxwell's, which walberg cannot read");
    if (has(object, "specversion") && has(object, "iodebeziumop"))
        return error_set(err, ERROR_FATAL,
                         "it is a CloudEvent: set value.converter to JSON or Avro");
    return true;
}
