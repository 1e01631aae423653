/* Puts rows together from the levels and the values of a chunk's pages. */
#include "codec/parquet/chunk_parts.h"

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
        if (!chunk_fill(reader, out == NULL ? end_row : 0, err))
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
        if (chunk_is_indexed(reader) || reader->pages.offset == reader->pages.chunk->end)
            return true;
        if (!chunk_advance(reader, 0, err))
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
    if (!chunk_fill(reader, 0, err))
        return false;
    if (decoder->repetitions[decoder->at] != 0)
        return corrupt_list(err);
    reader->row++;
    return read_value(&row, 0, out, err);
}

bool chunk_read_rows(ChunkReader *reader, uint64_t end_row, size_t bytes_max, Column *out,
                     Error *err)
{
    if (!chunk_is_in_list(reader))
        return read_unlisted(reader, end_row, bytes_max, out, err);
    size_t size_end = out != NULL ? column_size(out) + bytes_max : NO_LIMIT;

    while (reader->row < end_row && (out == NULL || column_size(out) < size_end)) {
        if (!read_listed(reader, out, err))
            return false;
    }
    return true;
}
