#include "codec/puffin.h"
#include "support/seed_file.h"

/* Without its size and its checksum. Frees the bitmap. */
static void write_seed(const char *folder, const char *name, roaring_bitmap_t *rows)
{
    PuffinWriter writer = {0};
    Buffer file = {0};
    Buffer inside = {0};
    size_t start = puffin_add_vector(&writer, "/data", rows, &file) + sizeof(uint32_t);

    buffer_append(&inside, file.data + start, file.size - start - sizeof(uint32_t));
    seed_file_write(folder, name, &inside);
    puffin_writer_free(&writer);
    buffer_free(&file);
    roaring_bitmap_free(rows);
}

int main(int argc, char **argv)
{
    roaring_bitmap_t *mixed = roaring_bitmap_from_range(60000, 300000, 1);

    CHECK(argc == 2);
    roaring_bitmap_add(mixed, UINT32_MAX);
    write_seed(argv[1], "empty", roaring_bitmap_create());
    write_seed(argv[1], "arrays", roaring_bitmap_from_range(1, 200000, 30000));
    write_seed(argv[1], "bitset", roaring_bitmap_from_range(0, 10000, 2));
    write_seed(argv[1], "run", roaring_bitmap_from_range(5, 500, 1));
    write_seed(argv[1], "mixed", mixed);
    return 0;
}
