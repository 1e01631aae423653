#ifndef WALBERG_TESTS_SUPPORT_SEED_TEXTS_H
#define WALBERG_TESTS_SUPPORT_SEED_TEXTS_H

#include "support/seed_file.h"

/* The main function of a program whose seeds are these names and texts. */
static inline int seed_texts_write(int argc, char **argv, const char *const seeds[][2],
                                   size_t count)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < count; i++) {
        Buffer bytes = {0};

        buffer_append_text(&bytes, seeds[i][1]);
        seed_file_write(argv[1], seeds[i][0], &bytes);
    }
    return 0;
}

#endif
