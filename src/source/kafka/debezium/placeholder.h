/* What Debezium sends in place of a large value that an update left as it was. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_PLACEHOLDER_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_PLACEHOLDER_H

#include "base/arena.h"
#include "codec/datum.h"

/* Its spellings, which depend on the column's type and the connector's modes. */
typedef struct {
    Slice bytes;
    Slice text;
    Slice base64;
    Slice base64_url;
    Slice hex;
    Slice json_map;
    Slice uuid; /* only within an array */
} Placeholder;

/* `text` is as the connector takes it, so it may be `hex:` and digits. NULL is the default. */
Placeholder placeholder_make(const char *text, Arena *arena);

bool placeholder_is_spelled(const Placeholder *placeholder, const Datum *datum);

/* Whether a column's value is it, in any spelling. No schema is needed to tell. */
static inline bool placeholder_matches(const Placeholder *placeholder, const Datum *datum)
{
    if (datum->kind == DATUM_STRING || datum->kind == DATUM_BYTES)
        return datum->text.size >= placeholder->bytes.size &&
               placeholder_is_spelled(placeholder, datum);
    return datum->span > 1 && placeholder_is_spelled(placeholder, datum);
}

#endif
