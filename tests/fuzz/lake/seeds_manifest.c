/* A list and two manifests. They are stored uncompressed, so that mutations reach the records. */
#include "base/reader.h"
#include "codec/compression.h"
#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/metadata/metadata_update.h"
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

int main(int argc, char **argv)
{
    Schema schema = {&(Field){.name = "s", .type.kind = TYPE_STRING, .id = 1}, 1};
    ParquetColumnSummary column = {9, 1, 0, true, slice_of_text("a"), slice_of_text("z")};
    ParquetSummary summary = {3, 99, &column, &(uint64_t){4}, 1};
    TableMetadata *table = metadata_create("/t", &schema, (Properties){0});
    ManifestList list = {0};
    Buffer file = {0};

    CHECK(argc == 2);
    for (Content content = CONTENT_DATA; content <= CONTENT_POSITION_DELETES; content++) {
        ManifestWriter writer;

        manifest_writer_start(&writer, table, &(ManifestSchema){table->schema, schema}, 7,
                              content != CONTENT_DATA, &file);
        manifest_writer_add(&writer, &(NewFile){.content = content,
                                                .location = "/new",
                                                .summary = summary,
                                                .first_target = "/a",
                                                .last_target = "/a",
                                                .schema = schema});
        manifest_writer_remove(
            &writer,
            &(ManifestEntry){{content, "/old", 1, 2, 3}, 3, "ORC", NULL, &(int64_t){1}, 1, NULL});
        Manifest manifest = manifest_writer_finish(&writer);

        manifest.location = content == CONTENT_DATA ? "data" : "deletes";
        manifest_list_add(&list, &manifest);
        write_uncompressed(argv[1], manifest.location, &file);
    }
    manifest_list_encode(&list, 7, 0, 1, &file);
    write_uncompressed(argv[1], "list", &file);
    manifest_list_free(&list);
    metadata_free(table);
    return 0;
}
