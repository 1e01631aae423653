#include "lake/iceberg/metadata/summary.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"
#include "lake/iceberg/ledger/live_files.h"

enum {
    OWN_KEYS_MAX = 32
};

typedef struct {
    Arena *arena;
    Property *items;
    size_t count;
} Summary;

static void count_file(ChangeTally *change, FileTally *tally, const LiveFile *file)
{
    uint64_t hash = XXH3_64bits(file->partition.data, file->partition.size);
    size_t count = change->partitions.count;

    tally->files[file->content]++;
    tally->rows[file->content] += file->row_count;
    tally->vectors += live_file_is_vector(file);
    tally->bytes += live_file_is_vector(file) ? file->vector.bytes : file->file_bytes;
    if (count == 0 || change->partitions.items[count - 1] != hash)
        LIST_PUSH(&change->partitions, hash);
}

void change_tally_add(ChangeTally *tally, const LiveFile *file)
{
    count_file(tally, &tally->added, file);
}

void change_tally_remove(ChangeTally *tally, const LiveFile *file)
{
    count_file(tally, &tally->removed, file);
}

void change_tally_free(ChangeTally *tally)
{
    free(tally->partitions.items);
    *tally = (ChangeTally){0};
}

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

static uint64_t count_partitions(const ChangeTally *change)
{
    uint64_t *hashes = change->partitions.items;
    uint64_t distinct = 0;

    if (hashes == NULL)
        return 0;
    qsort(hashes, change->partitions.count, sizeof *hashes, compare_hashes);
    for (size_t i = 0; i < change->partitions.count; i++)
        distinct += i == 0 || hashes[i] != hashes[i - 1];
    return distinct;
}

static uint64_t delete_files(const FileTally *tally)
{
    return tally->files[CONTENT_POSITION_DELETES] + tally->files[CONTENT_EQUALITY_DELETES];
}

/* Where equality deletes give way to position deletes, that is no mere `replace`. A compaction that
 * another engine began earlier counts on the former to reach its new files, and must fail. */
static bool is_replacement(const ChangeTally *change)
{
    return change->keeps_rows && (change->removed.files[CONTENT_EQUALITY_DELETES] == 0 ||
                                  change->added.files[CONTENT_POSITION_DELETES] == 0);
}

static const char *operation_of(const ChangeTally *change)
{
    if (is_replacement(change))
        return "replace";
    if (delete_files(&change->added) == 0 && change->removed.files[CONTENT_DATA] == 0 &&
        delete_files(&change->removed) == 0)
        return "append";
    return change->added.files[CONTENT_DATA] > 0 ? "overwrite" : "delete";
}

static void put_text(Summary *summary, const char *key, const char *value)
{
    CHECK(summary->count < OWN_KEYS_MAX);
    summary->items[summary->count++] = (Property){key, value};
}

static void put_number(Summary *summary, const char *key, uint64_t number)
{
    put_text(summary, key, arena_printf(summary->arena, "%" PRIu64, number));
}

static void put_change(Summary *summary, const char *verb, const char *noun, uint64_t number)
{
    if (number > 0)
        put_number(summary, arena_printf(summary->arena, "%s-%s", verb, noun), number);
}

static void put_tally(Summary *summary, const char *data_verb, const char *verb,
                      const FileTally *tally)
{
    put_change(summary, data_verb, "data-files", tally->files[CONTENT_DATA]);
    put_change(summary, data_verb, "records", tally->rows[CONTENT_DATA]);
    put_change(summary, verb, "files-size", tally->bytes);
    put_change(summary, verb, "delete-files", delete_files(tally));
    put_change(summary, verb, "position-delete-files",
               tally->files[CONTENT_POSITION_DELETES] - tally->vectors);
    put_change(summary, verb, "dvs", tally->vectors);
    put_change(summary, verb, "position-deletes", tally->rows[CONTENT_POSITION_DELETES]);
    put_change(summary, verb, "equality-delete-files", tally->files[CONTENT_EQUALITY_DELETES]);
    put_change(summary, verb, "equality-deletes", tally->rows[CONTENT_EQUALITY_DELETES]);
}

static void put_listed_totals(Summary *summary, const ManifestList *list)
{
    FileTally live = {0};

    for (size_t i = 0; i < list->manifests.count; i++) {
        const Manifest *manifest = &list->manifests.items[i];
        Content content = manifest->holds_deletes ? CONTENT_POSITION_DELETES : CONTENT_DATA;

        for (EntryStatus status = ENTRY_EXISTING; status <= ENTRY_ADDED; status++) {
            live.files[content] += (uint64_t)manifest->file_counts[status];
            live.rows[content] += (uint64_t)manifest->row_counts[status];
        }
    }
    put_number(summary, "total-records", live.rows[CONTENT_DATA]);
    put_number(summary, "total-data-files", live.files[CONTENT_DATA]);
    put_number(summary, "total-delete-files", delete_files(&live));
}

/* A total that the list does not give is known only if the parent, where not NULL, has it. */
static void put_carried_total(Summary *summary, const Snapshot *parent, const char *key,
                              uint64_t added, uint64_t removed)
{
    int64_t before = 0;

    if (parent != NULL) {
        const char *text = json_string_value(json_object_get(parent->summary, key));

        if (text == NULL || !text_to_int64(text, &before) || before < 0)
            return;
    }
    if ((uint64_t)before + added >= removed)
        put_number(summary, key, (uint64_t)before + added - removed);
}

Properties summary_build(const ChangeTally *change, const Snapshot *parent,
                         const ManifestList *list, Properties extra, Arena *arena)
{
    Summary summary = {arena, ARENA_ARRAY(arena, Property, OWN_KEYS_MAX + extra.count), 0};
    const Snapshot *carried = parent->id == 0 || change->removes_all ? NULL : parent;
    const FileTally *added = &change->added;
    const FileTally *removed = carried != NULL ? &change->removed : &(FileTally){0};

    put_text(&summary, "operation", operation_of(change));
    put_tally(&summary, "added", "added", added);
    put_tally(&summary, "deleted", "removed", &change->removed);
    put_number(&summary, "changed-partition-count", count_partitions(change));
    put_listed_totals(&summary, list);
    put_carried_total(&summary, carried, "total-files-size", added->bytes, removed->bytes);
    put_carried_total(&summary, carried, "total-position-deletes",
                      added->rows[CONTENT_POSITION_DELETES],
                      removed->rows[CONTENT_POSITION_DELETES]);
    put_carried_total(&summary, carried, "total-equality-deletes",
                      added->rows[CONTENT_EQUALITY_DELETES],
                      removed->rows[CONTENT_EQUALITY_DELETES]);
    put_text(&summary, "engine-name", ENGINE_NAME);
    put_text(&summary, "engine-version", WALBERG_VERSION);

    for (size_t i = 0; i < extra.count; i++)
        if (extra.items[i].value != NULL)
            summary.items[summary.count++] = extra.items[i];
    return (Properties){summary.items, summary.count};
}
