/* The edge of a copy in its database's log, and on which side of it an event lies. */
#ifndef WALBERG_SOURCE_KAFKA_CUTOFF_H
#define WALBERG_SOURCE_KAFKA_CUTOFF_H

#include "source/copy_record.h"
#include "source/kafka/event.h"

typedef struct Cutoff Cutoff;

typedef enum {
    DATABASE_UNKNOWN,
    DATABASE_POSTGRES,
    DATABASE_MYSQL, /* or MariaDB */
    DATABASE_TIDB,
} DatabaseKind;

/* Whose position that is. */
DatabaseKind cutoff_database(const char *position);

/* It copies what it needs. */
Cutoff *cutoff_create(const CopyRecord *record, const char *label);

/* Takes NULL. */
void cutoff_free(Cutoff *cutoff);

typedef enum {
    SIDE_WITHIN, /* the copy has it */
    SIDE_BEYOND,
    SIDE_UNKNOWN,
    SIDE_LATER_SNAPSHOT, /* a row of a connector's whole snapshot, which began after the copy */
} Side;

Side cutoff_side(Cutoff *cutoff, const Event *event);

#endif
