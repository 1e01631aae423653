/* Intervals in words, in the SQL standard's form and in ISO 8601's. A fraction of a unit spills
 * into the smaller ones, with 30 days to a month, except that years give whole months. */
#include <math.h>

#include "query/values/input_parts.h"
#include "query/values/time_words.h"
#include "row/calendar.h"
#include "row/number_text.h"

typedef enum {
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    UNIT_NONE,
} Unit;

enum {
    MONTH_DAYS = 30,
    UNIT_LETTERS_MAX = 10, /* Postgres reads no more of a word */
    CLOCK_UNITS = (1 << UNIT_DAY) - 1,
    SECOND_UNITS = (1 << UNIT_MINUTE) - 1,
};

static const struct {
    const char *names;
    int64_t size; /* in microseconds, in days or in months */
} units[UNIT_NONE] = {
    {"us usec usecs usecond useconds microsecon", 1},
    {"ms msec msecs msecond mseconds millisecon", 1000},
    {"s sec secs second seconds", SECOND_US},
    {"m min mins minute minutes", MINUTE_US},
    {"h hr hrs hour hours", HOUR_US},
    {"d day days", 1},
    {"w week weeks", 7},
    {"mon mons month months", 1},
    {"y yr yrs year years", 12},
    {"dec decs decade decades", 120},
    {"c cent century centuries", 1200},
    {"mil mils millennia millennium", 12000},
};

/* Wide enough that only the total can overflow. */
typedef struct {
    Int128 months;
    Int128 days;
    Int128 microseconds;
    unsigned found; /* a bit for each unit */
} Sum;

typedef struct {
    Int128 whole;
    double fraction; /* with the same sign */
} Amount;

static void add_microseconds(Sum *sum, double amount)
{
    double whole = trunc(amount);

    sum->microseconds += (int64_t)whole + (amount - whole > 0.5) - (amount - whole < -0.5);
}

static void add_days(Sum *sum, double amount)
{
    sum->days += (int64_t)amount;
    add_microseconds(sum, (amount - trunc(amount)) * DAY_US);
}

static void add(Sum *sum, Amount amount, Unit unit)
{
    Int128 whole = amount.whole * units[unit].size;
    double fraction = amount.fraction * (double)units[unit].size;

    if (unit < UNIT_DAY) {
        sum->microseconds += whole;
        add_microseconds(sum, fraction);
    } else if (unit < UNIT_MONTH) {
        sum->days += whole;
        add_days(sum, fraction);
    } else if (unit == UNIT_MONTH) {
        sum->months += whole;
        add_days(sum, fraction * MONTH_DAYS);
    } else {
        sum->months += whole + llrint(fraction);
    }
}

static TimeFault claim(Sum *sum, unsigned found)
{
    bool is_new = (sum->found & found) == 0;

    sum->found |= found;
    return is_new ? FAULT_NONE : FAULT_SYNTAX;
}

static TimeFault take_amount(Slice *text, bool is_negative, Amount *out)
{
    uint64_t whole = 0;

    if (!ascii_is_digit(scan_peek(text)) && scan_peek(text) != '.')
        return FAULT_SYNTAX;
    if (scan_peek(text) != '.' && !scan_unsigned(text, UINT64_MAX, &whole))
        return FAULT_FIELD;
    double fraction = time_word_fraction(text);

    *out = is_negative ? (Amount){-(Int128)whole, -fraction} : (Amount){whole, fraction};
    return FAULT_NONE;
}

static TimeFault add_clock(Sum *sum, const TimeWord *word)
{
    Clock clock;
    TimeFault fault = time_word_clock(word->text, &clock);

    if (fault != FAULT_NONE)
        return fault;
    sum->microseconds +=
        ((Int128)clock.hours * HOUR_US + clock.rest_us) * (word->sign == '-' ? -1 : 1);
    return claim(sum, CLOCK_UNITS);
}

/* A number of `*unit`, or years-months. A bare number before hours is one of days. */
static TimeFault add_number(Sum *sum, const TimeWord *word, Unit *unit)
{
    Slice text = word->text;
    Amount amount;
    uint64_t months;
    TimeFault fault = take_amount(&text, word->sign == '-', &amount);

    if (fault != FAULT_NONE)
        return fault;
    if (amount.fraction == 0 && scan_byte(&text, '-')) {
        if (!scan_unsigned(&text, 11, &months))
            return FAULT_FIELD;
        amount.whole = amount.whole * 12 + (word->sign == '-' ? -(Int128)months : (Int128)months);
        *unit = UNIT_MONTH;
    }
    if (text.size > 0)
        return FAULT_SYNTAX;
    add(sum, amount, *unit);
    fault = claim(sum, *unit == UNIT_SECOND && amount.fraction != 0 ? SECOND_UNITS : 1U << *unit);
    if (*unit == UNIT_HOUR)
        *unit = UNIT_DAY;
    return fault;
}

static Unit unit_named(Slice name)
{
    Unit unit = 0;

    name.size = MIN_OF(name.size, UNIT_LETTERS_MAX);
    while (unit < UNIT_NONE && !time_word_is(name, units[unit].names))
        unit++;
    return unit;
}

/* From the right, since a unit follows its number. */
static TimeFault read_words(Slice text, Sum *sum)
{
    TimeWords words;
    Unit unit = UNIT_SECOND;
    int sign = 1;
    TimeFault fault = time_words_split(text, &words) ? FAULT_NONE : FAULT_SYNTAX;

    for (size_t i = words.count; fault == FAULT_NONE && i-- > 0;) {
        const TimeWord *word = &words.items[i];

        if (word->kind == WORD_NAME && word->sign == 0 && ascii_spells(word->text, "ago")) {
            sign = -1;
            unit = UNIT_NONE;
        } else if (word->kind == WORD_NAME) {
            unit = unit_named(word->text);
            fault = unit != UNIT_NONE && word->sign == 0 ? FAULT_NONE : FAULT_SYNTAX;
        } else if (memchr(word->text.data, ':', word->text.size) != NULL) {
            fault = add_clock(sum, word);
            unit = UNIT_DAY;
        } else {
            fault = unit != UNIT_NONE ? add_number(sum, word, &unit) : FAULT_SYNTAX;
        }
    }
    *sum = (Sum){sum->months * sign, sum->days * sign, sum->microseconds * sign, sum->found};
    return fault == FAULT_NONE && sum->found == 0 ? FAULT_SYNTAX : fault;
}

/* The date or the time of the form that looks like a timestamp: 0001-02-03 or 00010203. */
static TimeFault add_positional(Sum *sum, Slice *text, Amount amount, size_t digits, bool is_time)
{
    static const Unit order[2][3] = {{UNIT_YEAR, UNIT_MONTH, UNIT_DAY},
                                     {UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND}};
    const Unit *next = order[is_time];
    int joint = is_time ? ':' : '-';
    TimeFault fault = FAULT_NONE;

    if (digits == (is_time ? 6 : 8) && scan_peek(text) != joint) {
        add(sum, (Amount){amount.whole / 10000, 0}, next[0]);
        add(sum, (Amount){amount.whole / 100 % 100, 0}, next[1]);
        add(sum, (Amount){amount.whole % 100, amount.fraction}, next[2]);
        return FAULT_NONE;
    }
    add(sum, amount, next[0]);
    for (size_t i = 1; fault == FAULT_NONE && i < 3 && scan_byte(text, joint); i++) {
        fault = take_amount(text, scan_byte(text, '-'), &amount);
        add(sum, amount, next[i]);
    }
    return fault;
}

static Unit iso_unit(int letter, bool is_time)
{
    switch (letter) {
    case 'Y':
        return is_time ? UNIT_NONE : UNIT_YEAR;
    case 'M':
        return is_time ? UNIT_MINUTE : UNIT_MONTH;
    case 'W':
        return is_time ? UNIT_NONE : UNIT_WEEK;
    case 'D':
        return is_time ? UNIT_NONE : UNIT_DAY;
    case 'H':
        return is_time ? UNIT_HOUR : UNIT_NONE;
    case 'S':
        return is_time ? UNIT_SECOND : UNIT_NONE;
    default:
        return UNIT_NONE;
    }
}

/* What comes before the T, or after it. */
static TimeFault add_iso_half(Sum *sum, Slice *text, bool is_time)
{
    for (bool is_first = true; text->size > 0 && text->data[0] != 'T'; is_first = false) {
        bool is_negative = scan_byte(text, '-');
        Slice number = *text;
        Amount amount;
        TimeFault fault = take_amount(text, is_negative, &amount);
        Unit unit = iso_unit(scan_peek(text), is_time);

        if (fault != FAULT_NONE || (unit == UNIT_NONE && !is_first))
            return fault != FAULT_NONE ? fault : FAULT_SYNTAX;
        if (unit == UNIT_NONE)
            return add_positional(sum, text, amount, scan_while(&number, ascii_is_digit).size,
                                  is_time);
        (void)scan_next(text);
        add(sum, amount, unit);
    }
    return FAULT_NONE;
}

/* After the P. */
static TimeFault read_iso(Slice text, Sum *sum)
{
    if (text.size == 0 || text.size > TIME_TEXT_SIZE_MAX)
        return FAULT_SYNTAX;
    TimeFault fault = add_iso_half(sum, &text, false);

    if (fault == FAULT_NONE && scan_byte(&text, 'T'))
        fault = add_iso_half(sum, &text, true);
    return fault == FAULT_NONE && text.size > 0 ? FAULT_SYNTAX : fault;
}

bool input_interval(Slice text, Interval *out, SqlError *err)
{
    Sum sum = {0};
    Slice rest = text;
    TimeFault fault = scan_byte(&rest, 'P') ? read_iso(rest, &sum) : read_words(text, &sum);

    if (fault == FAULT_SYNTAX) {
        input_syntax_error(err, SQLSTATE_INVALID_DATETIME, "interval", text);
        return false;
    }
    *out = (Interval){(int32_t)sum.months, (int32_t)sum.days, (int64_t)sum.microseconds};
    if (fault != FAULT_NONE || out->months != sum.months || out->days != sum.days ||
        out->microseconds != sum.microseconds)
        return input_fail(err, SQLSTATE_INTERVAL_OVERFLOW,
                          "interval field value out of range: ", text, "");
    return true;
}
