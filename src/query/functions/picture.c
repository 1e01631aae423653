#include "query/functions/picture.h"

#include "base/scan.h"
#include "query/functions/characters.h"
#include "query/functions/tables.h"
#include "query/functions/times.h"

const char *const month_names[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const day_names[7] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                  "Thursday", "Friday", "Saturday"};

/* A keyword comes before those that it starts with. */
static const struct {
    const char *keyword;
    PartKind kind;
    int width;
} time_keywords[] = {
    {"A.D.", PART_ERA, 4},
    {"A.M.", PART_HALF, 4},
    {"AD", PART_ERA, 2},
    {"AM", PART_HALF, 2},
    {"B.C.", PART_ERA, 4},
    {"BC", PART_ERA, 2},
    {"CC", PART_CENTURY, 2},
    {"DAY", PART_DAY_NAME, 9},
    {"Day", PART_DAY_NAME, 9},
    {"DDD", PART_DAY_OF_YEAR, 3},
    {"DD", PART_DAY, 2},
    {"DY", PART_DAY_NAME, 3},
    {"Dy", PART_DAY_NAME, 3},
    {"D", PART_WEEKDAY, 1},
    {"FF1", PART_FRACTION, 1},
    {"FF2", PART_FRACTION, 2},
    {"FF3", PART_FRACTION, 3},
    {"FF4", PART_FRACTION, 4},
    {"FF5", PART_FRACTION, 5},
    {"FF6", PART_FRACTION, 6},
    {"FX", PART_FIXED_MODE, 0},
    {"HH24", PART_HOUR24, 2},
    {"HH12", PART_HOUR12, 2},
    {"HH", PART_HOUR12, 2},
    {"IDDD", PART_ISO_DAY_OF_YEAR, 3},
    {"ID", PART_ISO_WEEKDAY, 1},
    {"IW", PART_ISO_WEEK, 2},
    {"IYYY", PART_ISO_YEAR, 4},
    {"IYY", PART_ISO_YEAR, 3},
    {"IY", PART_ISO_YEAR, 2},
    {"I", PART_ISO_YEAR, 1},
    {"J", PART_JULIAN, 1},
    {"MI", PART_MINUTE, 2},
    {"MM", PART_MONTH, 2},
    {"MONTH", PART_MONTH_NAME, 9},
    {"Month", PART_MONTH_NAME, 9},
    {"MON", PART_MONTH_NAME, 3},
    {"Mon", PART_MONTH_NAME, 3},
    {"MS", PART_FRACTION, 3},
    {"OF", PART_OFFSET, 2},
    {"P.M.", PART_HALF, 4},
    {"PM", PART_HALF, 2},
    {"Q", PART_QUARTER, 1},
    {"RM", PART_ROMAN_MONTH, 4},
    {"SSSSS", PART_SECOND_OF_DAY, 1},
    {"SSSS", PART_SECOND_OF_DAY, 1},
    {"SS", PART_SECOND, 2},
    {"TZH", PART_OFFSET_HOURS, 2},
    {"TZM", PART_OFFSET_MINUTES, 2},
    {"TZ", PART_ZONE_NAME, 0},
    {"US", PART_FRACTION, 6},
    {"WW", PART_WEEK, 2},
    {"W", PART_WEEK_OF_MONTH, 1},
    {"Y,YYY", PART_YEAR_WITH_COMMA, 3},
    {"YYYY", PART_YEAR, 4},
    {"YYY", PART_YEAR, 3},
    {"YY", PART_YEAR, 2},
    {"Y", PART_YEAR, 1},
};

bool picture_take_keyword(Picture *picture, const char *keyword)
{
    Slice rest = picture->rest;
    bool is_small = scan_peek(&rest) != keyword[0];

    if (picture->is_quoted)
        return false;
    for (; *keyword != '\0'; keyword++)
        if (!scan_byte(&rest, is_small ? ascii_lower((uint8_t)*keyword) : *keyword))
            return false;
    picture->rest = rest;
    return true;
}

Slice picture_take_literal(Picture *picture)
{
    if (scan_byte(&picture->rest, '"')) {
        picture->is_quoted = !picture->is_quoted;
        return (Slice){0};
    }
    if (picture->rest.size > 1 && (picture->is_quoted || picture->rest.data[1] == '"'))
        scan_byte(&picture->rest, '\\');
    return scan_bytes(&picture->rest, characters_skip(picture->rest, 0, 1));
}

void picture_append_ordinal(Buffer *out, bool is_upper)
{
    static const char *const endings[][2] = {
        {"th", "TH"}, {"st", "ST"}, {"nd", "ND"}, {"rd", "RD"}};
    unsigned last = out->size > 0 ? out->data[out->size - 1] - (unsigned)'0' : 0;
    bool is_teen = out->size > 1 && out->data[out->size - 2] == '1';

    buffer_append_text(out, endings[is_teen || last > 3 ? 0 : last][is_upper]);
}

static bool take_time_keyword(Picture *picture, TimePart *out)
{
    Slice start = picture->rest;

    for (size_t i = 0; ascii_is_letter(scan_peek(&start)) && i < COUNT_OF(time_keywords); i++) {
        if ((time_keywords[i].keyword[0] | 0x20) != (start.data[0] | 0x20) ||
            !picture_take_keyword(picture, time_keywords[i].keyword))
            continue;
        out->kind = time_keywords[i].kind;
        out->width = time_keywords[i].width;
        out->text = scan_since(start, &picture->rest);
        start = picture->rest;
        if (picture_take_keyword(picture, "TH"))
            out->ordinal = start.data[0];
        else if (slice_starts_with(start, "SP"))
            scan_bytes(&picture->rest, 2);
        return true;
    }
    return false;
}

bool time_picture_next(Picture *picture, TimePart *out)
{
    do {
        *out = (TimePart){.is_trimmed = picture_take_keyword(picture, "FM")};
        out->is_local = !out->is_trimmed && picture_take_keyword(picture, "TM");
        if (picture->rest.size == 0)
            return false;
        if (take_time_keyword(picture, out))
            return true;
        out->text = picture_take_literal(picture);
        out->is_quoted = picture->is_quoted;
    } while (out->text.size == 0);
    return true;
}

ROW_FUNCTION(write_time)
{
    if (in[1].bytes.size == 0 ||
        (in[0].kind != DATUM_INTERVAL && !timestamp_is_finite(in[0].integer)))
        return give_null(result);
    return time_picture_write(in[1].bytes, &in[0], zone_for(call, in[0].kind), call->out, err);
}

ROW_FUNCTION(write_number)
{
    return number_picture_write(in[1].bytes, &in[0], call->out, err);
}

ROW_FUNCTION(read_time)
{
    PicturedTime time;

    if (!time_picture_read(in[1].bytes, in[0].bytes, &time, err))
        return false;
    if (result->kind == DATUM_DATE)
        return date_make(time.days, &result->integer, err);
    return timestamp_of_local(time.days, time.time_us - time.offset_seconds * SECOND_US,
                              time.has_offset ? NULL : &call->style->zone, &result->integer, err);
}

static const Function rows[] = {
    {"wb_time_to_char", "ANY,VARCHAR", "VARCHAR", .row = write_time},
    {"wb_number_to_char", "ANY,VARCHAR", "VARCHAR", .row = write_number},
    {"wb_to_date", "VARCHAR,VARCHAR", "DATE", .row = read_time},
    {"wb_to_timestamp", "VARCHAR,VARCHAR", "TIMESTAMPTZ", .row = read_time},
};

const FunctionTable picture_functions = FUNCTION_TABLE(rows);
