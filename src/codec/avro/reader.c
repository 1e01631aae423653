#include "codec/avro/reader.h"

#include <zlib.h>

#include "codec/avro/binary.h"
#include "codec/avro/format.h"
#include "codec/compression.h"

#define BLOCK_BYTES_MAX (256 * MIB)

enum {
    RECORD_VALUES_MAX = 1 << 20 /* the statistics of 10,000 columns take a fifth of it */
};

typedef struct {
    Reader bytes;
    Arena arena; /* for the values of one record */
    size_t values_left;
} Decoder;

typedef struct {
    Reader bytes;
    Arena arena;
    const AvroType *schema;
    Compression compression;
    Slice sync;
    Decompressor decompressor;
    Buffer block;
    Decoder decoder;
} Container;

static const struct {
    const char *name;
    Compression compression;
} codecs[] = {
    {"null", COMPRESSION_NONE},
    {"deflate", COMPRESSION_DEFLATE},
    {"snappy", COMPRESSION_SNAPPY},
    {"zstandard", COMPRESSION_ZSTD},
};

static void decode(Decoder *decoder, const AvroType *type, AvroValue *out);

static AvroValue *new_values(Decoder *decoder, size_t count)
{
    if (count > decoder->values_left) {
        reader_fail(&decoder->bytes);
        return NULL;
    }
    decoder->values_left -= count;
    return ARENA_ARRAY(&decoder->arena, AvroValue, count);
}

static void decode_record(Decoder *decoder, const AvroType *type, AvroValue *out)
{
    AvroValue *fields = new_values(decoder, type->member_count);

    out->items = fields;
    out->count = type->member_count;
    for (size_t i = 0; i < type->member_count && !decoder->bytes.failed; i++)
        decode(decoder, type->members[i].type, &fields[i]);
}

static void decode_collection(Decoder *decoder, const AvroType *type, AvroValue *out)
{
    static const AvroType key_type = {.kind = AVRO_BYTES};
    size_t step = type->kind == AVRO_MAP ? 2 : 1;
    AvroValue *items = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (size_t run; (run = avro_take_run_size(&decoder->bytes)) > 0;) {
        size_t end = count + run * step;

        if (end > capacity) {
            capacity = MAX_OF(end, 2 * capacity);
            AvroValue *larger = new_values(decoder, capacity);

            if (larger == NULL)
                return;
            if (count > 0)
                memcpy(larger, items, count * sizeof *items);
            items = larger;
        }
        for (; count < end && !decoder->bytes.failed; count++)
            decode(decoder, step == 2 && count % 2 == 0 ? &key_type : type->members[0].type,
                   &items[count]);
    }
    out->items = items;
    out->count = count;
}

static void decode_union(Decoder *decoder, const AvroType *type, AvroValue *out)
{
    uint64_t branch = (uint64_t)reader_zigzag(&decoder->bytes);

    if (branch < type->member_count)
        decode(decoder, type->members[branch].type, out);
    else
        reader_fail(&decoder->bytes);
}

static void decode(Decoder *decoder, const AvroType *type, AvroValue *out)
{
    out->type = type;
    switch (type->kind) {
    case AVRO_NULL:
        break;
    case AVRO_BOOLEAN:
        out->number = reader_u8(&decoder->bytes) != 0;
        break;
    case AVRO_LONG:
        out->number = reader_zigzag(&decoder->bytes);
        break;
    case AVRO_BYTES:
        out->bytes = avro_take_bytes(&decoder->bytes);
        break;
    case AVRO_FIXED:
        out->bytes = reader_slice(&decoder->bytes, type->fixed_size);
        break;
    case AVRO_RECORD:
        decode_record(decoder, type, out);
        break;
    case AVRO_ARRAY:
    case AVRO_MAP:
        decode_collection(decoder, type, out);
        break;
    case AVRO_UNION:
        decode_union(decoder, type, out);
        break;
    }
}

static bool find_codec(Slice name, Compression *out, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (slice_is(name, codecs[i].name)) {
            *out = codecs[i].compression;
            return true;
        }
    }
    return error_set(err, ERROR_FATAL,
                     "its Avro codec is \"%.*s\", not null, deflate, snappy or zstandard",
                     (int)MIN_OF(name.size, 32), (const char *)name.data);
}

static bool read_header(Container *container, Error *err)
{
    Reader *bytes = &container->bytes;
    Slice schema = {0};
    Slice codec = slice_of_text("null");

    if (!slice_is(reader_slice(bytes, strlen(AVRO_MAGIC)), AVRO_MAGIC))
        return error_set(err, ERROR_FATAL, "it is not an Avro file");
    for (size_t run; (run = avro_take_run_size(bytes)) > 0;) {
        for (; run > 0 && !bytes->failed; run--) {
            Slice key = avro_take_bytes(bytes);
            Slice value = avro_take_bytes(bytes);

            if (slice_is(key, AVRO_KEY_SCHEMA))
                schema = value;
            else if (slice_is(key, AVRO_KEY_CODEC))
                codec = value;
        }
    }
    container->sync = reader_slice(bytes, AVRO_SYNC_SIZE);
    if (bytes->failed)
        return error_set(err, ERROR_FATAL, "its Avro header is cut short");
    return find_codec(codec, &container->compression, err) &&
           avro_schema_parse(schema, &container->arena, &container->schema, err);
}

/* A snappy block ends in the CRC-32 of what it expands to. */
static bool expand_block(Container *container, Slice stored, Error *err)
{
    bool has_checksum = container->compression == COMPRESSION_SNAPPY;
    Reader bytes = reader_over(stored);
    Slice body = reader_slice(&bytes, stored.size - (has_checksum ? sizeof(uint32_t) : 0));
    Buffer *block = &container->block;

    block->size = 0;
    if (!decompress_bounded(&container->decompressor, container->compression, body, BLOCK_BYTES_MAX,
                            block, err))
        return false;
    if (has_checksum && reader_u32_be(&bytes) != crc32_z(0, block->data, block->size))
        return error_set(err, ERROR_FATAL, "an Avro block does not match its checksum");
    return true;
}

static bool read_block(Container *container, AvroVisit *visit, void *context, Error *err)
{
    Decoder *decoder = &container->decoder;
    uint64_t count = (uint64_t)reader_zigzag(&container->bytes);
    Slice stored = avro_take_bytes(&container->bytes);

    if (!slice_equal(reader_slice(&container->bytes, AVRO_SYNC_SIZE), container->sync))
        return error_set(err, ERROR_FATAL, "an Avro block is cut short or lacks its end marker");
    if (!expand_block(container, stored, err))
        return false;

    decoder->bytes = reader_over(buffer_slice(&container->block));
    for (; count > 0; count--) {
        size_t left_before = decoder->bytes.left;
        AvroValue record;

        arena_reset(&decoder->arena);
        decoder->values_left = RECORD_VALUES_MAX;
        decode(decoder, container->schema, &record);
        if (decoder->bytes.failed || decoder->bytes.left == left_before)
            return error_set(err, ERROR_FATAL, "an Avro record is too large or defies its schema");
        if (!visit(context, &record, err))
            return false;
    }
    if (decoder->bytes.left > 0)
        return error_set(err, ERROR_FATAL, "an Avro block holds more than its records");
    return true;
}

bool avro_read(Slice file, AvroVisit *visit, void *context, Error *err)
{
    Container container = {.bytes = reader_over(file)};
    bool ok = read_header(&container, err);

    while (ok && container.bytes.left > 0)
        ok = read_block(&container, visit, context, err);
    arena_free(&container.decoder.arena);
    buffer_free(&container.block);
    decompressor_free(&container.decompressor);
    arena_free(&container.arena);
    return ok;
}

const AvroValue *avro_field(const AvroValue *record, int64_t field_id)
{
    if (!avro_is(record, AVRO_RECORD))
        return NULL;
    for (size_t i = 0; i < record->count; i++)
        if (record->type->members[i].field_id == field_id)
            return avro_is(&record->items[i], AVRO_NULL) ? NULL : &record->items[i];
    return NULL;
}
