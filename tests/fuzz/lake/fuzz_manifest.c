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

/* As any type, since a column's bounds may be from before it was promoted. */
static void prune_files(const ManifestFiles *files, Field key)
{
    for (key.type.kind = TYPE_BOOLEAN; key.type.kind <= TYPE_BINARY; key.type.kind++) {
        TableColumn column = {.id = key.id, .type = key.type};
        ColumnTests tests = {&(ColumnTest){&column, TEST_ONE_OF, &(TestValue){0}, 1}, 1};

        for (size_t i = 0; i < files->entries.count; i++) {
            pruning_keeps_file(&files->entries.items[i], tests);
            pruning_may_match(&files->entries.items[i], files->entries.items, &(Schema){&key, 1});
        }
    }
}

static void query_manifest(Slice bytes, const ManifestKind *kind)
{
    const ManifestFiles *files;
    Error err;

    CHECK(manifest_files_parse(bytes, &(Manifest){.holds_deletes = kind->holds_deletes}, kind->spec,
                               &files, &err) ||
          err.kind == ERROR_FATAL);
    for (size_t i = 0; i < kind->shape->schema.count; i++)
        prune_files(files, kind->shape->schema.fields[i]);
    cached_release(files);
}

static void prune_manifest(const ListedManifest *listed, Transform transform)
{
    Term terms[TERMS_MAX];
    TableColumn column = {.id = 1};
    ColumnTests tests = {&(ColumnTest){&column, TEST_ONE_OF, &(TestValue){0}, 1}, 1};

    for (size_t i = 0; i < TERMS_MAX; i++)
        terms[i] = (Term){.field_id = column.id, .transform = transform};
    for (; column.type.kind <= TYPE_BINARY; column.type.kind++)
        pruning_keeps_manifest(listed, (Terms){terms, MIN_OF(listed->partition_count, TERMS_MAX)},
                               tests);
}

static void query_list(Slice bytes)
{
    const SnapshotManifests *list;
    Error err;

    CHECK(snapshot_manifests_parse(bytes, &(Snapshot){0}, &list, &err) || err.message[0] != '\0');
    for (size_t i = 0; i < list->manifests.count; i++)
        for (TransformKind kind = TRANSFORM_IDENTITY; kind <= TRANSFORM_VOID; kind++)
            prune_manifest(&list->manifests.items[i], (Transform){kind, 9});
    cached_release(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const TableShape *shape = sample_shape();

    query_list(slice_make(data, size));
    query_manifest(slice_make(data, size),
                   &(ManifestKind){shape, specs_find((Specs){0}, 0), true, 1});
    rewrite_list(slice_make(data, size));
    for (size_t i = 0; i < 2 * shape->spec_count; i++) {
        ManifestKind kind = {shape, &shape->specs[i / 2], i % 2 == 1, 1};

        query_manifest(slice_make(data, size), &kind);
        rewrite_manifest(slice_make(data, size), &kind);
    }
    return 0;
}
