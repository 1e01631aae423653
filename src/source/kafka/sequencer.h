/* Reads some topics, puts their events in order, and drops those that were sent before. */
#ifndef WALBERG_SOURCE_KAFKA_SEQUENCER_H
#define WALBERG_SOURCE_KAFKA_SEQUENCER_H

#include "source/kafka/decoder.h"
#include "source/kafka/fetcher.h"
#include "source/kafka/place.h"

/* A table skips what has a mark that its own position covers. So a mark must be covered by each
 * place that is reported after it, and by none before. After a failure nothing was delivered. */
typedef struct {
    /* For a change to a table, or DDL. `former` is NULL, or the delete that makes an insert a
     * change of key. */
    bool (*deliver)(void *context, const Event *event, const Event *former, const char *mark,
                    Error *err);
    /* For a message that cannot be used. */
    bool (*reject)(void *context, const Message *message, const char *reason, const char *mark,
                   Error *err);
    /* For a topic that is expected, and not among those that are read. */
    void (*miss_topic)(void *context);
    void *context;
} Outlet;

/* All that it points to must outlive the sequencer. */
typedef struct {
    const TopicOptions *options;
    Fetcher *fetcher;
    Decoder *decoder;
    Outlet outlet;
    const Places *from;       /* has each partition that it is to read */
    const Places *until;      /* an earlier report, past which it delivers nothing; or NULL */
    const Places *ahead;      /* how far some table of each topic is already; may lack any */
    const char *transactions; /* the one of its topics that has them, or NULL */
    size_t memory_bytes;      /* for messages that it holds back; the rest goes to the folder */
    const char *cache_folder;
} SequencerOptions;

/* A kind's own structure begins with it. */
typedef struct Sequencer {
    const struct SequencerKind *kind;
} Sequencer;

typedef struct SequencerKind {
    Sequencer *(*create)(const SequencerOptions *options);
    void (*free)(Sequencer *sequencer);

    /* Deals with about `*budget` of the messages that have arrived, and counts them off. It never
     * waits, and is called again within a tenth of a second while it holds some back. With
     * `stop_at_commit` it returns as soon as it is in no transaction. */
    bool (*step)(Sequencer *sequencer, size_t *budget, bool stop_at_commit, Error *err);

    /* While it is, no round may end, and no other sequencer is called. */
    bool (*in_transaction)(const Sequencer *sequencer);

    /* Raises `places` to where another sequencer could go on from. Not within a transaction. */
    void (*report)(const Sequencer *sequencer, Places *places);

    /* Whether it has seen all messages up to those offsets, and delivered what can be without later
     * ones. Topics that are not its own do not count. */
    bool (*has_reached)(const Sequencer *sequencer, const Places *places);
} SequencerKind;

extern const SequencerKind records_sequencer;  /* as they come, with none dropped */
extern const SequencerKind debezium_sequencer; /* by the database's log */
extern const SequencerKind canal_sequencer;    /* by commit timestamp, up to the watermark */

#endif
