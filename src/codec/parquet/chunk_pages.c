/* Takes a chunk's reader from page to page. */
#include "codec/parquet/chunk_parts.h"

void chunk_move_to(ChunkReader *reader, uint64_t offset, uint64_t row)
{
    page_decoder_stop(&reader->decoder);
    reader->pages.offset = offset;
    reader->row = row;
}

static bool index_mismatch(Error *err)
{
    return error_set(err, ERROR_FATAL, "the offset index does not match the pages");
}

static bool no_dictionary(Error *err)
{
    return error_set(err, ERROR_FATAL, "a page needs a dictionary, and there is none");
}

static bool load_dictionary(ChunkReader *reader, PageReader *pages, const PageHeader *header,
                            Error *err)
{
    if (header->type != PAGE_DICTIONARY)
        return no_dictionary(err);
    if (!page_reader_body(pages, header, &reader->dictionary.page, err))
        return false;
    if ((header->encoding != ENCODING_PLAIN && header->encoding != ENCODING_PLAIN_DICTIONARY) ||
        !page_dictionary_prepare(&reader->dictionary, header->count, reader->decoder.values.width))
        return error_set(err, ERROR_FATAL, "the dictionary is corrupt");
    reader->has_dictionary = true;
    return true;
}

/* Goes back for a dictionary that the index made us jump over, and keeps what was read ahead. */
static bool fetch_dictionary(ChunkReader *reader, Error *err)
{
    if (!chunk_is_indexed(reader))
        return no_dictionary(err);
    PageReader pages = {.file = reader->pages.file,
                        .chunk = reader->pages.chunk,
                        .offset = reader->pages.chunk->start,
                        .ahead_bytes = PAGE_BUFFER_KEPT_MAX,
                        .ahead_end = reader->index.items[0].start};
    PageHeader header;
    bool ok =
        page_reader_header(&pages, &header, err) && load_dictionary(reader, &pages, &header, err);

    page_reader_free(&pages);
    return ok;
}

static bool load_data_page(ChunkReader *reader, const PageHeader *header, Error *err)
{
    if (encoding_uses_dictionary(header->encoding) && !reader->has_dictionary &&
        !fetch_dictionary(reader, err))
        return false;
    return page_reader_body(&reader->pages, header, &reader->decoder.page, err) &&
           page_decoder_start(&reader->decoder, header, &reader->dictionary, err);
}

static bool is_data_page(const PageHeader *header)
{
    return header->type == PAGE_DATA || header->type == PAGE_DATA_V2;
}

bool chunk_advance(ChunkReader *reader, uint64_t wanted_row, Error *err)
{
    bool is_first = reader->pages.offset == reader->pages.chunk->start;
    PageHeader header;

    if (!page_reader_header(&reader->pages, &header, err))
        return false;
    if (header.type == PAGE_DICTIONARY && !is_first)
        return error_set(err, ERROR_FATAL, "a dictionary is not the first page of its column");
    if (header.type == PAGE_DICTIONARY && !reader->has_dictionary)
        return load_dictionary(reader, &reader->pages, &header, err);
    if (is_data_page(&header) && header.count > 0) {
        /* Only the levels of a list tell how many rows a page holds. */
        if (chunk_is_in_list(reader) || reader->row + header.count > wanted_row)
            return load_data_page(reader, &header, err);
        reader->row += header.count;
    }
    page_reader_skip_body(&reader->pages, &header);
    return true;
}

bool chunk_fill(ChunkReader *reader, uint64_t wanted_row, Error *err)
{
    while (page_decoder_is_done(&reader->decoder)) {
        if (chunk_is_indexed(reader))
            return index_mismatch(err);
        if (!chunk_advance(reader, wanted_row, err))
            return false;
    }
    return page_decoder_fill(&reader->decoder, err);
}

bool chunk_jump(ChunkReader *reader, const PageLocation *page, Error *err)
{
    PageHeader header;

    chunk_move_to(reader, page->start, page->first_row);
    if (!page_reader_header(&reader->pages, &header, err))
        return false;
    if (!is_data_page(&header) ||
        (!chunk_is_in_list(reader) && header.count != page->end_row - page->first_row))
        return index_mismatch(err);
    return load_data_page(reader, &header, err);
}
