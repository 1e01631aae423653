/* The pipeline's group as its coordinator describes it, which is the same for all who ask. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_ATTENDANCE_H
#define WALBERG_SOURCE_KAFKA_BROKER_ATTENDANCE_H

#include "source/kafka/broker/listing.h"

/* Zeroed is empty. */
typedef struct {
    bool is_stable;
    /* Those that read the same topics into the same lake. Two pipelines may well have one name. */
    LIST(const char *) members;
    const char *us;   /* NULL unless we are among them */
    Listing assigned; /* what Kafka has spread over the group, as far as the filter takes it */
} Attendance;

/* What a member calls itself, by which the others know that it has the same topics and lake. */
const char *attendance_client_id(const ClientOptions *options, Arena *arena);

MUST_CHECK bool attendance_read(Link *link, const TopicFilter *filter, Attendance *out, Error *err);
void attendance_free(Attendance *attendance);

#endif
