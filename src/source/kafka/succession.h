/* Tables that begin with a database's copy, and go on from their topics.
 *
 * What the copy has is dropped. Once an event that may be among that has been applied, the table is
 * older than the copy in some row, and only the rest of the history makes it right again. So from
 * then on all are applied, which a table with no key cannot take. */
#ifndef WALBERG_SOURCE_KAFKA_SUCCESSION_H
#define WALBERG_SOURCE_KAFKA_SUCCESSION_H

#include "source/kafka/origin.h"
#include "source/kafka/registry.h"

/* Whether the messages are of a format that names positions as the copy's database does. */
MUST_CHECK bool succession_check_format(const char *label, const CopyRecord *copy,
                                        const TopicOptions *options, Error *err);

/* At the start: the same for all copies that wait, and whether --start-position fits them. */
MUST_CHECK bool succession_check_options(const CopiedTables *copies, const TopicOptions *options,
                                         const Origin *origin, bool is_first, Error *err);

/* For a topic that the pipeline is about to begin at `from`: whether all that it passes over, or
 * that was deleted, is from before those copies. */
MUST_CHECK bool succession_check_reach(const CopiedTables *copies, Fetcher *fetcher,
                                       const DealtTopic *topic, const TopicPlace *from,
                                       OnGap on_gap, Error *err);

/* Gives a table that is being met the columns of its copy. `is_first_sight` is as for
 * registry_restore. */
MUST_CHECK bool succession_begin(Entry *entry, const StoredTable *stored, bool is_first_sight,
                                 Error *err);

typedef enum {
    VERDICT_DROP,
    VERDICT_APPLY,
    VERDICT_HALT, /* the table cannot go past it */
    VERDICT_STOP, /* nor may the pipeline */
} Verdict;

/* For a table with a cutoff. The last two come with an error. `*age` is the event's own, unless the
 * copy may be newer. */
Verdict succession_judge(Entry *entry, const Event *event, OnGap on_gap, EventAge *age, Error *err);

#endif
