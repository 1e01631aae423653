#include "fuzz/source/seed_file.h"
#include "unit/source/mysql_cell_samples.h"

int main(int count, char **arguments)
{
    /* {"a": [70000]} in the large form, which the server uses only past 64 KiB. */
    static const char large[] = "0101000000210000001300000001000314000000"
                                "61010000000d0000000770110100";
    Arena arena = {0};

    CHECK(count == 2);
    seed_file_write(arguments[1], sample_bytes(large, &arena));
    for (size_t i = 0; i < COUNT_OF(cell_samples); i++)
        if (cell_samples[i].stored_as == BINLOG_TYPE_JSON)
            seed_file_write(arguments[1], sample_bytes(cell_samples[i].logged, &arena));
    arena_free(&arena);
    return 0;
}
