/* A transaction opens with a GTID event, which may be anonymous. It ends with a commit, a rollback
 * or an XA prepare; or, if it is standalone, with its one statement.
 *
 * Its events come from the dump, from within a compressed payload, or from a prepared transaction
 * that it commits. All go the same way, and BINLOG_END comes only when none is left. */
#include "source/mysql/binlog/decoder.h"

#include <inttypes.h>

#include "source/mysql/binlog/content.h"
#include "source/mysql/binlog/gtid.h"

BinlogDecoder *binlog_decoder_create(const BinlogDecoderOptions *options, const MyPosition *from)
{
    BinlogDecoder *decoder = NEW(BinlogDecoder);

    CHECK(from->kind == options->counting || from->kind == MY_POSITION_NONE);
    decoder->options = *options;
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
    if (decoder->options.counting == MY_POSITION_OFFSET)
        my_position_add(&decoder->position, &files->cursor);
    const MyPosition *here =
        decoder->options.counting == MY_POSITION_OFFSET ? &decoder->position : &files->cursor;

    memcpy(decoder->place_file, here->file, strlen(here->file) + 1);
    decoder->place = (BinlogPlace){decoder->place_file, here->offset, files->created};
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
    if (decoder->options.counting == MY_POSITION_OFFSET)
        my_position_assign(&transaction->mark, &decoder->files.cursor);
    decoder->mark_text.size = 0;
    my_position_format(&transaction->mark, &decoder->mark_text);
    transaction->mark_text = buffer_text(&decoder->mark_text);
    transaction->commit = opening.commit;
    if (opening.commit.id == 0)
        transaction->commit.id = make_id(&decoder->files.cursor);
    if (decoder->options.counting != MY_POSITION_OFFSET &&
        !binlog_gtid_check(transaction, decoder->options.counting, &decoder->position, err))
        return false;
    decoder->stage = opening.is_standalone ? STAGE_STANDALONE : STAGE_OPEN;
    decoder->opening = decoder->files.cursor.offset;
    decoder->is_void = opening.is_void;
    if (opening.is_prepare)
        binlog_content_hold(decoder);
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

static bool take_file_edge(BinlogDecoder *decoder, BinlogItem *out, Error *err)
{
    if (decoder->files.has_jumped && decoder->options.counting == MY_POSITION_OFFSET)
        return binlog_gap(err, "this file is not a later one of the same series: the binlog was "
                               "reset, or given another name");
    if (decoder->stage != STAGE_BETWEEN) {
        binlog_content_undo(decoder, out);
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
    else if (!binlog_content_take(decoder, event, out, &gap) && decoder->deferred == NULL)
        error_replace(&decoder->deferred, &gap);
}

static bool take_dumped(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out,
                        Error *err)
{
    if (event->type == BINLOG_EVENT_ROTATE || event->type == BINLOG_EVENT_FORMAT ||
        event->type == BINLOG_EVENT_STOP)
        return take_file_edge(decoder, out, err);
    if (decoder->options.counting == MY_POSITION_OFFSET && decoder->stage == STAGE_BETWEEN &&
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
                   ? binlog_refuse_misplaced(event, err)
                   : binlog_payload_open(&decoder->expander, event->body, err);
    default:
        if (decoder->stage != STAGE_BETWEEN || decoder->options.counting != MY_POSITION_DOMAINS)
            return binlog_content_take(decoder, event, out, err);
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

bool binlog_decoder_go_on(BinlogDecoder *decoder, BinlogItem *out, Error *err)
{
    BinlogEvent event = {0};
    bool ok = true;

    CHECK(binlog_decoder_has_more(decoder));
    out->kind = BINLOG_PASSED;
    if (binlog_prepared_has_more(&decoder->prepared))
        ok = binlog_content_take_released(decoder, &event, out, err);
    else if (binlog_payload_has_more(&decoder->expander))
        ok = binlog_payload_next(&decoder->expander, &event, err) &&
             binlog_content_take(decoder, &event, out, err);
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

MyPosition binlog_decoder_opening(const BinlogDecoder *decoder)
{
    MyPosition opening = decoder->files.cursor;

    opening.offset = decoder->opening;
    return opening;
}

BinlogDecoder *binlog_decoder_create_scout(const BinlogDecoder *decoder, const MyPosition *from)
{
    BinlogDecoderOptions options = decoder->options;

    options.counting = MY_POSITION_OFFSET;
    return binlog_decoder_create(&options, from);
}

/* The scout began before the missing one was prepared, and so before any that the decoder holds. */
bool binlog_decoder_recover(BinlogDecoder *decoder, BinlogDecoder *scout)
{
    BinlogPrepared own = decoder->prepared;

    if (!binlog_prepared_commit(&scout->prepared, buffer_slice(&own.xid)))
        return false;
    decoder->prepared = scout->prepared;
    scout->prepared = own;
    return true;
}
