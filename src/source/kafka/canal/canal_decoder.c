/* TiCDC's canal-json, with the TiDB extension. */
#include "base/scan.h"
#include "codec/json/parser.h"
#include "source/kafka/canal/ddl.h"
#include "source/kafka/canal/shapes.h"
#include "source/kafka/decoder.h"
#include "source/mysql_value.h"

#define LZ4_FRAME_MAGIC "\x04\x22\x4D\x18"
#define MESSAGE_START "{\"id\":0,"
#define CURE_FRESH_START \
    ", and pass over the messages so far with a new topic or with --start-position"

enum {
    TSO_COUNTER_BITS = 18,
    SNAPPY_PREFIX_MAX = 8, /* the length, and the tag of the first literal */
};

typedef struct {
    Decoder base;
    JsonParser *parser;
    CanalShapes shapes;
} CanalDecoder;

/* Snappy has no magic number, but leaves the first bytes as they were. Its length has several
 * bytes, as no message is short. */
static bool is_compressed(Slice value)
{
    for (size_t at = 3; at <= SNAPPY_PREFIX_MAX && at < value.size; at++)
        if (slice_starts_with(slice_make(value.data + at, value.size - at), MESSAGE_START) &&
            value.data[0] >= 0x80)
            return true;
    return slice_starts_with(value, LZ4_FRAME_MAGIC);
}

static bool parse_value(CanalDecoder *decoder, Slice value, Document *out, Error *err)
{
    if (value.data == NULL)
        return error_set(err, ERROR_FATAL, "it has no value");
    if (json_parse(decoder->parser, value, out, err))
        return true;
    if (!is_compressed(value))
        return false;
    error_set(err, ERROR_DECISION, "TiCDC has compressed the value of the message");
    return error_hint(err, "set large-message-handle-compression to none in the changefeed (its "
                           "sink URI's compression does no harm)" CURE_FRESH_START);
}

static bool read_tso(const Datum *extension, const char *name, Event *out, Error *err)
{
    const Datum *tso = datum_member(extension, name);

    if (datum_is(tso, DATUM_INTEGER) && tso->integer > 0) {
        out->commit_ts = (uint64_t)tso->integer;
    } else {
        Slice digits = datum_is(tso, DATUM_NUMBER) ? tso->text : (Slice){0};

        if (!scan_unsigned(&digits, UINT64_MAX, &out->commit_ts) || digits.size > 0)
            return error_set(err, ERROR_FATAL, "its _tidb.%s is no timestamp of TiDB", name);
    }
    out->commit = (ChangeCommit){.id = (int64_t)out->commit_ts,
                                 .time_us = (int64_t)(out->commit_ts >> TSO_COUNTER_BITS) * 1000};
    return true;
}

static Slice name_of(const Datum *datum)
{
    return canal_is_name(datum) ? datum->text : (Slice){0};
}

static bool read_only_row(const Datum *root, const char *name, const Datum **out, Error *err)
{
    const Datum *rows = datum_member(root, name);

    if (!datum_is(rows, DATUM_ARRAY) || rows->count != 1 || rows[1].kind != DATUM_OBJECT)
        return error_set(err, ERROR_FATAL, "its \"%s\" is not a list of one row", name);
    *out = &rows[1];
    return true;
}

static bool read_key_names(const Datum *root, Event *out, Error *err)
{
    const Datum *names = datum_member(root, "pkNames");

    if (names == NULL || names->kind == DATUM_NULL)
        return true;
    if (names->kind != DATUM_ARRAY)
        return error_set(err, ERROR_FATAL, "its pkNames is not a list");
    DATUM_FOR_EACH(name, names)
    {
        if (!canal_is_name(name))
            return error_set(err, ERROR_FATAL, "its pkNames holds what is not a name");
    }
    out->key_names = names->count > 0 ? names : NULL;
    return true;
}

/* A delete needs no more than its key. */
static bool check_whole(const Datum *extension, const Event *event, Error *err)
{
    const Datum *only_key = datum_member(extension, "onlyHandleKey");
    bool is_cut = (datum_is(only_key, DATUM_BOOLEAN) && only_key->boolean) ||
                  datum_text(datum_member(extension, "claimCheckLocation")).size > 0;

    if (!is_cut || (event->kind == EVENT_DELETE && event->key_names != NULL))
        return true;
    return error_set(err, ERROR_FATAL,
                     "TiCDC sent only the key of a large row, so the table lacks this change: "
                     "raise max-message-bytes in the changefeed and the topic, then write the row "
                     "again");
}

static bool read_change(CanalDecoder *decoder, const Datum *root, Event *out, Error *err)
{
    const Datum *types = datum_member(root, "mysqlType");
    const Datum *extension = datum_member(root, "_tidb");
    const Datum *row;

    if (out->space.size == 0 || out->table.size == 0)
        return error_set(err, ERROR_FATAL, "it names no database or no table");
    if (!datum_is(types, DATUM_OBJECT))
        return error_set(err, ERROR_FATAL, "it has no mysqlType");
    if (!read_only_row(root, "data", &row, err) || !read_key_names(root, out, err) ||
        !check_whole(extension, out, err))
        return false;
    *(out->kind == EVENT_DELETE ? &out->before : &out->after) = row;
    if (out->kind == EVENT_UPDATE) {
        if (!read_only_row(root, "old", &out->before, err))
            return false;
        out->has_sparse_before = out->before->count < row->count;
    }
    out->row_id = datum_text(datum_member(extension, "rowkey"));
    return canal_shapes_find(&decoder->shapes, row, types, &out->shape, err);
}

static bool read_kind(const Datum *root, EventKind *out, Error *err)
{
    const Datum *is_ddl = datum_member(root, "isDdl");
    Slice type = datum_text(datum_member(root, "type"));

    if (!datum_is(is_ddl, DATUM_BOOLEAN))
        return error_set(err, ERROR_FATAL, "it is not canal-json, as it lacks isDdl");
    if (is_ddl->boolean)
        *out = EVENT_DDL;
    else if (slice_is(type, "INSERT"))
        *out = EVENT_INSERT;
    else if (slice_is(type, "UPDATE"))
        *out = EVENT_UPDATE;
    else if (slice_is(type, "DELETE"))
        *out = EVENT_DELETE;
    else if (slice_is(type, "TIDB_WATERMARK"))
        *out = EVENT_WATERMARK;
    else
        return error_set(err, ERROR_FATAL, "its type is none that TiCDC sends");
    return true;
}

static void clear_event(Event *event, const Message *message)
{
    arena_reset(&event->arena);
    *event = (Event){.message = message,
                     .documents = {event->documents[0], event->documents[1]},
                     .arena = event->arena};
}

static bool decode(Decoder *base, const Message *message, Event *out, Error *err)
{
    CanalDecoder *decoder = (CanalDecoder *)base;

    clear_event(out, message);
    if (!parse_value(decoder, message->value, &out->documents[0], err))
        return false;
    const Datum *root = out->documents[0].nodes.items;
    const Datum *extension = datum_member(root, "_tidb");
    const Datum *sent = datum_member(root, "ts");

    if (!read_kind(root, &out->kind, err))
        return false;
    if (extension == NULL) {
        error_set(err, ERROR_DECISION,
                  "the message lacks the TiDB extension, without which its order is unknown");
        return error_hint(
            err, "add enable-tidb-extension=true to the changefeed's sink URI" CURE_FRESH_START);
    }
    if (out->kind == EVENT_WATERMARK)
        return read_tso(extension, "watermarkTs", out, err);
    if (!read_tso(extension, "commitTs", out, err))
        return false;
    out->space = name_of(datum_member(root, "database"));
    out->table = name_of(datum_member(root, "table"));
    out->sent_ms = datum_is(sent, DATUM_INTEGER) ? MAX_OF(sent->integer, 0) : 0;
    if (out->kind != EVENT_DDL)
        return read_change(decoder, root, out, err);
    out->statement = datum_text(datum_member(root, "sql"));
    if (out->statement.size == 0)
        return error_set(err, ERROR_FATAL, "it is DDL with no statement");
    ddl_read(out, &decoder->shapes.zone);
    return true;
}

static void free_decoder(Decoder *base)
{
    CanalDecoder *decoder = (CanalDecoder *)base;

    json_parser_free(decoder->parser);
    canal_shapes_free(&decoder->shapes);
    free(decoder);
}

bool canal_decoder_create(const TopicOptions *options, const Flag *cancel, Decoder **out,
                          Error *err)
{
    Zone zone = {0};

    (void)cancel;
    if (options->time_zone != NULL && !mysql_zone_find(options->time_zone, &zone)) {
        error_set(err, ERROR_USAGE, "--source-time-zone: \"%s\" is no time zone of this system",
                  options->time_zone);
        return error_hint(err, "give the TiCDC server's --tz, as in Asia/Shanghai or +08:00; names "
                               "need the package tzdata");
    }
    CanalDecoder *decoder = NEW(CanalDecoder);

    *decoder = (CanalDecoder){{decode, free_decoder}, json_parser_create(), {.zone = zone}};
    *out = &decoder->base;
    return true;
}
