#include "source/mysql/binlog/gtid.h"

#define US_PER_SECOND INT64_C(1000000)
#define HAS_ORIGINAL_TIME (UINT64_C(1) << 55)

enum {
    LOGICAL_CLOCK_SIZE = 17,
    TIME_SIZE = 7,
};

/* The fields of a tagged GTID, as far as we read them. */
enum {
    TAGGED_VERSION = 1,
    TAGGED_UUID = 1,
    TAGGED_NUMBER = 2,
    TAGGED_TAG = 3,
    TAGGED_IMMEDIATE_TIME = 6,
    TAGGED_ORIGINAL_TIME = 7,
    TAGGED_FIELD_COUNT = 12, /* that MySQL 8.4 has */
};

/* MariaDB's two bytes of flags. */
enum {
    IS_STANDALONE = 0x01,
    HAS_GROUP_ID = 0x02,
    PREPARES_XA = 0x40,
    COMPLETES_XA = 0x80,

    STARTS_ALTER = 0x02,
    ROLLS_BACK_ALTER = 0x08,
};

/* A later time is the more original. A server that does not know one writes 0. */
static void note_time(BinlogOpening *opening, uint64_t time_us)
{
    if (time_us > 0 && time_us < HAS_ORIGINAL_TIME)
        opening->commit.time_us = (int64_t)time_us;
}

static bool set_gtid(MyPosition *gtid, MyInterval *interval, BinlogOpening *opening)
{
    interval->last = interval->first;
    opening->commit.id = (int64_t)interval->first;
    my_position_clear(gtid, MY_POSITION_GTIDS);
    LIST_PUSH(&gtid->intervals, *interval);
    return interval->first > 0 && interval->first <= MY_GTID_NUMBER_MAX;
}

static bool read_untagged(Reader *body, bool is_anonymous, MyPosition *gtid, BinlogOpening *out)
{
    MyInterval interval = {0};

    (void)reader_u8(body);
    reader_copy(body, interval.uuid, sizeof interval.uuid);
    interval.first = reader_u64_le(body);
    if (body->left >= LOGICAL_CLOCK_SIZE + TIME_SIZE) {
        (void)reader_slice(body, LOGICAL_CLOCK_SIZE);
        uint64_t immediate = binlog_take_number(body, TIME_SIZE);

        note_time(out, immediate & ~HAS_ORIGINAL_TIME);
        if ((immediate & HAS_ORIGINAL_TIME) != 0)
            note_time(out, binlog_take_number(body, TIME_SIZE));
    }
    if (!is_anonymous)
        return set_gtid(gtid, &interval, out);
    my_position_clear(gtid, MY_POSITION_NONE);
    return true;
}

/* The ones at the low end of its first byte count the bytes that follow. */
static uint64_t take_serialized(Reader *reader)
{
    uint8_t first = reader_u8(reader);
    unsigned more = (unsigned)__builtin_ctz(~(unsigned)first);
    uint64_t rest = binlog_take_number(reader, more);

    return more == 8 ? rest : (uint64_t)first >> (more + 1) | rest << (7 - more);
}

/* It is a message of numbered fields, in order. The bytes of the UUID are numbers too. */
static bool read_tagged(Reader *body, MyPosition *gtid, BinlogOpening *out)
{
    MyInterval interval = {0};
    uint64_t version = take_serialized(body);

    (void)take_serialized(body); /* its size */
    if (version != TAGGED_VERSION || take_serialized(body) > TAGGED_FIELD_COUNT)
        return false;
    while (body->left > 0) {
        uint64_t field = take_serialized(body);

        if (field > TAGGED_ORIGINAL_TIME)
            break;
        uint64_t value = take_serialized(body);

        if (field == TAGGED_UUID) {
            interval.uuid[0] = (uint8_t)value;
            for (size_t i = 1; i < MY_UUID_SIZE; i++)
                interval.uuid[i] = (uint8_t)take_serialized(body);
        } else if (field == TAGGED_NUMBER) {
            interval.first = value % 2 == 0 ? value / 2 : 0; /* the lowest bit is its sign */
        } else if (field == TAGGED_TAG) {
            if (!my_interval_set_tag(&interval, reader_slice(body, value)))
                return false;
        } else if (field >= TAGGED_IMMEDIATE_TIME) {
            note_time(out, value);
        }
    }
    return set_gtid(gtid, &interval, out);
}

static void read_domain(Reader *body, uint32_t server, MyPosition *gtid, BinlogOpening *out)
{
    MyDomain domain = {.server = server};

    domain.sequence = reader_u64_le(body);
    domain.domain = reader_u32_le(body);
    uint8_t flags = reader_u8(body);

    if ((flags & HAS_GROUP_ID) != 0)
        (void)reader_u64_le(body);
    if ((flags & (PREPARES_XA | COMPLETES_XA)) != 0) {
        (void)reader_u32_le(body); /* the xid's format, and then the sizes of its two parts */
        size_t size = reader_u8(body);

        size += reader_u8(body);
        (void)reader_slice(body, size);
    }
    out->commit.id = (int64_t)domain.sequence;
    out->is_standalone = (flags & IS_STANDALONE) != 0;
    out->is_prepare = (flags & PREPARES_XA) != 0;
    out->is_void = body->left > 0 && (reader_u8(body) & (STARTS_ALTER | ROLLS_BACK_ALTER)) != 0;
    my_position_clear(gtid, MY_POSITION_DOMAINS);
    LIST_PUSH(&gtid->domains, domain);
}

bool binlog_gtid_read(const BinlogEvent *event, MyPosition *gtid, BinlogOpening *out, Error *err)
{
    Reader body = reader_over(event->body);
    bool ok = true;

    *out = (BinlogOpening){.commit.time_us = event->time * US_PER_SECOND, .is_standalone = true};
    if (event->type == BINLOG_EVENT_DOMAIN_GTID)
        read_domain(&body, event->server, gtid, out);
    else if (event->type == BINLOG_EVENT_TAGGED_GTID)
        ok = read_tagged(&body, gtid, out);
    else
        ok = read_untagged(&body, event->type == BINLOG_EVENT_ANONYMOUS_GTID, gtid, out);
    return (ok && !body.failed) || binlog_malformed(err, "a GTID");
}

bool binlog_gtid_check(const BinlogTransaction *transaction, MyPositionKind counting,
                       const MyPosition *position, Error *err)
{
    if (transaction->mark.kind != counting) {
        error_format(err, ERROR_GAP, "a transaction has no GTID");
        return error_hint(err, "keep gtid_mode as it is" THEN_MEND_GAP);
    }
    if (!my_position_covers(position, &transaction->mark))
        return true;
    if (counting == MY_POSITION_GTIDS)
        return binlog_gap(err, "the GTID %s comes a second time", transaction->mark_text);
    error_format(err, ERROR_GAP, "the GTID %s comes after a later one of its domain",
                 transaction->mark_text);
    return error_hint(err, "run SET GLOBAL gtid_strict_mode = ON, and give each server that is "
                           "written to a gtid_domain_id of its own" THEN_MEND_GAP);
}
