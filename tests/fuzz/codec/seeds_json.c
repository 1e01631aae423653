#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"object", "{\"a\": [1, -2.50e+3, true, false, null], \"b\": {\"\": {}}, \"a\": []}"},
        {"escapes", "{\"\\u0061\\n\":\"\\ud83d\\ude00\\\\\\\"\xC3\xA9\",\"k\":\"plain\"}"},
        {"number", "\xEF\xBB\xBF-9223372036854775809"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
