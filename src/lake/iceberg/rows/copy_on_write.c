#include "lake/iceberg/rows/copy_on_write.h"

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
    return file->deleted_in_round != NULL;
}

static bool awaits_ids(const DataFile *file)
{
    return file->unsealed == NULL && file->facts.sequence_number >= SEQUENCE_UNSETTLED;
}

bool copy_on_write(FileSet *set, RewriteOrder order, Rewrite *out, Error *err)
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
    data_files_group(&inputs);
    order.inputs = &inputs;
    bool ok = inputs.count == 0 || rewrite_files(&order, out, err);

    for (size_t i = 0; i < inputs.count; i++)
        inputs.items[i]->is_gone = true;
    free(inputs.items);
    return ok;
}
