/* Dates, times and intervals. Times and intervals become text, as Postgres prints it. */
#include <math.h>

#include "base/scan.h"
#include "row/print_time.h"
#include "source/kafka/debezium/values.h"

/* The JDBC driver's infinities. Some versions send the ends of a long instead. */
#define TIMESTAMP_ABOVE_ALL INT64_C(9223372036825200000)
#define TIMESTAMP_BELOW_ALL INT64_C(-9223372036832400000)

enum {
    MICROSECOND_NS = 1000,
    FRACTION_DIGITS = 9,
    POSTGRES_LAST_DAY = 2145042905,
    DAY_BELOW_ALL = -2147472691,
    OLD_DAY_ABOVE_ALL = DAY_BELOW_ALL - 1,
};

/* The same, as time.precision.mode=isostring prints them. */
static const struct {
    const char *text;
    bool is_above;
} spelled_infinities[] = {
    {"+5877611-06-21Z", true},
    {"-5877611-06-21Z", true},
    {"-5877611-06-22Z", false},
    {"+292278994-08-16T23:00:00Z", true},
    {"-292275055-05-16T23:00:00Z", false},
    {"+294247-01-10T04:00:25.2Z", true},
    {"-290308-12-21T19:59:27.6Z", false},
};

static Fit append_infinity(Column *out, bool is_above)
{
    return cast_append_text(out, slice_of_text(is_above ? "infinity" : "-infinity"));
}

static Fit read_spelled_moment(const Datum *datum, Column *out)
{
    if (datum->kind != DATUM_STRING)
        return cast_refuse(out);
    Slice text = datum->text;

    if (UNLIKELY(!ascii_is_digit(scan_peek(&text)))) {
        for (size_t i = 0; i < COUNT_OF(spelled_infinities); i++) {
            if (slice_is(text, spelled_infinities[i].text))
                return append_infinity(out, spelled_infinities[i].is_above);
        }
    }
    return cast_append_text(out, text);
}

Fit debezium_read_date(READ_PARAMETERS)
{
    if (datum->kind != DATUM_INTEGER)
        return read_spelled_moment(datum, out);
    int64_t days = datum->integer;

    if (UNLIKELY(days != (int32_t)days))
        return cast_refuse(out);
    if (UNLIKELY(days > POSTGRES_LAST_DAY || days <= DAY_BELOW_ALL))
        return append_infinity(out, days > 0 || days == OLD_DAY_ABOVE_ALL);
    column_append_int32(out, (int32_t)days);
    return FIT_EXACT;
}

Fit debezium_read_timestamp(READ_PARAMETERS)
{
    int32_t unit_ns = reading_of(field)->unit_ns;

    if (datum->kind != DATUM_INTEGER || unit_ns == 0)
        return read_spelled_moment(datum, out);
    int64_t count = datum->integer;
    int64_t us = count;

    if (LIKELY(count < TIMESTAMP_ABOVE_ALL && count > TIMESTAMP_BELOW_ALL)) {
        if (unit_ns < MICROSECOND_NS) {
            column_append_int64(out, floor_divide(count, MICROSECOND_NS));
            return count % MICROSECOND_NS == 0 ? FIT_EXACT : FIT_NEAREST;
        }
        if (UNLIKELY(__builtin_mul_overflow(count, unit_ns / MICROSECOND_NS, &us))) {
            column_append_int64(out, count > 0 ? TIMESTAMP_INFINITY - 1 : 1 - TIMESTAMP_INFINITY);
            return FIT_NEAREST;
        }
    }
    if (UNLIKELY(us >= TIMESTAMP_ABOVE_ALL || us <= TIMESTAMP_BELOW_ALL))
        return append_infinity(out, us > 0);
    column_append_int64(out, us);
    return FIT_EXACT;
}

/* Nothing, or a point and up to nine digits. */
static bool scan_fraction(Slice *text, int64_t *ns)
{
    *ns = 0;
    if (!scan_byte(text, '.'))
        return true;
    Slice digits = scan_while(text, ascii_is_digit);

    for (size_t i = 0; i < FRACTION_DIGITS; i++)
        *ns = *ns * 10 + (i < digits.size ? digits.data[i] - '0' : 0);
    return digits.size > 0 && digits.size <= FRACTION_DIGITS;
}

/* Hours and minutes, and then maybe seconds. */
static bool scan_clock(Slice *text, int64_t *ns)
{
    uint64_t hours;
    uint64_t minutes;
    uint64_t seconds = 0;

    *ns = 0;
    if (!scan_unsigned(text, 24, &hours) || !scan_byte(text, ':') ||
        !scan_unsigned(text, 59, &minutes) ||
        (scan_byte(text, ':') && !(scan_unsigned(text, 59, &seconds) && scan_fraction(text, ns))))
        return false;
    *ns += (int64_t)((hours * 60 + minutes) * 60 + seconds) * SECOND_NS;
    return true;
}

static bool parse_zoned_time(const Datum *datum, int64_t *ns, int32_t *seconds_east)
{
    if (datum->kind != DATUM_STRING)
        return false;
    Slice text = datum->text;
    int64_t offset_ns = 0;

    if (!scan_clock(&text, ns))
        return false;
    bool is_west = scan_sign(&text);

    if (text.size > 0 && !scan_byte(&text, 'Z') && !scan_clock(&text, &offset_ns))
        return false;
    *seconds_east = (int32_t)((is_west ? -offset_ns : offset_ns) / SECOND_NS);
    return text.size == 0;
}

/* MySQL's may be negative. Text has room for nanoseconds. */
static void print_clock(Buffer *out, int64_t ns)
{
    uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;

    buffer_append(out, "-", ns < 0);
    print_time(out, (int64_t)(size / SECOND_NS) * SECOND_US);
    if (size % SECOND_NS == 0)
        return;
    buffer_append_byte(out, '.');
    digits_write(buffer_extend(out, FRACTION_DIGITS), size % SECOND_NS, FRACTION_DIGITS);
    while (out->data[out->size - 1] == '0')
        out->size--;
}

Fit debezium_read_time(READ_PARAMETERS)
{
    int32_t unit_ns = reading_of(field)->unit_ns;
    int32_t seconds_east = 0;
    int64_t ns;

    if (datum->kind == DATUM_INTEGER && unit_ns > 0
            ? __builtin_mul_overflow(datum->integer, unit_ns, &ns)
            : !parse_zoned_time(datum, &ns, &seconds_east) || seconds_east != 0)
        return cast_refuse(out);
    print_clock(&out->values, ns);
    return cast_end_written(out);
}

Fit debezium_read_zoned_time(READ_PARAMETERS)
{
    int32_t seconds_east;
    int64_t ns;

    if (!parse_zoned_time(datum, &ns, &seconds_east))
        return cast_refuse(out);
    print_clock(&out->values, ns);
    print_offset(&out->values, seconds_east);
    return cast_end_written(out);
}

/* Debezium sends every part, each with its own sign: P0Y0M-1DT0H0M1.5S. */
static bool parse_interval(Slice text, Interval *out, Int128 *ns)
{
    static const char *const units[] = {"Y", "M", "DT", "H", "M", "S"};
    int64_t parts[COUNT_OF(units)];
    int64_t fraction_ns = 0;

    if (!scan_byte(&text, 'P'))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        int64_t sign = scan_sign(&text) ? -1 : 1;
        uint64_t size;

        if (!scan_unsigned(&text, INT64_MAX / 16, &size) ||
            (units[i][0] == 'S' && !scan_fraction(&text, &fraction_ns)) ||
            !scan_word(&text, units[i]))
            return false;
        parts[i] = sign * (int64_t)size;
        fraction_ns *= sign;
    }
    *ns = (((Int128)parts[3] * 60 + parts[4]) * 60 + parts[5]) * SECOND_NS + fraction_ns;
    return text.size == 0 && !__builtin_add_overflow(parts[0] * 12, parts[1], &out->months) &&
           !__builtin_add_overflow(parts[2], 0, &out->days);
}

static bool count_duration(const Datum *datum, int32_t unit_ns, Int128 *ns)
{
    double count;

    if (datum->kind == DATUM_INTEGER) {
        *ns = (Int128)datum->integer * unit_ns;
        return true;
    }
    if (!debezium_real(datum, TYPE_DOUBLE, &count) || !(fabs(count) <= (double)INT64_MAX))
        return false;
    *ns = (Int128)count * unit_ns + llround((count - trunc(count)) * unit_ns);
    return true;
}

Fit debezium_read_interval(READ_PARAMETERS)
{
    int32_t unit_ns = reading_of(field)->unit_ns;
    Interval interval = {0};
    Int128 ns;

    if (unit_ns > 0 ? !count_duration(datum, unit_ns, &ns)
                    : datum->kind != DATUM_STRING || !parse_interval(datum->text, &interval, &ns))
        return cast_refuse(out);
    Int128 us = (ns + (ns < 0 ? -MICROSECOND_NS : MICROSECOND_NS) / 2) / MICROSECOND_NS;
    /* Spelled seconds went through a double, and were cut after the ninth digit. */
    int tolerance_ns = unit_ns == 0;
    Int128 lost_ns = us * MICROSECOND_NS - ns;

    if (__builtin_add_overflow(us, 0, &interval.microseconds))
        return cast_refuse(out);
    print_interval(&out->values, interval, true);
    column_end_value(out);
    return lost_ns >= -tolerance_ns && lost_ns <= tolerance_ns ? FIT_EXACT : FIT_NEAREST;
}
