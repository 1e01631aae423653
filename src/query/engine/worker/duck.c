#include "query/engine/worker/duck.h"

#include <dlfcn.h>
#include <libgen.h>
#include <unistd.h>

#include "base/text.h"
#include "query/engine/protocol.h"

#define LIBRARY_NAME "libduckdb.so"
/* The SQL that we write, and our reading of its errors, hold for this line of releases. */
#define WANTED_VERSION "v1.5."

DuckCalls duck;

static char *find_library(void)
{
    static const char *const folders[] = {".", "../lib/walberg"};
    char program[PATH_MAX] = {0};
    const char *home =
        readlink("/proc/self/exe", program, PATH_MAX - 1) > 0 ? dirname(program) : NULL;

    for (size_t i = 0; home != NULL && i < COUNT_OF(folders); i++) {
        char *path = text_format("%s/%s/" LIBRARY_NAME, home, folders[i]);

        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return text_copy(LIBRARY_NAME);
}

/* Returns what is wrong, or NULL. */
static char *load(const char *path)
{
#define DUCK_SYMBOL(name) {"duckdb_" #name, &duck.name},
    static const struct {
        const char *name;
        void *member;
    } symbols[] = {DUCK_CALLS(DUCK_SYMBOL)};
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const char *missing = NULL;

    if (library == NULL)
        return text_format("%s (looked beside walberg, in ../lib/walberg and on the system's path)",
                           dlerror());
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);

        memcpy(symbols[i].member, &address, sizeof address);
        missing = address == NULL ? symbols[i].name : missing;
    }
    if (duck.library_version != NULL && !text_starts_with(duck.library_version(), WANTED_VERSION))
        return text_format("%s is %s, and not " WANTED_VERSION "x", path, duck.library_version());
    return missing != NULL ? text_format("%s lacks %s", path, missing) : NULL;
}

bool duck_load(SqlError *err)
{
    char *path = find_library();
    char *cause = load(path);
    bool ok = cause == NULL || engine_fail_for_library(err, cause);

    free(cause);
    free(path);
    return ok;
}
