#include "source/kafka/order/mark.h"

#include "base/scan.h"

#define MARK_VERSION 'a'

void mark_clear(Mark *mark)
{
    *mark = (Mark){.point.time_us = mark->point.time_us, .tombstones = mark->tombstones};
}

static bool admit_tombstone(Mark *mark)
{
    bool is_resent = mark->phase == PHASE_BELOW || mark->phase == PHASE_REPEATING;
    bool is_delete = mark->tombstones == TOMBSTONES_DELETE ||
                     (mark->tombstones == TOMBSTONES_REPEAT && mark->phase == PHASE_GAP);

    if (mark->tombstones == TOMBSTONES_AWAITED)
        mark->tombstones = TOMBSTONES_REPEAT;
    if (is_resent || !is_delete)
        return false;
    mark_clear(mark);
    return true;
}

/* A connector that has just started may give a new transaction the commit that it gave the last. So
 * within one `major`, only those that were seen there go by their own positions. */
static bool is_behind_in_wal(const Mark *mark, const LogPoint *point)
{
    LogPoint own = mark->point;

    if (point->transaction > mark->highest && mark->highest > 0 && point->time_us > own.time_us)
        return false;
    if (point->major == own.major && point->transaction >= mark->peers[0] &&
        point->transaction <= mark->peers[1])
        own.transaction = point->transaction;
    return log_point_is_behind(point, &own);
}

/* Compaction keeps the second copy of a change, and not the first. And after a failover the rest
 * of a transaction may lie lower in the new server's file. */
static bool has_seen(const Mark *mark, const LogPoint *point)
{
    bool is_same_gtid = point->kind == POINT_BINLOG && point->transaction > 0 &&
                        point->transaction == mark->point.transaction;

    return (point->kind == POINT_POSTGRES ? is_behind_in_wal(mark, point)
                                          : log_point_is_behind(point, &mark->point)) &&
           (point->major > mark->gap_major ||
            (point->major == mark->gap_major && point->minor > mark->gap_minor)) &&
           (!is_same_gtid || point->minor >= mark->opening);
}

/* In a compressed transaction rows are counted anew with each statement, so a row that is no later
 * shows a repeat only if the connector has restarted just before it. */
static bool begins_repeat(const Mark *mark, const Sighting *sighting, uint64_t fingerprint,
                          uint64_t run)
{
    return run != 0 && mark->run != 0 && run != mark->run &&
           (fingerprint == mark->first ||
            (sighting->point.kind == POINT_BINLOG && sighting->row <= mark->row));
}

/* They are not counted, as a repeat that went unnoticed would make the count too high. All up to
 * the first that looks like `last` has been here for certain. */
static bool admit_at_point(Mark *mark, const Sighting *sighting)
{
    uint64_t fingerprint = sighting_fingerprint(sighting);
    bool is_unique = sighting_is_unique(sighting);
    uint64_t run = sighting_run(sighting);
    bool is_repeat = mark->phase == PHASE_REPEATING ||
                     begins_repeat(mark, sighting, fingerprint, run) ||
                     (fingerprint == mark->first && (mark->phase == PHASE_BELOW || is_unique)) ||
                     (fingerprint == mark->last && (sighting->event->key != NULL || is_unique));

    if (!is_repeat) {
        mark->last = fingerprint;
        mark->row = sighting->row;
    }
    mark->run = run;
    mark->phase = fingerprint == mark->last ? PHASE_STEADY : PHASE_REPEATING;
    return !is_repeat;
}

static void note_transaction(Mark *mark, const LogPoint *point, PointOrder order)
{
    bool is_peer = order != POINT_UNRELATED && point->major == mark->point.major;
    uint64_t transaction = point->transaction;

    mark->highest = order != POINT_UNRELATED ? MAX_OF(mark->highest, transaction) : transaction;
    mark->peers[0] = is_peer ? MIN_OF(mark->peers[0], transaction) : transaction;
    mark->peers[1] = is_peer ? MAX_OF(mark->peers[1], transaction) : transaction;
}

static void move_to(Mark *mark, const Sighting *sighting, PointOrder order)
{
    const LogPoint *point = &sighting->point;
    bool goes_on = order == POINT_LATER || order == POINT_SAME;
    uint64_t time_us =
        order != POINT_UNRELATED ? MAX_OF(point->time_us, mark->point.time_us) : point->time_us;

    note_transaction(mark, point, order);
    /* A mark that falls back is not trusted for what lies below it. */
    if (mark->phase == PHASE_GAP || (order == POINT_EARLIER && mark->gap_major > 0)) {
        mark->gap_major = point->major;
        mark->gap_minor = point->minor;
    }
    if (!goes_on || point->transaction != mark->point.transaction)
        mark->opening = point->kind == POINT_BINLOG ? point->minor : 0;
    mark->point = *point;
    mark->point.time_us = time_us;
    mark->first = sighting_fingerprint(sighting);
    mark->last = mark->first;
    mark->row = sighting->row;
    mark->run = sighting_run(sighting);
    mark->phase = PHASE_STEADY;
}

/* For a change that is not dropped. Positions also fall in the ordinary run of things: when a
 * connector restarts, among redo threads, and within a huge transaction of MySQL's. */
static bool discredits(const Mark *mark, const LogPoint *point, PointOrder order)
{
    const LogPoint *own = &mark->point;

    if (own->kind == POINT_NONE)
        return false;
    if (point->kind != own->kind || point->log != own->log)
        return true;
    if (order != POINT_EARLIER || (point->kind == POINT_ORACLE && point->writer != own->writer))
        return false;
    if (point->writer != own->writer || log_point_outlives(point, own))
        return true;
    return point->kind == POINT_POSTGRES
               ? point->major < own->major && point->transaction > mark->highest
               : point->transaction > own->transaction;
}

static Ruling admit_change(Mark *mark, const Sighting *sighting, bool is_stray)
{
    const LogPoint *point = &sighting->point;
    PointOrder order = log_point_order(point, &mark->point);

    if (sighting->is_incremental)
        return RULING_APPLY;
    if (is_stray && order != POINT_LATER && point->kind != POINT_NONE &&
        mark->point.kind != POINT_NONE &&
        (order == POINT_EARLIER ? !log_point_outlives(point, &mark->point)
                                : point->time_us <= mark->point.time_us))
        return RULING_APPLY;
    if (order != POINT_LATER && mark->phase != PHASE_GAP) {
        if (order == POINT_SAME && point->writer == mark->point.writer)
            return admit_at_point(mark, sighting) ? RULING_APPLY : RULING_DROP;
        if (has_seen(mark, point)) {
            mark->phase = PHASE_BELOW;
            return point->time_us > mark->point.time_us ? RULING_DOUBT : RULING_DROP;
        }
    }
    Ruling ruling = discredits(mark, point, order) ? RULING_APPLY_ANEW : RULING_APPLY;

    if (point->kind == POINT_NONE)
        mark_clear(mark);
    else
        move_to(mark, sighting, order);
    return ruling;
}

Ruling mark_admit(Mark *mark, const Sighting *sighting, bool is_stray)
{
    EventKind kind = sighting->event->kind;

    if (kind == EVENT_TOMBSTONE)
        return admit_tombstone(mark) ? RULING_APPLY : RULING_DROP;
    mark->tombstones = kind == EVENT_DELETE       ? TOMBSTONES_AWAITED
                       : sighting->spells_deletes ? TOMBSTONES_REPEAT
                                                  : TOMBSTONES_DELETE;
    return admit_change(mark, sighting, is_stray);
}

/* Numbers that are mostly equal are stored by their difference, as 0 takes no digit. */
void mark_format(const Mark *mark, Buffer *out)
{
    const uint64_t numbers[] = {mark->phase,
                                mark->tombstones,
                                mark->first,
                                mark->first ^ mark->last,
                                mark->opening,
                                mark->gap_major,
                                mark->gap_minor,
                                mark->highest ^ mark->point.transaction,
                                mark->peers[0] ^ mark->point.transaction,
                                mark->peers[0] ^ mark->peers[1],
                                mark->row,
                                mark->run};

    buffer_append_byte(out, MARK_VERSION);
    log_point_format(&mark->point, out);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        log_number_format(numbers[i], out);
}

bool mark_scan(Slice *text, Mark *out)
{
    uint64_t *const numbers[] = {&out->first,     &out->last,    &out->opening,  &out->gap_major,
                                 &out->gap_minor, &out->highest, &out->peers[0], &out->peers[1],
                                 &out->row,       &out->run};
    uint64_t phase;
    uint64_t tombstones;

    if (!scan_byte(text, MARK_VERSION) || !log_point_scan(text, &out->point) ||
        !log_number_scan(text, PHASE_GAP, &phase) ||
        !log_number_scan(text, TOMBSTONES_AWAITED, &tombstones))
        return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!log_number_scan(text, UINT64_MAX, numbers[i]))
            return false;
    out->last ^= out->first;
    out->highest ^= out->point.transaction;
    out->peers[0] ^= out->point.transaction;
    out->peers[1] ^= out->peers[0];
    out->phase = (MarkPhase)phase;
    out->tombstones = (TombstoneRole)tombstones;
    return true;
}

void marks_raise(LogPoint *newest, const TopicPlace *place)
{
    for (size_t i = 0; i < place->partitions.count; i++) {
        const char *stored = place->partitions.items[i].mark;
        Slice text = slice_of_text(stored != NULL ? stored : "");
        Mark mark;

        if (mark_scan(&text, &mark))
            log_point_raise(newest, &mark.point);
    }
}
