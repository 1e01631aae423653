/* Turns changes into files, on a pool of threads. The jobs of one table run one at a time, in the
 * order given; tables run side by side. A failure ends the session, and later jobs are
 * dropped. Before its first changes a table waits for a remote store on another, wider pool.
 *
 * The receiver makes these calls. Each takes over what it is handed, and leaves a batch empty. */
#ifndef WALBERG_PIPELINE_ENCODER_H
#define WALBERG_PIPELINE_ENCODER_H

#include "pipeline/copy.h"
#include "pipeline/round.h"
#include "pipeline/session.h"

typedef struct Encoder Encoder;

Encoder *encoder_create(Session *session);

/* Waits for the jobs. */
void encoder_free(Encoder *encoder);

/* Whether the receiver should wait. It is woken when there is room again. */
bool encoder_is_full(const Encoder *encoder);

void encoder_apply(Encoder *encoder, Round *round, size_t table, ChangeBatch *changes);

/* Sets changes aside until the table's copy is ready, or it works again. */
void encoder_park(Encoder *encoder, Round *round, size_t table, ChangeBatch *changes);

/* By the time the round's jobs have ended, `*out` vouches for the changes that were set aside so
 * far. It is zeroed if some could not be. */
void encoder_take_ticket(Encoder *encoder, Round *round, size_t table, ParkTicket *out);

/* Drops the changes that were set aside. */
void encoder_forget(Encoder *encoder, Round *round, size_t table);

/* Fails if some could not be set aside. It may learn of that late, and then the swap fails. */
MUST_CHECK bool encoder_check_park(Encoder *encoder, size_t table, Error *err);

/* As writer_evolve, and it holds the layouts. This or a swap comes before a table's first change.
 * `is_complete` says that the table should have every row that a change can name. */
void encoder_evolve(Encoder *encoder, Round *round, size_t table, const Layout *layout,
                    const Layout *log_layout, const char *position, bool is_complete);

/* Puts the copy into the table, with the parked changes that it lacks. */
void encoder_swap(Encoder *encoder, Round *round, Copy *copy, bool is_complete);

void encoder_quarantine(Encoder *encoder, Round *round, RejectBuffer *rejects);

/* Ends the round for one of its tables. */
void encoder_seal(Encoder *encoder, Round *round, RoundTable *table);

/* Concludes a compaction of a table whose round has been ended, or that it did not touch. */
void encoder_seal_upkeep(Encoder *encoder, Round *round, RoundUpkeep *upkeep);

#endif
