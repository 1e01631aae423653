#include "lake/iceberg/sort/sort_key.h"

#include <math.h>

#define SIGN_BIT ((uint64_t)1 << 63)

enum {
    MARK_NULL_FIRST,
    MARK_PRESENT,
    MARK_NULL_LAST,
};

void sort_key_add(SortKey *key, Terms terms, const Schema *schema)
{
    CHECK(terms_fit(terms, schema));
    for (size_t i = 0; i < terms.count; i++) {
        Term term = terms.items[i];
        const Field *field = schema_find_id(schema, term.field_id);
        Type result = transform_result(term.transform, field->type);

        if (term.transform.kind != TRANSFORM_VOID)
            LIST_PUSH(key, (SortPart){term, (size_t)(field - schema->fields), field->type, result,
                                      type_width(result), !field->required});
    }
}

void sort_key_free(SortKey *key)
{
    free(key->items);
    *key = (SortKey){0};
}

/* Appends the `width` highest bytes, the highest first. */
static inline void put_bits(Buffer *out, uint64_t bits, size_t width)
{
    uint64_t swapped = __builtin_bswap64(bits);

    memcpy(buffer_reserve(out, sizeof swapped), &swapped, sizeof swapped);
    out->size += width;
}

static inline void put_integer(Buffer *out, int64_t number, size_t width)
{
    put_bits(out, ((uint64_t)number << (64 - 8 * width)) ^ SIGN_BIT, width);
}

static void put_real(Buffer *out, double real)
{
    uint64_t bits;

    memcpy(&bits, &real, sizeof bits);
    if (isnan(real))
        bits = ~SIGN_BIT;
    put_bits(out, bits & SIGN_BIT ? ~bits : bits | SIGN_BIT, sizeof bits);
}

/* Each zero byte is followed by a one, and two zeroes end it. */
static void put_bytes(Buffer *out, Slice bytes)
{
    const uint8_t *zero;

    while (bytes.size > 0 && (zero = memchr(bytes.data, 0, bytes.size)) != NULL) {
        size_t size = (size_t)(zero - bytes.data) + 1;

        buffer_append(out, bytes.data, size);
        buffer_append_byte(out, 1);
        bytes = slice_make(zero + 1, bytes.size - size);
    }
    buffer_append_slice(out, bytes);
    put_bits(out, 0, 2);
}

static void put_scalar(Buffer *out, const SortPart *part, Scalar value)
{
    if (part->width == 0) {
        put_bytes(out, value.bytes);
    } else if (part->result.kind == TYPE_UUID) {
        buffer_append_slice(out, value.bytes);
    } else if (type_kind_is_real(part->result.kind)) {
        put_real(out, value.real);
    } else if (part->width == sizeof(Int128)) {
        put_integer(out, (int64_t)(value.number >> 64), sizeof(int64_t));
        put_bits(out, (uint64_t)value.number, sizeof(int64_t));
    } else {
        put_integer(out, (int64_t)value.number, part->width);
    }
}

static inline void put_value(Buffer *out, const SortPart *part, const Column *column, size_t row)
{
    Transform transform = part->term.transform;
    bool is_plain = transform.kind == TRANSFORM_IDENTITY && part->source.kind != TYPE_FLOAT &&
                    part->source.kind != TYPE_DOUBLE;

    if (is_plain && part->width == sizeof(int64_t))
        put_integer(out, column_int64(column, row), sizeof(int64_t));
    else if (is_plain && part->width == sizeof(int32_t))
        put_integer(out, column_int32(column, row), sizeof(int32_t));
    else
        put_scalar(out, part, transform_apply(transform, part->source, scalar_at(column, row)));
}

static inline void put_part(Buffer *out, const SortPart *part, const Column *column, size_t row)
{
    /* A NULL in a required field is refused later, by the key index. */
    if (column_state(column, row) != VALUE_PRESENT && part->may_be_null) {
        buffer_append_byte(out, part->term.puts_nulls_last ? MARK_NULL_LAST : MARK_NULL_FIRST);
        return;
    }
    if (part->may_be_null)
        buffer_append_byte(out, MARK_PRESENT);
    size_t start = out->size;

    put_value(out, part, column, row);
    for (size_t at = start; part->term.descends && at < out->size; at++)
        out->data[at] = (uint8_t)~out->data[at];
}

void sort_key_spell(const SortKey *key, RowView view, Column *out)
{
    for (size_t i = 0; i < view.count; i++) {
        size_t row = row_view_at(view, i);

        for (size_t at = 0; at < key->count; at++)
            put_part(&out->values, &key->items[at], &view.batch->columns[key->items[at].column],
                     row);
        column_end_value(out);
    }
}
