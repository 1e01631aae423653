#include "base/thread.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "base/log.h"

static bool start(const char *name, const pthread_attr_t *attributes, void *(*run)(void *),
                  void *argument, Thread *out, Error *err)
{
    sigset_t blocked;
    sigset_t before;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    CHECK(pthread_sigmask(SIG_BLOCK, &blocked, &before) == 0);
    int code = pthread_create(out, attributes, run, argument);
    CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    if (code != 0)
        return error_system(err, code, "cannot start a thread");
    (void)pthread_setname_np(*out, name);
    return true;
}

Thread thread_start(const char *name, void *(*run)(void *), void *argument)
{
    Thread thread;
    Error err;

    if (!start(name, NULL, run, argument, &thread, &err)) {
        error_hint(&err, "lower --jobs and --copy-jobs, or raise the limit on processes");
        log_error(LOG_ERROR, &err);
        _Exit(1);
    }
    return thread;
}

bool thread_try_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *argument,
                      Thread *out, Error *err)
{
    pthread_attr_t attributes;

    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    bool ok = start(name, &attributes, run, argument, out, err);
    CHECK(pthread_attr_destroy(&attributes) == 0);
    return ok || error_hint(err, "raise the limits on processes and on virtual memory");
}

void thread_join(Thread thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

unsigned thread_core_count(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

void mutex_init(Mutex *mutex)
{
    CHECK(pthread_mutex_init(mutex, NULL) == 0);
}

void mutex_destroy(Mutex *mutex)
{
    CHECK(pthread_mutex_destroy(mutex) == 0);
}

void mutex_lock(Mutex *mutex)
{
    CHECK(pthread_mutex_lock(mutex) == 0);
}

void mutex_unlock(Mutex *mutex)
{
    CHECK(pthread_mutex_unlock(mutex) == 0);
}

void condition_init(Condition *condition)
{
    pthread_condattr_t attributes;

    CHECK(pthread_condattr_init(&attributes) == 0);
    CHECK(pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0);
    CHECK(pthread_cond_init(condition, &attributes) == 0);
    CHECK(pthread_condattr_destroy(&attributes) == 0);
}

void condition_destroy(Condition *condition)
{
    CHECK(pthread_cond_destroy(condition) == 0);
}

void condition_signal(Condition *condition)
{
    CHECK(pthread_cond_signal(condition) == 0);
}

void condition_broadcast(Condition *condition)
{
    CHECK(pthread_cond_broadcast(condition) == 0);
}

void condition_wait(Condition *condition, Mutex *mutex)
{
    CHECK(pthread_cond_wait(condition, mutex) == 0);
}

void condition_wait_ms(Condition *condition, Mutex *mutex, int64_t timeout_ms)
{
    struct timespec until;

    CHECK(clock_gettime(CLOCK_MONOTONIC, &until) == 0);
    int64_t nanoseconds = until.tv_nsec + timeout_ms % 1000 * 1000000;
    until.tv_sec += timeout_ms / 1000 + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    int code = pthread_cond_timedwait(condition, mutex, &until);
    CHECK(code == 0 || code == ETIMEDOUT);
}
