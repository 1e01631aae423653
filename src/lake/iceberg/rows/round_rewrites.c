#include "lake/iceberg/rows/round_rewrites.h"

/* Frees the list. */
static bool replace(DataFileList *inputs, RewriteOrder order, Rewrite *out, Error *err)
{
    data_files_group(inputs);
    order.inputs = inputs;
    bool ok = inputs->count == 0 || rewrite_files(&order, out, err);

    for (size_t i = 0; i < inputs->count; i++)
        inputs->items[i]->is_gone = true;
    free(inputs->items);
    return ok;
}

bool rewrite_staged(FileSet *set, RewriteOrder order, Rewrite *out, Error *err)
{
    DataFileList inputs = {0};

    for (size_t i = 0; i < set->files.count; i++)
        if (set->files.items[i]->is_staged)
            LIST_PUSH(&inputs, set->files.items[i]);
    order.keeps_lineage = false; /* the rows are new */
    return replace(&inputs, order, out, err);
}

static bool settle(FileSet *set, const TableContext *context, Error *err)
{
    FileSet listed = {0};
    bool ok = file_set_list(&listed, context, err);

    if (ok)
        file_set_settle(set, &listed);
    file_set_free(&listed, context);
    return ok;
}

static bool is_touched(const DataFile *file)
{
    return file->deleted_in_round != NULL && !file->is_gone;
}

static bool awaits_ids(const DataFile *file)
{
    return file->unsealed == NULL && file->facts.sequence_number >= SEQUENCE_UNSETTLED;
}

bool rewrite_touched(FileSet *set, RewriteOrder order, Rewrite *out, Error *err)
{
    DataFileList inputs = {0};
    bool has_any = false;

    for (size_t i = 0; i < set->files.count; i++)
        has_any |= is_touched(set->files.items[i]);
    if (!has_any)
        return true;
    if (!file_set_read_deletes(set, order.context, &order.shape->schema, err) ||
        (order.keeps_lineage && !settle(set, order.context, err)))
        return false;
    for (size_t i = 0; i < set->files.count; i++) {
        DataFile *file = set->files.items[i];

        if (is_touched(file) && !(order.keeps_lineage && awaits_ids(file)))
            LIST_PUSH(&inputs, file);
    }
    return replace(&inputs, order, out, err);
}
