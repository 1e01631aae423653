/* Runs the program in a child, as far as the opening of the store. */
#include "scene.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "cmd/cli.h"

enum {
    LOW_FILE_LIMIT = 64,
    LATER_MS = 200,
};

static ErrorKind failure_kind;
static void (*on_open)(void);

static bool failing_opener(const StoreOptions *options, Store **out, Error *err)
{
    (void)out;
    if (on_open != NULL)
        on_open();
    return error_set(err, failure_kind, "%s stays shut, as the test wants", options->warehouse);
}

static int exit_status(ErrorKind kind, void (*action)(void))
{
    char *argv[] = {"walberg", "sync", "--source=dbname=a", "--warehouse=lake", "--cache-dir=c"};
    struct rlimit limit;
    int status = 0;
    pid_t child = fork();

    assert_true(child >= 0);
    if (child == 0) {
        failure_kind = kind;
        on_open = action;
        CHECK(clearenv() == 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
        limit.rlim_cur = LOW_FILE_LIMIT;
        CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
        _exit(cli_main((int)COUNT_OF(argv), argv, failing_opener));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void the_kind_of_error_decides_the_status(void **state)
{
    (void)state;
    assert_int_equal(exit_status(ERROR_USAGE, NULL), 2);
    assert_int_equal(exit_status(ERROR_DECISION, NULL), 3);
    assert_int_equal(exit_status(ERROR_GAP, NULL), 3);
    assert_int_equal(exit_status(ERROR_FATAL, NULL), 1);
    assert_int_equal(exit_status(ERROR_RETRY, NULL), 1);
}

static void signal_as_timeout_does(void)
{
    CHECK(raise(SIGTERM) == 0 && raise(SIGTERM) == 0);
}

static void signal_twice(void)
{
    CHECK(raise(SIGTERM) == 0);
    clock_sleep_ms(LATER_MS);
    CHECK(raise(SIGINT) == 0);
}

static void signal_failed_writes(void)
{
    CHECK(raise(SIGPIPE) == 0 && raise(SIGXFSZ) == 0);
}

static void only_a_second_request_to_stop_ends_the_process(void **state)
{
    (void)state;
    assert_int_equal(exit_status(ERROR_DECISION, signal_as_timeout_does), 3);
    assert_int_equal(exit_status(ERROR_DECISION, signal_failed_writes), 3);
    assert_int_equal(exit_status(ERROR_DECISION, signal_twice), 128 + SIGINT);
}

static void check_file_limit(void)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur > LOW_FILE_LIMIT);
}

static void the_limit_on_open_files_is_raised(void **state)
{
    (void)state;
    assert_int_equal(exit_status(ERROR_DECISION, check_file_limit), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kind_of_error_decides_the_status),
        cmocka_unit_test(only_a_second_request_to_stop_ends_the_process),
        cmocka_unit_test(the_limit_on_open_files_is_raised),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
