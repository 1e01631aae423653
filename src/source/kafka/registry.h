/* The tables that a session knows, and how each stands. For the reading thread. */
#ifndef WALBERG_SOURCE_KAFKA_REGISTRY_H
#define WALBERG_SOURCE_KAFKA_REGISTRY_H

#include "source/kafka/cutoff.h"
#include "source/kafka/follower.h"

#define CAUSE_DROPPED "it was dropped or renamed"

typedef struct {
    Slice space; /* these two come first, for the search */
    Slice name;
    TableAddress address;
    const char *label;
    bool is_selected;
    Follower *follower; /* NULL for one that is left out, and that the lake does not have */
    size_t index;

    TableStatus status;
    const char *cause;
    Error *obstacle;
    char *halting_topic;     /* of the message that halted it, which a restart must meet again */
    bool starts_empty;       /* with the next news that has columns */
    bool wants_replay;       /* as soon as its topic is free for one */
    bool has_rows;           /* in the lake, which only its whole history can replace */
    const SourceTable *told; /* the version of the last news; NULL before the first */
    char *known_until;       /* how far its version is of the messages; NULL for nowhere */
    uint64_t created_ts;     /* of the last CREATE in this session, or 0 */
    bool is_frozen;          /* a replay has not yet come that far */
    bool repeats_misfits;    /* a replay may find others than were recorded */

    bool has_copied_rows; /* of a database, which no replay gives */
    Cutoff *cutoff;       /* NULL unless it goes on from that copy */
    bool is_unheard;      /* and this has had no event yet */
} Entry;

/* Set the options, and leave the rest zeroed. */
typedef struct {
    const SourceOptions *options;
    LIST(Entry *) tables; /* those with a follower, by index */
    void *by_name;
    Entry *last; /* that was found */
    Arena arena;
} Registry;

void registry_free(Registry *registry);

/* NULL if there is none. */
Entry *registry_find(Registry *registry, Slice space, Slice name);

/* For an event that has only its topic to be named by: the selected table of that name in the
 * topic, or else the topic's only table. NULL if there is neither. */
Entry *registry_find_in_topic(Registry *registry, Slice space, Slice name, const char *topic);

/* For a name that it does not have. */
Entry *registry_add(Registry *registry, Slice space, Slice name, const char *topic);

/* Makes it one of the source's tables. */
void registry_enlist(Registry *registry, Entry *entry);

/* Decides from what the lake has whether it goes on, begins, or needs a replay. `is_first_sight`
 * says that no change to it can have passed before. */
MUST_CHECK bool registry_restore(Registry *registry, Entry *entry, const StoredTable *stored,
                                 bool is_first_sight, Error *err);

/* Gives news of how it stands. */
void entry_tell(Entry *entry, const char *position, const ChangeSink *sink);

/* A table has one topic. */
MUST_CHECK bool entry_check_topic(const Entry *entry, const char *topic, Error *err);

/* A new table has its name: it has no columns, and its next news takes away the rows. */
void entry_start_anew(Entry *entry);

/* It takes no more changes. */
void entry_halt(Entry *entry, const Error *obstacle, const char *position, const ChangeSink *sink);

#endif
