/* The answers to requests, which are a note of the checkpoints table. A round commits to that last,
 * so once an answer says that a copy is done, readers see it. */
#ifndef WALBERG_PIPELINE_ANSWERS_H
#define WALBERG_PIPELINE_ANSWERS_H

#include "base/arena.h"
#include "base/error.h"

#define NOTE_ANSWERS "answers"

typedef enum {
    ANSWER_NONE,
    ANSWER_UNDER_WAY,
    ANSWER_DONE,
    ANSWER_FAILED,
} AnswerKind;

typedef struct {
    uint64_t id;
    AnswerKind kind;
    Error *failure;
} Answer;

/* NULL if there are none. */
const char *answers_format(const Answer *answers, size_t count, Arena *arena);

/* The stored note, in which `own` takes the place of `own_before`, for the answers of peers to
 * stay. Each may be NULL, as may the result. */
const char *answers_merge(const char *stored, const char *own_before, const char *own,
                          Arena *arena);

/* The note may be NULL, or any text. `failure` is set for ANSWER_FAILED, to a lasting kind. */
AnswerKind answers_find(const char *note, uint64_t id, Error *failure);

#endif
