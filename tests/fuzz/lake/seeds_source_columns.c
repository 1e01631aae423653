#include "lake/source_columns.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    const char *const labels[] = {"sad", "é\""};
    const SourceColumn columns[] = {
        {"id", "pg_catalog", "numeric", 'N', .modifier = 655366, .not_null = true, .key_place = 1},
        {"moods", "shop", "mood", 'E', .is_array = true, .modifier = -1, .labels = {labels, 2}},
    };
    char *text = source_columns_format((SourceColumns){columns, COUNT_OF(columns)});
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append_text(&bytes, text);
    seed_file_write(argv[1], "columns", &bytes);
    free(text);
    return 0;
}
