/* What pg_type says of a type beyond query/type.h. Drivers choose their decoders by some of it. */
#ifndef WALBERG_QUERY_CATALOG_TYPE_TRAITS_H
#define WALBERG_QUERY_CATALOG_TYPE_TRAITS_H

#include "query/type.h"

enum {
    OID_ANY = 2276,
    OID_ANYARRAY = 2277,
    OID_ANYELEMENT = 2283,
    OID_INTERNAL = 2281,
    OID_TRIGGER = 2279,
};

typedef struct {
    char kind; /* typtype */
    char alignment;
    char storage;
    bool is_preferred;
    uint32_t element_oid;
    uint32_t collation_oid;
    uint32_t input_oid; /* the functions for output, receiving and sending have the next three */
} TypeTraits;

TypeTraits type_traits(const BaseType *base, bool is_array);

/* Those that no value has, but that the catalog and its readers name. */
const BaseType *type_pseudo_types(size_t *count);

/* One of those, or a built-in type. NULL if there is none. */
const BaseType *type_own_named(const char *name);

/* Visits each type's four functions once. The name lasts only for the call. */
typedef void TypeFunctionVisit(void *context, uint32_t oid, const char *name);
void type_visit_functions(TypeFunctionVisit *visit, void *context);

#endif
