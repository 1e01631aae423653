/* Postgres is lenient here: any separator matches any other or none, spaces are skipped, and either
 * the text or the picture may end early. */
#include "base/scan.h"
#include "query/functions/characters.h"
#include "query/functions/picture.h"
#include "query/functions/times.h"

typedef struct {
    Slice rest;
    Picture picture;
    bool is_fixed;
    int64_t spare; /* characters that were skipped with no part for them */
    int64_t found[PART_COUNT];
    bool has_half_days;
    bool has_iso_parts;
    bool has_calendar_parts;
    int offset_sign;
    SqlError *err;
} TimeReader;

static bool fail_value(const TimeReader *reader, const TimePart *part)
{
    return sql_fail(reader->err, SQLSTATE_INVALID_DATETIME, "invalid value for \"%.*s\"",
                    (int)part->text.size, part->text.data);
}

static bool is_separator(int byte)
{
    return byte > ' ' && byte < 0x7F && !ascii_is_letter(byte) && !ascii_is_digit(byte);
}

static void skip_character(TimeReader *reader)
{
    scan_bytes(&reader->rest, characters_skip(reader->rest, 0, 1));
}

static void skip_spaces(TimeReader *reader)
{
    if (!reader->is_fixed)
        reader->spare += (int64_t)scan_while(&reader->rest, ascii_is_space).size;
}

static void read_literal(TimeReader *reader, const TimePart *part)
{
    int wanted = part->text.data[0];
    int next = scan_peek(&reader->rest);
    bool separates = !part->is_quoted && (is_separator(wanted) || ascii_is_space(wanted));

    if (!reader->is_fixed &&
        (separates ? !is_separator(next) && !ascii_is_space(next) : reader->spare > 0))
        reader->spare--;
    else
        skip_character(reader);
}

/* Then a number has just the width of its keyword. */
static bool digits_follow(const TimeReader *reader, const TimePart *part)
{
    Picture ahead = reader->picture;
    TimePart next;

    if (part->is_trimmed || part->ordinal != 0 || !time_picture_next(&ahead, &next))
        return false;
    if (next.kind == PART_LITERAL)
        return ascii_is_digit(next.text.data[0]);
    return next.kind == PART_OFFSET_MINUTES ||
           (next.kind < PART_ERA && next.kind != PART_FIXED_MODE && next.kind != PART_HALF &&
            next.kind != PART_ROMAN_MONTH);
}

static bool read_number(TimeReader *reader, const TimePart *part, int64_t *value, size_t *size)
{
    Slice start = reader->rest;
    bool is_limited = digits_follow(reader, part);
    size_t width = part->kind == PART_SECOND_OF_DAY ? part->text.size : (size_t)part->width;
    uint64_t magnitude;

    scan_spaces(&reader->rest);
    if (is_limited && reader->rest.size < width)
        return fail_value(reader, part);
    Slice field = slice_make(reader->rest.data, is_limited ? width : reader->rest.size);
    Slice left = field;
    bool is_negative = scan_sign(&left);

    if (!ascii_is_digit(scan_peek(&left)))
        return fail_value(reader, part);
    if (!scan_unsigned(&left, INT32_MAX, &magnitude))
        return fail_time_range("date/time field value", reader->err);
    if (is_limited && left.size > 0)
        return fail_value(reader, part);
    scan_bytes(&reader->rest, field.size - left.size);
    *value = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *size = scan_since(start, &reader->rest).size;
    for (int i = 0; part->ordinal != 0 && i < 2; i++)
        skip_character(reader);
    return true;
}

/* Gives its place among the words, from 1. */
static bool read_word(TimeReader *reader, const TimePart *part, const char *const *words,
                      size_t count, int64_t *value)
{
    for (size_t i = 0; i < count; i++) {
        char word[sizeof "September"] = {0};

        memcpy(word, words[i], strnlen(words[i], (size_t)part->width));
        *value = (int64_t)i + 1;
        if (scan_word(&reader->rest, word))
            return true;
    }
    return fail_value(reader, part);
}

static void read_offset_sign(TimeReader *reader)
{
    int next = scan_peek(&reader->rest);

    if (ascii_is_among(next, "+- "))
        reader->offset_sign = scan_next(&reader->rest) == '-' ? -1 : 1;
    else /* a minus may have been taken for a separator */
        reader->offset_sign = reader->spare > 0 && reader->rest.data[-1] == '-' ? -1 : 1;
}

/* A short year is the one nearest to 2020. */
static int64_t whole_year(int64_t year)
{
    if (year >= 1000)
        return year;
    return year + (year >= 520 ? 1000 : year >= 70 && year < 100 ? 1900 : 2000);
}

static bool read_value(TimeReader *reader, TimePart *part, int64_t *value)
{
    static const char *const halves[][2] = {{"AM", "PM"}, {"A.M.", "P.M."}};
    static const char *const eras[][2] = {{"AD", "BC"}, {"A.D.", "B.C."}};
    size_t size = 0;

    switch (part->kind) {
    case PART_HALF:
        return read_word(reader, part, halves[part->width > 2], 2, value);
    case PART_ERA:
        return read_word(reader, part, eras[part->width > 2], 2, value);
    case PART_MONTH_NAME:
        part->kind = PART_MONTH;
        return read_word(reader, part, month_names, COUNT_OF(month_names), value);
    case PART_DAY_NAME:
        part->kind = PART_WEEKDAY;
        return read_word(reader, part, day_names, COUNT_OF(day_names), value);
    case PART_YEAR_WITH_COMMA:
    case PART_CENTURY:
    case PART_ROMAN_MONTH:
    case PART_WEEK_OF_MONTH:
    case PART_ZONE_NAME:
    case PART_OFFSET:
        return sql_fail(reader->err, SQLSTATE_NOT_SUPPORTED,
                        "formatting field \"%.*s\" is only supported in to_char",
                        (int)part->text.size, part->text.data);
    case PART_OFFSET_HOURS:
        read_offset_sign(reader);
        break;
    default:
        break;
    }
    if (!read_number(reader, part, value, &size))
        return false;
    if ((part->kind == PART_YEAR || part->kind == PART_ISO_YEAR) && part->width < 4 && size < 4)
        *value = whole_year(*value);
    if (part->kind == PART_FRACTION) {
        bool is_milli = (part->text.data[0] | 0x20) == 'm';

        *value *= (int64_t)small_power_of_ten(6 - (int)MIN_OF(size, is_milli ? 3 : 6));
    }
    return true;
}

static bool read_part(TimeReader *reader, TimePart part)
{
    int64_t value;

    if (!read_value(reader, &part, &value))
        return false;
    reader->has_half_days |= part.kind == PART_HALF || part.kind == PART_HOUR12;
    reader->has_iso_parts |= part.kind >= PART_ISO_YEAR && part.kind <= PART_ISO_WEEKDAY;
    reader->has_calendar_parts |= part.kind == PART_YEAR || part.kind == PART_MONTH ||
                                  part.kind == PART_DAY || part.kind == PART_DAY_OF_YEAR ||
                                  part.kind == PART_WEEK;
    if (reader->has_iso_parts && reader->has_calendar_parts)
        return sql_fail(reader->err, SQLSTATE_INVALID_DATETIME,
                        "invalid combination of date conventions");
    if (part.kind == PART_OFFSET_MINUTES && reader->offset_sign == 0)
        reader->offset_sign = 1;
    int64_t *found = &reader->found[part.kind == PART_HOUR12 ? PART_HOUR24 : part.kind];

    if (*found != 0 && *found != value)
        return fail_value(reader, &part);
    *found = value;
    return true;
}

static bool find_days(const TimeReader *reader, int64_t *days)
{
    const int64_t *found = reader->found;
    int64_t year = (found[PART_YEAR] + found[PART_ISO_YEAR]) * (found[PART_ERA] == 2 ? -1 : 1);
    int64_t ordinal = found[PART_WEEK] != 0 ? found[PART_WEEK] * 7 - 6 : found[PART_DAY_OF_YEAR];
    int64_t weekday =
        found[PART_WEEKDAY] != 0 ? (found[PART_WEEKDAY] + 5) % 7 + 1 : found[PART_ISO_WEEKDAY];

    if (found[PART_JULIAN] != 0)
        return date_make(found[PART_JULIAN] - JULIAN_DAY_OF_1970, days, reader->err);
    if (year == 0 && (ordinal != 0 || found[PART_ISO_DAY_OF_YEAR] != 0))
        return sql_fail(reader->err, SQLSTATE_INVALID_DATETIME,
                        "cannot calculate day of year without year information");
    year += year < 0;
    if (!date_of_fields(year, found[PART_MONTH] + (found[PART_MONTH] == 0),
                        found[PART_DAY] + (found[PART_DAY] == 0), days, reader->err))
        return false;
    if (found[PART_ISO_WEEK] != 0)
        *days = iso_year_start((int32_t)year) + found[PART_ISO_WEEK] * 7 - 8 + MAX_OF(weekday, 1);
    else if (found[PART_ISO_DAY_OF_YEAR] != 0)
        *days = iso_year_start((int32_t)year) + found[PART_ISO_DAY_OF_YEAR] - 1;
    else if (ordinal < 0 || ordinal > 365 + calendar_is_leap((int32_t)year))
        return fail_time_range("date/time field value", reader->err);
    else if (ordinal != 0 && found[PART_MONTH] == 0 && found[PART_DAY] == 0)
        *days += ordinal - 1;
    return true;
}

static bool find_time(const TimeReader *reader, PicturedTime *out)
{
    const int64_t *found = reader->found;
    int64_t all = found[PART_SECOND_OF_DAY];
    int64_t hour = found[PART_HOUR24] != 0 ? found[PART_HOUR24] : all / 3600;
    int64_t minute = found[PART_MINUTE] != 0 ? found[PART_MINUTE] : all / 60 % 60;
    int64_t second = found[PART_SECOND] != 0 ? found[PART_SECOND] : all % 60;

    if (reader->has_half_days && (hour < 1 || hour > 12))
        return sql_fail(reader->err, SQLSTATE_INVALID_DATETIME,
                        "hour \"%d\" is invalid for the 12-hour clock", (int)hour);
    if (reader->has_half_days)
        hour = hour % 12 + (found[PART_HALF] == 2 ? 12 : 0);
    if ((uint64_t)hour > 23 || (uint64_t)minute > 59 || (uint64_t)second > 59 ||
        (uint64_t)found[PART_FRACTION] >= SECOND_US)
        return fail_time_range("date/time field value", reader->err);
    if ((uint64_t)found[PART_OFFSET_HOURS] > 15 || (uint64_t)found[PART_OFFSET_MINUTES] > 59)
        return sql_fail(reader->err, SQLSTATE_INVALID_ZONE_OFFSET,
                        "time zone displacement out of range");
    out->time_us = ((hour * 60 + minute) * 60 + second) * SECOND_US + found[PART_FRACTION];
    out->has_offset = reader->offset_sign != 0;
    out->offset_seconds =
        reader->offset_sign * (found[PART_OFFSET_HOURS] * 60 + found[PART_OFFSET_MINUTES]) * 60;
    return true;
}

bool time_picture_read(Slice picture, Slice text, PicturedTime *out, SqlError *err)
{
    TimeReader reader = {.rest = text, .picture = {.rest = picture}, .err = err};
    TimePart part;

    for (bool is_first = true; reader.rest.size > 0 && time_picture_next(&reader.picture, &part);
         is_first = false) {
        reader.is_fixed |= part.kind == PART_FIXED_MODE;
        if (is_first || part.kind != PART_LITERAL)
            skip_spaces(&reader);
        if (part.kind == PART_LITERAL) {
            read_literal(&reader, &part);
        } else if (part.kind != PART_FIXED_MODE) {
            if (!read_part(&reader, part))
                return false;
            reader.spare = 0;
            skip_spaces(&reader);
        }
    }
    return find_time(&reader, out) && find_days(&reader, &out->days);
}
