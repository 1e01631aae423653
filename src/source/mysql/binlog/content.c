#include "source/mysql/binlog/content.h"

#include "source/mysql/binlog/query.h"

void binlog_content_hold(BinlogDecoder *decoder)
{
    decoder->stage = STAGE_PREPARING;
    decoder->is_xa = true;
    binlog_prepared_begin(&decoder->prepared);
}

static void commit(BinlogDecoder *decoder)
{
    if (decoder->stage == STAGE_PREPARING)
        binlog_prepared_release(&decoder->prepared);
    decoder->stage = STAGE_ENDING;
}

void binlog_content_undo(const BinlogDecoder *decoder, BinlogItem *out)
{
    if (decoder->has_rows)
        out->kind = BINLOG_UNDONE;
}

bool binlog_refuse_misplaced(const BinlogEvent *event, Error *err)
{
    return binlog_gap(err, "an event of type %u is out of place", event->type);
}

static bool finish_xa(BinlogDecoder *decoder, const BinlogQuery *query, BinlogItem *out, Error *err)
{
    decoder->stage = STAGE_ENDING;
    decoder->is_xa = true;
    if (query->kind == BINLOG_QUERY_XA_ROLLBACK)
        binlog_prepared_roll_back(&decoder->prepared, query->xid);
    else if (!binlog_prepared_commit(&decoder->prepared, query->xid))
        out->kind = BINLOG_UNSEEN;
    return binlog_prepared_name(&decoder->prepared, query->xid, err);
}

/* These may be held, and so may come while the transaction that releases them is ending. */
static bool take_inner_query(BinlogDecoder *decoder, const BinlogEvent *event,
                             const BinlogQuery *query, BinlogItem *out, Error *err)
{
    if (decoder->stage == STAGE_PREPARING)
        return binlog_prepared_add(&decoder->prepared, event, err);
    if (query->kind == BINLOG_QUERY_ROLLBACK_TO) {
        binlog_content_undo(decoder, out);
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
        binlog_content_undo(decoder, out);
        decoder->stage = STAGE_ENDING;
        return true;
    case BINLOG_QUERY_XA_START:
        if (decoder->stage != STAGE_PREPARING)
            binlog_content_hold(decoder);
        return true;
    case BINLOG_QUERY_XA_END:
        return binlog_prepared_name(&decoder->prepared, query.xid, err);
    case BINLOG_QUERY_XA_COMMIT:
    case BINLOG_QUERY_XA_ROLLBACK:
        if (decoder->stage == STAGE_PREPARING)
            return binlog_refuse_misplaced(event, err);
        return finish_xa(decoder, &query, out, err);
    }
    UNREACHABLE();
}

/* MySQL writes this event for a commit in one phase too. */
static bool take_prepare(BinlogDecoder *decoder, const BinlogEvent *event, Error *err)
{
    if (decoder->stage != STAGE_PREPARING || event->body.size == 0)
        return binlog_refuse_misplaced(event, err);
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

bool binlog_content_take(BinlogDecoder *decoder, const BinlogEvent *event, BinlogItem *out,
                         Error *err)
{
    uint8_t type = event->type;

    if (!is_rows(type) && !is_query(type) && type != BINLOG_EVENT_XID &&
        type != BINLOG_EVENT_XA_PREPARE)
        return binlog_event_pass(event, err);
    if (decoder->stage == STAGE_BETWEEN || decoder->stage == STAGE_ENDING)
        return binlog_refuse_misplaced(event, err);
    if (is_rows(type))
        return take_rows(decoder, event, out, err);
    if (is_query(type))
        return take_query(decoder, event, out, err);
    if (type == BINLOG_EVENT_XA_PREPARE)
        return take_prepare(decoder, event, err);
    commit(decoder);
    return true;
}

bool binlog_content_take_released(BinlogDecoder *decoder, BinlogEvent *event, BinlogItem *out,
                                  Error *err)
{
    if (!binlog_prepared_next(&decoder->prepared, event, err))
        return false;
    return is_rows(event->type) ? take_rows(decoder, event, out, err)
                                : take_query(decoder, event, out, err);
}
