#include "base/ids.h"

#include <stdlib.h>

int ids_compare(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

size_t ids_sort(int64_t *ids, size_t count)
{
    size_t kept = 1;

    if (count == 0)
        return 0;
    qsort(ids, count, sizeof *ids, ids_compare);
    for (size_t i = 1; i < count; i++)
        if (ids[i] != ids[kept - 1])
            ids[kept++] = ids[i];
    return kept;
}

bool ids_hold(const int64_t *ids, size_t count, int64_t id)
{
    return count > 0 && bsearch(&id, ids, count, sizeof id, ids_compare) != NULL;
}
