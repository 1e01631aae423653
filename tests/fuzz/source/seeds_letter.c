#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"two", "walberg 1\n00ff{\"version\":1}\nanother\n"},
    {"odd", "walberg 1\n\n\xc3\xa9\nunfinished"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
