/* The table whose note is fuzzed. The note has a digest of its columns. */
#ifndef WALBERG_TESTS_FUZZ_PIPELINE_LAYOUT_SAMPLE_H
#define WALBERG_TESTS_FUZZ_PIPELINE_LAYOUT_SAMPLE_H

#include "pipeline/layout.h"

static inline const SourceTable *layout_sample(void)
{
    Field fields[] = {
        {.name = "id", .type.kind = TYPE_LONG, .is_key = true, .id = 1, .origin = 1},
        {.name = "a", .type.kind = TYPE_STRING, .id = 4, .origin = 2},
        {.name = "b", .type.kind = TYPE_STRING, .id = 3, .origin = 5},
    };
    SourceTable *source = source_table_create(sizeof *source);

    source->label = "public.t";
    source->identity = "16384";
    source->schema = schema_copy(&(Schema){fields, COUNT_OF(fields)}, &source->arena);
    return source;
}

#endif
