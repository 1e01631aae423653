/* hstore, and pgvector's vector. Their text is read only as those extensions print it. */
#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "row/print.h"

static bool encode_quoted(Slice *text, Buffer *out)
{
    size_t start = length_begin(out);

    if (!scan_symbol(text, '"'))
        return false;
    while (text->size > 1 && text->data[0] != '"') {
        (void)scan_byte(text, '\\');
        buffer_append_byte(out, scan_next(text));
    }
    length_end(out, start);
    return scan_byte(text, '"');
}

bool encode_hstore(const Coding *coding, Slice text)
{
    size_t count_at = coding->out->size;
    uint32_t count = 0;

    append_be32(coding->out, 0);
    for (; !scan_end(&text); count++) {
        if ((count > 0 && !scan_byte(&text, ',')) || !encode_quoted(&text, coding->out) ||
            !scan_word(&text, "=>"))
            return false;
        if (scan_word(&text, "NULL"))
            append_be32(coding->out, NULL_LENGTH);
        else if (!encode_quoted(&text, coding->out))
            return false;
    }
    store_be32(coding->out->data + count_at, count);
    return true;
}

bool decode_hstore(const Coding *coding, Reader *binary)
{
    uint32_t count = reader_u32_be(binary);

    for (uint32_t i = 0; i < count && !binary->failed; i++) {
        buffer_append_text(coding->out, i > 0 ? ", " : "");
        print_quoted(coding->out, reader_slice(binary, reader_u32_be(binary)));
        buffer_append_text(coding->out, "=>");
        uint32_t size = reader_u32_be(binary);

        if (size == NULL_LENGTH)
            buffer_append_text(coding->out, "NULL");
        else
            print_quoted(coding->out, reader_slice(binary, size));
    }
    return true;
}

static bool is_in_element(int byte)
{
    return byte != ',' && byte != ']';
}

/* A count, two bytes of zeroes, and floats. */
bool encode_embedding(const Coding *coding, Slice text)
{
    size_t count_at = coding->out->size;
    uint32_t count = 0;

    append_be32(coding->out, 0);
    if (!scan_symbol(&text, '['))
        return false;
    do {
        Datum element;

        if (++count > INT16_MAX || !value_read(FORM_FLOAT4, scan_while(&text, is_in_element),
                                               coding->style, &element, coding->err))
            return false;
        append_be_float(coding->out, (float)element.real);
    } while (scan_byte(&text, ','));
    store_be32(coding->out->data + count_at, count << 16);
    return scan_byte(&text, ']') && scan_end(&text);
}

bool decode_embedding(const Coding *coding, Reader *binary)
{
    uint16_t count = reader_u16_be(binary);
    bool ok = reader_u16_be(binary) == 0 && count > 0 && count <= INT16_MAX;

    for (size_t i = 0; ok && i < count && !binary->failed; i++) {
        buffer_append_byte(coding->out, i == 0 ? '[' : ',');
        print_float(coding->out, reader_be_float(binary), 1);
    }
    buffer_append_byte(coding->out, ']');
    return ok;
}
