/* A type that is inferred from values. It only ever grows, in ways that keep the values so far. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_FORM_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_FORM_H

#include "codec/datum.h"
#include "row/schema.h"

enum {
    LEAVES_MAX = 2000 /* of a table: its primitive columns, and the primitives within the others */
};

typedef struct Form {
    Slice source_name; /* these two are a member's */
    const char *name;
    TypeKind kind;        /* TYPE_LIST for a list; a decimal has 38 digits and no scale */
    bool stays_whole;     /* a long that must not become a double */
    bool is_new;          /* no row has it yet; a copy lacks this */
    struct Form *members; /* of a struct; a list's elements are its one member */
    size_t count;
    size_t capacity;
} Form;

typedef struct {
    Arena *arena;
    size_t leaves_left;
} Growth;

/* Whether it is more than nulls and empty arrays and objects, which tell no type. */
bool form_is_told_by(const Datum *datum);

/* These two fail for a value that would pass a limit, and leave the form of no use. The first is
 * for a value that tells a type. */
MUST_CHECK bool form_infer(const Datum *datum, Growth *growth, Form *out, Error *err);
MUST_CHECK bool form_grow(Form *form, const Datum *datum, Growth *growth, Error *err);

/* Whether form_grow would change it. */
bool form_may_lack(const Form *form, const Datum *datum);

static inline bool form_long_is_double(int64_t value)
{
    return value >= -(INT64_C(1) << 53) && value <= INT64_C(1) << 53;
}

/* The same, with no call for the usual values. */
static inline bool form_lacks(const Form *form, const Datum *datum)
{
    if (form->kind == TYPE_LONG && datum->kind == DATUM_INTEGER)
        return !form->stays_whole && !form_long_is_double(datum->integer);
    return (form->kind == TYPE_LONG || form->members != NULL) && form_may_lack(form, datum);
}

/* The index of a struct's member, or its count. It looks at `guess` first. */
size_t form_find(const Form *form, Slice source_name, size_t guess);

bool form_stays_whole(const Form *form); /* or any long within it does */
Form form_copy(const Form *form, Arena *arena);
Type form_type(const Form *form, Arena *arena);

/* The names and the nesting of any type. It borrows the names. */
Form form_of_type(Type type, Arena *arena);

/* Yields false, with the error for a table that would pass LEAVES_MAX. */
bool form_refuse_leaves(Error *err);

#endif
