/* The input is a change log's note of its columns. Whatever it says, each keeps its field. */
#include "fuzz/pipeline/layout_sample.h"
#include "pipeline/log_schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const SourceTable *sample = layout_sample();
    Arena arena = {0};
    Schema table = log_schema_of_rows(NULL, &sample->schema, &arena);

    (void)schema_assign_ids(&table, 0);
    Schema read = log_schema_read(&table, arena_slice_text(&arena, slice_make(data, size)), &arena);
    Schema rows = log_schema_of_rows(&table, &read, &arena);

    CHECK(rows.count <= table.count && schema_equal(&rows, &(Schema){table.fields, rows.count}));
    arena_free(&arena);
    source_table_release(sample);
    return 0;
}
