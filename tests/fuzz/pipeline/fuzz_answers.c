/* The input is the note of answers. The one to request 1 must survive a rewrite. */
#include "pipeline/answers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error first;
    Error second;
    AnswerKind kind = answers_find(arena_slice_text(&arena, slice_make(data, size)), 1, &first);

    CHECK(answers_find(answers_format(&(Answer){1, kind, &first}, 1, &arena), 1, &second) == kind);
    CHECK(kind != ANSWER_FAILED || first.kind == second.kind);
    arena_free(&arena);
    return 0;
}
