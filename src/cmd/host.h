/* All that reading the options asks of the machine, so that tests can stand in for it. */
#ifndef WALBERG_CMD_HOST_H
#define WALBERG_CMD_HOST_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    const char *(*variable)(const char *name); /* NULL if it is not set */
    const char *(*account_home)(void);         /* from the passwd entry, or NULL */
    bool (*read_file)(const char *path, size_t size_max, Buffer *out, Error *err);
} Host;

extern const Host host_system;
extern const Host host_empty; /* with no variables, home or files */

/* The state of one reading of the options. The settings live as long as its arena. */
typedef struct {
    const Host *host;
    Arena arena;
    size_t referenced_bytes;
    struct ReadFile *files; /* that references have named */
} Loader;

/* NULL if the variable is not set, or is empty. */
const char *host_variable(const Host *host, const char *name);

/* Replaces a leading ~ with the home folder, as a shell would have. */
MUST_CHECK bool host_resolve_path(Loader *loader, const char *path, const char **out, Error *err);

#endif
