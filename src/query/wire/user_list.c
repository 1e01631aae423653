/* The syntax of the users file. */
#include "base/text.h"
#include "query/wire/users.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t\r"

bool users_check_name(const char *name, Error *err)
{
    size_t size = strlen(name);
    bool is_plain = text_is_utf8(slice_of_text(name)) && !text_starts_with(name, BYTE_ORDER_MARK);

    if (size == 0 || size > USER_NAME_MAX)
        return error_set(err, ERROR_USAGE, "a user's name must have 1 to %d bytes", USER_NAME_MAX);
    for (const char *at = name; *at != '\0'; at++)
        is_plain &= (unsigned char)*at >= ' ' && *at != '\x7F' && *at != ':' && *at != '#';
    if (is_plain && name[0] != ' ' && name[size - 1] != ' ')
        return true;
    return error_set(err, ERROR_USAGE,
                     "a user's name must be UTF-8, with no colon, # or control character, and no "
                     "space at either end");
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t size = strlen(text); size > 0 && strchr(BLANKS, text[size - 1]) != NULL; size--)
        text[size - 1] = '\0';
    return text;
}

static bool parse_line(Slice line, size_t number, UserList *out, Error *err)
{
    char *text = arena_slice_text(&out->arena, line);

    if (strlen(text) != line.size) {
        error_set(err, ERROR_USAGE, "it holds a zero byte");
        return error_hint(err, "save the file as UTF-8");
    }
    text[strcspn(text, "#")] = '\0';
    text = trim(text);
    if (*text == '\0')
        return true;
    char *colon = strchr(text, ':');
    User user = {.line = line, .line_number = number};

    if (colon == NULL || !secret_parse(trim(colon + 1), &user.secret)) {
        error_set(err, ERROR_USAGE, "it is not of the form NAME:SCRAM-SHA-256$...");
        return error_hint(err, "remove the line, and run walberg user add NAME");
    }
    *colon = '\0';
    user.name = trim(text);
    if (!users_check_name(user.name, err))
        return false;
    LIST_PUSH(&out->list, user);
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const User *)a)->name, ((const User *)b)->name);
}

static bool sort_names(UserList *users, Error *err)
{
    User *items = users->list.items;

    if (items == NULL)
        return true;
    qsort(items, users->list.count, sizeof *items, compare_names);
    for (size_t i = 1; i < users->list.count; i++) {
        size_t a = items[i - 1].line_number;
        size_t b = items[i].line_number;

        if (compare_names(&items[i - 1], &items[i]) == 0) {
            error_set(err, ERROR_USAGE, "lines %zu and %zu name the same user", MIN_OF(a, b),
                      MAX_OF(a, b));
            return error_hint(err, "remove one of them");
        }
    }
    return true;
}

bool user_list_parse(Slice text, UserList *out, Error *err)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    size_t at = 0;

    *out = (UserList){0};
    if (slice_is(slice_make(text.data, MIN_OF(text.size, mark_size)), BYTE_ORDER_MARK))
        at = mark_size;
    for (size_t number = 1; at < text.size; number++) {
        const uint8_t *start = text.data + at;
        const uint8_t *end = memchr(start, '\n', text.size - at);
        size_t size = end != NULL ? (size_t)(end - start) : text.size - at;

        at += size + 1;
        size -= size > 0 && start[size - 1] == '\r';
        if (!parse_line(slice_make(start, size), number, out, err))
            return error_wrap(err, "line %zu", number);
    }
    return sort_names(out, err);
}

const User *user_list_find(const UserList *users, const char *name)
{
    User key = {.name = name};

    if (users->list.count == 0)
        return NULL;
    return bsearch(&key, users->list.items, users->list.count, sizeof key, compare_names);
}

void user_list_free(UserList *users)
{
    free(users->list.items);
    arena_free(&users->arena);
    *users = (UserList){0};
}
