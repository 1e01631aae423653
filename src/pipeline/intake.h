/* The open round: gathers the stream's changes by table, drops those that a table has already, and
 * hands the rest to the encoder as memory fills. It is the receiver's alone. */
#ifndef WALBERG_PIPELINE_INTAKE_H
#define WALBERG_PIPELINE_INTAKE_H

#include "pipeline/encoder.h"

typedef struct Intake Intake;

Intake *intake_create(Session *session, Encoder *encoder);

/* Drops the open round. The encoder's jobs must have ended. */
void intake_free(Intake *intake);

/* What becomes of a table's changes. */
typedef enum {
    FLOW_DROP, /* as for a table that it has not been told of */
    FLOW_PARK,
    FLOW_APPLY,
} Flow;

/* For the changes from here on, which are of `version`. Those so far go to the encoder first. */
void intake_direct(Intake *intake, size_t table, Flow flow, const SourceTable *version);

/* For a table that has a park from the start. It must be directed before its first change. */
void intake_resume_parking(Intake *intake, size_t table, uint64_t parked_bytes);

/* Drops the table's changes: those that are gathered or parked, and those to come. */
void intake_drop(Intake *intake, size_t table);

Flow intake_flow(const Intake *intake, size_t table);
uint64_t intake_parked_bytes(const Intake *intake, size_t table);

/* Some table of the lake is at `position`, which may be ahead of the stream. */
void intake_await(Intake *intake, const char *position);

/* The table has all up to `position`, which may be ahead of the stream. */
void intake_set_floor(Intake *intake, size_t table, const char *position);

/* As in a ChangeSink. Call intake_settle after each read. */
bool intake_wants(const Intake *intake, size_t table, const char *mark);
ChangeBatch *intake_batch_for(Intake *intake, size_t table, const char *mark, ChangeCommit commit,
                              bool is_of_parts);
void intake_reject(Intake *intake, const Reject *reject);
void intake_settle(Intake *intake);

/* The round has something to commit beside changes. */
void intake_note_work(Intake *intake);

Round *intake_round(const Intake *intake);

/* The calls below are for between two transactions. `position` is NULL if there is no stream. */

/* Notes how far the stream is. Returns true as it reaches the last table that was ahead of it. */
bool intake_advance(Intake *intake, const char *position);

/* Hands over what the table has gathered. Returns whether any was applied since the last call. */
bool intake_flush(Intake *intake, size_t table);

/* The stream's position, or the table's own where that is later. The caller frees it. */
char *intake_position(const Intake *intake, size_t table, const char *position);

/* Ends the round, which the caller takes over, and opens the next. */
Round *intake_end_round(Intake *intake);

typedef struct {
    bool has_changes; /* in the open round, as is the next */
    uint64_t round_bytes;
    bool is_behind;        /* some table is ahead of the stream */
    uint64_t change_count; /* since the start, as is the next */
    uint64_t parked_count; /* of batches */
} IntakeState;

const IntakeState *intake_state(const Intake *intake);

#endif
