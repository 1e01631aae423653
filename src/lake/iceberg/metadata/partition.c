#include "lake/iceberg/metadata/partition.h"

#include <math.h>

#include "base/reader.h"

typedef struct {
    int32_t twin_id;
    int32_t count;
} SpecHead;

typedef struct {
    int32_t field_id;
    int32_t kind;
    int32_t width;
} SpecTerm;

/* Which part of a Scalar follows. */
typedef enum {
    HOLDS_NULL,
    HOLDS_NUMBER,
    HOLDS_REAL,
    HOLDS_BYTES,
} Holding;

void partition_start(Buffer *out, Terms spec, int32_t twin_id)
{
    SpecHead head = {twin_id, (int32_t)spec.count};

    CHECK(spec.count <= TERMS_MAX);
    if (spec.count > 0 || twin_id != 0)
        buffer_append(out, &head, sizeof head);
    for (size_t i = 0; i < spec.count; i++) {
        const Term *term = &spec.items[i];
        SpecTerm packed = {term->field_id, (int32_t)term->transform.kind, term->transform.width};

        buffer_append(out, &packed, sizeof packed);
    }
}

void partition_add(Buffer *out, Scalar value)
{
    double real = isnan(value.real) ? NAN : value.real;

    if (value.is_null) {
        buffer_append_byte(out, HOLDS_NULL);
    } else if (value.bytes.size > 0) {
        buffer_append_byte(out, HOLDS_BYTES);
        buffer_append_varint(out, value.bytes.size);
        buffer_append_slice(out, value.bytes);
    } else if (real != 0 || signbit(real)) {
        buffer_append_byte(out, HOLDS_REAL);
        buffer_append(out, &real, sizeof real);
    } else {
        buffer_append_byte(out, HOLDS_NUMBER);
        buffer_append(out, &value.number, sizeof value.number);
    }
}

static Scalar take_value(Reader *reader)
{
    Holding holding = (Holding)reader_u8(reader);
    Scalar value = {.is_null = holding == HOLDS_NULL};

    if (holding == HOLDS_NUMBER)
        reader_copy(reader, &value.number, sizeof value.number);
    else if (holding == HOLDS_REAL)
        reader_copy(reader, &value.real, sizeof value.real);
    else if (holding == HOLDS_BYTES)
        value.bytes = reader_slice(reader, reader_varint(reader));
    return value;
}

static SpecHead head_of(Slice partition)
{
    SpecHead head = {0};

    if (partition.size > 0)
        memcpy(&head, partition.data, sizeof head);
    return head;
}

void partition_unpack(Slice partition, PartitionParts *out)
{
    SpecHead head = head_of(partition);
    Reader reader = reader_over(partition);

    out->twin_id = head.twin_id;
    out->count = (size_t)head.count;
    (void)reader_slice(&reader, MIN_OF(partition.size, sizeof head));
    for (size_t i = 0; i < out->count; i++) {
        SpecTerm term;

        reader_copy(&reader, &term, sizeof term);
        out->terms[i] =
            (Term){.field_id = term.field_id, .transform = {(TransformKind)term.kind, term.width}};
    }
    for (size_t i = 0; i < out->count; i++)
        out->values[i] = take_value(&reader);
    CHECK(!reader.failed);
}

Scalar partition_value(Slice bytes)
{
    Reader reader = reader_over(bytes);

    return take_value(&reader);
}

int partition_compare_values(Scalar a, Scalar b)
{
    if (a.is_null || b.is_null)
        return b.is_null - a.is_null;
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    if (isnan(a.real) || isnan(b.real))
        return (isnan(a.real) != 0) - (isnan(b.real) != 0);
    if (a.real != b.real)
        return a.real < b.real ? -1 : 1;
    int order = slice_compare(a.bytes, b.bytes);

    return (order > 0) - (order < 0);
}

int partition_compare(Slice a, Slice b)
{
    Reader first = reader_over(a);
    Reader second = reader_over(b);
    int order = 0;

    (void)reader_slice(&first, partition_spec(a).size);
    (void)reader_slice(&second, partition_spec(b).size);
    while (order == 0 && first.left > 0 && second.left > 0)
        order = partition_compare_values(take_value(&first), take_value(&second));
    return order;
}

Slice partition_spec(Slice partition)
{
    size_t size = sizeof(SpecHead) + (size_t)head_of(partition).count * sizeof(SpecTerm);

    return slice_make(partition.data, MIN_OF(partition.size, size));
}

bool partition_is_of(Slice partition, Terms spec)
{
    PartitionParts parts;

    partition_unpack(partition, &parts);
    return parts.twin_id == 0 && terms_equal((Terms){parts.terms, parts.count}, spec);
}

bool partition_is_global(Slice partition)
{
    PartitionParts parts;

    partition_unpack(partition, &parts);
    for (size_t i = 0; i < parts.count; i++)
        if (parts.terms[i].transform.kind != TRANSFORM_VOID)
            return false;
    return true;
}
