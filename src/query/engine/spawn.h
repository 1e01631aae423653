/* Starts this program anew as a worker. It gets two sockets and nothing else of ours: no other
 * descriptor, no variable that could hold a secret, and no terminal. */
#ifndef WALBERG_QUERY_ENGINE_SPAWN_H
#define WALBERG_QUERY_ENGINE_SPAWN_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t id;
    int data;
    int control;
} Child;

MUST_CHECK bool spawn_worker(Child *out, Error *err);

#endif
