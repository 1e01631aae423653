/* POSIX threads, for callers to whom a failure of these calls can only be a bug. */
#ifndef WALBERG_BASE_THREAD_H
#define WALBERG_BASE_THREAD_H

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

typedef pthread_t Thread;
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER

/* Signals are left to the main thread. `name` shows in top and perf, and has at most 15 bytes. */
Thread thread_start(const char *name, void *(*run)(void *), void *argument);

/* The same with a stack of that size, for a caller that can go on without the thread. */
MUST_CHECK bool thread_try_start(const char *name, size_t stack_bytes, void *(*run)(void *),
                                 void *argument, Thread *out, Error *err);

void thread_join(Thread thread);

/* The cores that this process may run on. */
unsigned thread_core_count(void);

void mutex_init(Mutex *mutex);
void mutex_destroy(Mutex *mutex);
void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

void condition_init(Condition *condition);
void condition_destroy(Condition *condition);
void condition_signal(Condition *condition);
void condition_broadcast(Condition *condition);
void condition_wait(Condition *condition, Mutex *mutex);
void condition_wait_ms(Condition *condition, Mutex *mutex, int64_t timeout_ms);

#endif
