#include "pipeline/recasting.h"

#include "base/log.h"
#include "row/cast.h"
#include "row/format.h"

typedef struct {
    const Recasting *recasting;
    Buffer key;
    Buffer value;
} Misfits;

static bool report_misfit(void *context, const Batch *rows, size_t row, size_t column, size_t field,
                          Error *err)
{
    Misfits *misfits = context;
    const Recasting *recasting = misfits->recasting;
    const Schema *before = &recasting->before->schema;
    const Field *after = &recasting->after->schema.fields[field];
    char type[TYPE_TEXT_SIZE];

    misfits->key.size = misfits->value.size = 0;
    format_key(before, rows, row, &misfits->key);
    cast_format(&rows->columns[column], row, &misfits->value);
    Slice value = slice_make(buffer_text(&misfits->value), misfits->value.size);

    if (after->is_key || recasting->position == NULL)
        return error_set(err, ERROR_DECISION, "\"%s\" has a value that the type %s cannot hold",
                         after->name, type_format(after->type, type));
    reject_buffer_add(recasting->rejects,
                      &(Reject){
                          .table = recasting->mirror->label,
                          .position = recasting->position,
                          .key = schema_has_key(before) ? buffer_text(&misfits->key) : NULL,
                          .column = after->name,
                          .reason = "not exact in the type that its column has changed to",
                          .original = value,
                          .original_text = value,
                      });
    return recasting->rejects->bytes < recasting->session->budget.copy_batch_bytes ||
           reject_buffer_flush(recasting->rejects, err);
}

bool recasting_run(const Recasting *recasting, Error *err)
{
    const Layout *after = recasting->after;
    const char *label = recasting->mirror->label;
    FieldSource *sources = NEW_ARRAY(FieldSource, after->schema.count);
    Misfits misfits = {.recasting = recasting};
    Recast recast = {&after->schema, &after->arrangement, sources, report_misfit, &misfits};

    for (size_t i = 0; i < after->schema.count; i++)
        sources[i] = layout_source_of(recasting->before, after, i);
    log_info("the rows of %s are written again, for its new columns", label);
    bool ok = table_recast(recasting->mirror->table, &recast, err);

    free(sources);
    buffer_free(&misfits.key);
    buffer_free(&misfits.value);
    if (!ok && err->kind == ERROR_DECISION && err->hint[0] == '\0')
        error_format_hint(err, "give the column another type with `types`, such as string");
    return ok || error_wrap(err, "writing the rows of %s again, for its new columns", label);
}
