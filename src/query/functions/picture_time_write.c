#include "base/scan.h"
#include "query/functions/picture.h"
#include "query/functions/times.h"
#include "row/print.h"

typedef struct {
    bool is_interval;
    int64_t days; /* since 1970 */
    int64_t year; /* 0 is 1 BC */
    int64_t month;
    int64_t day;
    int64_t time_us;
    ZoneOffset offset;
} Shown;

static Shown show(const Datum *value, const Zone *zone)
{
    if (value->kind == DATUM_INTERVAL) {
        Interval span = value->interval;

        return (Shown){true, .year = span.months / 12, .month = span.months % 12, .day = span.days,
                       .time_us = span.microseconds};
    }
    LocalTime local = local_time(value->integer, zone);
    CalendarDate date = calendar_date(local.days);

    return (Shown){false,
                   local.days,
                   date.year,
                   date.month,
                   date.day,
                   local.time_us,
                   zone ? *zone_offset_at(zone, floor_divide(value->integer, SECOND_US))
                        : (ZoneOffset){0}};
}

static int64_t day_of_year(const Shown *shown)
{
    if (shown->is_interval)
        return (shown->year * 12 + shown->month) * MONTH_DAYS + shown->day;
    return shown->days - calendar_days((CalendarDate){(int32_t)shown->year, 1, 1}) + 1;
}

static int64_t year_of(const Shown *shown, const TimePart *part)
{
    int64_t year = part->kind == PART_ISO_YEAR ? iso_year_of(shown->days) : shown->year;

    year = year <= 0 && !shown->is_interval ? 1 - year : year;
    return part->width < 4 && part->kind != PART_YEAR_WITH_COMMA
               ? year % (int64_t)small_power_of_ten(part->width)
               : year;
}

static int64_t number_of(const Shown *shown, const TimePart *part)
{
    int64_t hour = shown->time_us / HOUR_US;

    switch (part->kind) {
    case PART_YEAR:
    case PART_ISO_YEAR:
        return year_of(shown, part);
    case PART_CENTURY:
        if (shown->is_interval)
            return shown->year / 100;
        return shown->year > 0 ? (shown->year + 99) / 100 : shown->year / 100 - 1;
    case PART_QUARTER:
        return (shown->month - 1) / 3 + 1;
    case PART_MONTH:
        return shown->month;
    case PART_DAY:
        return shown->day;
    case PART_HOUR12:
        return hour % 12 == 0 ? 12 : hour % 12;
    case PART_HOUR24:
        return hour;
    case PART_MINUTE:
        return shown->time_us / MINUTE_US % 60;
    case PART_SECOND:
        return shown->time_us / SECOND_US % 60;
    case PART_SECOND_OF_DAY:
        return shown->time_us / SECOND_US;
    case PART_FRACTION:
        return shown->time_us % SECOND_US / (int64_t)small_power_of_ten(6 - part->width);
    case PART_DAY_OF_YEAR:
        return day_of_year(shown);
    case PART_WEEK:
        return (day_of_year(shown) - 1) / 7 + 1;
    case PART_WEEK_OF_MONTH:
        return (shown->day - 1) / 7 + 1;
    case PART_JULIAN:
        return shown->days + JULIAN_DAY_OF_1970;
    case PART_ISO_WEEK:
        return (shown->days - iso_year_start(iso_year_of(shown->days))) / 7 + 1;
    case PART_ISO_DAY_OF_YEAR:
        return shown->days - iso_year_start(iso_year_of(shown->days)) + 1;
    case PART_ISO_WEEKDAY:
        return iso_weekday(shown->days);
    case PART_WEEKDAY:
        return iso_weekday(shown->days) % 7 + 1;
    default:
        UNREACHABLE();
    }
}

static void append_number(const Shown *shown, const TimePart *part, Buffer *out)
{
    int64_t value = number_of(shown, part);
    bool sign_takes_a_digit = part->kind == PART_DAY || part->kind == PART_FRACTION ||
                              part->kind == PART_DAY_OF_YEAR || part->kind == PART_WEEK;
    size_t width = part->is_trimmed && part->kind != PART_FRACTION ? 1 : (size_t)part->width;
    uint64_t magnitude = (uint64_t)llabs(value);
    bool is_backwards =
        shown->is_interval &&
        (part->kind == PART_YEAR ? shown->year < 0
                                 : part->kind == PART_HOUR12 && shown->time_us <= -HOUR_US);

    if (part->kind == PART_QUARTER && shown->month == 0)
        return;
    if (value < 0)
        buffer_append_byte(out, '-');
    width += value >= 0 && is_backwards && !part->is_trimmed;
    width = MAX_OF(width - (value < 0 && sign_takes_a_digit), digits_count(magnitude));
    digits_write(buffer_extend(out, width), magnitude, width);
    if (part->ordinal != 0) {
        Buffer digits = {0};

        print_integer(&digits, value);
        picture_append_ordinal(&digits, part->ordinal == 'T');
        buffer_append(out, digits.data + digits.size - 2, 2);
        buffer_free(&digits);
    }
}

/* In the case of the keyword, and cut or filled to its width. */
static void append_word(const char *word, const TimePart *part, Buffer *out)
{
    size_t size = part->width == 0 ? strlen(word) : strnlen(word, (size_t)part->width);

    for (size_t i = 0; i < size; i++) {
        bool is_small = part->text.data[i > 0] >= 'a' || part->text.data[0] >= 'a';
        uint8_t letter = ascii_lower((uint8_t)word[i]);

        buffer_append_byte(out, !is_small && ascii_is_letter(letter) ? letter ^ 0x20 : letter);
    }
    bool is_name = part->kind != PART_ROMAN_MONTH;

    for (; !part->is_trimmed && !(part->is_local && is_name) && size < (size_t)part->width; size++)
        buffer_append_byte(out, ' ');
}

static void append_roman_month(const Shown *shown, const TimePart *part, Buffer *out)
{
    static const char *const numerals[] = {"I",   "II",   "III", "IV", "V",  "VI",
                                           "VII", "VIII", "IX",  "X",  "XI", "XII"};

    if (shown->month != 0)
        append_word(numerals[shown->month > 0 ? shown->month - 1 : 12 + shown->month], part, out);
    else if (shown->year != 0)
        append_word(numerals[shown->year > 0 ? 11 : 0], part, out);
}

static void append_offset(int32_t seconds, const TimePart *part, Buffer *out)
{
    int minutes = abs(seconds) / 60;

    if (part->kind != PART_OFFSET_MINUTES)
        buffer_printf(out, "%c%0*d", seconds < 0 ? '-' : '+',
                      part->is_trimmed && part->kind == PART_OFFSET ? 1 : 2, minutes / 60);
    if (part->kind == PART_OFFSET_MINUTES || (part->kind == PART_OFFSET && seconds % 3600 != 0))
        buffer_printf(out, part->kind == PART_OFFSET ? ":%02d" : "%02d", minutes % 60);
}

static void append_part(const Shown *shown, const TimePart *part, Buffer *out)
{
    static const char *const halves[][2] = {{"AM", "A.M."}, {"PM", "P.M."}};
    static const char *const eras[][2] = {{"AD", "A.D."}, {"BC", "B.C."}};

    switch (part->kind) {
    case PART_LITERAL:
        buffer_append_slice(out, part->text);
        break;
    case PART_FIXED_MODE:
        break;
    case PART_YEAR_WITH_COMMA:
        buffer_printf(out, "%d,%03d", (int)(year_of(shown, part) / 1000),
                      (int)(year_of(shown, part) % 1000));
        if (part->ordinal != 0)
            picture_append_ordinal(out, part->ordinal == 'T');
        break;
    case PART_ROMAN_MONTH:
        append_roman_month(shown, part, out);
        break;
    case PART_HALF:
        append_word(halves[shown->time_us % DAY_US >= DAY_US / 2][part->width > 2], part, out);
        break;
    case PART_ERA:
        append_word(eras[shown->year <= 0][part->width > 2], part, out);
        break;
    case PART_MONTH_NAME:
        append_word(month_names[shown->month - 1], part, out);
        break;
    case PART_DAY_NAME:
        append_word(day_names[iso_weekday(shown->days) % 7], part, out);
        break;
    case PART_ZONE_NAME:
        append_word(shown->offset.abbreviation, part, out);
        break;
    case PART_OFFSET:
    case PART_OFFSET_HOURS:
    case PART_OFFSET_MINUTES:
        append_offset(shown->offset.seconds, part, out);
        break;
    default:
        append_number(shown, part, out);
    }
}

bool time_picture_write(Slice picture, const Datum *value, const Zone *zone, Buffer *out,
                        SqlError *err)
{
    Shown shown = show(value, zone);
    TimePart part;

    for (Picture parts = {.rest = picture}; time_picture_next(&parts, &part);) {
        if (shown.is_interval && part.kind >= PART_JULIAN)
            return sql_fail(err,
                            part.kind >= PART_ISO_WEEKDAY ? SQLSTATE_INVALID_DATETIME
                                                          : SQLSTATE_NOT_SUPPORTED,
                            "invalid format specification for an interval value");
        append_part(&shown, &part, out);
    }
    return true;
}
