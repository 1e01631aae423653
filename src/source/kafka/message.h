#ifndef WALBERG_SOURCE_KAFKA_MESSAGE_H
#define WALBERG_SOURCE_KAFKA_MESSAGE_H

#include "base/slice.h"

typedef struct Message {
    const char *topic;
    int32_t partition;
    int64_t offset;
    int64_t timestamp_ms; /* -1 if it has none */
    Slice key;            /* the data of these two is NULL for null */
    Slice value;
    /* NULL if it has no headers. The last of that name counts. */
    bool (*find_header)(const struct Message *message, const char *name, Slice *out);
    void *handle; /* its maker's */
} Message;

static inline bool message_header(const Message *message, const char *name, Slice *out)
{
    return message->find_header != NULL && message->find_header(message, name, out);
}

#endif
