#include "fuzz/pipeline/layout_sample.h"
#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    const SourceTable *sample = layout_sample();
    const Layout *layout = layout_follow(NULL, sample, NULL);
    const char *const seeds[][2] = {{"fields", layout->fields}};
    int status = seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));

    layout_release(layout);
    source_table_release(sample);
    return status;
}
