#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"values", "{\"a\":[1,null],\"b\":\"x\"}\xFF{\"a\":[-2.5e+3,true],\"b\":\"\\\"\xC3\xA9\"}"},
        {"long", "[12345678901234567, \"0123456789abcdef\"]\xFF[9223372036854775808, \"\\u0061\"]"},
        {"names", "{\"a\":1,\"b\":{}}\xFF{\"a\":1,\"a\":{}}\xFF{\"\\u0061\":1,\"b\":{}}"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
