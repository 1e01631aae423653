#include "pipeline/ahead.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    AheadRecord records[] = {{1, UINT64_MAX, 3, 0}, {2, 5, 0, 1700000000000}};
    char *text = ahead_format(&(Ahead){records, COUNT_OF(records), COUNT_OF(records)});
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append_text(&bytes, text);
    seed_file_write(argv[1], "records", &bytes);
    free(text);
    return 0;
}
