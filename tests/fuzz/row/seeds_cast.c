#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"number", "-12.50e1"},
        {"boolean", "off"},
        {"time", "23:59:59.1234567-0130"},
        {"timestamp", "+12026-01-31T23:59:59.5+05:30"},
        {"infinity", "-infinity"},
        {"uuid", "b68a35a7-17ad-35b3-af2a-ae46edb4545a"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
