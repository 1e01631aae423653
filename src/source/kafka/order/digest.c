#include "source/kafka/order/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/scan.h"

uint64_t digest_number(uint64_t seed, uint64_t number)
{
    uint64_t mixed = (seed + UINT64_C(0x9E3779B97F4A7C15)) * UINT64_C(0xBF58476D1CE4E5B9);

    mixed = (mixed ^ (mixed >> 32) ^ number) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 29);
}

uint64_t digest_text(uint64_t seed, Slice text)
{
    return digest_number(seed, XXH3_64bits(text.data, text.size));
}

static uint64_t digest_node(uint64_t seed, const Datum *node)
{
    switch (node->kind) {
    case DATUM_NULL:
        return digest_number(seed, 0);
    case DATUM_BOOLEAN:
        return digest_number(seed, node->boolean);
    case DATUM_INTEGER:
    case DATUM_REAL: /* by its bits */
        return digest_number(seed, (uint64_t)node->integer);
    case DATUM_NUMBER:
    case DATUM_BYTES:
    case DATUM_STRING:
        return digest_text(seed, node->text);
    case DATUM_ARRAY:
    case DATUM_OBJECT:
        return digest_number(seed, node->count);
    }
    UNREACHABLE();
}

uint64_t digest_datum(uint64_t seed, const Datum *datum)
{
    if (datum == NULL)
        return digest_number(seed, 0);
    for (const Datum *node = datum; node < datum + datum->span; node++)
        seed = digest_node(seed + node->kind, node);
    return seed;
}

uint64_t digest_table(const Event *event)
{
    return digest_collection((CollectionName){event->space, event->table});
}

/* Postgres's id is TXID:LSN, and the LSN differs from one message to the next. */
uint64_t digest_transaction(const Datum *transaction)
{
    const Datum *id = datum_member(transaction, "id");

    if (!datum_is(id, DATUM_STRING))
        return 0;
    Slice rest = id->text;
    Slice number = scan_while(&rest, ascii_is_digit);

    return digest_text(0, number.size > 0 && scan_byte(&rest, ':') ? number : id->text) | 1;
}

static Slice take_last_part(Slice *name)
{
    const uint8_t *dot = name->size > 0 ? memrchr(name->data, '.', name->size) : NULL;
    Slice part = *name;

    name->size = dot != NULL ? (size_t)(dot - name->data) : 0;
    if (dot != NULL)
        (void)scan_bytes(&part, name->size + 1);
    return part;
}

CollectionName collection_name_cut(Slice name)
{
    Slice table = take_last_part(&name);

    return (CollectionName){take_last_part(&name), table};
}

uint64_t digest_collection(CollectionName name)
{
    return digest_text(digest_text(0, name.space), name.table);
}
