#include "codec/compression.h"

#include <brotli/decode.h>
#include <limits.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "base/reader.h"

enum {
    COMPRESS_ZSTD_LEVEL = 1,
    NEARSIGHTED_HASH_LOG = 6, /* the least that zstd takes; 0 leaves it to the level */
    ZLIB_MEMORY_LEVEL = 8,
    ZLIB_DETECT_HEADER = 32, /* added to the window bits: take a gzip or a zlib header */
    /* The most that a byte of these formats can expand to. */
    SNAPPY_EXPANSION_MAX = 32,
    LZ4_EXPANSION_MAX = 256,
};

#define STEP_BYTES_MIN (64 * KIB)
#define STEP_BYTES_MAX GIB
#define TRUSTED_BYTES_MAX (4 * MIB)

/* Where decompressed bytes go. */
typedef struct {
    Buffer *buffer;
    size_t start;
    size_t size_max;
    bool is_exact;
    bool is_too_large;
} Output;

static size_t zstd_checked(size_t result)
{
    /* With room enough for the output, only an allocation can fail. */
    if (ZSTD_isError(result))
        memory_require(NULL);
    return result;
}

static void compress_zstd_part(ZSTD_CCtx *zstd, Slice part, ZSTD_EndDirective end, Buffer *out)
{
    ZSTD_inBuffer input = {.src = part.data, .size = part.size};
    size_t unflushed;

    do {
        size_t room = ZSTD_compressBound(MIN_OF(part.size - input.pos, TRUSTED_BYTES_MAX)) + KIB;
        ZSTD_outBuffer output = {.dst = buffer_reserve(out, room), .size = room};

        unflushed = zstd_checked(ZSTD_compressStream2(zstd, &output, &input, end));
        out->size += output.pos;
    } while (input.pos < input.size || (end == ZSTD_e_end && unflushed > 0));
}

void compress_zstd(Compressor *compressor, const Slice *parts, size_t count, Buffer *out)
{
    size_t size = 0;

    CHECK(count > 0);
    if (compressor->zstd == NULL) {
        compressor->zstd = memory_require(ZSTD_createCCtx());
        zstd_checked(
            ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, COMPRESS_ZSTD_LEVEL));
    }
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    zstd_checked(ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_hashLog,
                                        compressor->is_nearsighted ? NEARSIGHTED_HASH_LOG : 0));
    zstd_checked(ZSTD_CCtx_setPledgedSrcSize(compressor->zstd, size));
    for (size_t i = 0; i < count; i++)
        compress_zstd_part(compressor->zstd, parts[i],
                           i + 1 == count ? ZSTD_e_end : ZSTD_e_continue, out);
}

static void zlib_require(int status)
{
    if (status == Z_MEM_ERROR)
        memory_require(NULL);
    CHECK(status == Z_OK);
}

/* zlib counts in 32 bits, so its input is handed over in steps. */
static void zlib_feed(z_stream *stream, Reader *input)
{
    if (stream->avail_in > 0)
        return;
    Slice step = reader_slice(input, MIN_OF(input->left, STEP_BYTES_MAX));

    stream->next_in = step.data;
    stream->avail_in = (uInt)step.size;
}

void compress_deflate(Slice bytes, Buffer *out)
{
    Reader input = reader_over(bytes);
    z_stream stream = {0};
    int status;

    zlib_require(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, ZLIB_MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY));
    do {
        zlib_feed(&stream, &input);
        stream.next_out = buffer_reserve(out, STEP_BYTES_MIN);
        stream.avail_out = STEP_BYTES_MIN;
        status = deflate(&stream, input.left == 0 ? Z_FINISH : Z_NO_FLUSH);
        out->size += STEP_BYTES_MIN - stream.avail_out;
    } while (status == Z_OK);
    CHECK(status == Z_STREAM_END);
    deflateEnd(&stream);
}

void compressor_free(Compressor *compressor)
{
    ZSTD_freeCCtx(compressor->zstd);
    compressor->zstd = NULL;
}

static size_t output_size(const Output *output)
{
    return output->buffer->size - output->start;
}

/* Room for the next step of a stream. It grows with what the stream has really produced, and goes
 * one byte past the limit so that too much output is noticed. */
static uint8_t *output_room(Output *output, size_t *room)
{
    size_t size = output_size(output);
    size_t step = MAX_OF(size, output->is_exact ? TRUSTED_BYTES_MAX : STEP_BYTES_MIN);

    step = MIN_OF(step, STEP_BYTES_MAX);
    *room = MIN_OF(step, output->size_max - size) + 1;
    return buffer_reserve(output->buffer, *room);
}

static bool output_fits(Output *output, size_t more)
{
    output->is_too_large = more > output->size_max - output_size(output);
    return !output->is_too_large;
}

static bool output_advance(Output *output, size_t more)
{
    if (!output_fits(output, more))
        return false;
    output->buffer->size += more;
    return true;
}

static bool expand_none(Slice bytes, Output *output)
{
    if (!output_fits(output, bytes.size))
        return false;
    buffer_append_slice(output->buffer, bytes);
    return true;
}

void decompress_zstd_begin(Decompressor *decompressor)
{
    if (decompressor->zstd == NULL)
        decompressor->zstd = memory_require(ZSTD_createDCtx());
    zstd_checked(ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only));
}

bool decompress_zstd_step(Decompressor *decompressor, Slice *bytes, size_t size_max, Buffer *out)
{
    ZSTD_inBuffer input = {.src = bytes->data, .size = bytes->size};
    ZSTD_outBuffer step = {.dst = buffer_reserve(out, size_max), .size = size_max};

    if (ZSTD_isError(ZSTD_decompressStream(decompressor->zstd, &step, &input)))
        return false;
    if (input.pos > 0)
        *bytes = slice_make(bytes->data + input.pos, bytes->size - input.pos);
    out->size += step.pos;
    return input.pos > 0 || step.pos > 0;
}

static bool expand_zstd(Decompressor *decompressor, Slice bytes, Output *output)
{
    ZSTD_inBuffer input = {.src = bytes.data, .size = bytes.size};

    decompress_zstd_begin(decompressor);
    for (;;) {
        ZSTD_outBuffer step = {0};

        step.dst = output_room(output, &step.size);
        size_t wanted = ZSTD_decompressStream(decompressor->zstd, &step, &input);

        if (ZSTD_isError(wanted) || !output_advance(output, step.pos))
            return false;
        if (input.pos == input.size && (wanted == 0 || step.pos < step.size))
            return wanted == 0;
    }
}

static bool expand_snappy(Slice bytes, Output *output)
{
    const char *input = (const char *)bytes.data;
    size_t size;

    if (snappy_uncompressed_length(input, bytes.size, &size) != SNAPPY_OK ||
        size / SNAPPY_EXPANSION_MAX > bytes.size || !output_fits(output, size))
        return false;
    char *room = (char *)buffer_reserve(output->buffer, size);

    return snappy_uncompress(input, bytes.size, room, &size) == SNAPPY_OK &&
           output_advance(output, size);
}

/* Inflates up to the end of one stream or gzip member. */
static bool inflate_member(z_stream *stream, Reader *input, Output *output)
{
    int status;

    do {
        size_t room;

        zlib_feed(stream, input);
        stream->next_out = output_room(output, &room);
        stream->avail_out = (uInt)room;
        status = inflate(stream, Z_NO_FLUSH);
        if (!output_advance(output, room - stream->avail_out))
            return false;
    } while (status == Z_OK);
    return status == Z_STREAM_END;
}

static bool expand_gzip(Slice bytes, Output *output)
{
    Reader input = reader_over(bytes);
    z_stream stream = {0};
    bool ok;

    zlib_require(inflateInit2(&stream, MAX_WBITS + ZLIB_DETECT_HEADER));
    do {
        zlib_require(inflateReset(&stream));
        ok = inflate_member(&stream, &input, output);
    } while (ok && (stream.avail_in > 0 || input.left > 0));
    inflateEnd(&stream);
    return ok;
}

/* Bytes may follow the stream: Avro writers in Python leave part of a zlib checksum there. */
static bool expand_deflate(Slice bytes, Output *output)
{
    Reader input = reader_over(bytes);
    z_stream stream = {0};

    zlib_require(inflateInit2(&stream, -MAX_WBITS));
    bool ok = inflate_member(&stream, &input, output);

    inflateEnd(&stream);
    return ok;
}

static bool expand_lz4_raw(Slice bytes, Output *output)
{
    if (bytes.size == 0 || bytes.size > INT_MAX)
        return false;
    size_t room = MIN_OF(output->size_max - output_size(output), bytes.size * LZ4_EXPANSION_MAX);

    room = MIN_OF(room, (size_t)INT_MAX);
    int size =
        LZ4_decompress_safe((const char *)bytes.data, (char *)buffer_reserve(output->buffer, room),
                            (int)bytes.size, (int)room);

    return size >= 0 && output_advance(output, (size_t)size);
}

/* Each frame gives its expanded size, and then sized blocks until that is reached. */
static bool expand_lz4_frames(Slice bytes, Output *output)
{
    Reader input = reader_over(bytes);

    while (input.left > 0) {
        size_t end = output_size(output) + reader_u32_be(&input);

        while (output_size(output) < end) {
            if (!expand_lz4_raw(reader_slice(&input, reader_u32_be(&input)), output))
                return false;
        }
        if (output_size(output) != end)
            return false;
    }
    return !input.failed;
}

static bool expand_lz4_hadoop(Slice bytes, Output *output)
{
    if (expand_lz4_frames(bytes, output))
        return true;
    output->buffer->size = output->start;
    return expand_lz4_raw(bytes, output);
}

static bool expand_brotli(Slice bytes, Output *output)
{
    BrotliDecoderState *state = memory_require(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    BrotliDecoderResult result;
    bool fits;

    do {
        size_t room;
        uint8_t *next = output_room(output, &room);
        size_t left = room;

        result = BrotliDecoderDecompressStream(state, &bytes.size, &bytes.data, &left, &next, NULL);
        fits = output_advance(output, room - left);
    } while (fits && result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT);
    BrotliDecoderDestroyInstance(state);
    return fits && result == BROTLI_DECODER_RESULT_SUCCESS && bytes.size == 0;
}

static bool expand(Decompressor *decompressor, Compression compression, Slice bytes, Output *output)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return expand_none(bytes, output);
    case COMPRESSION_ZSTD:
        return expand_zstd(decompressor, bytes, output);
    case COMPRESSION_SNAPPY:
        return expand_snappy(bytes, output);
    case COMPRESSION_GZIP:
        return expand_gzip(bytes, output);
    case COMPRESSION_DEFLATE:
        return expand_deflate(bytes, output);
    case COMPRESSION_LZ4_RAW:
        return expand_lz4_raw(bytes, output);
    case COMPRESSION_LZ4_HADOOP:
        return expand_lz4_hadoop(bytes, output);
    case COMPRESSION_BROTLI:
        return expand_brotli(bytes, output);
    }
    UNREACHABLE();
}

static bool decompress(Decompressor *decompressor, Compression compression, Slice bytes,
                       Output output, Error *err)
{
    static const char *const NAMES[] = {
        [COMPRESSION_NONE] = "uncompressed", [COMPRESSION_ZSTD] = "zstd",
        [COMPRESSION_SNAPPY] = "snappy",     [COMPRESSION_GZIP] = "gzip",
        [COMPRESSION_DEFLATE] = "deflate",   [COMPRESSION_LZ4_RAW] = "lz4",
        [COMPRESSION_LZ4_HADOOP] = "lz4",    [COMPRESSION_BROTLI] = "brotli",
    };
    const char *name = NAMES[compression];
    bool ok = expand(decompressor, compression, bytes, &output);
    size_t size = output_size(&output);

    if (ok && (!output.is_exact || size == output.size_max))
        return true;
    output.buffer->size = output.start;
    if (ok)
        return error_set(err, ERROR_FATAL, "%s data holds %zu bytes instead of %zu", name, size,
                         output.size_max);
    if (output.is_too_large)
        return error_set(err, ERROR_FATAL, "%s data holds more than %zu bytes", name,
                         output.size_max);
    return error_set(err, ERROR_FATAL, "%s data is corrupt", name);
}

bool decompress_exact(Decompressor *decompressor, Compression compression, Slice bytes, size_t size,
                      Buffer *out, Error *err)
{
    Output output = {.buffer = out, .start = out->size, .size_max = size, .is_exact = true};

    return decompress(decompressor, compression, bytes, output, err);
}

bool decompress_bounded(Decompressor *decompressor, Compression compression, Slice bytes,
                        size_t size_max, Buffer *out, Error *err)
{
    Output output = {.buffer = out, .start = out->size, .size_max = size_max};

    return decompress(decompressor, compression, bytes, output, err);
}

void decompressor_free(Decompressor *decompressor)
{
    ZSTD_freeDCtx(decompressor->zstd);
    decompressor->zstd = NULL;
}
