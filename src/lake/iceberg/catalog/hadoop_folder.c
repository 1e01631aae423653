#include "lake/iceberg/catalog/hadoop_folder.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/catalog/folder_name.h"
#include "lake/iceberg/catalog/side_by_side.h"
#include "lake/iceberg/memo.h"
#include "lake/iceberg/metadata/metadata.h"
#include "store/remote.h"

enum {
    VERSION_DIGITS_MAX = 18,
    HINT_REWRITES_MAX = 8,
    DRAFT_WAIT_MS = 3000,
    DRAFT_POLL_MS = 10,
};

/* Versions start with a v and drafts with a hex digit. Our manifests lie between the two. */
static const NameRange version_names = {"v", "w"};
static const NameRange draft_names = {NULL, "g"};

static const char *const suffixes[SPELLING_COUNT] = {
    [SPELLING_PLAIN] = ".metadata.json",
    [SPELLING_GZIP] = ".gz.metadata.json",
    [SPELLING_OLD_GZIP] = ".metadata.json.gz",
};

typedef struct {
    Spelling except;
    int64_t version;
    Spelling spelling;
} Newest;

typedef struct {
    const HadoopFolder *folder;
    HadoopHead *head;
} HeadSearch;

typedef struct {
    const HadoopFolder *folder;
    Arena arena;
    LIST(const char *) locations;
} Drafts;

bool hadoop_folder_open(HadoopFolder *folder, Store *store, TableName name, Error *err)
{
    const char *space;
    const char *table;

    *folder = (HadoopFolder){.store = store};
    if (!folder_name_of(name.space, &folder->arena, &space, err) ||
        !folder_name_of(name.name, &folder->arena, &table, err))
        return false;
    folder->table = arena_printf(&folder->arena, "%s/%s/%s", store_root(store), space, table);
    folder->metadata = arena_printf(&folder->arena, "%s/metadata", folder->table);
    folder->hint = arena_printf(&folder->arena, "%s/version-hint.text", folder->metadata);
    return true;
}

void hadoop_folder_close(HadoopFolder *folder)
{
    arena_free(&folder->arena);
}

const char *hadoop_folder_file(HadoopFolder *folder, int64_t version, Spelling spelling)
{
    return arena_printf(&folder->arena, "%s/v%" PRId64 "%s", folder->metadata, version,
                        suffixes[spelling]);
}

/* The number at the start of `*text`, which it passes over; or 0. */
static int64_t take_version(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    int64_t version = 0;

    if (digits > VERSION_DIGITS_MAX || **text == '0')
        return 0;
    for (; digits > 0; digits--)
        version = version * 10 + (*(*text)++ - '0');
    return version;
}

int64_t hadoop_folder_version_of(const char *name, Spelling *spelling)
{
    if (*name++ != 'v')
        return 0;
    int64_t version = take_version(&name);

    for (*spelling = 0; *spelling < SPELLING_COUNT; (*spelling)++)
        if (text_equal(name, suffixes[*spelling]))
            return version;
    return 0;
}

static void note_file(void *context, const char *name)
{
    Newest *newest = context;
    Spelling spelling;
    int64_t version = hadoop_folder_version_of(name, &spelling);

    if (version == 0 || spelling == newest->except)
        return;
    if (version > newest->version || (version == newest->version && spelling < newest->spelling)) {
        newest->version = version;
        newest->spelling = spelling;
    }
}

static bool find_newest(const HadoopFolder *folder, Newest *newest, Error *err)
{
    *newest = (Newest){.except = SPELLING_COUNT};
    return store_list_range(folder->store, folder->metadata, version_names, note_file, newest, err);
}

static bool step_list_head(void *context, Error *err)
{
    const HeadSearch *search = context;
    Newest newest;
    bool ok = find_newest(search->folder, &newest, err);

    search->head->newest = newest.version;
    search->head->spelling = newest.spelling;
    return ok;
}

static bool step_read_hint(void *context, Error *err)
{
    const HeadSearch *search = context;

    return hadoop_folder_read_hint(search->folder, &search->head->hinted, err);
}

bool hadoop_folder_is_behind_hint(const HadoopHead *head)
{
    return head->hinted != HINT_MISSING && (head->newest == 0 || head->hinted > head->newest);
}

bool hadoop_folder_find_head(const HadoopFolder *folder, HadoopHead *head, Error *err)
{
    HeadSearch search = {folder, head};

    /* A commit between the listing and the hint looks like a lost file, so list once more. */
    return SIDE_BY_SIDE(folder->store, &search, err, step_read_hint, step_list_head) &&
           (!hadoop_folder_is_behind_hint(head) || step_list_head(&search, err));
}

bool hadoop_folder_guess_head(HadoopFolder *folder, HadoopHead *head)
{
    Error err;

    if (store_is_remote(folder->store) || !hadoop_folder_read_hint(folder, &head->hinted, &err) ||
        head->hinted <= HINT_GARBAGE)
        return false;
    for (Spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
        const char *next = hadoop_folder_file(folder, head->hinted + 1, spelling);

        if (store_read(folder->store, next, 0, NULL, 0, &err) || err.kind != ERROR_NOT_FOUND)
            return false;
    }
    head->newest = head->hinted;
    head->spelling = SPELLING_PLAIN;
    return true;
}

bool hadoop_folder_has(const HadoopFolder *folder, int64_t version, Spelling except, bool *found,
                       Error *err)
{
    /* Each suffix starts with a dot, and the slash is the next character. */
    char *after = text_format("v%" PRId64, version);
    char *before = text_format("%s/", after);
    Newest newest = {.except = except};
    bool ok = store_list_range(folder->store, folder->metadata, (NameRange){after, before},
                               note_file, &newest, err);

    *found = newest.version == version;
    free(after);
    free(before);
    return ok;
}

static void note_served_file(void *found, const char *name)
{
    if (text_matches("*-*-*-*-*-*.metadata.json", name))
        *(bool *)found = true;
}

bool hadoop_folder_has_served_files(const HadoopFolder *folder, bool *found, Error *err)
{
    *found = false;
    return store_list_range(folder->store, folder->metadata, (NameRange){"0", ":"},
                            note_served_file, found, err);
}

/* A draft's name has a UUID in place of the version. */
static void note_draft(void *context, const char *name)
{
    Drafts *drafts = context;
    size_t stem = strspn(name, "0123456789abcdef-");

    for (Spelling spelling = 0; stem == UUID_TEXT_SIZE - 1 && spelling < SPELLING_COUNT; spelling++)
        if (text_equal(name + stem, suffixes[spelling]))
            LIST_PUSH(&drafts->locations,
                      arena_printf(&drafts->arena, "%s/%s", drafts->folder->metadata, name));
}

static bool await_draft(Store *store, const char *location, int64_t deadline_ms, Error *err)
{
    if (memo_has(location))
        return true;
    while (store_read(store, location, 0, NULL, 0, err)) {
        if (clock_monotonic_ms() >= deadline_ms) {
            log_warn("another engine has not finished its commit of %s; going on. If that engine "
                     "has died, remove the file",
                     location);
            memo_add(location);
            return true;
        }
        clock_sleep_ms(DRAFT_POLL_MS);
    }
    return err->kind == ERROR_NOT_FOUND;
}

bool hadoop_folder_await_drafts(const HadoopFolder *folder, Error *err)
{
    Drafts drafts = {.folder = folder};
    bool ok =
        store_list_range(folder->store, folder->metadata, draft_names, note_draft, &drafts, err);
    int64_t deadline_ms = clock_monotonic_ms() + DRAFT_WAIT_MS;

    for (size_t i = 0; ok && i < drafts.locations.count; i++)
        ok = await_draft(folder->store, drafts.locations.items[i], deadline_ms, err);
    free(drafts.locations.items);
    arena_free(&drafts.arena);
    return ok;
}

bool hadoop_folder_read_hint(const HadoopFolder *folder, int64_t *version, Error *err)
{
    Buffer bytes = {0};
    bool found = store_get(folder->store, folder->hint, METADATA_BYTES_MAX, &bytes, err);
    const char *start = buffer_text(&bytes);
    const char *end = start;

    /* Even a newline is too much for some readers. */
    *version = found ? take_version(&end) : HINT_MISSING;
    if ((size_t)(end - start) != bytes.size)
        *version = HINT_GARBAGE;
    buffer_free(&bytes);
    return found || err->kind == ERROR_NOT_FOUND;
}

bool hadoop_folder_write_hint(const HadoopFolder *folder, int64_t version, Error *err)
{
    char *text = text_format("%" PRId64, version);
    bool ok = store_put(folder->store, folder->hint, slice_of_text(text), STORE_PUT_ADVISORY, err);

    free(text);
    return ok;
}

/* Past the limit others are committing all the time, and will write the hint too. */
bool hadoop_folder_advance_hint(const HadoopFolder *folder, int64_t version, Error *err)
{
    for (unsigned rewrites = 0; rewrites < HINT_REWRITES_MAX; rewrites++) {
        Newest newest;

        if (!find_newest(folder, &newest, err))
            return false;
        if (newest.version <= version)
            break;
        version = newest.version;
        if (!hadoop_folder_write_hint(folder, version, err))
            return false;
    }
    return true;
}

bool hadoop_folder_check_hint(const HadoopFolder *folder, int64_t version, Error *err)
{
    bool is_overtaken;

    return hadoop_folder_has(folder, version + 1, SPELLING_COUNT, &is_overtaken, err) &&
           (!is_overtaken || hadoop_folder_advance_hint(folder, version, err));
}
