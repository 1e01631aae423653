/* The input is a ticket's checksum, and then a park of one text column. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "pipeline/park.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Field field = {.name = "text", .type = {.kind = TYPE_STRING}};
    Park park = {.folder = "memory"};
    size_t start = sizeof park.written_checksum;
    Error err;

    if (size < start)
        return 0;
    memcpy(&park.written_checksum, data, start);
    park.written_bytes = size - start;
    park.descriptor = memfd_create("park", 0);
    CHECK(file_write(park.descriptor, park.folder, slice_make(data + start, size - start), &err));
    for (bool ok = true; ok && park_has_more(&park);) {
        ChangeBatch changes;

        changes_init(&changes, &(Schema){.fields = &field, .count = 1});
        ok = park_read(&park, &changes, &err);
        CHECK(park.read_bytes <= park.written_bytes);
        CHECK(!ok || changes.rows.columns[0].count == changes.rows.count);
        changes_free(&changes);
    }
    park_close(&park);
    return 0;
}
