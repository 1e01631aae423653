/* The input is the note of which field each column is. If it gives origins, a source table that has
 * just those must get the fields that the lake has, and a note that reads the same. */
#include "base/text.h"
#include "fuzz/pipeline/layout_sample.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_origins(const Layout *stored)
{
    SourceTable *source = source_table_create(sizeof *source);

    source->identity = stored->identity;
    source->schema = stored->schema;
    const Layout *followed = layout_follow(stored, source, NULL);
    const Layout *again = layout_read(&stored->schema, NULL, stored->description, followed->fields);

    CHECK(schema_equal(&followed->schema, &stored->schema));
    CHECK(text_equal(again->identity, stored->identity));
    for (size_t i = 0; i < stored->schema.count; i++)
        CHECK(again->schema.fields[i].origin == stored->schema.fields[i].origin);
    layout_release(again);
    layout_release(followed);
    source_table_release(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const SourceTable *sample = layout_sample();
    Arena arena = {0};
    const Layout *stored = layout_read(&sample->schema, NULL, (SourceDescription){0},
                                       arena_slice_text(&arena, slice_make(data, size)));

    arena_free(&arena);
    for (size_t i = 0; i < stored->schema.count; i++)
        CHECK((stored->schema.fields[i].origin != 0) == (stored->identity != NULL));
    if (stored->identity != NULL)
        check_origins(stored);
    layout_release(stored);
    source_table_release(sample);
    return 0;
}
