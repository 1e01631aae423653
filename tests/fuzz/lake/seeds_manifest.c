/* A list and its manifests. They are stored uncompressed, so that mutations reach the records. */
#include "base/reader.h"
#include "codec/avro/writer.h"
#include "codec/compression.h"
#include "lake/iceberg/metadata/manifest_writer.h"
#include "lake/iceberg/metadata/partition.h"
#include "sample_shape.h"
#include "support/seed_file.h"

static Slice take_bytes(Reader *reader)
{
    return reader_slice(reader, (uint64_t)reader_zigzag(reader));
}

/* `file` has one block, and its schema first in the header. It is emptied. */
static void write_uncompressed(const char *folder, const char *name, Buffer *file)
{
    Reader reader = reader_over(buffer_slice(file));
    Decompressor decompressor = {0};
    Buffer block = {0};
    Buffer seed = {0};
    Error err;

    buffer_append_slice(&seed, reader_slice(&reader, strlen(AVRO_MAGIC)));
    int64_t text_count = 2 * reader_zigzag(&reader);

    avro_append_long(&seed, 1);
    avro_append_bytes(&seed, take_bytes(&reader));
    avro_append_bytes(&seed, take_bytes(&reader));
    for (int64_t i = 2; i < text_count; i++)
        take_bytes(&reader);
    buffer_append_slice(&seed, reader_slice(&reader, 1 + AVRO_SYNC_SIZE));

    avro_append_long(&seed, reader_zigzag(&reader));
    CHECK(decompress_bounded(&decompressor, COMPRESSION_DEFLATE, take_bytes(&reader), MIB, &block,
                             &err));
    avro_append_bytes(&seed, buffer_slice(&block));
    buffer_append_slice(&seed, reader_slice(&reader, AVRO_SYNC_SIZE));
    CHECK(!reader.failed && reader.left == 0);

    seed_file_write(folder, name, &seed);
    decompressor_free(&decompressor);
    buffer_free(&block);
    buffer_free(file);
}

typedef struct {
    const char *folder;
    ManifestList list;
} Seeds;

static void write_manifest(void *context, const Manifest *written, Buffer *bytes)
{
    Seeds *seeds = context;
    Manifest manifest = *written;

    manifest.location =
        arena_printf(&seeds->list.arena, "manifest%zu", seeds->list.manifests.count);
    manifest_list_add(&seeds->list, &manifest);
    write_uncompressed(seeds->folder, manifest.location, bytes);
}

static void add_files(ManifestWriter *writer, const ManifestKind *kind, Slice partition)
{
    ParquetColumnSummary column = {9, 1, 0, true, slice_of_text("a"), slice_of_text("z")};
    NewFile file = {.content = kind->holds_deletes ? CONTENT_POSITION_DELETES : CONTENT_DATA,
                    .location = "/new",
                    .summary = {3, 99, &column, &(uint64_t){4}, 1},
                    .first_target = "/a",
                    .last_target = "/a",
                    .schema = {kind->shape->schema.fields, 1},
                    .partition = partition,
                    .order = terms_hash(kind->shape->arrangement.order)};
    ManifestEntry old = {.file = new_file_entry(&file, 0), .format = "ORC", .snapshot_id = 6};

    manifest_writer_add(writer, &file, 0);
    manifest_writer_keep(writer, &old);
    manifest_writer_remove(writer, &old);
    if (!kind->holds_deletes)
        return;
    file.content = CONTENT_EQUALITY_DELETES;
    manifest_writer_add(writer, &file, 0);
    file.vectors = &(NewVector){"/a", partition, 2, {4, 44}};
    file.vector_count = 1;
    manifest_writer_add(writer, &file, 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const TableShape *shape = sample_shape();
    Seeds seeds = {.folder = argv[1]};
    Buffer bytes = {0};

    for (size_t i = 0; i < 2 * shape->spec_count; i++) {
        ManifestKind kind = {shape, &shape->specs[i / 2], i % 2 == 1, 7};
        ManifestWriter *writer = manifest_writer_create(&kind, false, write_manifest, &seeds);

        partition_start(&bytes, kind.spec->terms, 0);
        for (size_t j = 0; j < kind.spec->terms.count; j++)
            partition_add(&bytes, sample_value(kind.spec->fields.fields[j].type));
        add_files(writer, &kind, buffer_slice(&bytes));
        manifest_writer_finish(writer);
        bytes.size = 0;
    }
    manifest_list_encode(&seeds.list, &(ListHeader){ICEBERG_FORMAT_VECTORS, 7, 0, 1, 0}, &bytes);
    write_uncompressed(argv[1], "list", &bytes);
    manifest_list_free(&seeds.list);
    return 0;
}
