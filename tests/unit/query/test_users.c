#include <sys/stat.h>

#include "base/file.h"
#include "base/pool.h"
#include "query/wire/users.h"
#include "support/assertions.h"
#include "support/temporary_folder.h"

#define KEY "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
#define SECRET "SCRAM-SHA-256$4096:c2FsdA==$" KEY ":" KEY

static void mistakes_name_the_line_and_not_its_text(void **state)
{
    static const char *const mistakes[] = {
        "bob",
        "bob:hunter2",
        "bob:md5a3556571e93b0d20722ba62be61e8c2d",
        ":" SECRET,
        "b\xFF:" SECRET,
        "bob:" SECRET " more",
        "bob:SCRAM-SHA-256$0:c2FsdA==$" KEY ":" KEY,
        "bob:SCRAM-SHA-256$4096:$" KEY ":" KEY,
        "bob:SCRAM-SHA-256$4096:c2FsdA=$" KEY ":" KEY,
        "bob:SCRAM-SHA-256$4096:c2FsdA==$" KEY ":c2FsdA==",
        "ann:" SECRET,
    };
    UserList users;
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char *text = text_format("ann:" SECRET "\n# note\n%s\n", mistakes[i]);

        ASSERT_FAILS(user_list_parse(slice_of_text(text), &users, &err), ERROR_USAGE, " 3");
        assert_null(strstr(err.message, "hunter2"));
        assert_null(strstr(err.message, "c2Fs"));
        user_list_free(&users);
        free(text);
    }
    ASSERT_FAILS(user_list_parse(slice_make("\xFF\xFE#\0\n\0", 6), &users, &err), ERROR_USAGE,
                 "line 1");
    ASSERT_HOLDS(err.hint, "UTF-8");
    user_list_free(&users);
}

static void adding_keeps_the_rest_of_the_file(void **state)
{
    char *folder = temporary_folder_create();
    char *path = text_format("%s/users", folder);
    char *link = text_format("%s/link", folder);
    Buffer text = {0};
    struct stat status;
    bool replaced;
    Error err;
    FILE *file = fopen(path, "w");

    (void)state;
    fputs("\xEF\xBB\xBF"
          "ann:" SECRET " # first\r\n# note\r\nbob:" SECRET,
          file);
    fclose(file);
    assert_int_equal(symlink(path, link), 0);
    ASSERT_SUCCEEDS(users_add(link, "ann", "new", &replaced, &err));
    assert_true(replaced);
    ASSERT_SUCCEEDS(users_add(link, "cy", "new", &replaced, &err));
    assert_false(replaced);
    ASSERT_FAILS(users_add(link, "a:b", "new", &replaced, &err), ERROR_USAGE, "colon");
    ASSERT_FAILS(users_add(link, "dee", "", &replaced, &err), ERROR_USAGE, "password");

    ASSERT_SUCCEEDS(file_read_all(path, MIB, &text, &err));
    assert_true(text_matches("\xEF\xBB\xBF"
                             "ann:SCRAM*= # first\r\n# note\r\nbob:" SECRET "\r\ncy:SCRAM*=\r\n",
                             buffer_text(&text)));
    assert_null(strstr(buffer_text(&text), "ann:" SECRET));
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & ALLPERMS, 0600);
    buffer_free(&text);
    free(path);
    free(link);
    temporary_folder_remove(folder);
}

static bool add_one(void *path, size_t item, Error *err)
{
    bool replaced;

    return users_add(path, (char[]){(char)('a' + item), '\0'}, "secret", &replaced, err);
}

static void adding_side_by_side_loses_no_one(void **state)
{
    char *folder = temporary_folder_create();
    char *path = text_format("%s/users", folder);
    Pool *pool = pool_create("adder", 4);
    Buffer text = {0};
    UserList users;
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(pool_for_each(pool, 16, add_one, path, &err));
    ASSERT_SUCCEEDS(file_read_all(path, MIB, &text, &err));
    ASSERT_SUCCEEDS(user_list_parse(buffer_slice(&text), &users, &err));
    assert_int_equal(users.list.count, 16);
    user_list_free(&users);
    buffer_free(&text);
    pool_free(pool);
    free(path);
    temporary_folder_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_name_the_line_and_not_its_text),
        cmocka_unit_test(adding_keeps_the_rest_of_the_file),
        cmocka_unit_test(adding_side_by_side_loses_no_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
