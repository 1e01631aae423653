#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"notice", "{\"version\":1,\"table-uuid\":\"u\",\"expired\":[\"a\"],\"kept\":[\"b\"]}"},
        {"later", "{\"version\":2}"},
        {"name", "walberg-expired-1700000000000000-0123456789abcdef.json"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
