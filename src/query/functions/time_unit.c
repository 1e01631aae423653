#include "query/functions/time_unit.h"

#include "query/values/time_words.h"

enum {
    SIGNIFICANT_LETTERS = 10 /* Postgres looks no further */
};

static const char *const names[] = {
    [UNIT_MICROSECOND] = "microsecon us usec usecond useconds usecs",
    [UNIT_MILLISECOND] = "millisecon ms msec msecond mseconds msecs",
    [UNIT_SECOND] = "second seconds s sec secs",
    [UNIT_MINUTE] = "minute minutes m min mins",
    [UNIT_HOUR] = "hour hours h hr hrs",
    [UNIT_DAY] = "day days d",
    [UNIT_WEEK] = "week weeks w",
    [UNIT_MONTH] = "month months mon mons",
    [UNIT_QUARTER] = "quarter qtr",
    [UNIT_YEAR] = "year years y yr yrs",
    [UNIT_DECADE] = "decade decades dec decs",
    [UNIT_CENTURY] = "century centuries c cent",
    [UNIT_MILLENNIUM] = "millennium millennia mil mils",
    [UNIT_ZONE] = "timezone",
    [UNIT_ZONE_HOUR] = "timezone_h",
    [UNIT_ZONE_MINUTE] = "timezone_m",
    [UNIT_EPOCH] = "epoch",
    [UNIT_JULIAN] = "julian j jd",
    [UNIT_ISO_YEAR] = "isoyear",
    [UNIT_WEEKDAY] = "dow",
    [UNIT_ISO_WEEKDAY] = "isodow",
    [UNIT_DAY_OF_YEAR] = "doy",
};

TimeUnit time_unit_named(Slice name)
{
    static _Thread_local struct {
        uint8_t name[SIGNIFICANT_LETTERS];
        size_t size;
        TimeUnit unit;
    } last;

    name.size = MIN_OF(name.size, SIGNIFICANT_LETTERS);
    if (slice_equal(name, slice_make(last.name, last.size)))
        return last.unit;
    for (TimeUnit unit = UNIT_MICROSECOND; unit < COUNT_OF(names); unit++) {
        if (time_word_is(name, names[unit])) {
            memcpy(last.name, name.data, name.size);
            last.size = name.size;
            return last.unit = unit;
        }
    }
    return UNIT_UNKNOWN;
}

int time_unit_scale(TimeUnit unit, bool is_of_date)
{
    if (is_of_date)
        return 0;
    if (unit == UNIT_SECOND || unit == UNIT_EPOCH)
        return 6;
    return unit == UNIT_MILLISECOND ? 3 : unit == UNIT_JULIAN ? -1 : 0;
}

bool fail_time_unit(Slice name, bool is_known, SqlError *err)
{
    return sql_fail(err, is_known ? SQLSTATE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER,
                    "unit \"%.*s\" not %s", (int)MIN_OF(name.size, ERROR_TEXT_MAX / 2), name.data,
                    is_known ? "supported for this type" : "recognized");
}
