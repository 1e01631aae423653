/* How far topics have been read. As text, that is the source's position:
 *
 *   TOPIC[~GENERATION][@COMMIT_TS][+]:PARTITION=OFFSET[#WITNESS][/MARK],...;TOPIC...
 *
 * An offset is that of the last message which has been dealt with, as have all before it. So the
 * mark of a change is the message's own address, or with TiCDC its commit timestamp. */
#ifndef WALBERG_SOURCE_KAFKA_PLACE_H
#define WALBERG_SOURCE_KAFKA_PLACE_H

#include "base/buffer.h"
#include "base/memory.h"

#define NO_PLACES "-"

typedef struct {
    int32_t partition;
    int64_t offset;  /* -1 before the first */
    int64_t witness; /* the timestamp of the message there; 0 if it is not known */
    /* What its sequencer needs to go on from there: printable ASCII with no space, comma or
     * semicolon. It owns it, and it may be NULL. */
    char *mark;
} PartitionPlace;

typedef struct {
    char *topic;
    uint32_t generation; /* how often the topic was found to have been made anew */
    uint64_t commit_ts;  /* all changes up to this one have been dealt with, wherever they are */
    bool has_left_out;   /* the plus: changes of tables that were not selected */
    LIST(PartitionPlace) partitions; /* in the order of their numbers */
} TopicPlace;

/* In the order of their names. Zeroed is empty. */
typedef LIST(TopicPlace) Places;

/* Adds those of a text to `out`, where the later of two places stays. */
MUST_CHECK bool places_parse(const char *text, Places *out);

/* The same for one topic of a valid text. */
void places_parse_topic(const char *text, const char *topic, Places *out);

/* The caller frees it. With no places it is NO_PLACES. */
char *places_format(const Places *places);
char *place_format(const TopicPlace *place);
void places_free(Places *places);

/* NULL if there is none. Adding one moves the others. */
TopicPlace *places_find(const Places *places, const char *topic);
TopicPlace *places_require(Places *places, const char *topic);
PartitionPlace *place_find_partition(const TopicPlace *place, int32_t partition);
PartitionPlace *place_require_partition(TopicPlace *place, int32_t partition);

/* Adds a copy of the place, or raises the one of its topic to it. */
void places_add(Places *places, const TopicPlace *place);

/* Raises `place` to `other`, which is of the same topic. */
void place_merge(TopicPlace *place, const TopicPlace *other);
bool place_covers(const TopicPlace *place, const TopicPlace *other);
void place_free(TopicPlace *place);

/* The same for two valid texts. It allocates nothing. */
bool places_cover(const char *text, const char *other);

/* Each replaces the buffer's contents with the mark of a change, and returns that. */
const char *place_mark_offset(const TopicPlace *place, int32_t partition, int64_t offset,
                              Buffer *out);
const char *place_mark_commit_ts(const TopicPlace *place, uint64_t commit_ts, Buffer *out);

#endif
