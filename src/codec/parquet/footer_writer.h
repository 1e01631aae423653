/* Collects what a file says about its row groups, and encodes the page indexes and the footer. */
#ifndef WALBERG_CODEC_PARQUET_FOOTER_WRITER_H
#define WALBERG_CODEC_PARQUET_FOOTER_WRITER_H

#include "codec/parquet/chunk_writer.h"

typedef struct {
    uint64_t offset;
    uint64_t row_count;
    uint64_t stored_bytes;
    uint64_t uncompressed_bytes;
} GroupRecord;

typedef struct {
    uint64_t column_index_offset;
    uint64_t offset_index_offset;
    uint32_t column_index_size;
    uint32_t offset_index_size;
    uint32_t metadata_size;
} ChunkRecord;

/* Zeroed is empty. */
typedef struct {
    LIST(GroupRecord) groups;
    LIST(ChunkRecord) chunks;
    Buffer metadata; /* of each chunk in turn */
    /* The page indexes of the chunks from `placed_count` on, which are not yet in the file. */
    Buffer column_indexes;
    Buffer offset_indexes;
    size_t placed_count;
} FooterWriter;

/* A group is followed by a chunk for each leaf, each starting where the last one ended. */
void footer_writer_add_group(FooterWriter *footer, uint64_t offset, uint64_t row_count);
void footer_writer_add_chunk(FooterWriter *footer, const LeafPath *path, const EncodedChunk *chunk);

/* Notes that the caller wrote `column_indexes` and then `offset_indexes` at `offset`, and empties
 * them. All indexes must be placed before the footer is encoded. */
void footer_writer_place_indexes(FooterWriter *footer, uint64_t offset);

void footer_writer_encode(const FooterWriter *footer, const Schema *schema, Buffer *out);
void footer_writer_free(FooterWriter *footer);

#endif
