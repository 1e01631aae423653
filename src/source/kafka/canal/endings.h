/* TiCDC sends no watermarks to a topic that has no table left. So none follows the last changes of
 * a table with a topic of its own, and the DDL that ends the table must stand in for one. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_ENDINGS_H
#define WALBERG_SOURCE_KAFKA_CANAL_ENDINGS_H

#include "source/kafka/event.h"

enum {
    ENDINGS_SPACES_MAX = 32
};

/* What one topic has said. Zeroed is nothing. Databases go by a hash of their names. */
typedef struct {
    uint64_t table_ts; /* when a table was last dropped or renamed */
    uint64_t space;    /* of its last row */
    struct {
        uint64_t space;
        uint64_t commit_ts;
    } drops[ENDINGS_SPACES_MAX]; /* the latest, which go to the changefeed's default topic */
    size_t drop_count;
} Endings;

/* For a change or DDL. */
void endings_note(Endings *endings, const Event *event);

/* The latest timestamp at which, by what it and `other` have said, a table of `own` ended; or 0. */
uint64_t endings_find(const Endings *own, const Endings *other);

#endif
