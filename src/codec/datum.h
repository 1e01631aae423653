/* A value of JSON or Avro, as a tree that lies flat in an array: the members of an object or an
 * array follow it, each with its own. */
#ifndef WALBERG_CODEC_DATUM_H
#define WALBERG_CODEC_DATUM_H

#include "base/buffer.h"
#include "base/memory.h"

enum {
    DATUM_DEPTH_MAX = 64,      /* arrays and objects within each other */
    DATUM_COUNT_MAX = 1 << 22, /* values in one tree */
};

typedef enum {
    DATUM_NULL,
    DATUM_BOOLEAN,
    DATUM_INTEGER,
    DATUM_NUMBER, /* any other number of JSON, as its text */
    DATUM_REAL,   /* of Avro, as is the next */
    DATUM_BYTES,
    DATUM_STRING, /* valid UTF-8 */
    DATUM_ARRAY,
    DATUM_OBJECT,
} DatumKind;

typedef struct {
    Slice name; /* within an object, where no other member has it */
    union {
        bool boolean;
        int64_t integer;
        double real;
        Slice text;   /* of a number, bytes or a string */
        size_t count; /* of members */
    };
    uint32_t span; /* 1, and the spans of its members */
    DatumKind kind;
} Datum;

typedef struct Stencil Stencil; /* of json/stencil.h */

/* Holds one tree at a time, which also borrows from the bytes that it was read from. Zeroed is
 * empty. */
typedef struct {
    LIST(Datum) nodes;
    Buffer texts;       /* those that could not be borrowed */
    Buffer slots;       /* for finding names that repeat */
    const void *lender; /* a Cached that it holds, since the tree may borrow from that too */

    Stencil *stencils[4]; /* the latest first; each is one allocation */
    unsigned stencil_debt;
} Document;

void document_free(Document *document);

/* Holds a Cached in place of the last. It is for a tree that has just been built. */
void document_hold(Document *document, const void *lender);

/* To build a tree: clear the document, and add the values in order. Close each array and object,
 * by its index among the nodes, after its `count` members. Of those that share a name the last
 * stays. */
void document_clear(Document *document);
void document_close(Document *document, size_t index, size_t count);
MUST_CHECK bool document_grow(Document *document);

/* The same where names are known to differ. */
static inline void document_close_distinct(Document *document, size_t index, size_t count)
{
    document->nodes.items[index].count = count;
    document->nodes.items[index].span = (uint32_t)(document->nodes.count - index);
}

/* The node is valid until the next is added. NULL past DATUM_COUNT_MAX. */
static inline Datum *document_add(Document *document, Slice name, DatumKind kind)
{
    if (UNLIKELY(document->nodes.count == document->nodes.capacity) && !document_grow(document))
        return NULL;
    Datum *datum = &document->nodes.items[document->nodes.count++];

    *datum = (Datum){.name = name, .span = 1, .kind = kind};
    return datum;
}

/* For an object or an array. */
#define DATUM_FOR_EACH(member, parent)                                               \
    for (const Datum *(member) = (parent) + 1; (member) < (parent) + (parent)->span; \
         (member) += (member)->span)

/* NULL unless `object`, which may be NULL, is an object with that member. */
static inline const Datum *datum_member(const Datum *object, const char *name)
{
    if (object == NULL || object->kind != DATUM_OBJECT)
        return NULL;
    DATUM_FOR_EACH(member, object)
    {
        if (slice_is(member->name, name))
            return member;
    }
    return NULL;
}

/* Takes NULL. */
static inline bool datum_is(const Datum *datum, DatumKind kind)
{
    return datum != NULL && datum->kind == kind;
}

/* Empty unless it is a string. Takes NULL. */
static inline Slice datum_text(const Datum *datum)
{
    return datum_is(datum, DATUM_STRING) ? datum->text : (Slice){0};
}

/* Whether both have the same values in the same order, whatever their names. */
static inline bool datum_is_spelled_as(const Datum *a, const Datum *b)
{
    bool is_same = a->span == b->span;

    for (const Datum *end = a + a->span; is_same && a < end; a++, b++) {
        if (a->kind != b->kind)
            is_same = false;
        else if (a->kind == DATUM_BOOLEAN)
            is_same = a->boolean == b->boolean;
        else if (a->kind == DATUM_INTEGER || a->kind == DATUM_REAL)
            is_same = a->integer == b->integer;
        else if (a->kind == DATUM_NUMBER || a->kind == DATUM_STRING || a->kind == DATUM_BYTES)
            is_same = slice_equal(a->text, b->text);
    }
    return is_same;
}

/* Appends it as compact JSON, with bytes in base64, and NaN and the infinities as strings. */
void datum_format(const Datum *datum, Buffer *out);

#endif
