#include "lake/iceberg/upkeep/claims.h"

#include "lake/iceberg/index/key_sort.h"

void claims_add(Claims *claims, const DataFileList *files, const DeleteFileList *deletes)
{
    for (size_t i = 0; i < files->count; i++)
        LIST_PUSH(&claims->sorted, (KeyEntry){.key = files->items[i]->id});
    for (size_t i = 0; i < deletes->count; i++)
        LIST_PUSH(
            &claims->sorted,
            (KeyEntry){.key = data_file_id(slice_of_text(deletes->items[i]->facts.location))});
    key_sort(claims->sorted.items, claims->sorted.count);
}

bool claims_have(const Claims *claims, const char *location)
{
    Key id = data_file_id(slice_of_text(location));
    size_t at = key_seek(claims->sorted.items, 0, claims->sorted.count, id);

    return at < claims->sorted.count && key_equal(claims->sorted.items[at].key, id);
}

void claims_free(Claims *claims)
{
    free(claims->sorted.items);
    *claims = (Claims){0};
}
