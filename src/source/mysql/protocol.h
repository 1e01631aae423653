/* What the answers to statements and the binlog have in common, and the commands for both. */
#ifndef WALBERG_SOURCE_MYSQL_PROTOCOL_H
#define WALBERG_SOURCE_MYSQL_PROTOCOL_H

#include "base/reader.h"

enum {
    MY_COMMAND_QUERY = 3,
    MY_COMMAND_DUMP = 18,
    MY_COMMAND_DUMP_GTID = 30,

    MY_ER_UNREADABLE_LOG = 1236,

    MY_PACKED_NULL = 0xFB,
    MY_PACKED_IN_2 = 0xFC,
    MY_PACKED_IN_3 = 0xFD,
    MY_PACKED_IN_8 = 0xFE,
};

/* The rest of an integer of 1, 3, 4 or 9 bytes that begins with `first`. */
static inline uint64_t my_finish_packed(Reader *reader, uint8_t first)
{
    uint64_t value = 0;

    if (LIKELY(first < MY_PACKED_NULL))
        return first;
    if (first == MY_PACKED_IN_2)
        reader_copy(reader, &value, 2);
    else if (first == MY_PACKED_IN_3)
        reader_copy(reader, &value, 3);
    else if (first == MY_PACKED_IN_8)
        value = reader_u64_le(reader);
    else
        reader_fail(reader);
    return value;
}

static inline uint64_t my_take_packed(Reader *reader)
{
    return my_finish_packed(reader, reader_u8(reader));
}

#endif
