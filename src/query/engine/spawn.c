#include "query/engine/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "query/engine/protocol.h"

/* It is still there when an upgrade has replaced the file. */
#define THIS_PROGRAM "/proc/self/exe"

static const char *const kept_variables[] = {
    "LD_LIBRARY_PATH=",
    "TZDIR=",
    "ASAN_OPTIONS=",
    "UBSAN_OPTIONS=",
};

static bool can_be_worker;

void engine_serve_if_worker(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], WORKER_ARGUMENT) == 0)
        worker_serve();
    can_be_worker = true;
}

static char *find_variable(const char *prefix)
{
    for (char **variable = environ; *variable != NULL; variable++)
        if (text_starts_with(*variable, prefix))
            return *variable;
    return NULL;
}

/* The worker's end lies above the numbers that it is moved to, so that no move spoils another. */
static bool open_pair(int *ours, int *theirs)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    *ours = pair[0];
    *theirs = fcntl(pair[1], F_DUPFD_CLOEXEC, WORKER_CONTROL_DESCRIPTOR + 1);
    close(pair[1]);
    return *theirs >= 0;
}

/* Returns an errno value. */
static int spawn(pid_t *id, int data, int control)
{
    char *arguments[] = {"walberg", WORKER_ARGUMENT, NULL};
    /* DuckDB is not instrumented, so ThreadSanitizer cannot see how it orders its threads. */
    char *variables[COUNT_OF(kept_variables) + 3] = {"TZ=UTC", "TSAN_OPTIONS=report_bugs=0"};
    size_t count = 2;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    for (size_t i = 0; i < COUNT_OF(kept_variables); i++)
        count += (variables[count] = find_variable(kept_variables[i])) != NULL;
    CHECK(posix_spawnattr_init(&attributes) == 0 &&
          posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) == 0);
    CHECK(posix_spawn_file_actions_init(&actions) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, data, WORKER_DATA_DESCRIPTOR) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, control, WORKER_CONTROL_DESCRIPTOR) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, control, STDERR_FILENO) == 0 &&
          posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO) == 0 &&
          posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_CONTROL_DESCRIPTOR + 1) == 0);
    int code = posix_spawn(id, THIS_PROGRAM, &actions, &attributes, arguments, variables);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

bool spawn_worker(Child *out, Error *err)
{
    int data = -1;
    int control = -1;

    if (!can_be_worker) /* it would run its own main again, and perhaps start another */
        return error_set(err, ERROR_FATAL, "this program does not call engine_serve_if_worker");
    *out = (Child){.data = -1, .control = -1};
    int code = open_pair(&out->data, &data) && open_pair(&out->control, &control)
                   ? spawn(&out->id, data, control)
                   : errno;

    close_if_open(data);
    close_if_open(control);
    if (code == 0)
        return true;
    close_if_open(out->data);
    close_if_open(out->control);
    error_system(err, code, "cannot start a process for queries from " THIS_PROGRAM);
    return error_hint(err, "lower --query-max-connections, or raise the limits on processes and "
                           "open files");
}
