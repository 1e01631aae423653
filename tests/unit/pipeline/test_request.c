#include "base/text.h"
#include "pipeline/answers.h"
#include "pipeline/request.h"
#include "support/assertions.h"

#define KEY "6f1c2a9e-0b7d-4c3e-9a51-2d8e7f4b6c10"

static void a_request_is_for_one_lake_and_hides_its_key(void **state)
{
    Arena arena = {0};
    const char *message =
        request_format(&(Request){"0/1", {"a.b", "é \"c\"\n"}, "7f"}, KEY, &arena);
    Request request;

    (void)state;
    assert_null(strstr(message, "6f1c2a9e"));
    assert_true(text_is_ascii(slice_of_text(message)));
    assert_true(request_parse(message, KEY, &arena, &request));
    assert_string_equal(request.position, "0/1");
    assert_string_equal(request.asker, "7f");
    assert_string_equal(request.table.space, "a.b");
    assert_string_equal(request.table.name, "é \"c\"\n");
    assert_false(request_parse(message, "another", &arena, &request));
    arena_free(&arena);
}

static void one_that_is_altered_or_cut_short_is_none(void **state)
{
    Arena arena = {0};
    const char *message = request_format(&(Request){.position = "0/16B3748"}, KEY, &arena);
    Request request;

    (void)state;
    assert_true(request_parse(message, KEY, &arena, &request));
    assert_null(request.table.name);
    for (size_t at = 0; message[at] != '\0'; at++) {
        char *altered = arena_text(&arena, message);

        altered[at] = altered[at] == '2' ? '3' : '2';
        assert_false(request_parse(altered, KEY, &arena, &request));
        altered[at] = '\0';
        assert_false(request_parse(altered, KEY, &arena, &request));
    }
    arena_free(&arena);
}

static void a_failure_keeps_its_words_and_its_exit_status(void **state)
{
    Error usage = {.kind = ERROR_USAGE, .message = "cut \"short\" \xC3", .hint = "cure"};
    Error passing = {.kind = ERROR_RETRY, .message = "again"};
    Answer answers[] = {{1, ANSWER_FAILED, &usage},
                        {2, ANSWER_FAILED, &passing},
                        {3, ANSWER_UNDER_WAY, &usage},
                        {4, ANSWER_DONE, NULL},
                        {5, ANSWER_NONE, NULL}};
    Arena arena = {0};
    const char *note = answers_format(answers, COUNT_OF(answers), &arena);
    Error found;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_int_equal(answers_find(note, answers[i].id, &found), answers[i].kind);
    (void)answers_find(note, 1, &found);
    assert_int_equal(found.kind, ERROR_USAGE);
    assert_string_equal(found.message, "cut \"short\" \xEF\xBF\xBD");
    assert_string_equal(found.hint, "cure");
    (void)answers_find(note, 2, &found);
    assert_int_equal(found.kind, ERROR_FATAL);
    assert_null(answers_format(&answers[4], 1, &arena));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_is_for_one_lake_and_hides_its_key),
        cmocka_unit_test(one_that_is_altered_or_cut_short_is_none),
        cmocka_unit_test(a_failure_keeps_its_words_and_its_exit_status),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
