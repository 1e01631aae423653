#include "codec/parquet/page_decoder.h"

#include "base/text.h"

static bool corrupt_levels(Error *err)
{
    return error_set(err, ERROR_FATAL, "the levels of a page are corrupt");
}

static bool corrupt_values(Error *err)
{
    return error_set(err, ERROR_FATAL, "the values of a page are corrupt");
}

static bool out_of_range(Error *err)
{
    return error_set(err, ERROR_FATAL, "a value is out of the range of the column's type");
}

void page_decoder_init(PageDecoder *decoder, const Leaf *leaf)
{
    *decoder = (PageDecoder){
        .leaf = leaf,
        .values = {.physical = leaf->physical, .width = leaf->conversion.from_width},
    };
}

static bool start_levels_v1(Reader *input, PageEncoding encoding, uint32_t greatest, size_t count,
                            HybridDecoder *out)
{
    unsigned width = parquet_bit_width(greatest);

    if (greatest == 0)
        return true;
    if (encoding == ENCODING_RLE)
        *out = hybrid_decoder_over(reader_slice(input, reader_u32_le(input)), width);
    else if (encoding == ENCODING_BIT_PACKED)
        *out = hybrid_decoder_over_run(reader_slice(input, (count * width + 7) / 8), width,
                                       RUN_PACKED_HIGH_FIRST);
    else
        return false;
    return !input->failed;
}

static bool start_levels(PageDecoder *decoder, const PageHeader *header, Reader *input)
{
    const Leaf *leaf = decoder->leaf;

    if (header->type == PAGE_DATA)
        return start_levels_v1(input, header->repetition_encoding, leaf->repetition_max,
                               header->count, &decoder->repetition_decoder) &&
               start_levels_v1(input, header->definition_encoding, leaf->definition_max,
                               header->count, &decoder->definition_decoder);
    decoder->repetition_decoder = hybrid_decoder_over(reader_slice(input, header->repetition_size),
                                                      parquet_bit_width(leaf->repetition_max));
    decoder->definition_decoder = hybrid_decoder_over(reader_slice(input, header->definition_size),
                                                      parquet_bit_width(leaf->definition_max));
    return !input->failed;
}

bool page_decoder_start(PageDecoder *decoder, const PageHeader *header,
                        const PageDictionary *dictionary, Error *err)
{
    Reader input = reader_over(buffer_slice(&decoder->page));

    if (!value_decoder_supports(&decoder->values, header->encoding))
        return error_set(err, ERROR_FATAL, "a page has encoding %u, which is unknown for its type",
                         header->encoding);
    if (!start_levels(decoder, header, &input))
        return corrupt_levels(err);
    if (!value_decoder_start(&decoder->values, header->encoding, reader_slice(&input, input.left),
                             dictionary))
        return corrupt_values(err);
    decoder->undecoded = header->count;
    decoder->at = 0;
    decoder->end = 0;
    return true;
}

void page_decoder_stop(PageDecoder *decoder)
{
    decoder->undecoded = 0;
    decoder->at = decoder->end;
    if (decoder->page.capacity > PAGE_BUFFER_KEPT_MAX)
        page_decoder_free(decoder);
}

static bool decode_levels(HybridDecoder *decoder, uint32_t greatest, uint8_t *out, size_t count)
{
    uint32_t levels[DECODE_STEP_MAX];
    bool is_valid = true;

    if (greatest == 0)
        return true;
    /* Most columns have no NULL in most windows. */
    if (decoder->kind == RUN_REPEATED && decoder->left >= count) {
        decoder->left -= count;
        memset(out, (int)decoder->repeated, count);
        return decoder->repeated <= greatest;
    }
    if (!hybrid_decode(decoder, levels, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        is_valid &= levels[i] <= greatest;
        out[i] = (uint8_t)levels[i];
    }
    return is_valid;
}

bool page_decoder_fill(PageDecoder *decoder, Error *err)
{
    const Leaf *leaf = decoder->leaf;
    size_t count = MIN_OF(decoder->undecoded, (size_t)DECODE_STEP_MAX);

    if (decoder->at < decoder->end)
        return true;
    CHECK(count > 0);
    if (!decode_levels(&decoder->repetition_decoder, leaf->repetition_max, decoder->repetitions,
                       count) ||
        !decode_levels(&decoder->definition_decoder, leaf->definition_max, decoder->definitions,
                       count))
        return corrupt_levels(err);
    decoder->undecoded -= count;
    decoder->at = 0;
    decoder->end = count;
    return true;
}

static size_t count_present(const PageDecoder *decoder, size_t count)
{
    const uint8_t *definitions = decoder->definitions + decoder->at;
    uint32_t greatest = decoder->leaf->definition_max;
    size_t present = 0;

    if (definitions[0] == greatest && memcmp(definitions, definitions + 1, count - 1) == 0)
        return count;
    for (size_t i = 0; i < count; i++)
        present += definitions[i] == greatest;
    return present;
}

static bool read_decimal_strings(PageDecoder *decoder, uint8_t *out, size_t count, Error *err)
{
    size_t width = decoder->leaf->conversion.to_width;

    for (size_t i = 0; i < count; i++) {
        Slice bytes;

        if (!value_decoder_read_string(&decoder->values, &bytes))
            return corrupt_values(err);
        if (!conversion_from_big_endian(bytes, out + i * width, width))
            return out_of_range(err);
    }
    return true;
}

static bool read_converted(PageDecoder *decoder, uint8_t *out, size_t count, Error *err)
{
    const Conversion *conversion = &decoder->leaf->conversion;
    uint8_t stored[DECODE_STEP_MAX * STORED_WIDTH_MAX];

    if (conversion->kind == CONVERT_NOTHING)
        return value_decoder_read(&decoder->values, out, count) || corrupt_values(err);
    if (conversion->from_width == 0)
        return read_decimal_strings(decoder, out, count, err);
    if (!value_decoder_read(&decoder->values, stored, count))
        return corrupt_values(err);
    return conversion_apply(conversion, stored, out, count) || out_of_range(err);
}

static bool read_fixed(PageDecoder *decoder, size_t count, Column *out, Error *err)
{
    const uint8_t *definitions = decoder->definitions + decoder->at;
    size_t present = count_present(decoder, count);
    size_t width = out->width;
    uint8_t *values = buffer_reserve(&out->values, count * width);

    if (!read_converted(decoder, values, present, err))
        return false;
    uint8_t *states = memset(buffer_extend(&out->states, count), VALUE_PRESENT, count);

    out->values.size += count * width;
    out->count += count;
    out->absent_count += count - present;
    decoder->at += count;
    /* Moves the values apart, from the last down to the first NULL. */
    while (present < count) {
        count--;
        if (definitions[count] == decoder->leaf->definition_max) {
            present--;
            memcpy(values + count * width, values + present * width, width);
        } else {
            memset(values + count * width, 0, width);
            states[count] = VALUE_NULL;
        }
    }
    return true;
}

static bool is_utf8_from(const Column *column, size_t first)
{
    size_t start = column_start(column, first);
    size_t size = column->values.size - start;

    if (size == 0 || text_is_ascii(slice_make(column->values.data + start, size)))
        return true;
    for (size_t row = first; row < column->count; row++) {
        if (!text_is_utf8(column_bytes(column, row)))
            return false;
    }
    return true;
}

static bool read_strings(PageDecoder *decoder, size_t count, size_t bytes_end, Column *out,
                         Error *err)
{
    size_t end = decoder->at + count;
    size_t first = out->count;

    do {
        Slice value;

        if (decoder->definitions[decoder->at++] != decoder->leaf->definition_max) {
            column_append_absent(out, VALUE_NULL);
            continue;
        }
        if (!value_decoder_read_string(&decoder->values, &value))
            return corrupt_values(err);
        if (value.size > COLUMN_BYTES_MAX - out->values.size)
            return error_set(err, ERROR_FATAL, "the rows are too large to read at once");
        column_append_bytes(out, value);
    } while (decoder->at < end && out->values.size < bytes_end);
    if (out->type.kind == TYPE_STRING && !is_utf8_from(out, first))
        return error_set(err, ERROR_FATAL, "a string is not valid UTF-8");
    return true;
}

bool page_decoder_read(PageDecoder *decoder, size_t count, size_t bytes_end, Column *out,
                       Error *err)
{
    CHECK(count > 0 && count <= decoder->end - decoder->at);
    if (out == NULL) {
        if (!value_decoder_skip(&decoder->values, count_present(decoder, count)))
            return corrupt_values(err);
        decoder->at += count;
        return true;
    }
    if (out->width > 0)
        return read_fixed(decoder, count, out, err);
    return read_strings(decoder, count, bytes_end, out, err);
}

void page_decoder_free(PageDecoder *decoder)
{
    buffer_free(&decoder->page);
    value_decoder_free(&decoder->values);
}
