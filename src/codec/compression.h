/* Compression of whole blocks, through the system's libraries. One thread at a time for each
 * Compressor and Decompressor. Zeroed is ready; they keep their tables from one call to the next.
 */
#ifndef WALBERG_CODEC_COMPRESSION_H
#define WALBERG_CODEC_COMPRESSION_H

#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_ZSTD,       /* one frame or more */
    COMPRESSION_SNAPPY,     /* a raw block, with no framing or checksum */
    COMPRESSION_GZIP,       /* one member or more, or a zlib stream */
    COMPRESSION_DEFLATE,    /* raw, as in Avro */
    COMPRESSION_LZ4_RAW,    /* one block */
    COMPRESSION_LZ4_HADOOP, /* blocks in Hadoop's framing, or the bare block of early writers */
    COMPRESSION_BROTLI,
} Compression;

typedef struct {
    struct ZSTD_CCtx_s *zstd;
    /* Looks only for repeats that are close by. On bytes with no others, such as hashes in hex,
     * that is twice as fast and about as small. It may be changed between calls. */
    bool is_nearsighted;
} Compressor;

typedef struct {
    struct ZSTD_DCtx_s *zstd;
} Decompressor;

/* Appends one zstd frame that holds the parts, end to end. */
void compress_zstd(Compressor *compressor, const Slice *parts, size_t count, Buffer *out);

/* Appends a raw deflate stream. */
void compress_deflate(Slice bytes, Buffer *out);

void compressor_free(Compressor *compressor);

/* Both append to `out`, which they leave at its old size on failure (ERROR_FATAL). A size that
 * `bytes` or the caller merely claims does not cause a large allocation.
 *
 * The first takes bytes that expand to exactly `size`, the second to at most `size_max`. */
MUST_CHECK bool decompress_exact(Decompressor *decompressor, Compression compression, Slice bytes,
                                 size_t size, Buffer *out, Error *err);
MUST_CHECK bool decompress_bounded(Decompressor *decompressor, Compression compression, Slice bytes,
                                   size_t size_max, Buffer *out, Error *err);

/* For zstd frames that need not fit in memory. A step takes from the front of `bytes`, and appends
 * at most `size_max`. It fails if they are corrupt, or have nothing more to give. */
void decompress_zstd_begin(Decompressor *decompressor);
MUST_CHECK bool decompress_zstd_step(Decompressor *decompressor, Slice *bytes, size_t size_max,
                                     Buffer *out);

void decompressor_free(Decompressor *decompressor);

#endif
