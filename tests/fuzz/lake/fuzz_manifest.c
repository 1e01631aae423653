/* The input is read as a manifest list and as each kind of manifest. What is read must survive
 * being written again, as a commit would, and being tested as a query would. */
#include <xxhash.h>

#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/ledger/merge_policy.h"
#include "lake/iceberg/metadata/manifest_writer.h"
#include "lake/iceberg/reading/pruning.h"
#include "sample_shape.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void rewrite_list(Slice bytes)
{
    ManifestList list = {0};
    ManifestList again = {0};
    Buffer written = {0};
    Error err;

    if (manifest_list_decode(bytes, &list, &err)) {
        bool *is_chosen = NEW_ARRAY(bool, list.manifests.count);
        int64_t count = 0;

        merge_policy_choose(&list, MERGING_DUE, is_chosen);
        free(is_chosen);
        CHECK(!manifest_list_give_row_ids(&list, 1, &count) || count >= 0);
        manifest_list_encode(&list, &(ListHeader){ICEBERG_FORMAT_VECTORS, 2, 1, 2, 1}, &written);
        CHECK(manifest_list_decode(buffer_slice(&written), &again, &err));
        CHECK(again.manifests.count == list.manifests.count);
    }
    buffer_free(&written);
    manifest_list_free(&again);
    manifest_list_free(&list);
}

typedef struct {
    const TableShape *shape;
    ManifestWriter *writer;
    FilesDigest given;
    FilesDigest found;
} Copy;

static void note_entry(FilesDigest *digest, const ManifestEntry *entry)
{
    const LiveFile *file = &entry->file;

    files_digest_add(digest, file);
    digest->sum += XXH3_64bits(file->partition.data, file->partition.size);
    digest->sum += (uint64_t)file->first_row_id ^ file->order ^ (file->target != NULL);
}

static void copy_entry(void *context, const ManifestEntry *entry)
{
    Copy *copy = context;

    manifest_writer_remove(copy->writer, entry);
    manifest_writer_keep(copy->writer, entry);
    note_entry(&copy->given, entry);
}

static void find_entry(void *copy, const ManifestEntry *entry)
{
    note_entry(&((Copy *)copy)->found, entry);
}

static void read_back(void *context, const Manifest *written, Buffer *bytes)
{
    Copy *copy = context;
    Manifest manifest = *written;
    Error err;

    manifest.has_row_ids = true;
    CHECK(manifest_decode_in(copy->shape, buffer_slice(bytes), &manifest, find_entry, copy, &err));
    buffer_free(bytes);
}

static void rewrite_manifest(Slice bytes, const ManifestKind *kind)
{
    Manifest manifest = {.spec_id = kind->spec->id,
                         .holds_deletes = kind->holds_deletes,
                         .sequence_number = 1,
                         .has_row_ids = true};
    Copy copy = {.shape = kind->shape};
    Error err;

    copy.writer = manifest_writer_create(kind, true, read_back, &copy);
    CHECK(manifest_decode_in(kind->shape, bytes, &manifest, copy_entry, &copy, &err) ||
          err.kind == ERROR_FATAL);
    manifest_writer_finish(copy.writer);
    CHECK(copy.found.sum == copy.given.sum);
}

static void prune(const SnapshotManifests *list, const ManifestFiles *files, TypeKind kind)
{
    static const char *const transforms[] = {"identity", "truncate[9]", "hour", "year"};
    TableColumn column = {.id = 1, .type.kind = kind};
    ColumnTests tests = {&(ColumnTest){&column, TEST_ONE_OF, &(TestValue){0}, 1}, 1};

    for (size_t i = 0; i < files->entries.count; i++)
        pruning_keeps_file(&files->entries.items[i], tests);
    for (size_t i = 0; list->manifests.count > 0 && i < COUNT_OF(transforms); i++) {
        json_t *spec = json_pack("[{si ss}]", "source-id", 1, "transform", transforms[i]);

        pruning_keeps_manifest(&list->manifests.items[0], spec, tests);
        json_decref(spec);
    }
}

static void read_for_a_query(Slice bytes)
{
    const SnapshotManifests *list;
    const ManifestFiles *files;
    Error err;

    CHECK(snapshot_manifests_parse(bytes, &(Snapshot){0}, &list, &err) || err.message[0] != '\0');
    CHECK(manifest_files_parse(bytes, &(Manifest){0}, &files, &err) || err.kind == ERROR_FATAL);
    for (TypeKind kind = TYPE_BOOLEAN; kind <= TYPE_BINARY; kind++)
        prune(list, files, kind);
    cached_release(list);
    cached_release(files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const TableShape *shape = sample_shape();

    read_for_a_query(slice_make(data, size));
    rewrite_list(slice_make(data, size));
    for (size_t i = 0; i < 2 * shape->spec_count; i++)
        rewrite_manifest(slice_make(data, size),
                         &(ManifestKind){shape, &shape->specs[i / 2], i % 2 == 1, 1});
    return 0;
}
