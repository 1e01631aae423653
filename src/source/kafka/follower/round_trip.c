#include "source/kafka/follower/round_trip.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "row/print.h"

enum {
    DIGITS_MAX = 767, /* that a double has in full */
    QUICK_DIGITS_MAX = 17,
    QUICK_SCALE_MAX = 22, /* 10^22 is the last power that a double holds */
    TEXT_SIZE = DIGITS_MAX + 16,
};

/* fma gives what the product lacks, so the difference is all but exact. */
static double distance_in_last_digits(const NumberText *number, double size)
{
    double power = (double)number_power_of_ten((size_t)-number->exponent);
    double product = size * power;
    double whole = floor(product);
    int64_t digits = (int64_t)number_text_leading(number, number->digit_count);

    return fabs((double)((int64_t)whole - digits) + (product - whole) + fma(size, power, -product));
}

static bool is_printed_alike(const NumberText *number, double size)
{
    char text[TEXT_SIZE];
    size_t at = 0;

    (void)snprintf(text, sizeof text, "%.*e", (int)number->digit_count - 1, size);
    for (const char *next = text; *next != 'e'; next++) {
        if (*next < '0' || *next > '9')
            continue;
        at += number->digits.data[at] == '.';
        if (number->digits.data[at++] != (uint8_t)*next)
            return false;
    }
    return true;
}

/* At a power of two, the shortest text that reads back need not be the nearest of its length. */
static bool is_shortest(const NumberText *number, double size)
{
    Buffer text = {0};
    NumberText shortest;

    print_double(&text, size, PRINT_SHORTEST);
    bool is_same = number_text_parse(buffer_slice(&text), &shortest) &&
                   shortest.digit_count == number->digit_count &&
                   number_text_leading(&shortest, shortest.digit_count) ==
                       number_text_leading(number, number->digit_count);

    buffer_free(&text);
    return is_same;
}

bool round_trip_holds(const NumberText *number, double nearest)
{
    double size = fabs(nearest);

    if (number->digit_count == 0 || (number->digit_count <= DBL_DIG && isnormal(size)))
        return true;
    if (size == 0 || isinf(size) || number->digit_count > DIGITS_MAX)
        return false;
    if (number->digit_count <= QUICK_DIGITS_MAX && number->exponent <= 0 &&
        number->exponent >= -QUICK_SCALE_MAX && distance_in_last_digits(number, size) <= 0.5)
        return true;
    return is_printed_alike(number, size) || is_shortest(number, size);
}
