#include "source/mysql/binlog/event.h"

static bool refuse_incident(const BinlogEvent *event, Error *err)
{
    Reader body = reader_over(event->body);

    (void)reader_slice(&body, 2);
    Slice text = reader_slice(&body, reader_u8(&body));

    return binlog_gap(err, "the server has noted that changes are missing from it: %.*s",
                      (int)text.size, text.size > 0 ? (const char *)text.data : "");
}

bool binlog_event_pass(const BinlogEvent *event, Error *err)
{
    switch (event->type) {
    case BINLOG_EVENT_INTVAR: /* these three serve a statement, which follows */
    case BINLOG_EVENT_RAND:
    case BINLOG_EVENT_USER_VAR:
    case BINLOG_EVENT_ROWS_QUERY: /* these two quote the statement whose rows follow */
    case BINLOG_EVENT_ANNOTATE_ROWS:
    case BINLOG_EVENT_HEARTBEAT:
    case BINLOG_EVENT_IGNORABLE:
    case BINLOG_EVENT_PREVIOUS_GTIDS:
    case BINLOG_EVENT_TRANSACTION_CONTEXT:
    case BINLOG_EVENT_VIEW_CHANGE:
    case BINLOG_EVENT_CHECKPOINT:
    case BINLOG_EVENT_GTID_LIST:
    case BINLOG_EVENT_START_ENCRYPTION: /* the server decrypts what it sends */
        return true;
    case BINLOG_EVENT_INCIDENT:
        return refuse_incident(event, err);
    case BINLOG_EVENT_BEGIN_LOAD:
    case BINLOG_EVENT_APPEND_BLOCK:
    case BINLOG_EVENT_EXECUTE_LOAD:
        error_format(err, ERROR_GAP,
                     "it has a LOAD DATA without its rows, from a session whose "
                     "binlog_format was not ROW");
        return error_hint(err, "keep binlog_format at ROW in all sessions" THEN_MEND_GAP);
    default:
        return (event->flags & BINLOG_FLAG_IGNORABLE) != 0 ||
               binlog_gap(err, "it has an event of type %u, which walberg does not know",
                          event->type);
    }
}
