/* The footer is copied field by field, and each chunk's pages are written when it comes to them.
 * The numbers are the field ids of parquet.thrift. */
#include "codec/parquet/unpack.h"

#include <inttypes.h>

#include "codec/parquet/page_reader.h"

#define UNPACKED_PAGE_BYTES_MAX (16 * MIB)
#define READ_AHEAD_BYTES MIB
#define HEADER_AHEAD_BYTES 64

typedef struct {
    PageSource file;
    uint64_t data_end;
    const ParquetSink *sink;
    uint64_t bytes_max;
    uint64_t bytes;
    Buffer header;
    Buffer body;
} Unpacking;

/* Where a chunk lies in the copy. */
typedef struct {
    uint64_t start;
    uint64_t data_start; /* past its dictionary */
    uint64_t size;
} Placed;

/* `data` is not looked at if there is no sink. */
static bool emit(Unpacking *job, const void *data, size_t size, Error *err)
{
    if (size > job->bytes_max - job->bytes)
        return error_set(err, ERROR_FATAL, "unpacked, it is larger than %" PRIu64 " bytes",
                         job->bytes_max);
    job->bytes += size;
    return job->sink == NULL || job->sink->write(job->sink->context, slice_make(data, size), err);
}

static bool copy_page(Unpacking *job, PageReader *pages, const PageHeader *page, Error *err)
{
    ThriftWriter header = thrift_begin(&job->header);

    if (page->type != PAGE_DATA && page->type != PAGE_DICTIONARY)
        return error_set(err, ERROR_FATAL, "it has pages of kind %d", (int)page->type);
    job->header.size = 0;
    thrift_put_i32(&header, 1, (int32_t)page->type);
    thrift_put_i32(&header, 2, (int32_t)page->uncompressed_size);
    thrift_put_i32(&header, 3, (int32_t)page->uncompressed_size);
    ThriftWriter detail = thrift_put_struct(&header, page->type == PAGE_DATA ? 5 : 7);

    thrift_put_i32(&detail, 1, (int32_t)page->count);
    thrift_put_i32(&detail, 2, (int32_t)page->encoding);
    if (page->type == PAGE_DATA) {
        thrift_put_i32(&detail, 3, (int32_t)page->definition_encoding);
        thrift_put_i32(&detail, 4, (int32_t)page->repetition_encoding);
    }
    thrift_end(&detail);
    thrift_end(&header);
    if (job->sink == NULL)
        page_reader_skip_body(pages, page);
    else if (!page_reader_body(pages, page, &job->body, err))
        return false;
    return emit(job, job->header.data, job->header.size, err) &&
           emit(job, job->body.data, page->uncompressed_size, err);
}

static bool copy_pages(Unpacking *job, const ChunkLocation *chunk, Placed *out, Error *err)
{
    PageReader pages = {.file = &job->file,
                        .chunk = chunk,
                        .offset = chunk->start,
                        .ahead_bytes = job->sink ? READ_AHEAD_BYTES : HEADER_AHEAD_BYTES,
                        .ahead_end = chunk->end};
    bool ok = true;

    out->start = out->data_start = job->bytes;
    while (ok && pages.offset < chunk->end) {
        bool is_first = pages.offset == chunk->start;
        PageHeader page;

        ok = page_reader_header(&pages, &page, err) && copy_page(job, &pages, &page, err);
        if (ok && is_first && page.type == PAGE_DICTIONARY)
            out->data_start = job->bytes;
    }
    out->size = job->bytes - out->start;
    page_reader_free(&pages);
    return ok;
}

static bool copy_chunk_metadata(Unpacking *job, ThriftReader fields, ThriftWriter out, Error *err)
{
    Reader ahead = *fields.input;
    ChunkLocation chunk;
    Placed placed;

    if (!footer_locate_chunk(&ahead, job->data_end, &chunk, err) ||
        !copy_pages(job, &chunk, &placed, err))
        return false;
    while (thrift_next(&fields)) {
        bool is_kept = fields.id <= 3 || fields.id == 5 || fields.id == 12 || fields.id == 13;

        if (is_kept)
            thrift_copy(&fields, &out);
        else
            thrift_skip(&fields);
    }
    thrift_put_i32(&out, 4, CODEC_NONE);
    thrift_put_i64(&out, 6, (int64_t)placed.size);
    thrift_put_i64(&out, 7, (int64_t)placed.size);
    thrift_put_i64(&out, 9, (int64_t)placed.data_start);
    if (placed.data_start > placed.start)
        thrift_put_i64(&out, 11, (int64_t)placed.start);
    thrift_end(&out);
    return true;
}

static bool copy_chunk(Unpacking *job, Reader *input, Buffer *footer, Error *err)
{
    ThriftReader fields = thrift_fields(input);
    ThriftWriter out = thrift_begin(footer);

    thrift_put_i64(&out, 2, 0);
    while (thrift_next(&fields)) {
        if (fields.id == 1 || fields.id == 8 || fields.id == 9)
            return error_set(err, ERROR_FATAL, "a column is encrypted, or in another file");
        if (fields.id != 3)
            thrift_skip(&fields);
        else if (!copy_chunk_metadata(job, thrift_get_struct(&fields), thrift_put_struct(&out, 3),
                                      err))
            return false;
    }
    thrift_end(&out);
    return true;
}

typedef bool CopyItem(Unpacking *job, Reader *input, Buffer *footer, Error *err);

static bool copy_list(Unpacking *job, ThriftReader *fields, ThriftWriter *out, CopyItem *copy_item,
                      Error *err)
{
    size_t count = thrift_get_struct_list(fields);

    thrift_put_list(out, fields->id, THRIFT_STRUCT, count);
    for (size_t i = 0; i < count && !fields->input->failed; i++)
        if (!copy_item(job, fields->input, out->out, err))
            return false;
    return true;
}

static bool copy_row_group(Unpacking *job, Reader *input, Buffer *footer, Error *err)
{
    ThriftReader fields = thrift_fields(input);
    ThriftWriter out = thrift_begin(footer);

    while (thrift_next(&fields)) {
        if (fields.id == 5 || fields.id == 6) /* its offset and its compressed size */
            thrift_skip(&fields);
        else if (fields.id != 1)
            thrift_copy(&fields, &out);
        else if (!copy_list(job, &fields, &out, copy_chunk, err))
            return false;
    }
    thrift_end(&out);
    return true;
}

static bool copy_file(Unpacking *job, Slice old_footer, Buffer *footer, Error *err)
{
    Reader input = reader_over(old_footer);
    ThriftReader fields = thrift_fields(&input);
    ThriftWriter out = thrift_begin(footer);

    if (!emit(job, PARQUET_MAGIC, PARQUET_MAGIC_SIZE, err))
        return false;
    while (thrift_next(&fields)) {
        if (fields.id != 4)
            thrift_copy(&fields, &out);
        else if (!copy_list(job, &fields, &out, copy_row_group, err))
            return false;
    }
    thrift_end(&out);
    if (input.failed || footer->size > UINT32_MAX)
        return error_set(err, ERROR_FATAL, "the Parquet file's footer is corrupt");
    uint32_t size = (uint32_t)footer->size;

    buffer_append(footer, &size, sizeof size);
    buffer_append_text(footer, PARQUET_MAGIC);
    return emit(job, footer->data, footer->size, err);
}

bool parquet_unpack(const ParquetSource *source, const ParquetSink *sink, uint64_t bytes_max,
                    uint64_t *bytes, Error *err)
{
    Unpacking job = {
        .file = {.source = *source, .value_bytes_max = MIN_OF(bytes_max, UNPACKED_PAGE_BYTES_MAX)},
        .sink = sink,
        .bytes_max = bytes_max};
    Buffer tail = {0};
    Buffer footer = {0};
    Slice old_footer;
    bool ok = footer_fetch(source, &tail, &old_footer, err);

    if (ok) {
        job.data_end = source->size - PARQUET_LENGTH_SIZE - PARQUET_MAGIC_SIZE - old_footer.size;
        ok = copy_file(&job, old_footer, &footer, err);
    }
    *bytes = job.bytes;
    decompressor_free(&job.file.decompressor);
    buffer_free(&job.header);
    buffer_free(&job.body);
    buffer_free(&footer);
    buffer_free(&tail);
    return ok;
}
