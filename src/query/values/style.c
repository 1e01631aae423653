#include "query/values/style.h"

#include "base/clock.h"

bool conventions_resolve(const ValueStyle *style, Conventions *out, SqlError *err)
{
    const char *name = style->time_zone != NULL ? style->time_zone : "UTC";

    *out = (Conventions){.iso_intervals = style->iso_intervals,
                         .extra_float_digits = style->extra_float_digits,
                         .now_us = style->now_us != 0 ? style->now_us : clock_wall_us()};
    if (zone_find(slice_of_text(name), &out->zone))
        return true;
    sql_error_format(err, SQLSTATE_INVALID_PARAMETER, "time zone \"%s\" not recognized", name);
    return sql_hint(err, "zones come from the package tzdata on walberg's machine");
}

const Conventions conventions_of_lake = {.iso_intervals = true, .extra_float_digits = 1};
