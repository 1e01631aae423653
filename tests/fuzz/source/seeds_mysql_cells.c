#include "fuzz/source/seed_file.h"
#include "unit/source/mysql_cell_samples.h"

static void write_seed(const char *folder, size_t sample, uint8_t charset, Slice cell)
{
    Buffer seed = {0};

    buffer_append(&seed, (uint8_t[]){(uint8_t)sample, charset}, 2);
    buffer_append_slice(&seed, cell);
    seed_file_write(folder, buffer_slice(&seed));
    buffer_free(&seed);
}

int main(int count, char **arguments)
{
    Arena arena = {0};

    CHECK(count == 2);
    for (size_t i = 0; i < COUNT_OF(cell_samples); i++) {
        write_seed(arguments[1], i, 0, sample_bytes(cell_samples[i].logged, &arena));
        write_seed(arguments[1], i, (uint8_t)(0x80 + i), slice_of_text(cell_samples[i].copied));
    }
    arena_free(&arena);
    return 0;
}
