/* walberg user add: takes a password, and hands it to the users file. */
#include "base/text.h"
#include "cmd/command.h"
#include "cmd/password.h"
#include "query/wire/users.h"

bool user_add_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    const char *name = settings->operand;
    const char *path = settings->query.users_path;
    Password password;
    bool replaced;

    (void)open_store;
    if (!users_check_name(name, err))
        return false;
    bool ok = password_read(&password, err) && users_add(path, name, password.text, &replaced, err);

    password_wipe(&password);
    if (ok)
        log_info("%s %s in %s", replaced ? "changed the password of" : "added the user", name,
                 path);
    return ok;
}
