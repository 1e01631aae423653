#include "pipeline/log_shape.h"

#include "base/log.h"
#include "pipeline/log_schema.h"

LogShape log_shape_make(const Table *table, const Layout *layout, const Selection *selection,
                        Arena *arena)
{
    TableOptions options = selection_options(selection, layout->source->label, arena);
    LogShape shape = {.schema = log_schema_of_rows(table_schema(table), &layout->schema, arena)};
    Error misfit;

    if (arrange_log(&options, &shape.schema, layout->aliases, arena, &shape.arrangement, &misfit))
        return shape;
    error_wrap(&misfit, "a change log is partitioned by day, until its columns fit the options");
    log_error(LOG_WARN, &misfit);
    options = (TableOptions){.pattern = options.pattern};
    CHECK(arrange_log(&options, &shape.schema, (Aliases){0}, arena, &shape.arrangement, &misfit));
    return shape;
}
