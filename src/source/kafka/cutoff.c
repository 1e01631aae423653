/* A copy is exact at a position, so positions decide wherever an event has one of that kind. The
 * clock only ends their say: a database that is restored, or fails over, uses them again. */
#include "source/kafka/cutoff.h"

#include "base/log.h"
#include "base/scan.h"
#include "source/kafka/order/sighting.h"
#include "source/lsn.h"
#include "source/mysql_position.h"

/* The transactions that a snapshot of Postgres sees. Events have the low 32 bits of an id. */
typedef struct {
    bool is_known;
    uint32_t first_unseen;
    LIST(uint32_t) running;
} View;

struct Cutoff {
    const char *label;
    DatabaseKind database;
    int64_t began_ms;
    int64_t ended_ms;
    bool has_been_outlived; /* by some change of this session */

    Lsn lsn;
    View view;
    MyPosition position;
    MyPosition cited; /* the last event's */
    Buffer text;
    Arena arena;
};

static DatabaseKind parse_position(const char *text, Lsn *lsn, MyPosition *position)
{
    if (lsn_parse(text, lsn))
        return DATABASE_POSTGRES;
    if (!my_position_parse(position, text))
        return DATABASE_UNKNOWN;
    return position->kind == MY_POSITION_TIMESTAMP ? DATABASE_TIDB : DATABASE_MYSQL;
}

DatabaseKind cutoff_database(const char *position)
{
    MyPosition parsed = {0};
    Lsn lsn;
    DatabaseKind database = parse_position(position, &lsn, &parsed);

    my_position_free(&parsed);
    return database;
}

/* As Postgres prints a snapshot: XMIN:XMAX:RUNNING,... */
static bool parse_view(Slice text, View *out)
{
    uint64_t id;

    if (!scan_unsigned(&text, UINT64_MAX, &id) || !scan_byte(&text, ':') ||
        !scan_unsigned(&text, UINT64_MAX, &id) || !scan_byte(&text, ':'))
        return false;
    out->first_unseen = (uint32_t)id;
    while (scan_unsigned(&text, UINT64_MAX, &id)) {
        LIST_PUSH(&out->running, (uint32_t)id);
        (void)scan_byte(&text, ',');
    }
    return text.size == 0;
}

Cutoff *cutoff_create(const CopyRecord *record, const char *label)
{
    Cutoff *cutoff = NEW(Cutoff);

    cutoff->label = arena_text(&cutoff->arena, label);
    cutoff->database = parse_position(record->position, &cutoff->lsn, &cutoff->position);
    cutoff->began_ms = record->began_ms;
    cutoff->ended_ms = record->ended_ms;
    cutoff->view.is_known =
        record->view != NULL && parse_view(slice_of_text(record->view), &cutoff->view);
    return cutoff;
}

void cutoff_free(Cutoff *cutoff)
{
    if (cutoff == NULL)
        return;
    free(cutoff->view.running.items);
    my_position_free(&cutoff->position);
    my_position_free(&cutoff->cited);
    buffer_free(&cutoff->text);
    arena_free(&cutoff->arena);
    free(cutoff);
}

static bool sees(const View *view, uint32_t id)
{
    for (size_t i = 0; i < view->running.count; i++)
        if (view->running.items[i] == id)
            return false;
    return (int32_t)(id - view->first_unseen) < 0;
}

/* An event names its own record and the commit before its transaction's, but not that one. So a
 * transaction that was open at the snapshot is told only by its id. */
static Side side_in_wal(const Cutoff *cutoff, const Citation *cited)
{
    if (cited->lsn == 0)
        return SIDE_UNKNOWN;
    if (cited->is_of_snapshot)
        return cited->lsn <= cutoff->lsn ? SIDE_WITHIN : SIDE_BEYOND;
    if (cited->lsn >= cutoff->lsn || cited->commit_before >= cutoff->lsn)
        return SIDE_BEYOND;
    if (!cutoff->view.is_known || cited->transaction == 0)
        return SIDE_UNKNOWN;
    return sees(&cutoff->view, (uint32_t)cited->transaction) ? SIDE_WITHIN : SIDE_BEYOND;
}

/* A change is named by where it begins, and a snapshot by where the log had ended. */
static bool take_offset(Cutoff *cutoff, const Citation *cited)
{
    MyPosition *position = &cutoff->cited;

    if (cited->file.size == 0 || cited->file.size > MY_FILE_NAME_MAX || cited->offset == 0)
        return false;
    position->kind = MY_POSITION_OFFSET;
    memcpy(position->file, cited->file.data, cited->file.size);
    position->file[cited->file.size] = '\0';
    position->offset = cited->offset + !cited->is_of_snapshot;
    return true;
}

static bool take_gtid(Cutoff *cutoff, const Citation *cited)
{
    MyPositionKind kind = cutoff->position.kind;

    if (cited->gtid.size == 0 || cited->is_of_snapshot)
        return false;
    cutoff->text.size = 0;
    buffer_append_slice(&cutoff->text, cited->gtid);
    return my_position_parse(&cutoff->cited, buffer_text(&cutoff->text)) &&
           (kind == MY_POSITION_NONE || cutoff->cited.kind == kind);
}

static Side side_in_binlog(Cutoff *cutoff, const Citation *cited)
{
    bool has_gtids = cutoff->position.kind != MY_POSITION_OFFSET;

    if (!(has_gtids ? take_gtid : take_offset)(cutoff, cited))
        return SIDE_UNKNOWN;
    if (my_position_covers(&cutoff->position, &cutoff->cited))
        return SIDE_WITHIN;
    return has_gtids || my_position_covers(&cutoff->cited, &cutoff->position) ? SIDE_BEYOND
                                                                              : SIDE_UNKNOWN;
}

static bool outlives(const Cutoff *cutoff, int64_t time_us)
{
    return time_us / 1000 - (int64_t)(CLOCK_SKEW_US_MAX / 1000) > cutoff->ended_ms;
}

/* Its time is when the connector came to the table, which may be long after its position. */
static Side side_of_snapshot_row(const Cutoff *cutoff, const Citation *cited, Side by_position)
{
    if (by_position == SIDE_WITHIN)
        return outlives(cutoff, cited->time_us) ? SIDE_UNKNOWN : SIDE_WITHIN;
    if (by_position == SIDE_UNKNOWN && cited->time_us == 0)
        return SIDE_UNKNOWN;
    if (by_position == SIDE_UNKNOWN && cited->time_us / 1000 <= cutoff->began_ms)
        return SIDE_WITHIN;
    return cited->is_incremental ? SIDE_UNKNOWN : SIDE_LATER_SNAPSHOT;
}

Side cutoff_side(Cutoff *cutoff, const Event *event)
{
    if (cutoff->database == DATABASE_TIDB)
        return event->commit_ts <= cutoff->position.offset ? SIDE_WITHIN : SIDE_BEYOND;
    if (LIKELY(cutoff->has_been_outlived && event->origin != NULL && event->kind != EVENT_READ &&
               outlives(cutoff, event->commit.time_us)))
        return SIDE_BEYOND;
    Citation cited = sighting_cite(event);
    Side side = cutoff->database == DATABASE_POSTGRES ? side_in_wal(cutoff, &cited)
                                                      : side_in_binlog(cutoff, &cited);

    if (cited.is_of_snapshot)
        return side_of_snapshot_row(cutoff, &cited, side);
    if (!outlives(cutoff, cited.time_us))
        return side;
    if (side == SIDE_WITHIN && !cutoff->has_been_outlived)
        log_warn("a change to %s was made after its copy, but is before it in the log, as after a "
                 "restore or a failover; it is applied. If the copy was read from another server "
                 "than the connector's, copy it again from that",
                 cutoff->label);
    cutoff->has_been_outlived = true;
    return SIDE_BEYOND;
}
