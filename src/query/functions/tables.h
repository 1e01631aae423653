/* What the files of this folder export to the engine, and what their functions share. */
#ifndef WALBERG_QUERY_FUNCTIONS_TABLES_H
#define WALBERG_QUERY_FUNCTIONS_TABLES_H

#include "query/engine/function.h"

extern const FunctionTable bytes_functions;
extern const FunctionTable float_functions;
extern const FunctionTable integer_functions;
extern const FunctionTable json_building_functions;
extern const FunctionTable json_editing_functions;
extern const FunctionTable json_reading_functions;
extern const FunctionTable network_functions;
extern const FunctionTable numeric_functions;
extern const FunctionTable picture_functions;
extern const FunctionTable quoting_functions;
extern const FunctionTable regex_functions;
extern const FunctionTable text_functions;
extern const FunctionTable time_arithmetic_functions;
extern const FunctionTable time_extract_functions;
extern const FunctionTable time_making_functions;
extern const FunctionTable time_truncate_functions;

#define MAYBE_UNUSED __attribute__((unused))

/* The head of a RowFunction, whose arguments are `in`. */
#define ROW_FUNCTION(name)                                                              \
    static bool name(const Invocation *call MAYBE_UNUSED, const Datum *in MAYBE_UNUSED, \
                     Datum *result MAYBE_UNUSED, SqlError *err MAYBE_UNUSED)

/* The same for a VectorFunction. */
#define VECTOR_FUNCTION(name)                                                             \
    static bool name(const Invocation *call MAYBE_UNUSED, const Vector *in, size_t count, \
                     Vector *result, SqlError *err MAYBE_UNUSED)

/* A row's `detail` is an object, so a function is passed as the address of a pointer to it. */
#define DETAIL(type, ...) (&(type const){__VA_ARGS__})

/* The engine does not count what these functions allocate, so they refuse a larger result. */
#define RESULT_BYTES_MAX (256 * MIB)

MUST_CHECK bool result_fits(size_t bytes, SqlError *err);

/* These yield true, so that they can be returned. */
static inline bool give_null(Datum *result)
{
    result->is_null = true;
    return true;
}

static inline bool give_integer(Datum *result, int64_t value)
{
    result->integer = value;
    return true;
}

static inline bool give_bytes(Datum *result, Slice bytes)
{
    result->bytes = bytes;
    return true;
}

/* A list that is being built in the call's arena. Zeroed is empty. */
typedef struct {
    Datum *items;
    size_t count;
    size_t capacity;
} Items;

MUST_CHECK bool items_add(Items *items, Arena *arena, Datum item, SqlError *err);

static inline bool give_items(Datum *result, Items items)
{
    result->items = items.items;
    result->count = items.count;
    return true;
}

#endif
