#include "source/kafka/order/log_point.h"

#include <inttypes.h>

#include "base/scan.h"

/* A position has 32 bits, and begins again at 0 within a transaction that is large enough. */
#define BINLOG_POSITION_SAFE_MAX (UINT64_C(1) << 31)

/* A connector that has just started may not know the commit before, or may name an older one. */
static bool is_behind_in_wal(const LogPoint *point, const LogPoint *other)
{
    bool is_same_transaction = point->transaction == other->transaction;

    if (point->major == other->major)
        return is_same_transaction && point->minor < other->minor;
    if (point->major == 0)
        return point->time_us < other->time_us && point->minor < other->major &&
               point->transaction < other->transaction;
    return point->major < other->major &&
           (!is_same_transaction || point->transaction == 0 || point->minor < other->minor);
}

/* After a failover only GTIDs compare. But a replica may log them out of order, so a lower one
 * proves nothing while the log seems to go on. */
static bool is_behind_in_binlog(const LogPoint *point, const LogPoint *other)
{
    PointOrder order = log_point_order(point, other);
    bool is_same_file = point->major == other->major;

    if (point->transaction < other->transaction)
        return order == POINT_EARLIER || (order == POINT_UNRELATED && point->transaction > 0);
    if (point->transaction > other->transaction || order != POINT_EARLIER)
        return false;
    return is_same_file ? other->minor < BINLOG_POSITION_SAFE_MAX : point->transaction == 0;
}

bool log_point_is_behind(const LogPoint *point, const LogPoint *other)
{
    if (point->kind != other->kind || point->writer != other->writer ||
        log_point_outlives(point, other))
        return false;
    switch (point->kind) {
    case POINT_NONE:
        return false;
    case POINT_POSTGRES:
        return point->log == other->log && is_behind_in_wal(point, other);
    case POINT_BINLOG:
        return is_behind_in_binlog(point, other);
    case POINT_ORACLE:
        return log_point_order(point, other) == POINT_EARLIER;
    }
    UNREACHABLE();
}

void log_point_raise(LogPoint *newest, const LogPoint *point)
{
    PointOrder order = log_point_order(point, newest);
    uint64_t time_us = MAX_OF(point->time_us, newest->time_us);
    bool is_earlier = log_point_is_earlier(point, newest) ||
                      (order == POINT_UNRELATED && newest->kind != POINT_NONE &&
                       point->time_us < newest->time_us);

    if (point->kind != POINT_NONE && !is_earlier)
        *newest = *point;
    newest->time_us = time_us;
}

void log_number_format(uint64_t number, Buffer *out)
{
    buffer_append_byte(out, '.');
    if (number > 0)
        buffer_printf(out, "%" PRIu64, number);
}

bool log_number_scan(Slice *text, uint64_t most, uint64_t *out)
{
    *out = 0;
    return scan_byte(text, '.') &&
           (!ascii_is_digit(scan_peek(text)) || scan_unsigned(text, most, out));
}

void log_point_format(const LogPoint *point, Buffer *out)
{
    const uint64_t numbers[] = {point->kind,  point->log,         point->writer, point->major,
                                point->minor, point->transaction, point->time_us};

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        log_number_format(numbers[i], out);
}

bool log_point_scan(Slice *text, LogPoint *out)
{
    uint64_t kind;
    uint64_t log;
    uint64_t writer;

    if (!log_number_scan(text, POINT_ORACLE, &kind) || !log_number_scan(text, UINT32_MAX, &log) ||
        !log_number_scan(text, UINT32_MAX, &writer))
        return false;
    *out = (LogPoint){.kind = (PointKind)kind, .log = (uint32_t)log, .writer = (uint32_t)writer};
    return log_number_scan(text, UINT64_MAX, &out->major) &&
           log_number_scan(text, UINT64_MAX, &out->minor) &&
           log_number_scan(text, UINT64_MAX, &out->transaction) &&
           log_number_scan(text, UINT64_MAX, &out->time_us);
}
