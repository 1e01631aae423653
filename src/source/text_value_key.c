/* Whether a value that was decoded exactly is also the only one that decodes that way. Where text
 * can spell a value in several ways, one of them passes. */
#include "source/text_value.h"

enum {
    UUID_SPELLED_SIZE = 36
};

/* Digits, with no padding, plus sign, exponent, or zero that could be left out. */
static bool is_plain_number(Slice text)
{
    size_t start = text.data[0] == '-';
    size_t point = text.size;

    for (size_t at = start; at < text.size; at++) {
        if (text.data[at] == '.')
            point = at;
        else if (text.data[at] < '0' || text.data[at] > '9')
            return false;
    }
    uint8_t last = text.data[text.size - 1];

    if (point == start || (point < text.size && (last == '0' || last == '.')))
        return false;
    return (text.data[start] != '0' || point == start + 1) && !slice_is(text, "-0");
}

const char *text_value_check_number_key(Slice text)
{
    return is_plain_number(text) ? NULL : REASON_KEY_SPELLING;
}

/* As a database prints a uuid: in lower case, with dashes. */
const char *text_value_check_uuid_key(Slice text)
{
    if (text.size != UUID_SPELLED_SIZE)
        return REASON_KEY_SPELLING;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];

        if (byte != '-' && (byte < '0' || byte > '9') && (byte < 'a' || byte > 'f'))
            return REASON_KEY_SPELLING;
    }
    return NULL;
}
