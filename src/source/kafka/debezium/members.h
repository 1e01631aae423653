/* Small questions about the parts of a message. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_MEMBERS_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_MEMBERS_H

#include "codec/datum.h"

/* Empty unless `object`, which may be NULL, has such a string. */
static inline Slice member_text(const Datum *object, const char *name)
{
    return datum_text(datum_member(object, name));
}

/* For a table or a column. */
static inline bool is_name(Slice text)
{
    return text.size > 0 && memchr(text.data, '\0', text.size) == NULL;
}

static inline bool is_among(Slice name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (slice_is(name, names[i]))
            return true;
    }
    return false;
}

static inline bool is_given(const Datum *datum)
{
    return datum != NULL && datum->kind != DATUM_NULL;
}

#endif
