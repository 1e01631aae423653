/* The numbers in the switches are the field ids of parquet.thrift. */
#include "codec/parquet/footer_reader.h"

#include <inttypes.h>

#define FOOTER_BYTES_MAX (512 * MIB)
#define FIRST_READ_BYTES (16 * KIB) /* holds most footers */

enum {
    TRAILER_SIZE = PARQUET_LENGTH_SIZE + PARQUET_MAGIC_SIZE
};

/* A column chunk as the footer states it. */
typedef struct {
    bool has_metadata;
    bool is_encrypted;
    bool is_elsewhere;
    uint32_t physical;
    uint32_t codec;
    uint64_t level_count;
    uint64_t size;
    uint64_t data_offset;
    uint64_t dictionary_offset;
    uint64_t offset_index_start;
    uint32_t offset_index_size;
} ChunkClaim;

typedef struct {
    Footer *footer;
    uint64_t data_end;  /* where the footer starts */
    ChunkClaim *claims; /* of the current row group, one for each leaf */
} GroupParser;

static bool corrupt(Error *err)
{
    return error_set(err, ERROR_FATAL, "the Parquet file's footer is corrupt");
}

static bool encrypted(Error *err)
{
    error_format(err, ERROR_FATAL, "the Parquet file is encrypted, which walberg cannot read");
    return error_hint(err, "rewrite the table's files without encryption");
}

static void read_chunk_metadata(ThriftReader fields, ChunkClaim *claim)
{
    claim->has_metadata = true;
    while (thrift_next(&fields)) {
        switch (fields.id) {
        case 1:
            claim->physical = thrift_get_u31(&fields);
            break;
        case 4:
            claim->codec = thrift_get_u31(&fields);
            break;
        case 5:
            claim->level_count = thrift_get_u63(&fields);
            break;
        case 7:
            claim->size = thrift_get_u63(&fields);
            break;
        case 9:
            claim->data_offset = thrift_get_u63(&fields);
            break;
        case 11:
            claim->dictionary_offset = thrift_get_u63(&fields);
            break;
        default:
            thrift_skip(&fields);
        }
    }
}

static ChunkClaim read_chunk(Reader *input)
{
    ThriftReader fields = thrift_fields(input);
    ChunkClaim claim = {0};

    while (thrift_next(&fields)) {
        switch (fields.id) {
        case 1:
            claim.is_elsewhere = thrift_get_binary(&fields).size > 0;
            break;
        case 3:
            read_chunk_metadata(thrift_get_struct(&fields), &claim);
            break;
        case 4:
            claim.offset_index_start = thrift_get_u63(&fields);
            break;
        case 5:
            claim.offset_index_size = thrift_get_u31(&fields);
            break;
        case 8:
            claim.is_encrypted = true;
            thrift_skip(&fields);
            break;
        default:
            thrift_skip(&fields);
        }
    }
    return claim;
}

static void read_chunks(GroupParser *parser, ThriftReader *list)
{
    const FileSchema *schema = &parser->footer->schema;
    size_t leaf = 0;

    if (thrift_get_struct_list(list) != schema->column_count)
        reader_fail(list->input);
    for (size_t column = 0; column < schema->column_count && !list->input->failed; column++) {
        if (leaf < schema->leaf_count && schema->leaves[leaf].column == column)
            parser->claims[leaf++] = read_chunk(list->input);
        else
            thrift_skip_struct(thrift_fields(list->input));
    }
}

static bool choose_compression(uint32_t codec, Compression *out, Error *err)
{
    static const Compression COMPRESSIONS[] = {
        [CODEC_NONE] = COMPRESSION_NONE,
        [CODEC_SNAPPY] = COMPRESSION_SNAPPY,
        [CODEC_GZIP] = COMPRESSION_GZIP,
        [CODEC_BROTLI] = COMPRESSION_BROTLI,
        [CODEC_LZ4_HADOOP] = COMPRESSION_LZ4_HADOOP,
        [CODEC_ZSTD] = COMPRESSION_ZSTD,
        [CODEC_LZ4_RAW] = COMPRESSION_LZ4_RAW,
    };

    if (codec == CODEC_LZO) {
        error_format(err, ERROR_FATAL, "the Parquet file uses LZO, which walberg cannot read");
    } else if (codec >= COUNT_OF(COMPRESSIONS)) {
        error_format(err, ERROR_FATAL, "the Parquet file uses the unknown codec %" PRIu32, codec);
    } else {
        *out = COMPRESSIONS[codec];
        return true;
    }
    return error_hint(err, "rewrite the table's files with zstd, snappy, gzip, lz4 or brotli");
}

/* Writers give 0 for no dictionary, or give none and point the data offset at the dictionary. */
static uint64_t chunk_start(const ChunkClaim *claim)
{
    bool has_dictionary = claim->dictionary_offset >= PARQUET_MAGIC_SIZE &&
                          claim->dictionary_offset < claim->data_offset;

    return has_dictionary ? claim->dictionary_offset : claim->data_offset;
}

static bool is_inside(const GroupParser *parser, uint64_t start, uint64_t size)
{
    return start >= PARQUET_MAGIC_SIZE && start + size <= parser->data_end;
}

bool footer_locate_chunk(Reader *metadata, uint64_t data_end, ChunkLocation *out, Error *err)
{
    ChunkClaim claim = {0};

    read_chunk_metadata(thrift_fields(metadata), &claim);
    *out = (ChunkLocation){.start = chunk_start(&claim), .end = chunk_start(&claim) + claim.size};
    if (metadata->failed ||
        !is_inside(&(GroupParser){.data_end = data_end}, out->start, claim.size))
        return corrupt(err);
    return choose_compression(claim.codec, &out->compression, err);
}

static bool locate_chunk(const GroupParser *parser, size_t index, uint64_t row_count,
                         ChunkLocation *out, Error *err)
{
    const Leaf *leaf = &parser->footer->schema.leaves[index];
    const ChunkClaim *claim = &parser->claims[index];
    bool has_rows = leaf->repetition_max > 0 ? claim->level_count >= row_count
                                             : claim->level_count == row_count;

    if (claim->is_encrypted)
        return encrypted(err);
    if (claim->is_elsewhere)
        return error_set(err, ERROR_FATAL, "the Parquet file keeps its columns in other files");
    if (!claim->has_metadata || claim->physical != leaf->physical || !has_rows ||
        !is_inside(parser, chunk_start(claim), claim->size))
        return corrupt(err);
    if (claim->offset_index_size > 0 &&
        !is_inside(parser, claim->offset_index_start, claim->offset_index_size))
        return corrupt(err);
    out->start = chunk_start(claim);
    out->end = out->start + claim->size;
    out->offset_index_start = claim->offset_index_start;
    out->offset_index_size = claim->offset_index_size;
    return choose_compression(claim->codec, &out->compression, err);
}

static bool read_group(GroupParser *parser, Reader *input, Error *err)
{
    Footer *footer = parser->footer;
    ThriftReader fields = thrift_fields(input);
    RowGroup group = {.first_row = footer->row_count};
    bool has_chunks = false;

    while (thrift_next(&fields)) {
        has_chunks |= fields.id == 1;
        if (fields.id == 1)
            read_chunks(parser, &fields);
        else if (fields.id == 3)
            group.row_count = thrift_get_u63(&fields);
        else
            thrift_skip(&fields);
    }
    if (input->failed || !has_chunks || group.row_count > INT64_MAX - footer->row_count)
        return corrupt(err);
    if (group.row_count == 0)
        return true;
    ChunkLocation *chunks = ARENA_ARRAY(&footer->arena, ChunkLocation, footer->schema.leaf_count);

    for (size_t i = 0; i < footer->schema.leaf_count; i++) {
        if (!locate_chunk(parser, i, group.row_count, &chunks[i], err))
            return false;
    }
    group.chunks = chunks;
    LIST_PUSH(&footer->groups, group);
    footer->row_count += group.row_count;
    return true;
}

static bool read_groups(ThriftReader *list, uint64_t data_end, Footer *footer, Error *err)
{
    GroupParser parser = {footer, data_end, NEW_ARRAY(ChunkClaim, footer->schema.leaf_count)};
    bool ok = true;

    for (size_t left = thrift_get_struct_list(list); left > 0 && ok; left--)
        ok = read_group(&parser, list->input, err);
    free(parser.claims);
    return ok;
}

/* Thrift writes fields in the order of their ids, so the schema comes before the row groups. */
static bool parse_footer(Slice bytes, uint64_t data_end, const Schema *schema, Footer *out,
                         Error *err)
{
    Reader input = reader_over(bytes);
    ThriftReader fields = thrift_fields(&input);
    uint64_t row_count = UINT64_MAX;
    bool has_schema = false;
    bool ok = true;

    while (ok && thrift_next(&fields)) {
        if (fields.id == 2) {
            ok = has_schema ? corrupt(err)
                            : file_schema_read(&fields, schema, &out->arena, &out->schema, err);
            has_schema = true;
        } else if (fields.id == 3) {
            row_count = thrift_get_u63(&fields);
        } else if (fields.id == 4) {
            ok = has_schema ? read_groups(&fields, data_end, out, err) : corrupt(err);
        } else {
            thrift_skip(&fields);
        }
    }
    if (ok && (input.failed || !has_schema || row_count != out->row_count))
        return corrupt(err);
    return ok;
}

/* Puts the last `size` bytes of the file in `tail`. */
static bool read_tail(const ParquetSource *source, size_t size, Buffer *tail, Error *err)
{
    tail->size = 0;
    return source->read(source->context, source->size - size, buffer_extend(tail, size), size, err);
}

bool footer_fetch(const ParquetSource *source, Buffer *tail, Slice *out, Error *err)
{
    if (source->size < PARQUET_MAGIC_SIZE + TRAILER_SIZE)
        return error_set(err, ERROR_FATAL, "%" PRIu64 " bytes are too few for a Parquet file",
                         source->size);
    if (!read_tail(source, MIN_OF(source->size, FIRST_READ_BYTES), tail, err))
        return false;
    Reader trailer = reader_over(slice_make(tail->data + tail->size - TRAILER_SIZE, TRAILER_SIZE));
    size_t size = reader_u32_le(&trailer);
    Slice magic = reader_slice(&trailer, PARQUET_MAGIC_SIZE);

    if (slice_is(magic, PARQUET_MAGIC_ENCRYPTED))
        return encrypted(err);
    if (!slice_is(magic, PARQUET_MAGIC))
        return error_set(err, ERROR_FATAL, "the file is cut short, corrupt, or not Parquet");
    if (size > source->size - PARQUET_MAGIC_SIZE - TRAILER_SIZE || size > FOOTER_BYTES_MAX)
        return corrupt(err);
    if (size + TRAILER_SIZE > tail->size && !read_tail(source, size + TRAILER_SIZE, tail, err))
        return false;
    *out = slice_make(tail->data + tail->size - TRAILER_SIZE - size, size);
    return true;
}

bool footer_read(const ParquetSource *source, const Schema *schema, Footer *out, Error *err)
{
    Buffer tail = {0};
    Slice bytes;

    *out = (Footer){0};
    bool ok = footer_fetch(source, &tail, &bytes, err) &&
              parse_footer(bytes, source->size - TRAILER_SIZE - bytes.size, schema, out, err);

    buffer_free(&tail);
    return ok;
}

void footer_free(Footer *footer)
{
    arena_free(&footer->arena);
    free(footer->groups.items);
}
