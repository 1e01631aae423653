#include "source/mysql/binlog/bypass.h"

#include "base/clock.h"
#include "base/text.h"
#include "source/mysql/binlog/dump.h"
#include "source/mysql/binlog/files.h"
#include "source/mysql/binlog/gtid.h"

enum {
    WATCH_INTERVAL_MS = 2000,
};

/* From a GTID that the reader lacks on, its own dump has everything. The server refuses to send a
 * transaction without one, unless its gtid_mode has just changed again. */
static bool judge_skipped(const BinlogEvent *event, const MyPosition *position, bool *is_done,
                          Error *err)
{
    MyPosition gtid = {0};
    BinlogOpening opening;

    if (event->type == BINLOG_EVENT_ANONYMOUS_GTID)
        return binlog_gap(err, "the server's gtid_mode has changed: a transaction has no GTID");
    if (event->type != BINLOG_EVENT_GTID && event->type != BINLOG_EVENT_TAGGED_GTID)
        return true;
    bool ok = binlog_gtid_read(event, &gtid, &opening, err);

    *is_done = ok && !my_position_covers(position, &gtid);
    my_position_free(&gtid);
    return ok;
}

bool binlog_check_skipped(const MyServer *server, const MyPosition *position,
                          const MyPosition *place, const char *newest, Error *err)
{
    const Flag *cancel = server->options->cancel;
    BinlogFiles files = {0};
    BinlogDump dump;
    BinlogEvent event;
    Slice bytes;

    if (text_equal(place->file, newest))
        return true;
    bool ok = binlog_dump_open(&dump, server, MY_POSITION_OFFSET, place, cancel, err);

    for (bool is_done = false; ok && !is_done;) {
        ok = binlog_dump_wait(&dump, cancel, &bytes, err) &&
             (binlog_files_take(&files, bytes, &event, err) ||
              binlog_gap(err, "the server's %s is damaged", files.cursor.file));
        is_done =
            !ok || event.type == BINLOG_EVENT_HEARTBEAT || text_equal(files.cursor.file, newest);
        ok = ok && (is_done || judge_skipped(&event, position, &is_done, err));
    }
    if (!ok && dump.lacks_file)
        error_set(err, ERROR_RETRY, "the server has just purged %s", place->file);
    binlog_dump_close(&dump);
    return ok;
}

static bool read_end(const MyServer *server, MyPosition *out, Error *err)
{
    Arena arena = {0};
    MyRows status;
    bool ok = my_server_log_status(server, server->control, &arena, &status, err) &&
              ((status.count > 0 &&
                my_position_set_file(out, slice_of_text(my_cell_text(&status, 0, 0)),
                                     strtoull(my_cell_text(&status, 0, 1), NULL, 10))) ||
               error_set(err, ERROR_RETRY, "the server has closed its binlog"));

    arena_free(&arena);
    return ok;
}

/* Once the reader is past where the log ended, it has all that was executed before that. */
static bool watch_gtids(BinlogWatch *watch, const MyServer *server, const MyPosition *position,
                        const MyPosition *here, Error *err)
{
    if (!my_position_covers(here, &watch->end))
        return true;
    if (!my_position_covers(position, &watch->executed))
        return error_set(err, ERROR_RETRY, "the server has GTIDs that were not in its binlog");
    return my_server_now(server, server->control, &watch->executed, err) &&
           read_end(server, &watch->end, err);
}

/* MariaDB counts a transaction before it sends it. */
static bool watch_domains(BinlogWatch *watch, const MyServer *server, const MyPosition *position,
                          Error *err)
{
    return my_server_now(server, server->control, &watch->executed, err) &&
           (my_position_covers(&watch->executed, position) ||
            error_set(err, ERROR_RETRY, "the server no longer has all the GTIDs that it sent"));
}

bool binlog_watch(BinlogWatch *watch, const MyServer *server, const Binlog *binlog, Error *err)
{
    int64_t now_ms = clock_monotonic_ms();

    if (now_ms < watch->due_ms)
        return true;
    const MyPosition *position = binlog_position(binlog);
    BinlogPlace place = binlog_place(binlog);
    MyPosition here = {0};
    MyPosition end = {0};

    watch->due_ms = now_ms + WATCH_INTERVAL_MS;
    CHECK(my_position_set_file(&here, slice_of_text(place.file), place.offset));
    if (!read_end(server, &end, err))
        return false;
    if (!my_position_covers(&end, &here))
        return error_set(err, ERROR_RETRY, "the server's binlog now ends before what it has sent");
    if (server->counting == MY_POSITION_DOMAINS)
        return watch_domains(watch, server, position, err);
    return server->counting != MY_POSITION_GTIDS ||
           watch_gtids(watch, server, position, &here, err);
}

void binlog_watch_free(BinlogWatch *watch)
{
    my_position_free(&watch->executed);
    my_position_free(&watch->end);
}
