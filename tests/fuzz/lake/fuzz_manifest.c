/* The input is read as a manifest list and as both kinds of manifest. What is read must survive
 * being written again, as a commit would, and being tested as a query would. */
#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/reading/pruning.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void rewrite_list(Slice bytes)
{
    ManifestList list = {0};
    ManifestList again = {0};
    Buffer written = {0};
    Error err;

    if (manifest_list_decode(bytes, &list, &err)) {
        manifest_list_encode(&list, 2, 1, 2, &written);
        CHECK(manifest_list_decode(buffer_slice(&written), &again, &err));
        CHECK(again.manifests.count == list.manifests.count);
    }
    buffer_free(&written);
    manifest_list_free(&again);
    manifest_list_free(&list);
}

static void remove_entry(void *writer, const ManifestEntry *entry)
{
    manifest_writer_remove(writer, entry);
}

static void count_entry(void *count, const ManifestEntry *entry)
{
    (void)entry;
    ++*(size_t *)count;
}

static void rewrite_manifest(Slice bytes, const TableMetadata *table, bool holds_deletes)
{
    Manifest manifest = {.holds_deletes = holds_deletes, .sequence_number = 1};
    ManifestWriter writer;
    Buffer written = {0};
    Error err;
    size_t count = 0;

    CHECK(manifest_decode(bytes, &manifest, count_entry, &count, &err) || err.kind == ERROR_FATAL);
    if (count == 0)
        return;
    manifest_writer_start(&writer, table, &(ManifestSchema){.json = table->schema}, 1,
                          holds_deletes, &written);
    CHECK(manifest_decode(bytes, &manifest, remove_entry, &writer, &err) ||
          err.kind == ERROR_FATAL);
    manifest = manifest_writer_finish(&writer);

    /* Its entries are all of removed files, so none is visited. */
    CHECK(manifest_decode(buffer_slice(&written), &manifest, NULL, NULL, &err));
    buffer_free(&written);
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
    static TableMetadata *table;

    if (table == NULL)
        table = metadata_create("/t", &(Schema){0}, (Properties){0});
    read_for_a_query(slice_make(data, size));
    rewrite_list(slice_make(data, size));
    rewrite_manifest(slice_make(data, size), table, false);
    rewrite_manifest(slice_make(data, size), table, true);
    return 0;
}
