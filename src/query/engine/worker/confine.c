/* Each step is tried and may fail: old kernels and some containers do not allow them. */
#include "query/engine/worker/confine.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/landlock.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SPILL_RIGHTS                                                                             \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR | \
     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR)

enum {
    NICENESS = 10
};

static void volunteer_for_killer(void)
{
    static const char path[] = "/proc/self/oom_score_adj";
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    Error ignored;

    if (descriptor < 0)
        return;
    (void)!file_write(descriptor, path, slice_of_text("1000"), &ignored);
    close(descriptor);
}

static bool allow_spill(int rules, const char *spill_folder)
{
    char *path = text_copy(spill_folder);
    struct landlock_path_beneath_attr rule = {.allowed_access = SPILL_RIGHTS,
                                              .parent_fd = open(dirname(path), O_PATH | O_CLOEXEC)};

    free(path);
    if (rule.parent_fd < 0)
        return true; /* then nothing can be written there anyway */
    bool ok = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;

    close(rule.parent_fd);
    return ok;
}

static void forbid_writing(const char *spill_folder)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = SPILL_RIGHTS |
                                                                 LANDLOCK_ACCESS_FS_EXECUTE |
                                                                 LANDLOCK_ACCESS_FS_MAKE_SYM};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    if (rules < 0)
        return;
    if (spill_folder[0] == '\0' || allow_spill(rules, spill_folder))
        (void)syscall(SYS_landlock_restrict_self, rules, 0);
    close(rules);
}

void confine_worker(const WorkerSetup *setup)
{
    /* A service manager may signal all our processes. The engine decides when this one ends. */
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGPIPE, SIGXFSZ};

    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);
    (void)prctl(PR_SET_NAME, "walberg-query");
    (void)!nice(NICENESS);
    volunteer_for_killer();
    (void)prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (!IS_SANITIZED) /* a sanitizer must be able to write its report */
        forbid_writing(setup->spill_folder);
}
