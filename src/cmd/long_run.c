#include "cmd/long_run.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

enum {
    /* timeout(1) signals its child and then its whole group, which is one request, not two. */
    SIGNAL_ECHO_MS = 100,
    EXIT_SIGNAL_BASE = 128,
    OPEN_FILES_WANTED = 1 << 20,
};

/* These live as long as the process, because a signal can come at any time. */
static Flag stop_flag;
static _Atomic int64_t stop_asked_ms;

static void on_stop_signal(int number)
{
    int saved_errno = errno;
    int64_t now_ms = clock_monotonic_ms();

    if (!flag_is_raised(&stop_flag)) {
        stop_asked_ms = now_ms;
        flag_raise(&stop_flag);
    } else if (now_ms - stop_asked_ms >= SIGNAL_ECHO_MS) {
        /* Raising the signal again would do nothing to a container's first process. */
        _exit(EXIT_SIGNAL_BASE + number);
    }
    errno = saved_errno;
}

static void handle_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};

    sigfillset(&action.sa_mask);
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void handle_signals(void)
{
    handle_signal(SIGTERM, on_stop_signal);
    handle_signal(SIGINT, on_stop_signal);
    /* The write then fails with an error that can be reported. */
    handle_signal(SIGPIPE, SIG_IGN);
    handle_signal(SIGXFSZ, SIG_IGN);
}

/* Every table being written holds files open, and the usual soft limit is only 1024. */
static void raise_open_file_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= OPEN_FILES_WANTED)
        return;
    limit.rlim_cur = MIN_OF(limit.rlim_max, (rlim_t)OPEN_FILES_WANTED);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        log_debug("the limit on open files could not be raised");
}

bool long_run_begin(const Flag **stop, Error *err)
{
    if (!flag_init(&stop_flag, err))
        return false;
    handle_signals();
    raise_open_file_limit();
    *stop = &stop_flag;
    return true;
}
