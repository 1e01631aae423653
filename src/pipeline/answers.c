#include "pipeline/answers.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "base/text.h"

#define ID_FORMAT "%016" PRIx64

enum {
    LAYOUT_VERSION = 1,
    ID_TEXT_SIZE = 17,
    OTHER_ANSWERS_MAX = 1000, /* a process that has ended takes none of its own away */
};

/* By the kind of the answer and, for a failure, that of its error. */
static const struct {
    const char *name;
    AnswerKind kind;
    ErrorKind error;
} states[] = {
    {"under-way", ANSWER_UNDER_WAY, ERROR_FATAL}, {"done", ANSWER_DONE, ERROR_FATAL},
    {"failed", ANSWER_FAILED, ERROR_FATAL},       {"refused", ANSWER_FAILED, ERROR_USAGE},
    {"blocked", ANSWER_FAILED, ERROR_DECISION},   {"gap", ANSWER_FAILED, ERROR_GAP},
};

static const char *state_of(const Answer *answer)
{
    const char *name = NULL;

    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (states[i].kind == answer->kind &&
            (name == NULL || states[i].error == answer->failure->kind))
            name = states[i].name;
    return name;
}

static void append_answer(Buffer *out, const Answer *answer)
{
    buffer_printf(out, "\"" ID_FORMAT "\":{\"state\":\"%s\"", answer->id, state_of(answer));
    if (answer->kind == ANSWER_FAILED) {
        buffer_append_text(out, ",\"cause\":");
        text_append_json(out, slice_of_text(answer->failure->message));
        buffer_append_text(out, ",\"cure\":");
        text_append_json(out, slice_of_text(answer->failure->hint));
    }
    buffer_append_byte(out, '}');
}

const char *answers_format(const Answer *answers, size_t count, Arena *arena)
{
    Buffer text = {0};

    for (size_t i = 0; i < count; i++) {
        if (answers[i].kind == ANSWER_NONE)
            continue;
        buffer_append_text(&text, text.size > 0 ? "," : "");
        append_answer(&text, &answers[i]);
    }
    const char *note = text.size > 0 ? arena_printf(arena, "{\"version\":%d,\"answers\":{%s}}",
                                                    LAYOUT_VERSION, buffer_text(&text))
                                     : NULL;

    buffer_free(&text);
    return note;
}

/* An object, in the order that they were written. */
static json_t *load_answers(const char *note)
{
    json_t *root = note != NULL ? json_loads(note, 0, NULL) : NULL;
    json_t *answers = json_object_get(root, "answers");
    bool is_readable = json_integer_value(json_object_get(root, "version")) == LAYOUT_VERSION &&
                       json_is_object(answers);

    answers = is_readable ? json_incref(answers) : memory_require(json_object());
    json_decref(root);
    return answers;
}

const char *answers_merge(const char *stored, const char *own_before, const char *own, Arena *arena)
{
    json_t *answers = load_answers(stored);
    json_t *gone = load_answers(own_before);
    const char *note = NULL;

    for (void *at = json_object_iter(gone); at != NULL; at = json_object_iter_next(gone, at))
        (void)json_object_del(answers, json_object_iter_key(at));
    while (json_object_size(answers) > OTHER_ANSWERS_MAX)
        CHECK(json_object_del(answers, json_object_iter_key(json_object_iter(answers))) == 0);
    CHECK(json_object_update_new(answers, load_answers(own)) == 0);
    if (json_object_size(answers) > 0) {
        char *text = memory_require(json_dumps(answers, JSON_COMPACT));

        note = arena_printf(arena, "{\"version\":%d,\"answers\":%s}", LAYOUT_VERSION, text);
        free(text);
    }
    json_decref(gone);
    json_decref(answers);
    return note;
}

static AnswerKind read_answer(json_t *json, Error *failure)
{
    const char *state;
    const char *cause = "no cause is recorded";
    const char *cure = "";

    if (json_unpack(json, "{ss s?s s?s}", "state", &state, "cause", &cause, "cure", &cure) != 0)
        return ANSWER_NONE;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!text_equal(state, states[i].name))
            continue;
        error_set(failure, states[i].error, "%s", cause);
        error_hint(failure, "%s", cure);
        return states[i].kind;
    }
    return ANSWER_NONE;
}

AnswerKind answers_find(const char *note, uint64_t id, Error *failure)
{
    json_t *answers = load_answers(note);
    char key[ID_TEXT_SIZE];

    (void)snprintf(key, sizeof key, ID_FORMAT, id);
    AnswerKind kind = read_answer(json_object_get(answers, key), failure);

    json_decref(answers);
    return kind;
}
