#include "query/values/time_fields.h"

#include "query/values/input_parts.h"
#include "query/values/time_numbers.h"
#include "row/calendar.h"

enum {
    OFFSET_HOURS_MAX = 15
};

typedef struct {
    const Conventions *style;
    bool is_time;
    TimeNumbers numbers;
    bool is_bc;
    bool is_pm;
    bool expects_time;   /* after a T */
    bool expects_julian; /* after a J */
    TimeFields *out;     /* its date is set only by a word that gives a whole one */
} Reading;

static bool has(const Reading *reading, unsigned fields)
{
    return (reading->numbers.found & fields) == fields;
}

static TimeFault claim(Reading *reading, unsigned fields)
{
    return time_numbers_claim(&reading->numbers, fields);
}

static TimeFault set_offset(Reading *reading, int32_t seconds_east)
{
    reading->out->zone = (Zone){.rule.standard.seconds = seconds_east};
    return claim(reading, HAS_ZONE);
}

/* H, HHMM, H:M or H:M:S. */
static TimeFault add_offset(Reading *reading, char sign, Slice text)
{
    bool is_packed = text.size > 2 && memchr(text.data, ':', text.size) == NULL;
    uint64_t hours;
    uint64_t minutes = 0;
    uint64_t seconds = 0;

    if (!scan_unsigned(&text, INT32_MAX, &hours) ||
        (scan_byte(&text, ':') && !scan_unsigned(&text, 59, &minutes)) ||
        (scan_byte(&text, ':') && !scan_unsigned(&text, 59, &seconds)))
        return FAULT_OFFSET;
    if (is_packed && text.size == 0) {
        minutes = hours % 100;
        hours /= 100;
    }
    if (hours > OFFSET_HOURS_MAX || minutes > 59)
        return FAULT_OFFSET;
    if (text.size > 0)
        return FAULT_SYNTAX;
    return set_offset(reading,
                      (int32_t)((hours * 60 + minutes) * 60 + seconds) * (sign == '-' ? -1 : 1));
}

static TimeFault add_zone(Reading *reading, Slice name, TimeFault if_unknown)
{
    reading->out->zone_word = name;
    return zone_find_in_value(name, &reading->out->zone) ? claim(reading, HAS_ZONE) : if_unknown;
}

static TimeFault set_days(Reading *reading, int64_t days)
{
    reading->out->has_date = true;
    reading->out->days = days;
    return claim(reading, HAS_DATE);
}

/* That many days from today. */
static TimeFault set_relative_days(Reading *reading, int64_t days)
{
    int64_t now = floor_divide(reading->style->now_us, SECOND_US);

    now += zone_offset_at(&reading->style->zone, now)->seconds;
    return set_days(reading, floor_divide(now, DAY_SECONDS) + days);
}

static TimeFault set_instant(Reading *reading, int64_t instant_us, const Zone *zone)
{
    int32_t offset = zone_offset_at(zone, floor_divide(instant_us, SECOND_US))->seconds;
    int64_t local_us = instant_us + offset * SECOND_US;

    reading->numbers.clock = (Clock){.rest_us = floor_modulo(local_us, DAY_US)};
    if (claim(reading, HAS_TIME) != FAULT_NONE || set_offset(reading, offset) != FAULT_NONE)
        return FAULT_SYNTAX;
    return set_days(reading, floor_divide(local_us, DAY_US));
}

/* The words that only a date may have. */
static TimeFault add_date_name(Reading *reading, Slice name)
{
    static const char *const near_days[] = {"yesterday", "today", "tomorrow"};
    unsigned month = time_word_month(name);

    if (month != 0)
        return time_numbers_add_month(&reading->numbers, month);
    if (time_word_is_weekday(name))
        return claim(reading, HAS_WEEKDAY);
    for (int64_t i = 0; i < (int64_t)COUNT_OF(near_days); i++)
        if (ascii_spells(name, near_days[i]))
            return set_relative_days(reading, i - 1);
    if (ascii_spells(name, "epoch"))
        return set_instant(reading, 0, &conventions_of_lake.zone);
    reading->expects_julian = time_word_is(name, "j jd julian");
    return reading->expects_julian ? FAULT_NONE : add_zone(reading, name, FAULT_SYNTAX);
}

static TimeFault add_name(Reading *reading, Slice name)
{
    if (ascii_spells(name, "t")) {
        reading->expects_time = true;
        return reading->is_time || has(reading, HAS_DATE) ? FAULT_NONE : FAULT_SYNTAX;
    }
    if (time_word_is(name, "am pm")) {
        reading->is_pm = ascii_spells(name, "pm");
        return claim(reading, HAS_HALF);
    }
    if (time_word_is(name, "ad bc")) {
        reading->is_bc = ascii_spells(name, "bc");
        return claim(reading, HAS_ERA);
    }
    if (ascii_spells(name, "now"))
        return set_instant(reading, reading->style->now_us, &reading->style->zone);
    if (ascii_spells(name, "allballs"))
        return claim(reading, HAS_TIME) == FAULT_NONE ? set_offset(reading, 0) : FAULT_SYNTAX;
    if (time_word_is(name, "at on"))
        return FAULT_NONE;
    return reading->is_time ? add_zone(reading, name, FAULT_SYNTAX) : add_date_name(reading, name);
}

static bool is_before_offset(int byte)
{
    return byte != '-';
}

/* A date, a zone's name, or a packed time with a western offset. */
static TimeFault add_joined(Reading *reading, Slice text, bool may_be_date)
{
    if (may_be_date && !has(reading, HAS_MONTH | HAS_DAY))
        return time_numbers_add_date(&reading->numbers, text);
    if (!ascii_is_digit(text.data[0]))
        return add_zone(reading, text, FAULT_ZONE);
    TimeFault fault =
        time_numbers_add_packed_time(&reading->numbers, scan_while(&text, is_before_offset));

    if (fault != FAULT_NONE || !scan_byte(&text, '-'))
        return FAULT_SYNTAX;
    return add_offset(reading, '-', text);
}

static TimeFault add_julian_day(Reading *reading, Slice text)
{
    uint64_t day;

    reading->expects_julian = false;
    if (!scan_unsigned(&text, INT32_MAX, &day) || text.size > 0)
        return FAULT_SYNTAX;
    return set_days(reading, DATE_MIN_DAYS + (int64_t)day);
}

static TimeFault add_word(Reading *reading, const TimeWords *words, size_t at)
{
    const TimeWord *word = &words->items[at];
    bool is_time = reading->is_time || reading->expects_time;
    TimeFault fault;

    if (reading->expects_julian)
        return word->kind == WORD_NUMBER ? add_julian_day(reading, word->text) : FAULT_SYNTAX;
    if (reading->expects_time && (word->kind == WORD_NAME || word->kind == WORD_SIGNED))
        return FAULT_SYNTAX;
    reading->expects_time = false;
    switch (word->kind) {
    case WORD_NUMBER:
        return is_time ? time_numbers_add_packed_time(&reading->numbers, word->text)
                       : time_numbers_add(&reading->numbers, word->text);
    case WORD_CLOCK:
        fault = time_word_clock(word->text, &reading->numbers.clock);
        return fault != FAULT_NONE ? fault : claim(reading, HAS_TIME);
    case WORD_JOINED:
        return add_joined(reading, word->text,
                          !is_time ||
                              (at == 0 && words->count > 1 && words->items[1].kind == WORD_CLOCK));
    case WORD_NAME:
        return word->sign == 0 ? add_name(reading, word->text) : FAULT_SYNTAX;
    case WORD_SIGNED:
        return add_offset(reading, word->sign, word->text);
    }
    UNREACHABLE();
}

static TimeFault finish(Reading *reading)
{
    TimeFields *out = reading->out;
    Clock clock = reading->numbers.clock;

    if (clock.hours > (has(reading, HAS_HALF) ? 12 : 24))
        return FAULT_FIELD;
    if (has(reading, HAS_HALF))
        clock.hours = clock.hours % 12 + (reading->is_pm ? 12 : 0);
    out->time_us = (int64_t)clock.hours * HOUR_US + clock.rest_us;
    out->has_zone = has(reading, HAS_ZONE);
    if (out->time_us > DAY_US)
        return FAULT_FIELD;
    if (reading->expects_time || reading->expects_julian ||
        !has(reading, reading->is_time ? HAS_TIME : HAS_DATE))
        return FAULT_SYNTAX;
    if (out->has_date || !has(reading, HAS_DATE))
        return FAULT_NONE;
    out->has_date = true;
    return time_numbers_days(&reading->numbers, reading->is_bc, &out->days);
}

TimeFault time_fields_read(Slice text, bool is_time, const Conventions *style, TimeFields *out)
{
    Reading reading = {.style = style, .is_time = is_time, .out = out};
    TimeWords words;

    *out = (TimeFields){0};
    if (!time_words_split(text, &words))
        return FAULT_SYNTAX;
    if (!is_time && words.count == 1 && words.items[0].sign != '+' &&
        ascii_spells(words.items[0].text, "infinity")) {
        out->infinity = words.items[0].sign == '-' ? -1 : 1;
        return FAULT_NONE;
    }
    for (size_t i = 0; i < words.count; i++) {
        TimeFault fault = add_word(&reading, &words, i);

        if (fault != FAULT_NONE)
            return fault;
    }
    return finish(&reading);
}
