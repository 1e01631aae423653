/* What the two targets for TiCDC ask of whatever is decoded. */
#ifndef WALBERG_TESTS_FUZZ_SOURCE_CANAL_CHECK_H
#define WALBERG_TESTS_FUZZ_SOURCE_CANAL_CHECK_H

#include "base/text.h"
#include "source/kafka/event.h"

static inline Fit canal_check_value(const ShapeField *field, const Datum *datum)
{
    Column column;

    column_init(&column, field->type);
    Fit fit = field->read(field, datum, &column);

    CHECK(column.count == 1 && (fit == FIT_NONE) == (column.absent_count == 1));
    CHECK(field->type.kind != TYPE_STRING || text_is_utf8(column_bytes(&column, 0)));
    column_free(&column);
    return fit;
}

static inline void canal_check_steps(const Event *event)
{
    CHECK((event->kind == EVENT_DDL) == (event->step_count > 0));
    for (size_t i = 0; i < event->step_count; i++) {
        const DdlStep *step = &event->steps[i];

        CHECK(text_is_utf8(step->space) && text_is_utf8(step->table));
        CHECK(step->kind == DDL_UNFOLLOWABLE ||
              (step->space.size > 0 && (step->table.size == 0) == (step->kind == DDL_DROP_SPACE)));
        CHECK(step->column == NULL || text_is_utf8(slice_of_text(step->column)));
        CHECK(step->detail == NULL || text_is_utf8(slice_of_text(step->detail)));
        if (step->field != NULL)
            free(source_columns_format((SourceColumns){&step->field->shown, 1}));
        if (step->field != NULL && step->initial != NULL)
            CHECK(canal_check_value(step->field, step->initial) == FIT_EXACT);
    }
}

#endif
