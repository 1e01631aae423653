/* A value of JSON or Avro, as a tree that lies flat in an array: the members of an object or an
 * array follow it, each with its own. */
#ifndef WALBERG_CODEC_DATUM_H
#define WALBERG_CODEC_DATUM_H

#include "base/buffer.h"
#include "base/memory.h"

enum {
    DATUM_DEPTH_MAX = 64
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
    Slice name; /* within an object */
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

/* Holds one tree at a time, which also borrows from the bytes that it was read from. Zeroed is
 * empty. */
typedef struct {
    LIST(Datum) nodes;
    Buffer texts;
} Document;

void document_free(Document *document);

/* For an object or an array. */
#define DATUM_FOR_EACH(member, parent)                                             \
    for (const Datum *member = (parent) + 1; (member) < (parent) + (parent)->span; \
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

/* Appends it as compact JSON, with bytes in base64. */
void datum_format(const Datum *datum, Buffer *out);

#endif
