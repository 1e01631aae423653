/* A vector is a size, a magic number, a 32-bit bitmap for each upper half of a row number, and a
 * checksum. CRoaring trusts what it parses, so each bitmap is checked before it sees it. */
#include "codec/puffin.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/reader.h"
#include "base/text.h"

#define FILE_MAGIC "PFA1"
#define VECTOR_MAGIC "\xD1\xD3\x39\x64"

enum {
    FIELD_ID_ROW_POSITION = 2147483645,
    COOKIE_PLAIN = 12346,
    COOKIE_WITH_RUNS = 12347,
    OFFSETS_CONTAINERS_MIN = 4, /* a bitmap with runs has no offsets below that */
    CONTAINER_VALUES = 1 << 16,
    ARRAY_VALUES_MAX = 4096,
};

static void append_u32_le(Buffer *out, uint32_t value)
{
    buffer_append(out, &value, sizeof value);
}

static uint32_t checksum(Slice bytes)
{
    return (uint32_t)crc32_z(0, bytes.data, bytes.size);
}

static void append_vector(const roaring_bitmap_t *rows, Buffer *out)
{
    roaring_bitmap_t *compact = memory_require(roaring_bitmap_copy(rows));
    const uint64_t bitmap_count = 1;

    roaring_bitmap_run_optimize(compact);
    size_t bitmap_size = roaring_bitmap_portable_size_in_bytes(compact);
    size_t size = strlen(VECTOR_MAGIC) + sizeof bitmap_count + sizeof(uint32_t) + bitmap_size;

    append_u32_le(out, __builtin_bswap32((uint32_t)size));
    buffer_append_text(out, VECTOR_MAGIC);
    buffer_append(out, &bitmap_count, sizeof bitmap_count);
    append_u32_le(out, 0);
    roaring_bitmap_portable_serialize(compact, (char *)buffer_extend(out, bitmap_size));
    append_u32_le(out, __builtin_bswap32(checksum(slice_make(out->data + out->size - size, size))));
    roaring_bitmap_free(compact);
}

uint64_t puffin_add_vector(PuffinWriter *writer, const char *target, const roaring_bitmap_t *rows,
                           Buffer *out)
{
    if (writer->size == 0) {
        buffer_append_text(out, FILE_MAGIC);
        writer->size = strlen(FILE_MAGIC);
    }
    uint64_t offset = writer->size;
    size_t start = out->size;

    append_vector(rows, out);
    writer->size += out->size - start;
    buffer_printf(&writer->blobs,
                  "%s{\"type\":\"deletion-vector-v1\",\"fields\":[%d],\"snapshot-id\":-1,"
                  "\"sequence-number\":-1,\"offset\":%" PRIu64 ",\"length\":%" PRIu64 ","
                  "\"properties\":{\"cardinality\":\"%" PRIu64 "\",\"referenced-data-file\":",
                  writer->blobs.size > 0 ? "," : "", FIELD_ID_ROW_POSITION, offset,
                  writer->size - offset, roaring_bitmap_get_cardinality(rows));
    text_append_json(&writer->blobs, slice_of_text(target));
    buffer_append_text(&writer->blobs, "}}");
    return offset;
}

void puffin_finish(PuffinWriter *writer, Buffer *out)
{
    size_t start = out->size;

    CHECK(writer->size > 0);
    buffer_append_text(out, FILE_MAGIC "{\"blobs\":[");
    buffer_append_slice(out, buffer_slice(&writer->blobs));
    buffer_append_text(out, "],\"properties\":{\"created-by\":\"walberg\"}}");
    append_u32_le(out, (uint32_t)(out->size - start - strlen(FILE_MAGIC)));
    append_u32_le(out, 0); /* no flags: the footer is not compressed */
    buffer_append_text(out, FILE_MAGIC);
    writer->size += out->size - start;
}

void puffin_writer_free(PuffinWriter *writer)
{
    buffer_free(&writer->blobs);
}

static uint32_t read_u16(Reader *reader)
{
    return __builtin_bswap16(reader_u16_be(reader));
}

/* These three pass over a container, and give the number of its values. */
static uint32_t check_runs(Reader *reader)
{
    uint32_t count = 0;
    uint32_t end = 0;

    for (uint32_t runs = read_u16(reader); runs > 0 && !reader->failed; runs--) {
        uint32_t start = read_u16(reader);
        uint32_t length = read_u16(reader) + 1;

        if (start < end || start + length > CONTAINER_VALUES)
            reader_fail(reader);
        end = start + length;
        count += length;
    }
    return count;
}

static uint32_t check_array(Reader *reader, uint32_t count)
{
    for (uint32_t i = 0, end = 0; i < count && !reader->failed; i++) {
        uint32_t value = read_u16(reader);

        if (value < end)
            reader_fail(reader);
        end = value + 1;
    }
    return count;
}

static uint32_t check_bitset(Reader *reader)
{
    uint32_t count = 0;

    for (size_t i = 0; i < CONTAINER_VALUES / 64; i++)
        count += (uint32_t)__builtin_popcountll(reader_u64_le(reader));
    return count;
}

/* Passes over a bitmap, and gives the number of its containers. None of them is empty. */
static uint32_t check_bitmap(Reader *reader)
{
    uint32_t cookie = reader_u32_le(reader);
    bool has_runs = (cookie & UINT16_MAX) == COOKIE_WITH_RUNS;
    uint32_t count = has_runs ? (cookie >> 16) + 1 : reader_u32_le(reader);

    if ((!has_runs && cookie != COOKIE_PLAIN) || count > CONTAINER_VALUES)
        reader_fail(reader);
    Slice run_flags = reader_slice(reader, has_runs ? (count + 7) / 8 : 0);
    Reader heads = reader_over(reader_slice(reader, (uint64_t)count * 2 * sizeof(uint16_t)));

    if (!has_runs || count >= OFFSETS_CONTAINERS_MIN)
        (void)reader_slice(reader, (uint64_t)count * sizeof(uint32_t));
    for (uint32_t i = 0, end = 0; i < count && !reader->failed; i++) {
        uint32_t key = read_u16(&heads);
        uint32_t claimed = read_u16(&heads) + 1;
        bool is_runs = i / 8 < run_flags.size && (run_flags.data[i / 8] >> i % 8 & 1) != 0;
        uint32_t found = is_runs                       ? check_runs(reader)
                         : claimed <= ARRAY_VALUES_MAX ? check_array(reader, claimed)
                                                       : check_bitset(reader);

        if (key < end || found != claimed)
            reader_fail(reader);
        end = key + 1;
    }
    return count;
}

/* Finds the bitmap of the rows below 2^32, which stays empty if there are none. */
static bool find_low_rows(Reader *reader, Slice *out, Error *err)
{
    uint64_t end = 0;

    for (uint64_t count = reader_u64_le(reader); count > 0 && !reader->failed; count--) {
        uint32_t upper = reader_u32_le(reader);
        Reader start = *reader;
        bool is_empty = check_bitmap(reader) == 0;

        if (upper < end)
            reader_fail(reader);
        end = (uint64_t)upper + 1;
        if (is_empty || reader->failed)
            continue;
        if (upper > 0)
            return error_set(err, ERROR_FATAL, "a deletion vector has a row that is out of range");
        *out = reader_slice(&start, start.left - reader->left);
    }
    return (!reader->failed && reader->left == 0) ||
           error_set(err, ERROR_FATAL, "a deletion vector has a malformed bitmap");
}

bool puffin_parse_vector(Slice blob, roaring_bitmap_t **out, Error *err)
{
    Reader frame = reader_over(blob);
    Slice body = reader_slice(&frame, reader_u32_be(&frame));
    uint32_t stored_checksum = reader_u32_be(&frame);
    Reader reader = reader_over(body);
    Slice low = {0};

    if (frame.failed || frame.left > 0 ||
        !slice_is(reader_slice(&reader, strlen(VECTOR_MAGIC)), VECTOR_MAGIC))
        return error_set(err, ERROR_FATAL, "it has no deletion vector where the table says");
    if (checksum(body) != stored_checksum)
        return error_set(err, ERROR_FATAL, "a deletion vector does not match its checksum");
    if (!find_low_rows(&reader, &low, err))
        return false;
    *out = memory_require(
        low.size > 0 ? roaring_bitmap_portable_deserialize_safe((const char *)low.data, low.size)
                     : roaring_bitmap_create());
    return true;
}
