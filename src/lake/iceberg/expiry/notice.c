#include "lake/iceberg/expiry/notice.h"

#include <inttypes.h>

#include "base/ids.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"

#define NAME_STEM "walberg-expired"

enum {
    NOTICE_VERSION = 1
};

typedef struct {
    const Site *site;
    NoticeFiles *out;
} Listing;

static bool take_lists(const json_t *array, Arena *arena, TextList *out)
{
    const char **lists = ARENA_ARRAY(arena, const char *, json_array_size(array));

    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *list = json_string_value(json_array_get(array, i));

        if (list == NULL)
            return false;
        lists[i] = arena_text(arena, list);
    }
    *out = (TextList){lists, json_array_size(array)};
    return json_is_array(array);
}

static bool take_notice(const json_t *root, Notice *out, Error *err)
{
    int64_t version = json_integer_value(json_object_get(root, "version"));
    const char *uuid = json_text_at(root, "table-uuid");

    if (version > NOTICE_VERSION) {
        error_set(err, ERROR_DECISION, "it was written by a later version of walberg");
        return error_hint(err, "upgrade walberg");
    }
    if (version != NOTICE_VERSION || uuid == NULL ||
        !take_lists(json_object_get(root, "expired"), &out->arena, &out->expired) ||
        !take_lists(json_object_get(root, "kept"), &out->arena, &out->kept))
        return error_set(err, ERROR_FATAL, "it is no notice of expiry");
    out->table_uuid = arena_text(&out->arena, uuid);
    return true;
}

bool notice_parse(Slice bytes, Notice *out, Error *err)
{
    json_t *root = json_loadb((const char *)bytes.data, bytes.size, 0, NULL);

    *out = (Notice){0};
    bool ok = take_notice(root, out, err);

    json_decref(root);
    return ok;
}

void notice_free(Notice *notice)
{
    arena_free(&notice->arena);
}

bool notice_write(const Site *site, const TableMetadata *metadata, const Cull *cull,
                  int64_t time_us, char **location, Error *err)
{
    json_t *expired = json_build("[]");
    json_t *kept = json_build("[]");
    json_t *root = json_build("{s:i, s:o, s:o, s:o}", "version", NOTICE_VERSION, "table-uuid",
                              json_build_text(site->uuid), "expired", expired, "kept", kept);
    Buffer bytes = {0};

    for (size_t i = 0; i < metadata_snapshot_count(metadata); i++) {
        Snapshot snapshot = metadata_snapshot(metadata, i);

        if (snapshot.manifest_list != NULL)
            json_build_append(cull_has(cull, snapshot.id) ? expired : kept,
                              json_build_text(snapshot.manifest_list));
    }
    json_build_dump(root, &bytes);
    json_decref(root);
    *location = text_format("%s/" SITE_METADATA NAME_STEM "-%" PRId64 "-%016" PRIx64 ".json",
                            site->location, time_us, random_u64());
    bool ok = store_put(site->store, *location, buffer_slice(&bytes), STORE_PUT_UNIQUE, err);

    buffer_free(&bytes);
    return ok;
}

bool notice_read(const Site *site, const char *location, Notice *out, Error *err)
{
    Buffer bytes = {0};
    bool found = store_get(site->store, location, METADATA_BYTES_MAX, &bytes, err);
    bool ok = found || err->kind == ERROR_NOT_FOUND;

    *out = (Notice){0};
    if (found && !notice_parse(buffer_slice(&bytes), out, err))
        ok = err->kind == ERROR_FATAL || error_wrap(err, "cannot read %s", location);
    if (!text_equal(out->table_uuid, site->uuid))
        out->expired = out->kept = (TextList){0};
    buffer_free(&bytes);
    return ok;
}

static bool read_name(const char *name, int64_t *time_us)
{
    if (!text_matches(NAME_STEM "-*-*.json", name))
        return false;
    const char *digits = name + strlen(NAME_STEM "-");
    char *time = text_format("%.*s", (int)strcspn(digits, "-"), digits);
    bool ok = text_to_int64(time, time_us);

    free(time);
    return ok;
}

bool notice_is_name(const char *name)
{
    int64_t time_us;

    return read_name(name, &time_us);
}

static void take_name(void *context, const char *name)
{
    const Listing *listing = context;
    NoticeFile file;

    if (!read_name(name, &file.time_us))
        return;
    file.location =
        arena_printf(&listing->out->arena, "%s/" SITE_METADATA "%s", listing->site->location, name);
    LIST_PUSH(&listing->out->files, file);
}

bool notice_files_list(const Site *site, NoticeFiles *out, Error *err)
{
    notice_files_free(out);
    const char *folder = arena_printf(&out->arena, "%s/metadata", site->location);
    bool ok = store_list_range(site->store, folder, (NameRange){NAME_STEM "-", NAME_STEM "."},
                               take_name, &(Listing){site, out}, err);

    if (out->files.count > 0)
        qsort(out->files.items, out->files.count, sizeof(NoticeFile), ids_compare);
    return ok;
}

void notice_files_free(NoticeFiles *files)
{
    free(files->files.items);
    arena_free(&files->arena);
    *files = (NoticeFiles){0};
}
