#ifndef WALBERG_QUERY_ENGINE_WORKER_CONFINE_H
#define WALBERG_QUERY_ENGINE_WORKER_CONFINE_H

#include "query/engine/protocol.h"

/* Puts this process behind replication for the CPU and the disk, and ahead of it for the kernel's
 * killer. Where the kernel has Landlock, it can then write only temporary files and run nothing.
 * Call it before any thread starts. */
void confine_worker(const WorkerSetup *setup);

#endif
