#include "query/values/input_parts.h"
#include "query/values/time_fields.h"
#include "row/calendar.h"
#include "row/type.h"

static bool read_fields(Slice text, const char *type, bool is_time, const Conventions *style,
                        TimeFields *out, SqlError *err)
{
    switch (time_fields_read(text, is_time, style, out)) {
    case FAULT_NONE:
        return true;
    case FAULT_SYNTAX:
        input_syntax_error(err, SQLSTATE_INVALID_DATETIME, type, text);
        return false;
    case FAULT_FIELD:
        return input_fail(err, SQLSTATE_DATETIME_OVERFLOW,
                          "date/time field value out of range: ", text, "");
    case FAULT_OFFSET:
        return input_fail(err, SQLSTATE_INVALID_ZONE_OFFSET,
                          "time zone displacement out of range: ", text, "");
    case FAULT_ZONE:
        return input_fail(err, SQLSTATE_INVALID_PARAMETER, "time zone ", out->zone_word,
                          " not recognized");
    }
    UNREACHABLE();
}

static int32_t offset_of(const TimeFields *fields, const Conventions *style)
{
    return zone_offset_of_local(fields->has_zone ? &fields->zone : &style->zone,
                                fields->days * DAY_SECONDS + fields->time_us / SECOND_US);
}

bool input_date(Slice text, const Conventions *style, int64_t *days, SqlError *err)
{
    TimeFields fields;

    if (!read_fields(text, "date", false, style, &fields, err))
        return false;
    *days = fields.infinity != 0 ? fields.infinity * DATE_INFINITY : fields.days;
    if (fields.days < DATE_MIN_DAYS || fields.days > DATE_MAX_DAYS)
        return input_fail(err, SQLSTATE_DATETIME_OVERFLOW, "date out of range: ", text, "");
    return true;
}

bool input_timestamp(Slice text, bool has_zone, const Conventions *style, int64_t *instant_us,
                     SqlError *err)
{
    TimeFields fields;

    if (!read_fields(text, has_zone ? "timestamp with time zone" : "timestamp", false, style,
                     &fields, err))
        return false;
    Int128 exact_us = (Int128)fields.days * DAY_US + fields.time_us -
                      (has_zone ? offset_of(&fields, style) * SECOND_US : 0);

    if (exact_us < DATE_MIN_DAYS * DAY_US || exact_us >= TIMESTAMP_INFINITY)
        return input_fail(err, SQLSTATE_DATETIME_OVERFLOW, "timestamp out of range: ", text, "");
    *instant_us = fields.infinity != 0 ? fields.infinity * TIMESTAMP_INFINITY : (int64_t)exact_us;
    return true;
}

bool input_time(Slice text, const Conventions *style, int64_t *time_us, int32_t *seconds_east,
                SqlError *err)
{
    TimeFields fields;

    if (!read_fields(text, seconds_east != NULL ? "time with time zone" : "time", true, style,
                     &fields, err))
        return false;
    *time_us = fields.time_us;
    if (seconds_east == NULL)
        return true;
    if (!fields.has_date) {
        int64_t now = style->now_us / SECOND_US;

        fields.days = floor_divide(now + zone_offset_at(&style->zone, now)->seconds, DAY_SECONDS);
    }
    *seconds_east = offset_of(&fields, style);
    return true;
}
