#include "lake/iceberg/expiry/sweep.h"

#include "base/errand.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/expiry/notice.h"
#include "lake/iceberg/expiry/reach.h"

#define CHECKSUM_SUFFIX ".crc"
#define FOUND_BYTES_MAX (8 * MIB) /* more orphans than that take another survey */

enum {
    HEAD_BYTES = 256 /* writers put a table's UUID near the start of its metadata */
};

typedef struct {
    const Site *site;
    Sweep *sweep;
    Reach reach;
    bool is_allowed;

    /* Of one survey. */
    Arena arena;
    size_t found_bytes;
    bool is_cut_short;
    LIST(StoreEntry) orphans;
    LIST(StoreEntry) versions; /* metadata files that ours does not name */
    LIST(const char *) nested; /* the folders of other tables, each with its slash */
} Survey;

static bool is_version(const char *name)
{
    return text_matches("*.metadata.json", name) || text_matches("*.metadata.json.gz", name);
}

static bool is_named_like_ours(const char *name)
{
    return strspn(name, "0123456789abcdef-") >= UUID_TEXT_SIZE - 1 && strcspn(name, "-") == 8;
}

/* Other hidden files are no table's, so they are someone's own. */
static bool is_wanted(const Survey *survey, const char *path, const char *name)
{
    if (!text_matches(".*" CHECKSUM_SUFFIX, name) || strlen(name) <= strlen(CHECKSUM_SUFFIX))
        return name[0] == '.' || name[0] == '_' || strstr(path, "/.") != NULL ||
               notice_is_name(name) || reach_has(&survey->reach, name);
    char *summed = text_format("%.*s", (int)(strlen(name) - strlen("." CHECKSUM_SUFFIX)), name + 1);
    bool wanted = is_wanted(survey, "", summed);

    free(summed);
    return wanted;
}

static StoreEntry copy_entry(Survey *survey, const StoreEntry *entry)
{
    return (StoreEntry){arena_text(&survey->arena, entry->path), entry->bytes, entry->written_ms};
}

static bool is_nested(const Survey *survey, const char *path)
{
    for (size_t i = 0; i < survey->nested.count; i++)
        if (text_starts_with(path, survey->nested.items[i]))
            return true;
    return false;
}

static void note_orphan(Survey *survey, const StoreEntry *entry)
{
    survey->found_bytes += sizeof *entry + strlen(entry->path);
    survey->is_cut_short = survey->found_bytes > FOUND_BYTES_MAX;
    if (!survey->is_cut_short)
        LIST_PUSH(&survey->orphans, copy_entry(survey, entry));
}

static bool is_right_under(const char *path, const char *folder)
{
    return text_starts_with(path, folder) && strchr(path + strlen(folder), '/') == NULL;
}

static void visit(void *context, const StoreEntry *entry)
{
    Survey *survey = context;
    const char *path = entry->path;
    const char *slash = strrchr(path, '/');
    bool is_data = text_starts_with(path, SITE_DATA);
    bool is_metadata = is_right_under(path, SITE_METADATA) || is_right_under(path, MANIFEST_FOLDER);

    if ((!is_data && !is_metadata) || is_nested(survey, path))
        return;
    const char *name = slash + 1;
    const char *inner = strstr(path, "/" SITE_METADATA);

    if (inner != NULL)
        LIST_PUSH(&survey->nested,
                  arena_slice_text(&survey->arena, slice_make(path, (size_t)(inner - path) + 1)));
    if (inner != NULL || is_wanted(survey, path, name))
        return;
    if (is_metadata && is_version(name))
        LIST_PUSH(&survey->versions, copy_entry(survey, entry));
    if (entry->written_ms < survey->sweep->before_ms &&
        !(is_data && is_named_like_ours(name) &&
          entry->written_ms >= survey->sweep->ours_before_ms))
        note_orphan(survey, entry);
}

/* One that cannot be parsed was cut short, and is no table's. */
static bool check_whole_version(const Site *site, const char *location, Error *err)
{
    Buffer bytes = {0};
    TableMetadata *metadata = NULL;
    bool ok = store_get(site->store, location, METADATA_BYTES_MAX, &bytes, err);

    if (ok && metadata_parse(buffer_slice(&bytes), &metadata, err) &&
        !text_equal(metadata->uuid, site->uuid)) {
        error_set(err, ERROR_DECISION, "%s is another table's, whose files would pass for orphans",
                  location);
        ok = error_hint(err, "if that table was dropped, remove its metadata files");
    }
    metadata_free(metadata);
    buffer_free(&bytes);
    return ok;
}

/* A catalog can rename a table and leave its files, and then make another in the same place. */
static bool check_version(void *context, size_t item, Error *err)
{
    const Survey *survey = context;
    const Site *site = survey->site;
    const StoreEntry *entry = &survey->versions.items[item];
    char *location = text_format("%s/%s", site->location, entry->path);
    char head[HEAD_BYTES + 1] = {0};
    bool ok = errand_check(err) &&
              store_read(site->store, location, 0, head, MIN_OF(entry->bytes, HEAD_BYTES), err) &&
              (strstr(head, site->uuid) != NULL || check_whole_version(site, location, err));

    free(location);
    return ok || err->kind == ERROR_NOT_FOUND;
}

static bool remove_orphans(Survey *survey, Error *err)
{
    Bin bin = {survey->site, survey->sweep->is_dry_run, .total = &survey->sweep->removed};
    bool ok = true;

    for (size_t i = 0; ok && i < survey->orphans.count; i++) {
        const StoreEntry *entry = &survey->orphans.items[i];
        char *location = text_format("%s/%s", survey->site->location, entry->path);

        ok = is_nested(survey, entry->path) || is_wanted(survey, "", strrchr(location, '/') + 1) ||
             bin_add(&bin, location, entry->bytes, err);
        free(location);
    }
    ok = ok && bin_empty(&bin, err);
    bin_free(&bin);
    return ok;
}

static bool spare_expired(Survey *survey, Error *err)
{
    NoticeFiles notices = {0};
    bool ok = notice_files_list(survey->site, &notices, err);

    for (size_t i = 0; ok && i < notices.files.count; i++) {
        Notice notice;

        ok = notice_read(survey->site, notices.files.items[i].location, &notice, err) &&
             reach_add_expired(&survey->reach, notice.expired, NULL, err);
        notice_free(&notice);
    }
    notice_files_free(&notices);
    return ok;
}

/* Adds to what is spared, and reads no manifest twice. */
static bool spare_table(Survey *survey, Error *err)
{
    TableMetadata *metadata;

    if (!site_load(survey->site, &metadata, err))
        return false;
    survey->is_allowed = cull_is_allowed(metadata);
    bool ok = !survey->is_allowed || reach_add_table(&survey->reach, metadata, NULL, err);

    metadata_free(metadata);
    return ok;
}

static bool spare_all(Survey *survey, Error *err)
{
    return spare_table(survey, err) && (!survey->is_allowed || spare_expired(survey, err));
}

/* Nothing goes until the survey has seen all, since any file may show that the others are another
 * table's. And a commit that was made meanwhile may name files that are old. */
static bool survey_and_remove(Survey *survey, Error *err)
{
    Store *store = survey->site->store;

    survey->found_bytes = survey->orphans.count = survey->versions.count = survey->nested.count = 0;
    survey->is_cut_short = false;
    arena_reset(&survey->arena);
    if (!store_survey(store, survey->site->location, visit, survey, err))
        return false;
    return survey->orphans.count == 0 ||
           (store_for_each(store, survey->versions.count, check_version, survey, err) &&
            spare_all(survey, err) && (!survey->is_allowed || remove_orphans(survey, err)));
}

bool sweep_run(const Site *site, Sweep *sweep, Error *err)
{
    Survey survey = {.site = site, .sweep = sweep, .reach = {.site = site}};
    bool ok = spare_table(&survey, err);

    for (bool has_more = true; ok && has_more && survey.is_allowed;) {
        uint64_t before = sweep->removed.files;

        ok = survey_and_remove(&survey, err);
        has_more = survey.is_cut_short && !sweep->is_dry_run && sweep->removed.files > before;
    }
    reach_free(&survey.reach);
    free(survey.orphans.items);
    free(survey.versions.items);
    free(survey.nested.items);
    arena_free(&survey.arena);
    return ok || error_wrap(err, "removing orphans");
}
