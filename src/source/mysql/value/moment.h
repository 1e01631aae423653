/* The server's dates and times, which need not be in any calendar. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_MOMENT_H
#define WALBERG_SOURCE_MYSQL_VALUE_MOMENT_H

#include "row/calendar.h"
#include "source/mysql/binlog/table_map.h"
#include "source/text_value.h"

#define REASON_NO_SUCH_DAY "not a day of the calendar"

typedef struct {
    CalendarDate date; /* any part may be 0 */
    bool is_negative;  /* of a TIME, whose hours go past 24 */
    uint32_t hour;
    uint32_t minute;
    uint32_t second;
    uint32_t microsecond;
} MyMoment;

/* From a cell of the log, whose fraction has `digits`. Fails for bytes that no server writes. */
MUST_CHECK bool my_moment_unpack(BinlogType type, unsigned digits, Slice bytes, MyMoment *out);

/* The same from the number that stands for one in JSON. */
MUST_CHECK bool my_moment_of_packed(int64_t packed, bool is_time, MyMoment *out);

/* Of a TIMESTAMP in the log. It is 0 for the zero date. */
MUST_CHECK bool my_timestamp_unpack(unsigned digits, Slice bytes, int64_t *instant_us);

/* As SELECT prints a value of that kind. */
void my_moment_print(const MyMoment *moment, MysqlKind kind, unsigned digits, Buffer *out);

/* To a column of dates or timestamps. It appends and answers as a TextValueRead does. */
const char *my_moment_append(const MyMoment *moment, Column *out);

/* The same from what SELECT prints. */
TextValueRead my_moment_read;

#endif
