#include "source/mysql_value.h"

#include "base/scan.h"
#include "row/calendar.h"
#include "source/mysql_type.h"

enum {
    OFFSET_HOURS_MAX = 14
};

Fit mysql_append_enum(Column *out, TextList labels, uint64_t number)
{
    if (number > labels.count)
        return cast_refuse(out);
    column_append_bytes(out, slice_of_text(number > 0 ? labels.items[number - 1] : ""));
    return FIT_EXACT;
}

Fit mysql_append_set(Column *out, TextList labels, uint64_t members)
{
    if (labels.count < MYSQL_SET_LABELS_MAX && members >> labels.count != 0)
        return cast_refuse(out);
    for (; members != 0; members &= members - 1) {
        buffer_append_text(&out->values, labels.items[__builtin_ctzll(members)]);
        if ((members & (members - 1)) != 0)
            buffer_append_byte(&out->values, ',');
    }
    column_end_value(out);
    return FIT_EXACT;
}

Fit mysql_append_bits(Column *out, int32_t length, uint64_t bits)
{
    int32_t used = MYSQL_BITS_MAX - __builtin_clzll(bits | 1);

    for (int32_t at = MAX_OF(used, MIN_OF(length, MYSQL_BITS_MAX)); at-- > 0;)
        buffer_append_byte(&out->values, bits >> at & 1 ? '1' : '0');
    column_end_value(out);
    return length < 1 || used <= length ? FIT_EXACT : FIT_NEAREST;
}

static bool is_shown_once(const Zone *zone, int64_t local)
{
    int32_t before = zone_offset_at(zone, local - DAY_SECONDS)->seconds;
    int32_t after = zone_offset_at(zone, local + DAY_SECONDS)->seconds;

    return before == after || (zone_offset_at(zone, local - before)->seconds == before) !=
                                  (zone_offset_at(zone, local - after)->seconds == after);
}

Fit mysql_append_timestamp(Column *out, Slice text, const Zone *zone)
{
    Slice rest = text;
    uint64_t year;

    /* A year of four digits keeps the sums below in range. */
    if (!scan_unsigned(&rest, 9999, &year))
        return cast_refuse(out);
    Fit fit = cast_append_text(out, text);

    if (fit == FIT_NONE || zone_is_utc(zone))
        return fit;
    int64_t local_us = column_int64(out, out->count - 1);
    int64_t local = floor_divide(local_us, SECOND_US);

    column_truncate(out, out->count - 1);
    column_append_int64(out, local_us - zone_offset_of_local(zone, local) * SECOND_US);
    return is_shown_once(zone, local) ? fit : FIT_NEAREST;
}

bool mysql_zone_find(const char *name, Zone *out)
{
    Slice text = slice_of_text(name);
    uint64_t hours;
    uint64_t minutes;

    /* A rule of POSIX, such as UTC+8, counts the other way from what its writer may have meant. */
    if (!ascii_is_among(scan_peek(&text), "+-"))
        return zone_find(text, out) && zone_name(out) != NULL;
    bool is_west = scan_sign(&text);

    if (!scan_unsigned(&text, OFFSET_HOURS_MAX, &hours) || !scan_byte(&text, ':') ||
        !scan_unsigned(&text, 59, &minutes) || text.size > 0)
        return false;
    *out = (Zone){.rule.standard.seconds = (int32_t)(hours * 60 + minutes) * (is_west ? -60 : 60)};
    return true;
}
