#include "base/check.h"
#include "fuzz/source/seed_file.h"

#define HEADER "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"
#define SEED(text)                                \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

int main(int count, char **arguments)
{
    static const Slice seeds[] = {
        SEED("\0\0" HEADER "\377\377"),
        SEED("\1\20" HEADER "\0\2\0\0\0\4\0\0\0\7\0\0\0\2hi"),
        SEED("\4\14" HEADER "\0\2\0\0\0\14\0\2\0\0\100\0\0\2\0\1\23\210\377\377\377\377"),
        SEED("\201\10" HEADER "\0\2\0\0\0\40\0\0\0\1\0\0\0\1\0\0\0\27\0\0\0\2\0\0\0\1"
             "\0\0\0\4\0\0\0\7\377\377\377\377\0\0\0\3nan"),
    };

    CHECK(count == 2);
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        seed_file_write(arguments[1], seeds[i]);
    return 0;
}
