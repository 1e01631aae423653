#include "base/memory.h"
#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    const char *const seeds[][2] = {
        {"spark", "(days(created_at), bucket(16, id), truncate(4, `a``b`))"},
        {"trino", "YEAR(a),month(b),hour(c),bucket(id,16),\"x,\"\"y\""},
        {"iceberg", "bucket[16](id) ASC NULLS LAST, identity(a) desc nulls first"},
        {"none", " none "},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
