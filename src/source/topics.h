/* What the user says of a source that is made of topics. */
#ifndef WALBERG_SOURCE_TOPICS_H
#define WALBERG_SOURCE_TOPICS_H

#include "base/property.h"

typedef enum {
    MESSAGES_DEBEZIUM,
    MESSAGES_CANAL_JSON,
    MESSAGES_JSON,
} MessageFormat;

typedef enum {
    BAD_RECORDS_QUARANTINE,
    BAD_RECORDS_FAIL,
} BadRecords;

/* A text is NULL where it was not given. */
typedef struct {
    const char *topics; /* a comma list, or a regular expression that starts with ^ */
    MessageFormat format;
    const char *schema_registry; /* may hold a password, as may the next */
    Properties client_options;
    const char *start_position;
    BadRecords bad_records;
    const char *unavailable_value; /* Debezium's placeholder */
    const char *time_zone;         /* in which TiCDC writes a TIMESTAMP */
} TopicOptions;

#endif
