/* A transaction opens with a GTID event, which may be anonymous. It ends with a commit, a rollback
 * or an XA prepare; or, if it is standalone, with its one statement.
 *
 * Its events come from the dump, from within a compressed payload, or from a prepared transaction
 * that it commits. All go the same way, and BINLOG_END comes only when none is left. */
#include "source/mysql/binlog/decoder.h"

#include <inttypes.h>

#include "source/mysql/binlog/files.h"
#include "source/mysql/binlog/gtid.h"
#include "source/mysql/binlog/maps.h"
#include "source/mysql/binlog/prepared.h"
#include "source/mysql/binlog/query.h"

typedef enum {
    STAGE_BETWEEN,
    STAGE_STANDALONE,
    STAGE_OPEN,
    STAGE_PREPARING, /* its events are held */
    STAGE_ENDING,
    STAGE_CUT_OFF, /* its file has ended first, as after a crash */
} Stage;

struct BinlogDecoder {
    MyPositionKind counting;
    MyPosition position;
    BinlogFiles files;
    char place_file[MY_FILE_NAME_MAX + 1];
    BinlogPlace place;
    Error *deferred; /* a gap that the next transaction would pass; or NULL */

    Stage stage;
    BinlogTransaction transaction;
    Buffer mark_text;
    bool is_void;
    bool has_rows;
    bool is_xa;

    BinlogMaps *maps;
    BinlogExpander expander;
    BinlogPrepared prepared;
};

BinlogDecoder *binlog_decoder_create(const BinlogDecoderOptions *options, const MyPosition *from)
{
    BinlogDecoder *decoder = NEW(BinlogDecoder);

    CHECK(from->kind == options->counting || from->kind == MY_POSITION_NONE);
    decoder->counting = options->counting;
    my_position_assign(&decoder->position, from);
    decoder->maps = binlog_maps_create(options->is_mariadb);
    decoder->expander.event_bytes_max = options->event_bytes_max;
    decoder->prepared.memory_bytes_max = options->held_bytes_max;
    decoder->prepared.older.folder = options->cache_folder;
    return decoder;
}

void binlog_decoder_free(BinlogDecoder *decoder)
{
    if (decoder == NULL)
        return;
    my_position_free(&decoder->position);
    my_position_free(&decoder->transaction.mark);
    buffer_free(&decoder->mark_text);
    error_replace(&decoder->deferred, NULL);
    binlog_maps_free(decoder->maps);
    binlog_expander_free(&decoder->expander);
    binlog_prepared_free(&decoder->prepared);
    free(decoder);
}

/* Between transactions. The place stays in a file until the next one has been described. */
static void catch_up_with_cursor(BinlogDecoder *decoder)
{
    const BinlogFiles *files = &decoder->files;

    if (!files->is_described)
        return;
    if (decoder->counting == MY_POSITION_OFFSET)
        my_position_add(&decoder->position, &files->cursor);
    const MyPosition *here =
        decoder->counting == MY_POSITION_OFFSET ? &decoder->position : &files->cursor;

    memcpy(decoder->place_file, here->file, strlen(here->file) + 1);
    decoder->place = (BinlogPlace){decoder->place_file, here->offset, files->created};
}

static void begin_preparing(BinlogDecoder *decoder)
{
    decoder->stage = STAGE_PREPARING;
    decoder->is_xa = true;
    binlog_prepared_begin(&decoder->prepared);
}

/* For a transaction with no number. */
static int64_t make_id(const MyPosition *place)
{
    uint64_t id = ((uint64_t)my_position_file_number(place) << 32) + place->offset;

    return (int64_t)MAX_OF(id & INT64_MAX, 1);
}

static bool begin(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out, Error *err)
{
    BinlogTransaction *transaction = &decoder->transaction;
    BinlogOpening opening;

    if (decoder->stage != STAGE_BETWEEN)
        return binlog_gap(err, "a transaction begins within another");
    if (decoder->deferred != NULL) {
        *err = *decoder->deferred;
        return false;
    }
    if (!binlog_gtid_read(event, &transaction->mark, &opening, err))
        return false;
    if (decoder->counting == MY_POSITION_OFFSET)
        my_position_assign(&transaction->mark, &decoder->files.cursor);
    decoder->mark_text.size = 0;
    my_position_format(&transaction->mark, &decoder->mark_text);
    transaction->mark_text = buffer_text(&decoder->mark_text);
    transaction->commit = opening.commit;
    if (opening.commit.id == 0)
        transaction->commit.id = make_id(&decoder->files.cursor);
    if (decoder->counting != MY_POSITION_OFFSET &&
        !binlog_gtid_check(transaction, decoder->counting, &decoder->position, err))
        return false;
    decoder->stage = opening.is_standalone ? STAGE_STANDALONE : STAGE_OPEN;
    decoder->is_void = opening.is_void;
    if (opening.is_prepare)
        begin_preparing(decoder);
    out->kind = BINLOG_BEGIN;
    return true;
}

static void end(BinlogDecoder *decoder, BinlogItem *out)
{
    /* The server has rolled back one that was cut off, and may use its GTID again. */
    if (decoder->stage != STAGE_CUT_OFF)
        my_position_add(&decoder->position, &decoder->transaction.mark);
    catch_up_with_cursor(decoder);
    binlog_maps_end_statement(decoder->maps);
    binlog_expander_trim(&decoder->expander);
    if (decoder->is_xa)
        binlog_prepared_trim(&decoder->prepared);
    decoder->stage = STAGE_BETWEEN;
    decoder->has_rows = false;
    decoder->is_xa = false;
    out->kind = BINLOG_END;
}

static void commit(BinlogDecoder *decoder)
{
    if (decoder->stage == STAGE_PREPARING)
        binlog_prepared_release(&decoder->prepared);
    decoder->stage = STAGE_ENDING;
}

static void undo(const BinlogDecoder *decoder, BinlogItem *out)
{
    if (decoder->has_rows)
        out->kind = BINLOG_UNDONE;
}

static bool refuse_misplaced(const BinlogEvent *event, Error *err)
{
    return binlog_gap(err, "an event of type %u is out of place", event->type);
}

static void finish_xa(BinlogDecoder *decoder, const BinlogQuery *query, BinlogItem *out)
{
    decoder->stage = STAGE_ENDING;
    decoder->is_xa = true;
    if (query->kind == BINLOG_QUERY_XA_ROLLBACK)
        binlog_prepared_roll_back(&decoder->prepared, query->xid);
    else if (!binlog_prepared_commit(&decoder->prepared, query->xid))
        out->kind = BINLOG_UNSEEN;
}

/* These may be held, and so may come while the transaction that releases them is ending. */
static bool take_inner_query(BinlogDecoder *decoder, const BinlogEvent *event,
                             const BinlogQuery *query, BinlogItem *out, Error *err)
{
    if (decoder->stage == STAGE_PREPARING)
        return binlog_prepared_add(&decoder->prepared, event, err);
    if (query->kind == BINLOG_QUERY_ROLLBACK_TO) {
        undo(decoder, out);
    } else if (query->kind == BINLOG_QUERY_OTHER && !decoder->is_void) {
        out->kind = BINLOG_STATEMENT;
        out->statement = query->statement;
    }
    if (decoder->stage == STAGE_STANDALONE)
        decoder->stage = STAGE_ENDING;
    return true;
}

static bool take_query(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out,
                       Error *err)
{
    BinlogQuery query;

    if (!binlog_query_read(event, &decoder->expander, &query, err))
        return false;
    switch (query.kind) {
    case BINLOG_QUERY_OTHER:
    case BINLOG_QUERY_SAVEPOINT:
    case BINLOG_QUERY_ROLLBACK_TO:
        return take_inner_query(decoder, event, &query, out, err);
    case BINLOG_QUERY_BEGIN:
        if (decoder->stage == STAGE_STANDALONE)
            decoder->stage = STAGE_OPEN;
        return true;
    case BINLOG_QUERY_COMMIT:
        commit(decoder);
        return true;
    case BINLOG_QUERY_ROLLBACK:
        undo(decoder, out);
        decoder->stage = STAGE_ENDING;
        return true;
    case BINLOG_QUERY_XA_START:
        if (decoder->stage != STAGE_PREPARING)
            begin_preparing(decoder);
        return true;
    case BINLOG_QUERY_XA_END:
        return binlog_prepared_name(&decoder->prepared, query.xid, err);
    case BINLOG_QUERY_XA_COMMIT:
    case BINLOG_QUERY_XA_ROLLBACK:
        if (decoder->stage == STAGE_PREPARING)
            return refuse_misplaced(event, err);
        finish_xa(decoder, &query, out);
        return true;
    }
    UNREACHABLE();
}

/* MySQL writes this event for a commit in one phase too. */
static bool take_prepare(BinlogDecoder *decoder, const BinlogEvent *event, Error *err)
{
    if (decoder->stage != STAGE_PREPARING || event->body.size == 0)
        return refuse_misplaced(event, err);
    if (event->body.data[0] != 0)
        binlog_prepared_release(&decoder->prepared);
    else
        binlog_prepared_keep(&decoder->prepared);
    decoder->stage = STAGE_ENDING;
    return true;
}

static bool take_rows(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out, Error *err)
{
    if (UNLIKELY(decoder->stage == STAGE_PREPARING))
        return binlog_prepared_add(&decoder->prepared, event, err);
    if (event->type == BINLOG_EVENT_TABLE_MAP)
        return binlog_maps_take(decoder->maps, event->body, err);
    if (!binlog_rows_read(event, decoder->maps, &decoder->expander, &out->rows, err))
        return false;
    if (out->rows.map != NULL) {
        out->kind = BINLOG_ROWS;
        decoder->has_rows = true;
    }
    return true;
}

static bool is_rows(uint8_t type)
{
    return type == BINLOG_EVENT_TABLE_MAP || binlog_is_rows_event(type);
}

static bool is_query(uint8_t type)
{
    return type == BINLOG_EVENT_QUERY || type == BINLOG_EVENT_COMPRESSED_QUERY;
}

static bool take_content(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out,
                         Error *err)
{
    uint8_t type = event->type;

    if (!is_rows(type) && !is_query(type) && type != BINLOG_EVENT_XID &&
        type != BINLOG_EVENT_XA_PREPARE)
        return binlog_event_pass(event, err);
    if (decoder->stage == STAGE_BETWEEN || decoder->stage == STAGE_ENDING)
        return refuse_misplaced(event, err);
    if (is_rows(type))
        return take_rows(decoder, event, out, err);
    if (is_query(type))
        return take_query(decoder, event, out, err);
    if (type == BINLOG_EVENT_XA_PREPARE)
        return take_prepare(decoder, event, err);
    commit(decoder);
    return true;
}

static bool take_file_edge(BinlogDecoder *decoder, BinlogItem *out, Error *err)
{
    if (decoder->files.has_jumped && decoder->counting == MY_POSITION_OFFSET)
        return binlog_gap(err, "this file is not a later one of the same series: the binlog was "
                               "reset, or given another name");
    if (decoder->stage != STAGE_BETWEEN) {
        undo(decoder, out);
        decoder->stage = STAGE_CUT_OFF;
    }
    return true;
}

/* MariaDB sends what lies between transactions, such as an incident, even from before the position,
 * and no GTID tells on which side of it a copy was made. So it counts as the next transaction's. A
 * list that is made up says that the server has passed over that one. */
static void take_between_domains(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out)
{
    Error gap;

    if (event->type == BINLOG_EVENT_GTID_LIST && (event->flags & BINLOG_FLAG_ARTIFICIAL) != 0)
        error_replace(&decoder->deferred, NULL);
    else if (!take_content(decoder, event, out, &gap) && decoder->deferred == NULL)
        error_replace(&decoder->deferred, &gap);
}

static bool take_dumped(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out,
                        Error *err)
{
    if (event->type == BINLOG_EVENT_ROTATE || event->type == BINLOG_EVENT_FORMAT ||
        event->type == BINLOG_EVENT_STOP)
        return take_file_edge(decoder, out, err);
    if (decoder->counting == MY_POSITION_OFFSET && decoder->stage == STAGE_BETWEEN &&
        my_position_covers(&decoder->position, &decoder->files.cursor))
        return true; /* the dump began early */
    switch (event->type) {
    case BINLOG_EVENT_GTID:
    case BINLOG_EVENT_ANONYMOUS_GTID:
    case BINLOG_EVENT_TAGGED_GTID:
    case BINLOG_EVENT_DOMAIN_GTID:
        return begin(decoder, event, out, err);
    case BINLOG_EVENT_PAYLOAD:
        return decoder->stage == STAGE_BETWEEN
                   ? refuse_misplaced(event, err)
                   : binlog_payload_open(&decoder->expander, event->body, err);
    default:
        if (decoder->stage != STAGE_BETWEEN || decoder->counting != MY_POSITION_DOMAINS)
            return take_content(decoder, event, out, err);
        take_between_domains(decoder, event, out);
        return true;
    }
}

static bool say_where(const BinlogDecoder *decoder, Error *err)
{
    const MyPosition *cursor = &decoder->files.cursor;

    if (cursor->kind == MY_POSITION_NONE)
        return error_wrap(err, "reading the binlog");
    return error_wrap(err, "reading the binlog at %s:%" PRIu64, cursor->file, cursor->offset);
}

static bool has_events(const BinlogDecoder *decoder)
{
    return binlog_prepared_has_more(&decoder->prepared) ||
           binlog_payload_has_more(&decoder->expander);
}

bool binlog_decoder_has_more(const BinlogDecoder *decoder)
{
    return decoder->stage >= STAGE_ENDING || has_events(decoder);
}

bool binlog_decoder_take(BinlogDecoder *decoder, Slice bytes, BinlogItem *out, Error *err)
{
    BinlogEvent event;

    CHECK(!binlog_decoder_has_more(decoder));
    out->kind = BINLOG_PASSED;
    out->bytes = bytes.size;
    if (!binlog_files_take(&decoder->files, bytes, &event, err) ||
        !take_dumped(decoder, &event, out, err))
        return say_where(decoder, err);
    if (decoder->stage == STAGE_BETWEEN)
        catch_up_with_cursor(decoder);
    else if (decoder->stage >= STAGE_ENDING && out->kind == BINLOG_PASSED && !has_events(decoder))
        end(decoder, out);
    return true;
}

static bool take_released(BinlogDecoder *decoder, BinlogEvent *event, BinlogItem *out, Error *err)
{
    if (!binlog_prepared_next(&decoder->prepared, event, err))
        return false;
    return is_rows(event->type) ? take_rows(decoder, event, out, err)
                                : take_query(decoder, event, out, err);
}

bool binlog_decoder_go_on(BinlogDecoder *decoder, BinlogItem *out, Error *err)
{
    BinlogEvent event = {0};
    bool ok = true;

    CHECK(binlog_decoder_has_more(decoder));
    out->kind = BINLOG_PASSED;
    if (binlog_prepared_has_more(&decoder->prepared))
        ok = take_released(decoder, &event, out, err);
    else if (binlog_payload_has_more(&decoder->expander))
        ok = binlog_payload_next(&decoder->expander, &event, err) &&
             take_content(decoder, &event, out, err);
    else
        end(decoder, out);
    out->bytes = event.size;
    return ok || say_where(decoder, err);
}

const MyPosition *binlog_decoder_position(const BinlogDecoder *decoder)
{
    return &decoder->position;
}

const BinlogTransaction *binlog_decoder_transaction(const BinlogDecoder *decoder)
{
    return decoder->stage != STAGE_BETWEEN ? &decoder->transaction : NULL;
}

BinlogPlace binlog_decoder_place(const BinlogDecoder *decoder)
{
    return decoder->place;
}
