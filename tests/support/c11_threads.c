/* Linked into every program that is built with ThreadSanitizer. That knows only POSIX threads, and
 * crashes in one of C11's, which librdkafka starts. These take the place of glibc's functions,
 * whose types have the same layout as POSIX's. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

typedef struct {
    thrd_start_t run;
    void *argument;
} Start;

static int result_of(int code)
{
    return code == 0 ? thrd_success : code == ETIMEDOUT ? thrd_timedout : thrd_error;
}

static void *start_thread(void *argument)
{
    Start start = *(Start *)argument;

    free(argument);
    return (void *)(intptr_t)start.run(start.argument); /* NOLINT(performance-no-int-to-ptr) */
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    Start *start = malloc(sizeof *start);

    if (start == NULL)
        return thrd_nomem;
    *start = (Start){run, argument};
    int code = pthread_create(thread, NULL, start_thread, start);

    if (code != 0)
        free(start);
    return result_of(code);
}

int thrd_join(thrd_t thread, int *out)
{
    void *result = NULL;
    int code = pthread_join(thread, &result);

    if (out != NULL)
        *out = (int)(intptr_t)result;
    return result_of(code);
}

int mtx_lock(mtx_t *mutex)
{
    return result_of(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

int mtx_unlock(mtx_t *mutex)
{
    return result_of(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

void mtx_destroy(mtx_t *mutex)
{
    (void)pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return result_of(pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until)
{
    return result_of(
        pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, until));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The library orders some of its work by atomics, which the sanitizer cannot see from outside. */
const char *__tsan_default_suppressions(void);

const char *__tsan_default_suppressions(void)
{
    return "race:librdkafka.so\nmutex:librdkafka.so\ndeadlock:librdkafka.so\n";
}
