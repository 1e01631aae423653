/* A scout reads the log on a connection of its own, from the start of a file up to the commit. What
 * it then holds is what the decoder would, had its dump begun there. */
#include "source/mysql/binlog/lookback.h"

#include "base/text.h"
#include "source/mysql/binlog/dump.h"
#include "source/mysql/binlog/event.h"

typedef enum {
    SCOUT_READING,
    SCOUT_ARRIVED,
    SCOUT_LOST, /* the file is purged, or has something that it cannot get past */
} Progress;

static Progress scout_event(BinlogDecoder *scout, Slice bytes, const MyPosition *goal)
{
    BinlogEvent event;
    BinlogItem item;
    Error err;

    if (!binlog_event_read(bytes, &event) || event.type == BINLOG_EVENT_HEARTBEAT ||
        !binlog_decoder_take(scout, bytes, &item, &err))
        return SCOUT_LOST;
    if (item.kind == BINLOG_BEGIN) {
        const MyPosition *mark = &binlog_decoder_transaction(scout)->mark;

        if (my_position_covers(mark, goal))
            return my_position_covers(goal, mark) ? SCOUT_ARRIVED : SCOUT_LOST;
    }
    while (binlog_decoder_has_more(scout))
        if (!binlog_decoder_go_on(scout, &item, &err))
            return SCOUT_LOST;
    return SCOUT_READING;
}

static bool run_scout(const MyServer *server, BinlogDecoder *scout, const MyPosition *goal,
                      Progress *out, Error *err)
{
    const Flag *cancel = server->options->cancel;
    BinlogDump dump;
    Slice bytes;
    bool ok = binlog_dump_open(&dump, server, MY_POSITION_OFFSET, binlog_decoder_position(scout),
                               cancel, err);

    *out = SCOUT_READING;
    while (ok && *out == SCOUT_READING) {
        ok = binlog_dump_wait(&dump, cancel, &bytes, err);
        *out = ok ? scout_event(scout, bytes, goal) : SCOUT_LOST;
    }
    binlog_dump_close(&dump);
    return ok || err->kind == ERROR_GAP;
}

/* The start of the file that is so many before the position's. */
static bool find_earlier_file(const MyPosition *position, uint32_t count, MyPosition *out)
{
    uint32_t number = my_position_file_number(position);

    if (count > number)
        return false;
    int stem_size = (int)(strrchr(position->file, '.') - position->file);
    char *name = text_format("%.*s.%06u", stem_size, position->file, number - count);
    bool ok = my_position_set_file(out, slice_of_text(name), BINLOG_FIRST_OFFSET);

    free(name);
    return ok;
}

bool binlog_look_back(const MyServer *server, BinlogDecoder *decoder, bool *is_found, Error *err)
{
    MyPosition goal = binlog_decoder_opening(decoder);
    MyPosition from = {0};
    Progress progress = SCOUT_ARRIVED;
    bool ok = true;

    *is_found = false;
    for (uint32_t back = 0; back <= BINLOG_LOOKBACK_FILES_MAX; back++) {
        if (progress != SCOUT_ARRIVED || *is_found || !find_earlier_file(&goal, back, &from))
            break;
        BinlogDecoder *scout = binlog_decoder_create_scout(decoder, &from);

        ok = run_scout(server, scout, &goal, &progress, err);
        *is_found = progress == SCOUT_ARRIVED && binlog_decoder_recover(decoder, scout);
        binlog_decoder_free(scout);
    }
    return ok || error_wrap(err, "looking for the rows of an XA transaction");
}
