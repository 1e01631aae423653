/* Finds character sets, and keeps those that were learnt. The lock is never held over a query, so
 * two threads may learn the same set. The first one's is kept. */
#include <inttypes.h>

#include "base/text.h"
#include "base/thread.h"
#include "source/mysql/value/charset_parts.h"

enum {
    UTF8MB4,
    UTF8MB3,
    BINARY,
    ERROR_NO_SUCH_COLUMN = 1054,
};

static const MyCharset ruled[] = {
    [UTF8MB4] = {.name = "utf8mb4", .form = FORM_UTF8},
    [UTF8MB3] = {.name = "utf8mb3", .form = FORM_UTF8},
    [BINARY] = {.name = "binary", .form = FORM_UTF8},
    {.name = "ucs2", .form = FORM_UCS2},
    {.name = "utf16", .form = FORM_UTF16},
    {.name = "utf16le", .form = FORM_UTF16LE},
    {.name = "utf32", .form = FORM_UTF32},
};

typedef struct {
    uint32_t id;
    const MyCharset *charset;
} Collation;

/* The defaults of the servers, which need no query. */
static const Collation usual_collations[] = {
    {33, &ruled[UTF8MB3]}, {45, &ruled[UTF8MB4]},  {46, &ruled[UTF8MB4]},
    {63, &ruled[BINARY]},  {255, &ruled[UTF8MB4]},
};

typedef struct {
    const MyCharset *charset;
    Arena arena;
} Learnt;

struct MyCharsets {
    Mutex mutex;
    LIST(Learnt) learnt;
    LIST(Collation) collations;
};

const MyCharset *my_charset_utf8(void)
{
    return &ruled[UTF8MB4];
}

const MyCharset *my_charset_binary(void)
{
    return &ruled[BINARY];
}

MyCharsets *my_charsets_create(void)
{
    MyCharsets *charsets = NEW(MyCharsets);

    mutex_init(&charsets->mutex);
    for (size_t i = 0; i < COUNT_OF(usual_collations); i++)
        LIST_PUSH(&charsets->collations, usual_collations[i]);
    return charsets;
}

void my_charsets_free(MyCharsets *charsets)
{
    if (charsets == NULL)
        return;
    for (size_t i = 0; i < charsets->learnt.count; i++)
        arena_free(&charsets->learnt.items[i].arena);
    free(charsets->learnt.items);
    free(charsets->collations.items);
    mutex_destroy(&charsets->mutex);
    free(charsets);
}

/* If there is none of that name and an `offer`, it takes that over. */
static const MyCharset *find_learnt(MyCharsets *charsets, const char *name, Learnt *offer)
{
    const MyCharset *found = NULL;

    mutex_lock(&charsets->mutex);
    for (size_t i = 0; i < charsets->learnt.count; i++)
        if (text_equal(charsets->learnt.items[i].charset->name, name))
            found = charsets->learnt.items[i].charset;
    if (found == NULL && offer != NULL) {
        found = offer->charset;
        LIST_PUSH(&charsets->learnt, *offer);
        *offer = (Learnt){0};
    }
    mutex_unlock(&charsets->mutex);
    return found;
}

bool my_charset_named(MyCharsets *charsets, MyConnection *connection, const char *name,
                      const MyCharset **out, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(ruled); i++) {
        if (text_equal(ruled[i].name, name) || (i == UTF8MB3 && text_equal(name, "utf8"))) {
            *out = &ruled[i];
            return true;
        }
    }
    Learnt fresh = {0};

    *out = find_learnt(charsets, name, NULL);
    if (*out == NULL && my_charset_learn(connection, name, &fresh.arena, &fresh.charset, err))
        *out = find_learnt(charsets, name, &fresh);
    arena_free(&fresh.arena);
    return *out != NULL;
}

static bool ask_view(MyConnection *connection, const char *view, uint32_t collation, Arena *arena,
                     MyRows *out, Error *err)
{
    return my_query(connection, arena, 1, out, err,
                    "select character_set_name from information_schema.%s where id = %" PRIu32,
                    view, collation);
}

/* MariaDB numbers the collations that serve several sets only in the second view, where MySQL has
 * no numbers. */
static bool ask_name(MyConnection *connection, uint32_t collation, Arena *arena, const char **out,
                     Error *err)
{
    MyRows rows;

    if (!ask_view(connection, "collations", collation, arena, &rows, err))
        return false;
    if (rows.count == 0 && !ask_view(connection, "collation_character_set_applicability", collation,
                                     arena, &rows, err)) {
        if (my_error_code(connection) != ERROR_NO_SUCH_COLUMN)
            return false;
        rows.count = 0;
    }
    *out = rows.count > 0 ? my_cell(&rows, 0, 0) : NULL;
    return *out != NULL ||
           error_set(err, ERROR_FATAL, "the server has no collation numbered %" PRIu32, collation);
}

bool my_charset_of_collation(MyCharsets *charsets, MyConnection *connection, uint32_t collation,
                             const MyCharset **out, Error *err)
{
    Arena arena = {0};
    const char *name;

    *out = NULL;
    mutex_lock(&charsets->mutex);
    for (size_t i = 0; i < charsets->collations.count; i++)
        if (charsets->collations.items[i].id == collation)
            *out = charsets->collations.items[i].charset;
    mutex_unlock(&charsets->mutex);
    if (*out != NULL)
        return true;
    bool ok = ask_name(connection, collation, &arena, &name, err) &&
              my_charset_named(charsets, connection, name, out, err);

    arena_free(&arena);
    if (!ok)
        return false;
    mutex_lock(&charsets->mutex);
    LIST_PUSH(&charsets->collations, (Collation){collation, *out});
    mutex_unlock(&charsets->mutex);
    return true;
}
