#include "source/mysql/binlog/query.h"

#include "base/scan.h"

/* The session's settings, up to the last that we need. They come in this order. */
enum {
    SETTING_FLAGS = 0,
    SETTING_SQL_MODE = 1,
    SETTING_CATALOG = 6,
    SETTING_AUTO_INCREMENT = 3,
    SETTING_CHARSETS = 4,
};

static void read_settings(Reader *settings, BinlogStatement *out)
{
    while (settings->left > 0) {
        switch (reader_u8(settings)) {
        case SETTING_FLAGS:
        case SETTING_AUTO_INCREMENT:
            (void)reader_u32_le(settings);
            break;
        case SETTING_SQL_MODE:
            out->sql_mode = reader_u64_le(settings);
            break;
        case SETTING_CATALOG:
            (void)reader_slice(settings, reader_u8(settings));
            break;
        case SETTING_CHARSETS:
            out->collation = (uint32_t)binlog_take_number(settings, 2); /* the client's */
            return;
        default:
            return;
        }
    }
}

static BinlogQueryKind classify(Slice sql, Slice *rest)
{
    static const struct {
        const char *start; /* all of it, unless it ends in a space */
        BinlogQueryKind kind;
    } FORMS[] = {
        {"BEGIN", BINLOG_QUERY_BEGIN},
        {"COMMIT", BINLOG_QUERY_COMMIT},
        {"ROLLBACK", BINLOG_QUERY_ROLLBACK},
        {"SAVEPOINT ", BINLOG_QUERY_SAVEPOINT},
        {"ROLLBACK TO ", BINLOG_QUERY_ROLLBACK_TO},
        {"XA START ", BINLOG_QUERY_XA_START},
        {"XA END ", BINLOG_QUERY_XA_END},
        {"XA COMMIT ", BINLOG_QUERY_XA_COMMIT},
        {"XA ROLLBACK ", BINLOG_QUERY_XA_ROLLBACK},
    };

    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        *rest = sql;
        if (scan_word(rest, FORMS[i].start) && (rest->size == 0 || rest->data[-1] == ' '))
            return FORMS[i].kind;
    }
    return BINLOG_QUERY_OTHER;
}

bool binlog_query_read(const BinlogEvent *event, BinlogExpander *expander, BinlogQuery *out,
                       Error *err)
{
    Reader body = reader_over(event->body);
    BinlogStatement *statement = &out->statement;

    (void)reader_u64_le(&body); /* its thread, and how long it took */
    size_t space_size = reader_u8(&body);

    *statement = (BinlogStatement){
        .has_failed = binlog_take_number(&body, 2) != 0,
        .uses_temporary = (event->flags & BINLOG_FLAG_THREAD_SPECIFIC) != 0,
    };
    Reader settings = reader_over(reader_slice(&body, binlog_take_number(&body, 2)));

    read_settings(&settings, statement);
    statement->space = reader_text(&body);
    statement->sql = reader_slice(&body, body.left);
    if (body.failed || settings.failed || strlen(statement->space) != space_size)
        return binlog_malformed(err, "a statement");
    if (event->type == BINLOG_EVENT_COMPRESSED_QUERY &&
        !binlog_expand_tail(expander, &statement->sql, err))
        return false;
    out->kind = classify(statement->sql, &out->xid);
    return true;
}
