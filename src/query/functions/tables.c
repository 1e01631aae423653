#include "query/functions/tables.h"

enum {
    FIRST_CAPACITY = 8
};

const FunctionTable *const *function_tables(size_t *count)
{
    static const FunctionTable *const tables[] = {
        &bytes_functions,           &float_functions,        &integer_functions,
        &json_building_functions,   &json_editing_functions, &json_reading_functions,
        &network_functions,         &numeric_functions,      &picture_functions,
        &quoting_functions,         &regex_functions,        &text_functions,
        &time_arithmetic_functions, &time_extract_functions, &time_making_functions,
        &time_truncate_functions,
    };

    *count = COUNT_OF(tables);
    return tables;
}

bool result_fits(size_t bytes, SqlError *err)
{
    if (bytes <= RESULT_BYTES_MAX)
        return true;
    sql_error_format(err, SQLSTATE_LIMIT_EXCEEDED, "requested length too large");
    return sql_hint(err, "A function's result may take %zu MiB.", RESULT_BYTES_MAX / MIB);
}

bool items_add(Items *items, Arena *arena, Datum item, SqlError *err)
{
    if (items->count == items->capacity) {
        size_t capacity = MAX_OF(2 * items->capacity, FIRST_CAPACITY);

        if (!result_fits(capacity * sizeof(Datum), err))
            return false;
        Datum *larger = ARENA_ARRAY(arena, Datum, capacity);

        if (items->count > 0)
            memcpy(larger, items->items, items->count * sizeof(Datum));
        *items = (Items){larger, items->count, capacity};
    }
    items->items[items->count++] = item;
    return true;
}
