#include "pipeline/answers.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    Error failure = {.kind = ERROR_DECISION, .message = "cause", .hint = "cure"};
    Answer answers[] = {{1, ANSWER_FAILED, &failure}, {2, ANSWER_DONE, NULL}};
    Arena arena = {0};
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append_text(&bytes, answers_format(answers, COUNT_OF(answers), &arena));
    seed_file_write(argv[1], "answers", &bytes);
    arena_free(&arena);
    return 0;
}
