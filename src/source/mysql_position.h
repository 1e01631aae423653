/* A point in the history of a MySQL server, and its text:
 *
 *   3e11fa47-71ca-11e1-9e33-c80aa9429562:1-57:60   a set of MySQL's GTIDs, as the server writes it
 *   0-1-57,2-7-9                                   MariaDB's last GTID of each domain
 *   none                                           either of those, before any transaction
 *   binlog.000012:4567                             a file and an offset
 *   463267587686400003                             a timestamp of TiDB
 *
 * The mark of a transaction is its GTID alone, or the end of its first event. So a position between
 * transactions covers the marks of just those that it includes. No stream can start at a mark. */
#ifndef WALBERG_SOURCE_MYSQL_POSITION_H
#define WALBERG_SOURCE_MYSQL_POSITION_H

#include "base/buffer.h"
#include "base/memory.h"

typedef enum {
    MY_POSITION_NONE,
    MY_POSITION_GTIDS,
    MY_POSITION_DOMAINS,
    MY_POSITION_OFFSET,
    MY_POSITION_TIMESTAMP,
} MyPositionKind;

enum {
    MY_UUID_SIZE = 16,
    MY_TAG_MAX = 32,
    MY_FILE_NAME_MAX = 511,
};

#define MY_GTID_NUMBER_MAX ((uint64_t)INT64_MAX - 1)

typedef struct {
    uint8_t uuid[MY_UUID_SIZE];
    char tag[MY_TAG_MAX + 1]; /* in lower case, and padded with NULs; empty for none */
    uint64_t first;
    uint64_t last;
} MyInterval;

/* By UUID, and then by tag. */
int my_interval_compare_writers(const MyInterval *a, const MyInterval *b);

/* Fails if it is not a tag. It may be empty. */
MUST_CHECK bool my_interval_set_tag(MyInterval *interval, Slice tag);

/* Of two in one domain, only the sequence numbers compare. */
typedef struct {
    uint32_t domain;
    uint32_t server;
    uint64_t sequence;
} MyDomain;

/* Zeroed is `none`. Only the members of its kind count. */
typedef struct {
    MyPositionKind kind;
    LIST(MyInterval) intervals; /* in order, and apart from each other */
    LIST(MyDomain) domains;     /* in order */
    char file[MY_FILE_NAME_MAX + 1];
    uint64_t offset; /* or the timestamp */
} MyPosition;

/* Leaves it zeroed. */
void my_position_free(MyPosition *position);

/* These replace what `position` held, and use its memory again. The text may have the spaces and
 * line ends that a server puts in, and an empty one is `none`. */
MUST_CHECK bool my_position_parse(MyPosition *position, const char *text);
void my_position_assign(MyPosition *position, const MyPosition *from);
MUST_CHECK bool my_position_set_file(MyPosition *position, Slice name, uint64_t offset);

/* Leaves the members of that kind for the caller to fill. Lists may be filled in any order, and
 * then normalized. */
void my_position_clear(MyPosition *position, MyPositionKind kind);
void my_position_normalize(MyPosition *position);

/* For an offset. */
uint32_t my_position_file_number(const MyPosition *position);

void my_position_format(const MyPosition *position, Buffer *out);
char *my_position_text(const MyPosition *position); /* the caller frees it */

/* All cover `none`. Otherwise two of different kinds do not cover each other, nor do two in files
 * whose names differ in more than the number. */
bool my_position_covers(const MyPosition *a, const MyPosition *b);

/* Makes it the least that covers both. One of another kind replaces it. */
void my_position_add(MyPosition *position, const MyPosition *more);

/* Roughly how many bytes of the log lie between the two. */
uint64_t my_position_distance(const MyPosition *from, const MyPosition *to);

/* The same for texts, as the source seam has them. */
bool my_is_position(const char *text);
bool my_covers(const char *a, const char *b);
char *my_merge(const char *a, const char *b);
uint64_t my_distance(const char *from, const char *to);

#endif
