/* The input is a notice of expiry, and as text the name of one. */
#include "lake/iceberg/expiry/notice.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Notice notice;
    Error err;
    bool ok = notice_parse(slice_make(data, size), &notice, &err);

    CHECK(ok == (notice.table_uuid != NULL));
    for (size_t i = 0; ok && i < notice.expired.count; i++)
        CHECK(strlen(notice.expired.items[i]) < size);
    if (notice_is_name(arena_slice_text(&notice.arena, slice_make(data, size))))
        CHECK(!ok);
    notice_free(&notice);
    return 0;
}
