#include "source/mysql/value/moment.h"

#include <stdlib.h>

#include "row/print.h"
#include "row/time_scan.h"
#include "source/mysql/value/number.h"

enum {
    YEAR_MAX = 9999,
    TIME_HOURS_MAX = 838,
    PACKED_FRACTION_BITS = 24,
};

/* Of the last of so many digits after the point. */
static const uint32_t units_us[FRACTION_DIGITS_MAX + 1] = {1000000, 100000, 10000, 1000,
                                                           100,     10,     1};

static bool is_sound(const MyMoment *moment, bool is_time)
{
    return moment->date.year <= YEAR_MAX && moment->date.month <= 12 && moment->date.day <= 31 &&
           moment->hour <= (is_time ? TIME_HOURS_MAX : 23) && moment->minute <= 59 &&
           moment->second <= 59 && moment->microsecond < SECOND_US &&
           (is_time || !moment->is_negative);
}

/* From the highest bits: 13 times the year plus the month, the day, hour, minute and second. */
static inline bool split_fields(uint64_t fields, bool is_time, MyMoment *out)
{
    uint32_t months = (uint32_t)(fields >> 22);

    out->second = fields & 63;
    out->minute = fields >> 6 & 63;
    out->hour = (uint32_t)(fields >> 12) & (is_time ? UINT32_MAX : 31);
    if (!is_time)
        out->date = (CalendarDate){(int32_t)(months / 13), months % 13, fields >> 17 & 31};
    return is_sound(out, is_time);
}

bool my_moment_of_packed(int64_t packed, bool is_time, MyMoment *out)
{
    uint64_t size = packed < 0 ? 0 - (uint64_t)packed : (uint64_t)packed;

    *out = (MyMoment){.is_negative = packed < 0,
                      .microsecond = size & ((1U << PACKED_FRACTION_BITS) - 1)};
    return split_fields(size >> PACKED_FRACTION_BITS, is_time, out);
}

/* A byte holds two digits. SELECT does not show one that the type lacks. */
static uint32_t fraction_us(uint64_t stored, unsigned digits)
{
    return (uint32_t)(digits % 2 == 1 ? stored / 10 : stored) * units_us[digits];
}

/* The fields, then a byte for each two digits of the fraction, as one number with a bias. */
static inline bool unpack_biased(Slice bytes, unsigned digits, bool is_time, MyMoment *out)
{
    size_t fraction_size = (digits + 1) / 2;

    if (digits > FRACTION_DIGITS_MAX || bytes.size != (is_time ? 3 : 5) + fraction_size)
        return false;
    uint64_t bias = UINT64_C(1) << (8 * bytes.size - 1);
    uint64_t stored = my_big_endian(bytes);
    uint64_t size = stored < bias ? bias - stored : stored - bias;
    uint64_t fields = size >> (8 * fraction_size);

    out->is_negative = stored < bias;
    out->microsecond = fraction_us(size - (fields << (8 * fraction_size)), digits);
    return split_fields(fields, is_time, out);
}

/* The formats from before MySQL 5.6 are decimal numbers, such as 20260131235959. */
static bool split_digits(int64_t number, bool is_time, MyMoment *out)
{
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    uint64_t date = is_time ? 0 : size / 1000000;

    out->is_negative = number < 0;
    out->second = (uint32_t)(size % 100);
    out->minute = (uint32_t)(size / 100 % 100);
    out->hour = (uint32_t)(size / 10000 - date * 100);
    out->date = (CalendarDate){(int32_t)(date / 10000), (uint32_t)(date / 100 % 100),
                               (uint32_t)(date % 100)};
    return is_sound(out, is_time);
}

static bool split_instant(int64_t instant_us, MyMoment *out)
{
    uint32_t seconds = (uint32_t)(instant_us % DAY_US / SECOND_US);

    if (instant_us != 0)
        *out = (MyMoment){.date = calendar_date(instant_us / DAY_US),
                          .hour = seconds / 3600,
                          .minute = seconds / 60 % 60,
                          .second = seconds % 60,
                          .microsecond = (uint32_t)(instant_us % SECOND_US)};
    return true;
}

bool my_timestamp_unpack(unsigned digits, Slice bytes, int64_t *instant_us)
{
    size_t fraction_size = (digits + 1) / 2;

    if (digits > FRACTION_DIGITS_MAX || bytes.size != 4 + fraction_size)
        return false;
    int64_t seconds = (int64_t)my_big_endian(slice_make(bytes.data, 4));
    uint32_t rest_us =
        fraction_us(my_big_endian(slice_make(bytes.data + 4, fraction_size)), digits);

    *instant_us = seconds * SECOND_US + rest_us;
    return rest_us < SECOND_US;
}

static bool split_date(uint32_t fields, MyMoment *out)
{
    out->date = (CalendarDate){(int32_t)(fields >> 9), fields >> 5 & 15, fields & 31};
    return is_sound(out, false);
}

bool my_moment_unpack(BinlogType type, unsigned digits, Slice bytes, MyMoment *out)
{
    int64_t instant_us;

    *out = (MyMoment){0};
    switch (type) {
    case BINLOG_TYPE_DATE:
        return bytes.size == 3 && split_date((uint32_t)my_little_endian(bytes), out);
    case BINLOG_TYPE_DATETIME:
        return unpack_biased(bytes, digits, false, out);
    case BINLOG_TYPE_TIME:
        return unpack_biased(bytes, digits, true, out);
    case BINLOG_TYPE_TIMESTAMP:
        return my_timestamp_unpack(digits, bytes, &instant_us) && split_instant(instant_us, out);
    case BINLOG_TYPE_OLD_DATETIME:
        return bytes.size == 8 && split_digits(my_signed(bytes), false, out);
    case BINLOG_TYPE_OLD_TIME:
        return bytes.size == 3 && split_digits(my_signed(bytes), true, out);
    case BINLOG_TYPE_OLD_TIMESTAMP:
        return bytes.size == 4 && split_instant((int64_t)my_little_endian(bytes) * SECOND_US, out);
    default:
        UNREACHABLE();
    }
}

static void append_part(Buffer *out, char before, uint32_t value, size_t count)
{
    if (before != '\0')
        buffer_append_byte(out, (uint8_t)before);
    digits_write(buffer_extend(out, count), value, count);
}

void my_moment_print(const MyMoment *moment, MysqlKind kind, unsigned digits, Buffer *out)
{
    if (kind != MYSQL_TIME) {
        append_part(out, '\0', (uint32_t)moment->date.year, 4);
        append_part(out, '-', moment->date.month, 2);
        append_part(out, '-', moment->date.day, 2);
    }
    if (kind == MYSQL_DATE)
        return;
    if (kind != MYSQL_TIME || moment->is_negative)
        buffer_append_byte(out, kind == MYSQL_TIME ? '-' : ' ');
    append_part(out, '\0', moment->hour, moment->hour < 100 ? 2 : 3);
    append_part(out, ':', moment->minute, 2);
    append_part(out, ':', moment->second, 2);
    if (digits > 0)
        append_part(out, '.', moment->microsecond / units_us[digits], digits);
}

const char *my_moment_append(const MyMoment *moment, Column *out)
{
    if (UNLIKELY(!calendar_has(moment->date)))
        return value_reject(out, REASON_NO_SUCH_DAY);
    int64_t days = calendar_days(moment->date);
    int64_t time_us = ((moment->hour * 60 + moment->minute) * 60 + moment->second) * SECOND_US +
                      moment->microsecond;

    if (out->type.kind != TYPE_DATE) {
        column_append_int64(out, days * DAY_US + time_us);
        return NULL;
    }
    column_append_int32(out, (int32_t)days);
    return time_us == 0 ? NULL : REASON_TIME_DROPPED;
}

static ALWAYS_INLINE bool parse(Slice text, MyMoment *out)
{
    uint32_t year;

    if (take_digits(&text, 4, &year) < 4 || !take(&text, '-') ||
        !take_pair(&text, 12, &out->date.month) || !take(&text, '-') ||
        !take_pair(&text, 31, &out->date.day))
        return false;
    out->date.year = (int32_t)year;
    if (take(&text, ' ') && (!take_pair(&text, 23, &out->hour) || !take(&text, ':') ||
                             !take_pair(&text, 59, &out->minute) || !take(&text, ':') ||
                             !take_pair(&text, 59, &out->second)))
        return false;
    if (take(&text, '.')) {
        size_t count = take_digits(&text, FRACTION_DIGITS_MAX, &out->microsecond);

        out->microsecond *= units_us[count];
    }
    return text.size == 0;
}

const char *my_moment_read(Slice text, Column *out)
{
    MyMoment moment = {0};

    if (UNLIKELY(!parse(text, &moment)))
        return value_reject(out, REASON_NOT_DATE);
    return my_moment_append(&moment, out);
}
