#include "query/values/time_numbers.h"

#include <math.h>

#include "row/calendar.h"

enum {
    PACKED_DIGITS_MIN = 6,
    SHORT_YEARS_START = 1970,
};

TimeFault time_numbers_claim(TimeNumbers *numbers, unsigned fields)
{
    bool is_new = (numbers->found & fields) == 0;

    numbers->found |= fields;
    return is_new ? FAULT_NONE : FAULT_SYNTAX;
}

static int64_t pair_at(Slice digits, size_t at)
{
    return at + 2 <= digits.size ? (digits.data[at] - '0') * 10 + digits.data[at + 1] - '0' : 0;
}

TimeFault time_numbers_add_packed_time(TimeNumbers *numbers, Slice number)
{
    Slice digits = scan_while(&number, ascii_is_digit);
    int64_t fraction_us = llrint(time_word_fraction(&number) * SECOND_US);

    if (number.size > 0 || (digits.size != 4 && digits.size != 6))
        return FAULT_SYNTAX;
    if (pair_at(digits, 2) > 59 || pair_at(digits, 4) > 60)
        return FAULT_FIELD;
    numbers->clock.hours = (uint64_t)pair_at(digits, 0);
    numbers->clock.rest_us =
        pair_at(digits, 2) * MINUTE_US + pair_at(digits, 4) * SECOND_US + fraction_us;
    return time_numbers_claim(numbers, HAS_TIME);
}

static TimeFault add_packed_date(TimeNumbers *numbers, Slice digits)
{
    Slice year_digits = slice_make(digits.data, digits.size - 4);
    uint64_t year;

    if (!scan_unsigned(&year_digits, INT32_MAX, &year))
        return FAULT_FIELD;
    numbers->year = (int64_t)year;
    numbers->month = pair_at(digits, digits.size - 4);
    numbers->day = pair_at(digits, digits.size - 2);
    numbers->is_short_year = digits.size == PACKED_DIGITS_MIN;
    return time_numbers_claim(numbers, HAS_DATE);
}

/* Three digits or more are a year, wherever one may come. 0 if no field may. */
static unsigned next_field(const TimeNumbers *numbers, size_t digit_count)
{
    switch (numbers->found & HAS_DATE) {
    case 0:
        return digit_count >= 3 ? HAS_YEAR : HAS_MONTH;
    case HAS_YEAR:
        return HAS_MONTH;
    case HAS_MONTH:
        return numbers->is_named_month && digit_count >= 3 ? HAS_YEAR : HAS_DAY;
    case HAS_YEAR | HAS_MONTH:
        return HAS_DAY;
    case HAS_MONTH | HAS_DAY:
        return HAS_YEAR;
    default:
        return 0;
    }
}

static TimeFault add_date_part(TimeNumbers *numbers, Slice digits)
{
    size_t count = digits.size;
    unsigned field = next_field(numbers, count);
    uint64_t value;

    if (!scan_unsigned(&digits, INT32_MAX, &value))
        return count > 0 ? FAULT_FIELD : FAULT_SYNTAX;
    if ((numbers->found & HAS_DATE) == HAS_YEAR && count == 3 && value >= 1 && value <= 366) {
        numbers->is_day_of_year = true;
        field = HAS_MONTH | HAS_DAY;
    }
    if (field == HAS_YEAR) {
        numbers->year = (int64_t)value;
        numbers->is_short_year = count <= 2;
    } else if (field == HAS_MONTH) {
        numbers->month = (int64_t)value;
    } else {
        numbers->day = (int64_t)value;
    }
    return field != 0 ? time_numbers_claim(numbers, field) : FAULT_SYNTAX;
}

TimeFault time_numbers_add(TimeNumbers *numbers, Slice number)
{
    bool has_point = memchr(number.data, '.', number.size) != NULL;
    unsigned date = numbers->found & HAS_DATE;

    if (has_point && date == 0) /* 2026.005 */
        return time_numbers_add_date(numbers, number);
    if (has_point || date == HAS_DATE)
        return time_numbers_add_packed_time(numbers, number);
    if (number.size >= PACKED_DIGITS_MIN && (date == 0 || (numbers->found & HAS_TIME) == 0))
        return add_packed_date(numbers, number);
    return add_date_part(numbers, number);
}

TimeFault time_numbers_add_month(TimeNumbers *numbers, unsigned month)
{
    /* In "5 jan" the number was taken for the month. */
    bool was_day = (numbers->found & (HAS_MONTH | HAS_DAY)) == HAS_MONTH &&
                   !numbers->is_named_month && numbers->month >= 1 && numbers->month <= 31;

    if (was_day)
        numbers->day = numbers->month;
    numbers->month = month;
    numbers->is_named_month = true;
    return time_numbers_claim(numbers, was_day ? HAS_DAY : HAS_MONTH);
}

static bool is_joint(int byte)
{
    return !ascii_is_digit(byte) && !ascii_is_letter(byte);
}

/* The month's name is looked for first, since it tells what the numbers are. */
static TimeFault add_parts(TimeNumbers *numbers, Slice joined, bool of_letters)
{
    TimeFault fault = FAULT_NONE;

    while (fault == FAULT_NONE && joined.size > 0) {
        bool is_name = ascii_is_letter(scan_peek(&joined));
        Slice part = scan_while(&joined, is_name ? ascii_is_letter : ascii_is_digit);

        if (is_name && of_letters) {
            unsigned month = time_word_month(part);

            fault = month != 0 ? time_numbers_add_month(numbers, month) : FAULT_SYNTAX;
        } else if (!is_name && !of_letters) {
            fault = add_date_part(numbers, part);
        }
        (void)scan_while(&joined, is_joint);
    }
    return fault;
}

TimeFault time_numbers_add_date(TimeNumbers *numbers, Slice joined)
{
    TimeFault fault = add_parts(numbers, joined, true);

    if (fault == FAULT_NONE)
        fault = add_parts(numbers, joined, false);
    if (fault == FAULT_NONE && (numbers->found & ~(unsigned)HAS_ZONE) != HAS_DATE)
        return FAULT_SYNTAX;
    return fault;
}

TimeFault time_numbers_days(const TimeNumbers *numbers, bool is_bc, int64_t *out)
{
    int64_t year = numbers->year;

    if (numbers->is_short_year && !is_bc)
        year = SHORT_YEARS_START + floor_modulo(year - SHORT_YEARS_START, 100);
    if (year <= 0 || year >= CALENDAR_YEAR_BIAS)
        return FAULT_FIELD;
    CalendarDate date = {(int32_t)(is_bc ? 1 - year : year), 1, (uint32_t)numbers->day};

    if (!numbers->is_day_of_year) {
        date.month = (uint32_t)numbers->month;
        if (date.month > 12 || !calendar_has(date))
            return FAULT_FIELD;
    }
    *out = calendar_days(date);
    return FAULT_NONE;
}
