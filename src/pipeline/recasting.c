#include "pipeline/recasting.h"

#include <inttypes.h>

#include "base/log.h"
#include "row/format.h"

typedef struct {
    const Recasting *recasting;
    uint64_t count;
    Buffer text;
} Misfits;

static bool note_misfit(void *context, const Batch *rows, size_t row, size_t column, size_t field,
                        Error *err)
{
    Misfits *misfits = context;
    const Recasting *recasting = misfits->recasting;
    const Field *after = &recasting->after->schema.fields[field];
    char type[TYPE_TEXT_SIZE];

    (void)column;
    misfits->count++;
    if (!after->is_key)
        return true;
    format_key(&recasting->before->schema, rows, row, &misfits->text);
    return error_set(err, ERROR_DECISION, "the key %.200s would be another once \"%s\" is a %s",
                     buffer_text(&misfits->text), after->name, type_format(after->type, type));
}

bool recasting_run(const Recasting *recasting, Error *err)
{
    const Layout *after = recasting->after;
    const char *label = recasting->mirror->label;
    FieldSource *sources = NEW_ARRAY(FieldSource, after->schema.count);
    Misfits misfits = {.recasting = recasting};
    Recast recast = {&after->schema, &after->arrangement, sources, note_misfit, &misfits};

    for (size_t i = 0; i < after->schema.count; i++)
        sources[i] = layout_source_of(recasting->before, after, i);
    log_info("the rows of %s are written again, for its new columns", label);
    bool ok = table_recast(recasting->mirror->table, &recast, err);

    free(sources);
    buffer_free(&misfits.text);
    if (ok && misfits.count > 0)
        log_warn("%" PRIu64 " values of %s are now the nearest that their new type has",
                 misfits.count, label);
    if (!ok && err->kind == ERROR_DECISION && err->hint[0] == '\0')
        error_format_hint(err, "give the column a type with `types`, or " CURE_RESYNC, label);
    return ok || error_wrap(err, "writing the rows of %s again, for its new columns", label);
}
