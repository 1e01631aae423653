/* Where processes share a pipeline, they also share its checkpoints. Each writes what it knows of
 * its own tables, and carries on what the lake says of the others. */
#ifndef WALBERG_PIPELINE_PEERS_H
#define WALBERG_PIPELINE_PEERS_H

#include "pipeline/roll.h"

/* Zeroed knows of no table. */
typedef struct {
    Roll own;      /* the names that this session answers for */
    Roll others;   /* the pipeline's roll as last read; those of `own` do not count */
    int64_t epoch; /* of the checkpoints table, for which that holds */
    char *reach;   /* our share of its position, as we found it or left it */
    char *answers; /* ours, as last committed */
} Peers;

void peers_free(Peers *peers);

/* From here on the session answers for these tables. */
void peers_adopt_roll(Peers *peers, const Roll *roll);
void peers_adopt_mirrors(Peers *peers, const MirrorList *mirrors);

/* Adds the entries of the tables that it does not answer for. They are borrowed. */
void peers_list_others(const Peers *peers, Roll *out);

#endif
