/* A place in a database's log, as Debezium gives it. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_LOG_POINT_H
#define WALBERG_SOURCE_KAFKA_ORDER_LOG_POINT_H

#include "base/buffer.h"

#define CLOCK_SKEW_US_MAX UINT64_C(60000000)

/* The numbers are stored. */
typedef enum {
    POINT_NONE,
    POINT_POSTGRES, /* the LSN of the commit before, or 0; and the change's own */
    POINT_BINLOG,   /* the file's number, and the position in it */
    POINT_ORACLE,   /* the SCN of the commit */
} PointKind;

/* Several changes may share one. Zeroed is none. */
typedef struct {
    PointKind kind;
    uint32_t log;    /* a hash of what names the log */
    uint32_t writer; /* the same for the connector, and the server or redo thread of the change */
    uint64_t major;
    uint64_t minor;
    uint64_t transaction; /* Postgres's id, or the number in a GTID; or 0 */
    uint64_t time_us;     /* by the database's clock, or 0. It is there even with POINT_NONE */
} LogPoint;

typedef enum {
    POINT_EARLIER,
    POINT_SAME,
    POINT_LATER,
    POINT_UNRELATED,
} PointOrder;

/* How `point` stands to `other`, if the log that they name is still the same one. */
static inline PointOrder log_point_order(const LogPoint *point, const LogPoint *other)
{
    if (point->kind == POINT_NONE || point->kind != other->kind || point->log != other->log ||
        (point->major == 0) != (other->major == 0))
        return POINT_UNRELATED;
    if (point->major != other->major)
        return point->major < other->major ? POINT_EARLIER : POINT_LATER;
    if (point->minor != other->minor)
        return point->minor < other->minor ? POINT_EARLIER : POINT_LATER;
    return POINT_SAME;
}

/* Whether its time is later than clocks can be apart. What is sent again keeps its time, so a lower
 * point that outlives a higher one is of a restored database, or of a log that was reset. */
static inline bool log_point_outlives(const LogPoint *point, const LogPoint *other)
{
    return other->time_us > 0 && point->time_us > other->time_us &&
           point->time_us - other->time_us > CLOCK_SKEW_US_MAX;
}

/* Whether it is earlier in the log, and does not outlive the other. */
static inline bool log_point_is_earlier(const LogPoint *point, const LogPoint *other)
{
    return log_point_order(point, other) == POINT_EARLIER && !log_point_outlives(point, other);
}

/* Whether all that the two say agrees that `point` came first. Only that justifies a drop. */
bool log_point_is_behind(const LogPoint *point, const LogPoint *other);

/* Raises `newest` to `point`, unless that is earlier. Its time never falls. */
void log_point_raise(LogPoint *newest, const LogPoint *point);

/* As text, each number has a dot before it. */
void log_point_format(const LogPoint *point, Buffer *out);
MUST_CHECK bool log_point_scan(Slice *text, LogPoint *out);
void log_number_format(uint64_t number, Buffer *out);
MUST_CHECK bool log_number_scan(Slice *text, uint64_t most, uint64_t *out);

#endif
