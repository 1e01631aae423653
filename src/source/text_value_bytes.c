/* Binaries and uuids. */
#include "row/uuid_text.h"
#include "source/text_value.h"

const char *text_value_raw(Slice text, Column *out)
{
    column_append_bytes(out, text);
    return NULL;
}

/* 32 digits, with all of the usual dashes or none. */
const char *text_value_uuid(Slice text, Column *out)
{
    uint8_t uuid[UUID_SIZE];

    while (text.size > 0 && text.data[text.size - 1] == ' ') /* char(n) pads */
        text.size--;
    if (!uuid_text_parse(text, uuid))
        return value_reject(out, REASON_NOT_UUID);
    column_append_fixed(out, uuid, sizeof uuid);
    return NULL;
}
