#include "base/scan.h"
#include "row/calendar.h"
#include "row/zone/zone_parts.h"

enum {
    HOUR_SECONDS = 3600,
    USUAL_CHANGE_SECONDS = 2 * HOUR_SECONDS,
    WEEKDAY_OF_1970 = 4,
};

static bool is_in_bare_name(int byte)
{
    return !ascii_is_digit(byte) && !ascii_is_among(byte, ",+-");
}

static bool is_in_quoted_name(int byte)
{
    return byte != '>';
}

static bool take_name(Slice *text, ZoneOffset *out)
{
    bool is_quoted = scan_byte(text, '<');
    Slice name = scan_while(text, is_quoted ? is_in_quoted_name : is_in_bare_name);

    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] < ' ' || name.data[i] > '~')
            return false;
        if (i < ZONE_ABBREVIATION_SIZE - 1)
            out->abbreviation[i] =
                (char)(name.data[i] & (ascii_is_letter(name.data[i]) ? 0x5F : 0x7F));
    }
    return !is_quoted || scan_byte(text, '>');
}

static bool take_seconds(Slice *text, int32_t *out)
{
    bool is_negative = scan_sign(text);
    uint64_t hours;
    uint64_t minutes = 0;
    uint64_t seconds = 0;

    if (!scan_unsigned(text, ZONE_OFFSET_MAX / HOUR_SECONDS - 1, &hours) ||
        (scan_byte(text, ':') && !scan_unsigned(text, 59, &minutes)) ||
        (scan_byte(text, ':') && !scan_unsigned(text, 60, &seconds)))
        return false;
    *out = (int32_t)((hours * 60 + minutes) * 60 + seconds) * (is_negative ? -1 : 1);
    return true;
}

/* POSIX counts westwards. */
static bool take_offset(Slice *text, ZoneOffset *out)
{
    if (!take_seconds(text, &out->seconds))
        return false;
    out->seconds = -out->seconds;
    return true;
}

static bool take_change(Slice *text, ZoneChange *out)
{
    uint64_t month = 1;
    uint64_t week = 1;
    uint64_t day = 0;
    bool ok = scan_byte(text, ',');

    if (scan_word(text, "M")) {
        out->kind = 'M';
        ok = ok && scan_unsigned(text, 12, &month) && scan_byte(text, '.') &&
             scan_unsigned(text, 5, &week) && scan_byte(text, '.') && scan_unsigned(text, 6, &day);
    } else {
        out->kind = scan_word(text, "J") ? 'J' : 'n';
        ok = ok && scan_unsigned(text, 365, &day) && (day > 0 || out->kind == 'n');
    }
    out->month = (uint8_t)month;
    out->week = (uint8_t)week;
    out->day = (uint16_t)day;
    out->seconds = USUAL_CHANGE_SECONDS;
    return ok && month > 0 && week > 0 &&
           (!scan_byte(text, '/') || take_seconds(text, &out->seconds));
}

bool zone_rule_parse(Slice text, ZoneRule *out)
{
    *out = (ZoneRule){0};
    if (!take_name(&text, &out->standard) || !take_offset(&text, &out->standard))
        return false;
    if (text.size == 0)
        return true;
    out->has_summer = true;
    out->summer.seconds = out->standard.seconds + HOUR_SECONDS;
    if (!take_name(&text, &out->summer) || out->summer.abbreviation[0] == '\0' ||
        (text.size > 0 && text.data[0] != ',' && !take_offset(&text, &out->summer)))
        return false;
    if (text.size == 0) /* Postgres then takes the rule of the USA */
        text = slice_of_text(",M3.2.0,M11.1.0");
    return take_change(&text, &out->start) && take_change(&text, &out->end) && text.size == 0;
}

static int64_t day_of_change(const ZoneChange *change, int32_t year)
{
    CalendarDate date = {year, change->month, 1};
    int64_t first = calendar_days(date);

    if (change->kind == 'n')
        return first + change->day;
    if (change->kind == 'J') /* which never counts the leap day */
        return first + change->day - 1 + (change->day >= 60 && calendar_is_leap(year));
    date.day += (uint32_t)floor_modulo(change->day - first - WEEKDAY_OF_1970, 7);
    date.day += 7U * (change->week - 1U);
    return first + date.day - 1 - (calendar_has(date) ? 0 : 7);
}

const ZoneOffset *zone_rule_offset_at(const ZoneRule *rule, int64_t instant)
{
    if (!rule->has_summer)
        return &rule->standard;
    int32_t year = calendar_date(floor_divide(instant + rule->standard.seconds, DAY_SECONDS)).year;
    int64_t start = day_of_change(&rule->start, year) * DAY_SECONDS + rule->start.seconds -
                    rule->standard.seconds;
    int64_t end =
        day_of_change(&rule->end, year) * DAY_SECONDS + rule->end.seconds - rule->summer.seconds;
    bool is_summer =
        start < end ? instant >= start && instant < end : instant >= start || instant < end;

    return is_summer ? &rule->summer : &rule->standard;
}
