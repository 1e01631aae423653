/* The nested types that the seeds have, and that the fuzzer reads its input as. */
#ifndef WALBERG_TESTS_FUZZ_CODEC_PARQUET_NESTED_H
#define WALBERG_TESTS_FUZZ_CODEC_PARQUET_NESTED_H

#include "row/schema.h"

static const char *const NESTED_TYPES[] = {
    "list<list<int>>",
    "struct<a: int, b: string>",
    "struct<a: long, b: string, c: list<struct<d: boolean>>>",
    "list<struct<a: list<string>, b: struct<c: int, d: list<list<int>>>>>",
};

static inline Type nested_type(size_t index, Arena *arena)
{
    Type type;
    Error err;

    CHECK(type_parse_nested(NESTED_TYPES[index], arena, &type, &err));
    return type;
}

#endif
