#include "lake/arrangement.h"

#include <xxhash.h>

#include "base/text.h"

static const char *const delete_names[] = {
    [DELETES_POSITION] = "position", [DELETES_VECTOR] = "vector",
    [DELETES_EQUALITY] = "equality", [DELETES_COPY_ON_WRITE] = "copy-on-write",
    [DELETES_NONE] = "none",
};

const char *delete_kind_name(DeleteKind kind)
{
    return delete_names[kind];
}

bool delete_kind_parse(const char *name, DeleteKind *out)
{
    for (size_t kind = 0; kind < COUNT_OF(delete_names); kind++) {
        *out = (DeleteKind)kind;
        if (text_equal(name, delete_names[kind]))
            return true;
    }
    return false;
}

Terms terms_copy(Terms terms, Arena *arena)
{
    Term *items = ARENA_ARRAY(arena, Term, terms.count);

    for (size_t i = 0; i < terms.count; i++)
        items[i] = terms.items[i];
    return (Terms){items, terms.count};
}

/* A Term has padding. */
typedef struct {
    int32_t parts[5];
} TermParts;

static TermParts parts_of(const Term *term)
{
    return (TermParts){{term->field_id, (int32_t)term->transform.kind, term->transform.width,
                        term->descends, term->puts_nulls_last}};
}

bool terms_equal(Terms a, Terms b)
{
    for (size_t i = 0; i < MIN_OF(a.count, b.count); i++) {
        TermParts first = parts_of(&a.items[i]);
        TermParts second = parts_of(&b.items[i]);

        if (memcmp(&first, &second, sizeof first) != 0)
            return false;
    }
    return a.count == b.count;
}

uint64_t terms_hash(Terms terms)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < terms.count; i++) {
        TermParts parts = parts_of(&terms.items[i]);

        hash = XXH3_64bits_withSeed(&parts, sizeof parts, hash) | 1;
    }
    return hash;
}

bool terms_fit(Terms terms, const Schema *schema)
{
    for (size_t i = 0; i < terms.count; i++) {
        const Field *field = schema_find_id(schema, terms.items[i].field_id);

        if (field == NULL || !transform_fits(terms.items[i].transform, field->type))
            return false;
    }
    return true;
}

bool terms_follow_key(Terms terms, const Schema *schema)
{
    for (size_t i = 0; i < terms.count; i++) {
        const Field *field = schema_find_id(schema, terms.items[i].field_id);

        if (field == NULL || !field->is_key)
            return false;
    }
    return true;
}

bool key_suits_equality(const Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        Type type = schema->fields[i].type;

        if (schema->fields[i].is_key && (!type_is_primitive(type) || type_kind_is_real(type.kind)))
            return false;
    }
    return schema_has_key(schema);
}

Arrangement arrangement_copy(const Arrangement *arrangement, Arena *arena)
{
    return (Arrangement){arrangement->deletes, terms_copy(arrangement->partitioning, arena),
                         terms_copy(arrangement->order, arena)};
}

bool arrangement_equal(const Arrangement *a, const Arrangement *b)
{
    return a->deletes == b->deletes && terms_equal(a->partitioning, b->partitioning) &&
           terms_equal(a->order, b->order);
}
