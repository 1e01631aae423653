#include "pipeline/log_shape.h"

#include "pipeline/log_schema.h"

LogShape log_shape_make(const Table *table, const Layout *layout, const Selection *selection,
                        Arena *arena)
{
    TableOptions options = selection_options(selection, layout->source->label, arena);
    LogShape shape = {.schema = log_schema_of_rows(table_schema(table), &layout->schema, arena)};
    Error err;

    CHECK(arrange_log(&options, &shape.schema, layout->aliases, MISFIT_IS_LEFT_OUT, arena,
                      &shape.arrangement, &err));
    return shape;
}
