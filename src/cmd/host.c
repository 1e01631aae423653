#include "cmd/host.h"

#include <pwd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static const char *system_variable(const char *name)
{
    return getenv(name);
}

static const char *system_account_home(void)
{
    const struct passwd *entry = getpwuid(geteuid());

    return entry == NULL ? NULL : entry->pw_dir;
}

const Host host_system = {system_variable, system_account_home, file_read_all};

static const char *no_variable(const char *name)
{
    (void)name;
    return NULL;
}

static const char *no_account_home(void)
{
    return NULL;
}

static bool read_no_file(const char *path, size_t size_max, Buffer *out, Error *err)
{
    (void)size_max;
    (void)out;
    return error_set(err, ERROR_NOT_FOUND, "there is no file %s", path);
}

const Host host_empty = {no_variable, no_account_home, read_no_file};

const char *host_variable(const Host *host, const char *name)
{
    const char *value = host->variable(name);

    return value == NULL || value[0] == '\0' ? NULL : value;
}

bool host_resolve_path(Loader *loader, const char *path, const char **out, Error *err)
{
    *out = path;
    if (!text_equal(path, "~") && !text_starts_with(path, "~/"))
        return true;
    const char *home = host_variable(loader->host, "HOME");

    if (home == NULL)
        home = loader->host->account_home();
    if (home == NULL || home[0] == '\0') {
        error_set(err, ERROR_USAGE, "this user has no home folder");
        return error_hint(err, "set HOME, or give a full path");
    }
    *out = arena_printf(&loader->arena, "%s%s", home, path + 1);
    return true;
}
