#include "codec/parquet/chunk_reader.h"

#include "codec/parquet/chunk_parts.h"

#define HEADER_AHEAD_BYTES (4 * KIB) /* when pages are skipped by their headers */

void chunk_reader_init(ChunkReader *reader, const Leaf *leaf, PageSource *file, size_t ahead_bytes)
{
    *reader = (ChunkReader){.ahead_bytes = ahead_bytes, .pages = {.file = file}};
    page_decoder_init(&reader->decoder, leaf);
}

void chunk_reader_open(ChunkReader *reader, const RowGroup *group, const ChunkLocation *chunk)
{
    reader->group = group;
    reader->pages.chunk = chunk;
    reader->pages.ahead_bytes = reader->ahead_bytes;
    reader->pages.ahead_end = chunk->end;
    reader->index.count = 0;
    reader->has_dictionary = false;
    page_dictionary_free(&reader->dictionary);
    chunk_move_to(reader, chunk->start, 0);
}

static void release_spent_page(ChunkReader *reader)
{
    if (page_decoder_is_done(&reader->decoder))
        page_decoder_stop(&reader->decoder);
}

bool chunk_reader_next(ChunkReader *reader, size_t count, size_t bytes_max, Column *out, Error *err)
{
    CHECK(bytes_max > 0 && count <= reader->group->row_count - reader->row);
    if (!chunk_read_rows(reader, reader->row + count, bytes_max, out, err))
        return false;
    if (reader->row == reader->group->row_count && !page_decoder_is_done(&reader->decoder))
        return error_set(err, ERROR_FATAL, "the pages hold more rows than the footer says");
    release_spent_page(reader);
    return true;
}

/* Lets one read fetch `page` and the wanted pages that follow it with no gap. */
static void plan_read(ChunkReader *reader, const PageLocation *page, const uint64_t *rows,
                      size_t count)
{
    uint64_t start = page->start;

    for (size_t i = 0; i < count; i++) {
        uint64_t row = rows[i] - reader->group->first_row;

        if (row < page->end_row)
            continue;
        if (row >= page[1].end_row || page[1].end - start > reader->ahead_bytes)
            break;
        page++;
    }
    reader->pages.ahead_end = page->end;
    reader->pages.ahead_bytes = page->end - start;
}

/* Gets to a place at or before `rows[0]`, and gives the row at which to seek again. */
static bool seek(ChunkReader *reader, const uint64_t *rows, size_t count, uint64_t *end_row,
                 Error *err)
{
    uint64_t row = rows[0] - reader->group->first_row;

    if (!chunk_is_indexed(reader)) {
        if (row < reader->row)
            chunk_move_to(reader, reader->pages.chunk->start, 0);
        *end_row = reader->group->row_count;
        return true;
    }
    const PageLocation *page = &reader->index.items[offset_index_find(&reader->index, row)];

    *end_row = page->end_row;
    if (reader->row > page->first_row && reader->row <= row)
        return true;
    if (page->start >= reader->pages.ahead_end)
        plan_read(reader, page, rows, count);
    return chunk_jump(reader, page, err);
}

static bool prepare_take(ChunkReader *reader, Error *err)
{
    const ChunkLocation *chunk = reader->pages.chunk;

    if (chunk->offset_index_size == 0) {
        reader->pages.ahead_bytes = HEADER_AHEAD_BYTES;
        return true;
    }
    reader->pages.ahead_end = 0;
    return chunk_is_indexed(reader) ||
           offset_index_read(&reader->pages.file->source, chunk, reader->group->row_count,
                             &reader->index, err);
}

bool chunk_reader_take(ChunkReader *reader, const uint64_t *rows, size_t count, Column *out,
                       Error *err)
{
    uint64_t end_row = 0;

    if (!prepare_take(reader, err))
        return false;
    while (count > 0) {
        uint64_t row = rows[0] - reader->group->first_row;
        size_t run = 1;

        if (row >= end_row && !seek(reader, rows, count, &end_row, err))
            return false;
        while (run < count && rows[run] == rows[0] + run && row + run < end_row)
            run++;
        if (!chunk_read_rows(reader, row, NO_LIMIT, NULL, err) ||
            !chunk_read_rows(reader, row + run, NO_LIMIT, out, err))
            return false;
        rows += run;
        count -= run;
    }
    release_spent_page(reader);
    return true;
}

void chunk_reader_free(ChunkReader *reader)
{
    page_reader_free(&reader->pages);
    page_decoder_free(&reader->decoder);
    page_dictionary_free(&reader->dictionary);
    free(reader->index.items);
}
