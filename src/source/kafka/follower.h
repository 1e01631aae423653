/* One table: its schema follows the events', and their values become its rows. For one thread at a
 * time. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_H

#include "source/kafka/event.h"
#include "source/source.h"

typedef struct Follower Follower;

typedef struct {
    const char *space;
    const char *name;
    const char *topic;
} TableAddress;

/* From what the lake keeps. False if that is not a description of this source's. */
MUST_CHECK bool follower_read_address(SourceDescription description, Arena *arena,
                                      TableAddress *out);

/* It copies the address, and borrows the rest. Its first version has only the names. */
Follower *follower_create(size_t index, TableAddress address, const Selection *selection,
                          const TopicOptions *options);

/* Takes NULL. */
void follower_free(Follower *follower);

/* Each change makes a new one, which the last evolves to as TABLE_FOLLOWS says. It has no columns
 * until an event or DDL has told one. The key comes with the first row, even after DDL. */
const SourceTable *follower_version(const Follower *follower);

/* Whether its rows are those of several tables, which SHARD_FIELD tells apart. */
bool follower_is_merged(const Follower *follower);

/* Forgets the columns and the key, for a table that was dropped and is made again. */
void follower_start_anew(Follower *follower);

/* Goes on from the description, with the options as they are now. If the rows that are there would
 * not do for those, it keeps the former and sets `*cause`, as in TableNews. */
MUST_CHECK bool follower_restore(Follower *follower, SourceDescription description,
                                 const char **cause, Error *err);

/* The same from a database's copy, whose columns and key it takes. */
MUST_CHECK bool follower_inherit(Follower *follower, const CopiedTable *copy, const char **cause,
                                 Error *err);

/* The copy that the table began with, or NULL. It is valid as long as the version. */
const CopyRecord *follower_copy(const Follower *follower);

/* Whether the changes that this copy has are applied all the same. Its versions remember that. */
bool follower_repeats_copy(const Follower *follower);
void follower_begin_repeating(Follower *follower);

/* For a replay into an empty table: takes a version with the columns that the source has now, and
 * the options in full. Unless its types are inferred, it stays until the replay has ended, whatever
 * older events and DDL say. Both forget the shapes so far, which a decoder that is freed takes with
 * it. */
void follower_begin_replay(Follower *follower);
void follower_end_replay(Follower *follower);

/* For a table that has its columns: whether the message is some object, and no row of it. */
bool follower_is_stray(Follower *follower, const Event *event);

/* Makes the version fit the event. ERROR_FATAL means that the message is bad, and ERROR_DECISION
 * that the table cannot go past it. The version then stays. */
MUST_CHECK bool follower_admit(Follower *follower, const Event *event, Error *err);

/* The same for a step that is about a column. */
MUST_CHECK bool follower_alter(Follower *follower, const DdlStep *step, Error *err);

/* For a value that its column could not hold. `key` is as in a Reject. */
typedef void MisfitHandler(void *context, const char *key, const char *column, const char *reason,
                           Slice value_text);

/* Appends the changes of the event that was admitted last, with `former` as in an Outlet, to a
 * batch of the version's columns. If the message is bad, it appends none and reports no misfit. */
MUST_CHECK bool follower_append(Follower *follower, const Event *event, const Event *former,
                                ChangeBatch *changes, MisfitHandler *on_misfit, void *context,
                                Error *err);

#endif
