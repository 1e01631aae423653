#include "fuzz/pipeline/layout_sample.h"
#include "pipeline/log_schema.h"
#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    const SourceTable *sample = layout_sample();
    Arena arena = {0};
    const char *const seeds[][2] = {{"columns", log_schema_format_note(&sample->schema, &arena)}};
    int status = seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));

    arena_free(&arena);
    source_table_release(sample);
    return status;
}
