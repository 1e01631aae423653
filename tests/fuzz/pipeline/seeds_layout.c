#include "fuzz/pipeline/layout_sample.h"
#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    const SourceTable *sample = layout_sample();
    const NamedTerms terms = {"*", &(NamedTerm){.column = sample->schema.fields[0].name}, 1};
    Error err;
    const Layout *layout =
        layout_renew(NULL, sample, NULL, &(Selection){.partitionings = {&terms, 1}}, &err);

    CHECK(layout != NULL);
    const char *const seeds[][2] = {{"fields", layout->fields}};
    int status = seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));

    layout_release(layout);
    source_table_release(sample);
    return status;
}
