#include "base/file.h"
#include "pipeline/park.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    static Field field = {.name = "text", .type = {.kind = TYPE_STRING}};
    ChangeBatch changes;
    Park park = {0};
    Buffer seed = {0};
    Error err;

    CHECK(argc == 2);
    changes_init(&changes, &(Schema){.fields = &field, .count = 1});
    changes_mark(&changes, slice_of_text("0/1"), (ChangeCommit){7, 8});
    column_append_bytes(&changes.rows.columns[0], slice_of_text("red"));
    changes_end_row(&changes, CHANGE_INSERT);
    for (int i = 0; i < 2; i++)
        CHECK(park_append(&park, argv[1], &changes, &err));
    buffer_append_slice(&seed, slice_make(&park.written_checksum, sizeof park.written_checksum));
    CHECK(file_read_at(park.descriptor, argv[1], 0, buffer_extend(&seed, park.written_bytes),
                       park.written_bytes, &err));
    seed_file_write(argv[1], "two-batches", &seed);
    park_close(&park);
    changes_free(&changes);
    return 0;
}
