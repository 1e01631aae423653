#include "codec/datum.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/cache.h"
#include "base/text.h"
#include "codec/base64.h"
#include "row/print.h"

/* A document that one large value grew beyond this gives the memory back. */
#define KEPT_BYTES_MAX (4 * MIB)

/* Marks a member that a later one of its name replaces. */
#define REPLACED SIZE_MAX

void document_free(Document *document)
{
    free(document->nodes.items);
    buffer_free(&document->texts);
    buffer_free(&document->slots);
    cached_release(document->lender);
    for (size_t i = 0; i < COUNT_OF(document->stencils); i++)
        free(document->stencils[i]);
    *document = (Document){0};
}

void document_hold(Document *document, const void *lender)
{
    if (document->lender == lender)
        return;
    cached_hold(lender);
    cached_release(document->lender);
    document->lender = lender;
}

void document_clear(Document *document)
{
    if (document->nodes.capacity * sizeof(Datum) + document->texts.capacity > KEPT_BYTES_MAX)
        document_free(document);
    document->nodes.count = 0;
    document->texts.size = 0;
}

bool document_grow(Document *document)
{
    if (document->nodes.count >= DATUM_COUNT_MAX)
        return false;
    document->nodes.items = memory_grow(document->nodes.items, document->nodes.count,
                                        &document->nodes.capacity, sizeof(Datum));
    return true;
}

/* Returns how many it marked. */
static size_t mark_replaced(Datum *object, Buffer *room)
{
    size_t slot_count = (size_t)4 << (63 - __builtin_clzll(object->count));
    uint32_t *slots = (uint32_t *)buffer_reserve(room, slot_count * sizeof *slots);
    size_t replaced = 0;

    memset(slots, 0, slot_count * sizeof *slots);
    for (uint32_t at = 1; at < object->span; at += object[at].span) {
        Slice name = object[at].name;
        /* The address is the seed, so that no message can be made of names that collide. */
        size_t slot = XXH3_64bits_withSeed(name.data, name.size, (uintptr_t)slots);

        for (slot &= slot_count - 1; slots[slot] != 0; slot = (slot + 1) & (slot_count - 1)) {
            if (slice_equal(object[slots[slot]].name, name)) {
                object[slots[slot]].name.size = REPLACED;
                replaced++;
                break;
            }
        }
        slots[slot] = at;
    }
    return replaced;
}

static void drop_replaced(Datum *object)
{
    uint32_t kept = 1;

    for (uint32_t at = 1, span; at < object->span; at += span) {
        span = object[at].span;
        if (object[at].name.size == REPLACED) {
            object->count--;
        } else {
            memmove(&object[kept], &object[at], span * sizeof(Datum));
            kept += span;
        }
    }
    object->span = kept;
}

void document_close(Document *document, size_t index, size_t count)
{
    Datum *parent = &document->nodes.items[index];

    document_close_distinct(document, index, count);
    if (parent->kind == DATUM_OBJECT && count > 1 && mark_replaced(parent, &document->slots) > 0) {
        drop_replaced(parent);
        document->nodes.count = index + parent->span;
    }
}

static void format_members(const Datum *parent, Buffer *out)
{
    bool is_object = parent->kind == DATUM_OBJECT;

    buffer_append_byte(out, is_object ? '{' : '[');
    DATUM_FOR_EACH(member, parent)
    {
        if (member != parent + 1)
            buffer_append_byte(out, ',');
        if (is_object) {
            text_append_json(out, member->name);
            buffer_append_byte(out, ':');
        }
        datum_format(member, out);
    }
    buffer_append_byte(out, is_object ? '}' : ']');
}

void datum_format(const Datum *datum, Buffer *out)
{
    switch (datum->kind) {
    case DATUM_NULL:
        buffer_append_text(out, "null");
        break;
    case DATUM_BOOLEAN:
        buffer_append_text(out, datum->boolean ? "true" : "false");
        break;
    case DATUM_INTEGER:
        print_integer(out, datum->integer);
        break;
    case DATUM_NUMBER:
        buffer_append_slice(out, datum->text);
        break;
    case DATUM_REAL:
        buffer_append_text(out, isfinite(datum->real) ? "" : "\"");
        print_double(out, datum->real, PRINT_SHORTEST);
        buffer_append_text(out, isfinite(datum->real) ? "" : "\"");
        break;
    case DATUM_BYTES:
        buffer_append_byte(out, '"');
        base64_format(datum->text, out);
        buffer_append_byte(out, '"');
        break;
    case DATUM_STRING:
        text_append_json(out, datum->text);
        break;
    case DATUM_ARRAY:
    case DATUM_OBJECT:
        format_members(datum, out);
        break;
    }
}
