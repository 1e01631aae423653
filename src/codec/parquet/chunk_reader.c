#include "codec/parquet/chunk_reader.h"

#define NO_LIMIT (SIZE_MAX / 2)
#define HEADER_AHEAD_BYTES (4 * KIB) /* when pages are skipped by their headers */

void chunk_reader_init(ChunkReader *reader, const Leaf *leaf, PageSource *file, size_t ahead_bytes)
{
    *reader = (ChunkReader){.ahead_bytes = ahead_bytes, .pages = {.file = file}};
    page_decoder_init(&reader->decoder, leaf);
}

static void move_to(ChunkReader *reader, uint64_t offset, uint64_t row)
{
    page_decoder_stop(&reader->decoder);
    reader->pages.offset = offset;
    reader->row = row;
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
    move_to(reader, chunk->start, 0);
}

static bool is_in_list(const ChunkReader *reader)
{
    return reader->decoder.leaf->repetition_max > 0;
}

static bool is_indexed(const ChunkReader *reader)
{
    return reader->index.count > 0;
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
    if (!is_indexed(reader))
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

/* Moves over one page of any type, and loads it unless all its rows are before `wanted_row`. */
static bool advance(ChunkReader *reader, uint64_t wanted_row, Error *err)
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
        if (is_in_list(reader) || reader->row + header.count > wanted_row)
            return load_data_page(reader, &header, err);
        reader->row += header.count;
    }
    page_reader_skip_body(&reader->pages, &header);
    return true;
}

/* Makes sure that the decoder's window is not empty. */
static bool fill(ChunkReader *reader, uint64_t wanted_row, Error *err)
{
    while (page_decoder_is_done(&reader->decoder)) {
        if (is_indexed(reader))
            return index_mismatch(err);
        if (!advance(reader, wanted_row, err))
            return false;
    }
    return page_decoder_fill(&reader->decoder, err);
}

/* What is inside a list or a struct of a spine. */
static Column *inside(Column *spine)
{
    if (spine == NULL)
        return NULL;
    return spine->elements != NULL ? spine->elements : spine->members;
}

static Column *values_of(const Leaf *leaf, Column *spine)
{
    for (size_t depth = 0; depth < leaf->depth; depth++)
        spine = inside(spine);
    return spine;
}

/* Gives the structs around the values that were read, from level `start` on, their states. */
static void end_structs(const PageDecoder *decoder, size_t start, Column *out)
{
    size_t count = decoder->at - start;

    for (size_t depth = 0; out != NULL && depth < decoder->leaf->depth; depth++) {
        uint8_t *states = buffer_extend(&out->states, count);

        for (size_t i = 0; i < count; i++) {
            bool is_null = decoder->definitions[start + i] < decoder->leaf->steps[depth].definition;

            states[i] = is_null ? VALUE_NULL : VALUE_PRESENT;
            out->absent_count += is_null;
        }
        out->count += count;
        out = out->members;
    }
}

/* The functions that read rows skip them if `out` is NULL. */
static bool read_unlisted(ChunkReader *reader, uint64_t end_row, size_t bytes_max, Column *out,
                          Error *err)
{
    PageDecoder *decoder = &reader->decoder;
    Column *values = values_of(decoder->leaf, out);
    size_t bytes_end =
        values != NULL && values->width == 0 ? values->values.size + bytes_max : NO_LIMIT;

    while (reader->row < end_row && (values == NULL || values->values.size < bytes_end)) {
        if (!fill(reader, out == NULL ? end_row : 0, err))
            return false;
        size_t start = decoder->at;
        size_t count = MIN_OF(end_row - reader->row, decoder->end - start);

        if (count == 0)
            continue;
        if (!page_decoder_read(decoder, count, bytes_end, values, err))
            return false;
        end_structs(decoder, start, out);
        reader->row += decoder->at - start;
    }
    return true;
}

static bool corrupt_list(Error *err)
{
    return error_set(err, ERROR_FATAL, "the levels of a list are corrupt");
}

/* Gives the repetition of the next level, or 0 if there is none. A row may go on in the next page,
 * except where there is an offset index. */
static bool peek_repetition(ChunkReader *reader, unsigned *out, Error *err)
{
    PageDecoder *decoder = &reader->decoder;

    *out = 0;
    while (page_decoder_is_done(decoder)) {
        if (is_indexed(reader) || reader->pages.offset == reader->pages.chunk->end)
            return true;
        if (!advance(reader, 0, err))
            return false;
    }
    if (!page_decoder_fill(decoder, err))
        return false;
    *out = decoder->repetitions[decoder->at];
    return true;
}

/* The levels at the start of the window that are elements of one innermost list. */
static size_t count_elements(const PageDecoder *decoder, const LeafStep *list)
{
    size_t end = decoder->at + 1;

    while (end < decoder->end && decoder->repetitions[end] == list->repetition &&
           decoder->definitions[end] > list->definition)
        end++;
    return end - decoder->at;
}

/* One row that has lists, and what it has taken so far. */
typedef struct {
    ChunkReader *reader;
    const Column *values; /* NULL if the row is skipped */
    size_t bytes_end;
    size_t element_count;
} ListedRow;

static bool count_toward_limit(ListedRow *row, size_t count, const Column *elements, Error *err)
{
    size_t bytes_max = row->reader->pages.file->value_bytes_max;

    row->element_count += count;
    /* A string takes room for its end even if it is empty. */
    if (row->element_count > bytes_max / sizeof(uint32_t) ||
        (row->values != NULL && row->values->values.size >= row->bytes_end))
        return error_set(err, ERROR_FATAL, "a list is larger than %zu bytes", bytes_max);
    if (elements != NULL && elements->count > COLUMN_BYTES_MAX)
        return error_set(err, ERROR_FATAL, "the rows are too large to read at once");
    return true;
}

static bool read_value(ListedRow *row, size_t depth, Column *out, Error *err);

/* `depth` is that of their list. */
static bool read_elements(ListedRow *row, size_t depth, Column *elements, Error *err)
{
    PageDecoder *decoder = &row->reader->decoder;
    const LeafStep *list = &decoder->leaf->steps[depth];
    bool is_innermost = depth + 1 == decoder->leaf->depth;
    unsigned repetition = list->repetition;

    while (repetition == list->repetition) {
        if (decoder->definitions[decoder->at] <= list->definition)
            return corrupt_list(err);
        size_t count = is_innermost ? count_elements(decoder, list) : 1;
        bool ok = is_innermost ? page_decoder_read(decoder, count, row->bytes_end, elements, err)
                               : read_value(row, depth + 1, elements, err);

        if (!ok || !count_toward_limit(row, count, elements, err) ||
            !peek_repetition(row->reader, &repetition, err))
            return false;
    }
    return repetition < list->repetition || corrupt_list(err);
}

/* The value that the first level of the window starts. */
static bool read_value(ListedRow *row, size_t depth, Column *out, Error *err)
{
    PageDecoder *decoder = &row->reader->decoder;

    if (depth == decoder->leaf->depth)
        return page_decoder_read(decoder, 1, row->bytes_end, out, err);
    const LeafStep *step = &decoder->leaf->steps[depth];
    unsigned definition = decoder->definitions[decoder->at];
    bool is_list = step->repetition > 0;

    if (definition < step->definition || (is_list && definition == step->definition))
        decoder->at++;
    else if (!(is_list ? read_elements(row, depth, inside(out), err)
                       : read_value(row, depth + 1, inside(out), err)))
        return false;
    if (out == NULL)
        return true;
    if (definition < step->definition)
        column_append_absent(out, VALUE_NULL);
    else if (is_list)
        column_end_value(out);
    else
        column_end_struct(out);
    return true;
}

static bool read_listed(ChunkReader *reader, Column *out, Error *err)
{
    PageDecoder *decoder = &reader->decoder;
    ListedRow row = {reader, values_of(decoder->leaf, out), .bytes_end = NO_LIMIT};

    if (row.values != NULL)
        row.bytes_end = row.values->values.size + reader->pages.file->value_bytes_max;
    if (!fill(reader, 0, err))
        return false;
    if (decoder->repetitions[decoder->at] != 0)
        return corrupt_list(err);
    reader->row++;
    return read_value(&row, 0, out, err);
}

static bool read_rows(ChunkReader *reader, uint64_t end_row, size_t bytes_max, Column *out,
                      Error *err)
{
    if (!is_in_list(reader))
        return read_unlisted(reader, end_row, bytes_max, out, err);
    size_t size_end = out != NULL ? column_size(out) + bytes_max : NO_LIMIT;

    while (reader->row < end_row && (out == NULL || column_size(out) < size_end)) {
        if (!read_listed(reader, out, err))
            return false;
    }
    return true;
}

static void release_spent_page(ChunkReader *reader)
{
    if (page_decoder_is_done(&reader->decoder))
        page_decoder_stop(&reader->decoder);
}

bool chunk_reader_next(ChunkReader *reader, size_t count, size_t bytes_max, Column *out, Error *err)
{
    CHECK(bytes_max > 0 && count <= reader->group->row_count - reader->row);
    if (!read_rows(reader, reader->row + count, bytes_max, out, err))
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

static bool jump(ChunkReader *reader, const PageLocation *page, Error *err)
{
    PageHeader header;

    move_to(reader, page->start, page->first_row);
    if (!page_reader_header(&reader->pages, &header, err))
        return false;
    if (!is_data_page(&header) ||
        (!is_in_list(reader) && header.count != page->end_row - page->first_row))
        return index_mismatch(err);
    return load_data_page(reader, &header, err);
}

/* Gets to a place at or before `rows[0]`, and gives the row at which to seek again. */
static bool seek(ChunkReader *reader, const uint64_t *rows, size_t count, uint64_t *end_row,
                 Error *err)
{
    uint64_t row = rows[0] - reader->group->first_row;

    if (!is_indexed(reader)) {
        if (row < reader->row)
            move_to(reader, reader->pages.chunk->start, 0);
        *end_row = reader->group->row_count;
        return true;
    }
    const PageLocation *page = &reader->index.items[offset_index_find(&reader->index, row)];

    *end_row = page->end_row;
    if (reader->row > page->first_row && reader->row <= row)
        return true;
    if (page->start >= reader->pages.ahead_end)
        plan_read(reader, page, rows, count);
    return jump(reader, page, err);
}

static bool prepare_take(ChunkReader *reader, Error *err)
{
    const ChunkLocation *chunk = reader->pages.chunk;

    if (chunk->offset_index_size == 0) {
        reader->pages.ahead_bytes = HEADER_AHEAD_BYTES;
        return true;
    }
    reader->pages.ahead_end = 0;
    return is_indexed(reader) || offset_index_read(&reader->pages.file->source, chunk,
                                                   reader->group->row_count, &reader->index, err);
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
        if (!read_rows(reader, row, NO_LIMIT, NULL, err) ||
            !read_rows(reader, row + run, NO_LIMIT, out, err))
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
