#include "codec/parquet/chunk_writer.h"

#include <zlib.h>

#include "codec/parquet/format.h"
#include "codec/parquet/hybrid_encoder.h"
#include "codec/thrift.h"

enum {
    PAGE_ROWS_MAX = 16384,
    /* Pages with a dictionary end at multiples of this where they can. A reader works on dictionary
     * indexes only in a batch that lies within one page, and DuckDB's batches are of this size. */
    PAGE_ROWS_STEP = 2048,
    DICTIONARY_VALUES_MIN = 16, /* fewer cannot repay the header of a second page */
    VERDICT_VALUES_MIN = 256,   /* fewer say little about the rest of the column */
    TRIAL_FIRST_PAGE = 2,       /* so that small files compress nothing twice */
    TRIAL_INTERVAL_PAGES = 32,
    TRIAL_GROWTH_PERCENT_MAX = 8,
};

/* Sizes in a page's header are 32-bit, and compression may add a little. */
#define PAGE_SIZE_LIMIT (2 * GIB - 16 * MIB)

/* A page before compression, in two parts so that the values need not be copied. */
typedef struct {
    PageType type;
    PageEncoding encoding;
    size_t count;
    Slice head;
    Slice values;
} RawPage;

static void encode_header(const RawPage *raw, EncodedPage *page, Buffer *scratch)
{
    ThriftWriter header = thrift_begin(scratch);

    scratch->size = 0;
    thrift_put_i32(&header, 1, (int32_t)raw->type);
    thrift_put_i32(&header, 2, (int32_t)(raw->head.size + raw->values.size));
    thrift_put_i32(&header, 3, (int32_t)page->body_size);
    thrift_put_i32(&header, 4, (int32_t)crc32(0, page->body, page->body_size));
    ThriftWriter detail = thrift_put_struct(&header, raw->type == PAGE_DATA ? 5 : 7);

    thrift_put_i32(&detail, 1, (int32_t)raw->count);
    thrift_put_i32(&detail, 2, (int32_t)raw->encoding);
    if (raw->type == PAGE_DATA) {
        thrift_put_i32(&detail, 3, ENCODING_RLE);
        thrift_put_i32(&detail, 4, ENCODING_RLE);
    }
    thrift_end(&detail);
    thrift_end(&header);
    CHECK(scratch->size <= sizeof page->header);
    memcpy(page->header, scratch->data, scratch->size);
    page->header_size = (uint8_t)scratch->size;
}

/* An allocation of the exact size: a copy, or for a large page the buffer itself. */
static uint8_t *take_body(Buffer *body)
{
    uint8_t *exact;

    if (body->size > 2 * PAGE_BYTES_MAX) {
        exact = memory_resize(body->data, body->size, 1);
        *body = (Buffer){0};
        return exact;
    }
    exact = memory_resize(NULL, body->size, 1);
    return memcpy(exact, body->data, body->size);
}

/* Leaves the result in the encoder's body, and returns its size. */
static size_t compress_body(PageEncoder *encoder, const RawPage *raw, bool is_nearsighted)
{
    Slice parts[] = {raw->head, raw->values};

    encoder->body.size = 0;
    encoder->compressor.is_nearsighted = is_nearsighted;
    compress_zstd(&encoder->compressor, parts, COUNT_OF(parts), &encoder->body);
    return encoder->body.size;
}

/* Compression is most of the writer's time. So now and then a page is compressed both ways, and
 * the next ones go the faster way if that lost little. */
static size_t compress_by_trial(ChunkWriter *writer, PageEncoder *encoder, const RawPage *raw)
{
    if (raw->type != PAGE_DATA || raw->head.size + raw->values.size > PAGE_BYTES_MAX)
        return compress_body(encoder, raw, false);
    if (writer->page_count++ % TRIAL_INTERVAL_PAGES != TRIAL_FIRST_PAGE)
        return compress_body(encoder, raw, writer->is_nearsighted);
    size_t near_size = compress_body(encoder, raw, true);
    size_t size = compress_body(encoder, raw, false);

    writer->is_nearsighted = near_size * 100 <= size * (100 + TRIAL_GROWTH_PERCENT_MAX);
    return size;
}

static EncodedPage compress_page(ChunkWriter *writer, PageEncoder *encoder, const RawPage *raw)
{
    EncodedChunk *chunk = &writer->chunk;
    EncodedPage page = {.body_size = (uint32_t)compress_by_trial(writer, encoder, raw)};

    page.body = take_body(&encoder->body);
    encode_header(raw, &page, &encoder->body);
    chunk->stored_bytes += page.header_size + page.body_size;
    chunk->uncompressed_bytes += page.header_size + raw->head.size + raw->values.size;
    return page;
}

/* Makes a page of the stage's counts, the encoder's head and `values`, and clears the stage. */
static bool add_data_page(ChunkWriter *writer, PageEncoder *encoder, PageEncoding encoding,
                          Slice values, const Statistics *statistics, Error *err)
{
    Type type = writer->path->type;
    EncodedChunk *chunk = &writer->chunk;
    RawPage raw = {PAGE_DATA, encoding, writer->stage.level_count, buffer_slice(&encoder->head),
                   values};

    if (raw.head.size + values.size > PAGE_SIZE_LIMIT || raw.count > INT32_MAX) {
        error_format(err, ERROR_FATAL, "a value of column \"%s\" is too large for a Parquet page",
                     writer->path->field->name);
        return error_hint(err, "a page holds less than 2 GiB: make the value smaller");
    }
    EncodedPage page = compress_page(writer, encoder, &raw);

    page.row_count = (uint32_t)writer->stage.row_count;
    LIST_PUSH(&chunk->pages, page);
    writer->flushed_bytes += MAX_OF(writer->stage.values.size, values.size);
    writer->flushed_stored_bytes += page.body_size;
    chunk->dictionary_coded_count += encoding == ENCODING_RLE_DICTIONARY;
    chunk->level_count += raw.count;
    statistics_merge(&chunk->statistics, type, statistics);
    column_index_add(&chunk->index, type, statistics);

    if (stage_size(&writer->stage) > encoder->page_bytes)
        stage_free(&writer->stage);
    stage_clear(&writer->stage);
    if (encoder->head.size > 2 * PAGE_BYTES_MAX)
        buffer_free(&encoder->head);
    return true;
}

/* Java's writer gives fixed-length values no dictionary in version 1 pages, and its readers have
 * had bugs with files that do. */
static bool may_use_dictionary(const ChunkWriter *writer, const PageEncoder *encoder)
{
    PhysicalType physical = parquet_physical_type(writer->path->type);
    const EncodedChunk *chunk = &writer->chunk;

    if (physical == PHYSICAL_BOOLEAN || physical == PHYSICAL_FIXED ||
        writer->stage.values.size > encoder->page_bytes)
        return false;
    if (chunk->pages.count > 0)
        return chunk->dictionary_coded_count == chunk->pages.count;
    return !writer->is_too_varied && writer->stage.value_count >= DICTIONARY_VALUES_MIN;
}

/* Appends the staged values to the encoder's head as dictionary indexes, if that pays. The first
 * page of a chunk decides: its entries may take only half the size of its plain values. */
static bool encode_with_dictionary(ChunkWriter *writer, PageEncoder *encoder)
{
    const Stage *stage = &writer->stage;
    bool is_first = writer->chunk.pages.count == 0;
    size_t bytes_max = encoder->dictionary_bytes;
    void *indexes = buffer_reserve(&encoder->indexes, stage->value_count * sizeof(uint16_t));

    if (is_first)
        bytes_max = MIN_OF(bytes_max, stage->values.size / 2);
    if (!dictionary_encode(&writer->dictionary, stage->values.data, stage->value_count,
                           type_width(writer->path->type), bytes_max, indexes)) {
        if (is_first) {
            writer->is_too_varied = stage->value_count >= VERDICT_VALUES_MIN;
            dictionary_free(&writer->dictionary);
        }
        return false;
    }
    unsigned width = parquet_bit_width((uint32_t)(dictionary_count(&writer->dictionary) - 1) | 1);

    buffer_append_byte(&encoder->head, (uint8_t)width);
    hybrid_encode(indexes, stage->value_count, width, &encoder->head);
    return true;
}

bool chunk_writer_flush(ChunkWriter *writer, PageEncoder *encoder, Error *err)
{
    Type type = writer->path->type;
    Stage *stage = &writer->stage;
    Statistics statistics = {.null_count = stage->level_count - stage->value_count};

    if (stage->row_count == 0)
        return true;
    memset(buffer_reserve(&stage->values, STATISTICS_SLACK), 0, STATISTICS_SLACK);
    statistics_add_values(&statistics, type, stage->values.data, stage->value_count);
    encoder->head.size = 0;
    stage_encode_levels(stage, writer->path, &encoder->head);
    if (may_use_dictionary(writer, encoder) && encode_with_dictionary(writer, encoder))
        return add_data_page(writer, encoder, ENCODING_RLE_DICTIONARY, (Slice){0}, &statistics,
                             err);
    Slice values = buffer_slice(&stage->values);

    if (type_width(type) > 0)
        values.size = parquet_make_plain(type, stage->values.data, stage->value_count);
    return add_data_page(writer, encoder, ENCODING_PLAIN, values, &statistics, err);
}

/* Compresses the string straight out of its batch. */
static bool add_string_page(ChunkWriter *writer, PageEncoder *encoder, Slice value, Error *err)
{
    uint32_t length = (uint32_t)value.size;
    Statistics statistics = {0};

    statistics_add_string(&statistics, value);
    writer->stage.row_count = 1;
    writer->stage.level_count = 1;
    encoder->head.size = 0;
    stage_encode_levels(&writer->stage, writer->path, &encoder->head);
    buffer_append(&encoder->head, &length, sizeof length);
    return add_data_page(writer, encoder, ENCODING_PLAIN, value, &statistics, err);
}

/* Gives a page of its own to a row that is larger than a page. */
static bool add_large_row(ChunkWriter *writer, PageEncoder *encoder, const Column *column,
                          size_t row, Error *err)
{
    if (column->width == 0 && type_is_primitive(column->type))
        return add_string_page(writer, encoder, column_bytes(column, row), err);
    stage_append(&writer->stage, writer->path, column, (RowRun){.first = row, .count = 1});
    return chunk_writer_flush(writer, encoder, err);
}

/* How many more rows the page may take before it is looked at again. */
static size_t rows_allowed(const ChunkWriter *writer, const PageEncoder *encoder)
{
    const Stage *stage = &writer->stage;
    size_t steps = stage->row_count / PAGE_ROWS_STEP;
    size_t past = stage->row_count % PAGE_ROWS_STEP;

    if (writer->is_too_varied || stage->row_count == PAGE_ROWS_MAX)
        return PAGE_ROWS_MAX - stage->row_count;
    if (steps > 0 && past == 0 &&
        stage_size(stage) / steps > encoder->page_bytes - stage_size(stage))
        return 0;
    return PAGE_ROWS_STEP - past;
}

bool chunk_writer_append(ChunkWriter *writer, PageEncoder *encoder, const Column *column,
                         RowRun rows, Error *err)
{
    Stage *stage = &writer->stage;

    while (rows.count > 0) {
        RowRun part = rows;
        bool ok = true;

        part.count = MIN_OF(part.count, rows_allowed(writer, encoder));
        part.count = stage_fit(writer->path, column, part, encoder->page_bytes - stage_size(stage));
        if (part.count > 0) {
            stage_append(stage, writer->path, column, part);
        } else if (stage->row_count > 0) {
            ok = chunk_writer_flush(writer, encoder, err);
        } else {
            ok = add_large_row(writer, encoder, column, row_run_at(rows, 0), err);
            part.count = 1;
        }
        if (!ok)
            return false;
        rows.first += part.count;
        rows.count -= part.count;
    }
    return true;
}

bool chunk_writer_finish(ChunkWriter *writer, PageEncoder *encoder, Error *err)
{
    if (!chunk_writer_flush(writer, encoder, err))
        return false;
    if (writer->chunk.dictionary_coded_count > 0) {
        RawPage raw = {.type = PAGE_DICTIONARY,
                       .encoding = ENCODING_PLAIN,
                       .count = dictionary_count(&writer->dictionary),
                       .values = buffer_slice(&writer->dictionary.plain)};

        writer->chunk.dictionary_page = compress_page(writer, encoder, &raw);
    }
    return true;
}

void chunk_writer_reset(ChunkWriter *writer)
{
    EncodedChunk *chunk = &writer->chunk;

    for (size_t i = 0; i < chunk->pages.count; i++)
        free(chunk->pages.items[i].body);
    free(chunk->pages.items);
    free(chunk->dictionary_page.body);
    column_index_free(&chunk->index);
    *chunk = (EncodedChunk){0};
    dictionary_free(&writer->dictionary);
}

uint64_t chunk_writer_size(const ChunkWriter *writer)
{
    double ratio = writer->flushed_stored_bytes < writer->flushed_bytes
                       ? (double)writer->flushed_stored_bytes / (double)writer->flushed_bytes
                       : 1;

    return writer->chunk.stored_bytes + (uint64_t)((double)writer->stage.values.size * ratio) +
           writer->dictionary.plain.size / 2;
}

size_t chunk_writer_memory(const ChunkWriter *writer)
{
    const EncodedChunk *chunk = &writer->chunk;
    const Dictionary *dictionary = &writer->dictionary;

    return chunk->stored_bytes + chunk->pages.capacity * sizeof(EncodedPage) +
           column_index_memory(&chunk->index) + dictionary->plain.capacity +
           dictionary->starts.capacity * sizeof(uint32_t) +
           dictionary->slot_count * sizeof(uint16_t);
}

void chunk_writer_free(ChunkWriter *writer)
{
    chunk_writer_reset(writer);
    stage_free(&writer->stage);
}

void page_encoder_free(PageEncoder *encoder)
{
    compressor_free(&encoder->compressor);
    buffer_free(&encoder->head);
    buffer_free(&encoder->indexes);
    buffer_free(&encoder->body);
}
