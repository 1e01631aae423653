#include "query/wire/users.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/thread.h"

struct Users {
    const char *path;
    Mutex mutex;
    Buffer text;
    UserList parsed;
};

/* A pipe could be read only once, and opening it could wait for ever. */
static bool read_text(const char *path, Buffer *out, Error *err)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, ERROR_USAGE, "%s is not a regular file", path);
    return file_read_all(path, USERS_FILE_MAX, out, err);
}

/* The bytes are compared, since a file's time can stay the same through an edit. */
static bool refresh(Users *users, Error *err)
{
    Buffer text = {0};
    UserList parsed = {0};
    bool ok = read_text(users->path, &text, err);

    if (ok && !slice_equal(buffer_slice(&text), buffer_slice(&users->text))) {
        ok = user_list_parse(buffer_slice(&text), &parsed, err) ||
             error_wrap(err, "%s", users->path);
        if (ok) {
            buffer_free(&users->text);
            user_list_free(&users->parsed);
            users->text = text;
            users->parsed = parsed;
            return true;
        }
    }
    user_list_free(&parsed);
    buffer_free(&text);
    return ok;
}

bool users_open(const char *path, Users **out, Error *err)
{
    Users *users = NEW(Users);

    users->path = path;
    mutex_init(&users->mutex);
    if (refresh(users, err)) {
        *out = users;
        return true;
    }
    users_close(users);
    if (err->kind == ERROR_NOT_FOUND)
        error_hint(err, "make it with walberg user add NAME");
    err->kind = ERROR_USAGE;
    return error_wrap(err, "--query-users");
}

bool users_find(Users *users, const char *name, ScramSecret *out, Error *err)
{
    mutex_lock(&users->mutex);
    bool ok = refresh(users, err);
    if (ok) {
        const User *user = user_list_find(&users->parsed, name);
        const User *model = users->parsed.list.items;

        /* It is made for every name, so that the time taken tells nothing. */
        *out = secret_mock(model != NULL ? &model->secret : NULL, name);
        if (user != NULL)
            *out = user->secret;
    }
    mutex_unlock(&users->mutex);
    return ok;
}

void users_close(Users *users)
{
    if (users == NULL)
        return;
    user_list_free(&users->parsed);
    buffer_free(&users->text);
    mutex_destroy(&users->mutex);
    free(users);
}

/* `old` is the user's entry in `text`, or NULL. A comment on its line stays. */
static void compose(Slice text, const User *old, const char *name, const char *password,
                    Buffer *out)
{
    ScramSecret secret = secret_from_password(password);
    bool uses_crlf = text.size > 0 && memmem(text.data, text.size, "\r\n", 2) != NULL;
    const char *line_end = uses_crlf ? "\r\n" : "\n";

    buffer_append(out, text.data, old != NULL ? (size_t)(old->line.data - text.data) : text.size);
    if (old == NULL && text.size > 0 && text.data[text.size - 1] != '\n')
        buffer_append_text(out, line_end);
    buffer_printf(out, "%s:", name);
    secret_print(&secret, out);
    if (old == NULL) {
        buffer_append_text(out, line_end);
        return;
    }
    const uint8_t *comment = memchr(old->line.data, '#', old->line.size);
    const uint8_t *rest = comment != NULL ? comment : old->line.data + old->line.size;

    buffer_append_text(out, comment != NULL ? " " : "");
    buffer_append(out, rest, text.size - (size_t)(rest - text.data));
}

/* The owner stays, or a server that is not root could not read what root has edited. */
static bool fill(int descriptor, const char *draft, const char *path, Slice text, Error *err)
{
    struct stat old;

    if (stat(path, &old) == 0 && old.st_uid != geteuid() &&
        fchown(descriptor, old.st_uid, old.st_gid) != 0)
        return error_system(err, errno, "cannot keep the owner of %s", path);
    if (!file_write(descriptor, draft, text, err))
        return false;
    if (fchmod(descriptor, S_IRUSR | S_IWUSR) != 0 || fsync(descriptor) != 0)
        return error_system(err, errno, "cannot write %s", draft);
    return rename(draft, path) == 0 || error_system(err, errno, "cannot replace %s", path);
}

static bool replace(const char *path, Slice text, Error *err)
{
    if (text.size > USERS_FILE_MAX)
        return error_set(err, ERROR_USAGE, "%s would pass the limit of %zu bytes", path,
                         USERS_FILE_MAX);
    char *draft = text_format("%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    bool ok = descriptor >= 0 || error_system(err, errno, "cannot make a file beside %s", path);

    if (ok) {
        ok = fill(descriptor, draft, path, text, err);
        close(descriptor);
        if (!ok)
            (void)unlink(draft);
    }
    free(draft);
    return ok;
}

static bool rewrite(const char *path, const char *name, const char *password, bool *replaced,
                    Error *err)
{
    Buffer before = {0};
    Buffer after = {0};
    UserList parsed = {0};
    bool ok = read_text(path, &before, err) || err->kind == ERROR_NOT_FOUND;
    Slice text = slice_make(buffer_text(&before), before.size);

    ok = ok && (user_list_parse(text, &parsed, err) || error_wrap(err, "%s", path));
    if (ok) {
        const User *old = user_list_find(&parsed, name);

        *replaced = old != NULL;
        compose(text, old, name, password, &after);
        ok = replace(path, buffer_slice(&after), err);
    }
    user_list_free(&parsed);
    buffer_free(&before);
    buffer_free(&after);
    return ok;
}

/* The lock is on the folder, since the file itself is replaced. */
static bool lock_folder(const char *path, int *out, Error *err)
{
    char *copy = text_copy(path);
    const char *folder = dirname(copy);
    bool ok = true;

    *out = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*out < 0 || flock(*out, LOCK_EX) != 0)
        ok = error_system(err, errno, "cannot open the folder %s", folder);
    free(copy);
    return ok;
}

bool users_add(const char *path, const char *name, const char *password, bool *replaced, Error *err)
{
    if (!users_check_name(name, err))
        return false;
    if (password[0] == '\0' || strlen(password) > PASSWORD_MAX)
        return error_set(err, ERROR_USAGE, "a password must have 1 to %d bytes", PASSWORD_MAX);
    char *resolved = realpath(path, NULL); /* a symbolic link stays one */
    const char *target = resolved != NULL ? resolved : path;
    int folder;
    bool ok = lock_folder(target, &folder, err) && rewrite(target, name, password, replaced, err) &&
              (fsync(folder) == 0 || error_system(err, errno, "cannot write %s", target));

    if (folder >= 0)
        close(folder);
    free(resolved);
    return ok;
}
