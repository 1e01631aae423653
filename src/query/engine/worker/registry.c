#include "query/engine/worker/registry.h"

#include "query/engine/deletes.h"
#include "query/engine/value_functions.h"
#include "query/engine/worker/calls.h"
#include "query/engine/worker/chunk.h"
#include "query/engine/worker/fallible.h"

typedef LIST(const Function *) FunctionList;

/* Takes the first type off a list of arguments. NULL at its end. */
static duckdb_logical_type take_type(const char **arguments, bool *repeats)
{
    Slice name = slice_make(*arguments, strcspn(*arguments, ",."));

    *arguments += name.size;
    *repeats = **arguments == '.';
    *arguments += strspn(*arguments, ",.");
    return name.size > 0 ? chunk_type_named(name) : NULL;
}

static duckdb_scalar_function make_scalar(const Function *row)
{
    duckdb_scalar_function function = duck.create_scalar_function();
    duckdb_logical_type type = chunk_type_named(slice_of_text(row->result));
    bool repeats;

    duck.scalar_function_set_name(function, row->name);
    duck.scalar_function_set_return_type(function, type);
    duck.destroy_logical_type(&type);
    for (const char *rest = row->arguments; (type = take_type(&rest, &repeats)) != NULL;) {
        (repeats ? duck.scalar_function_set_varargs : duck.scalar_function_add_parameter)(function,
                                                                                          type);
        duck.destroy_logical_type(&type);
    }
    if (row->takes_null)
        duck.scalar_function_set_special_handling(function);
    if (!row->takes_any_value)
        fallible_mark(function);
    if (row->is_volatile)
        duck.scalar_function_set_volatile(function);
    duck.scalar_function_set_extra_info(function, (void *)row, NULL);
    duck.scalar_function_set_function(function, call_scalar);
    return function;
}

static duckdb_aggregate_function make_aggregate(const Function *row)
{
    duckdb_aggregate_function function = duck.create_aggregate_function();
    duckdb_logical_type type = chunk_type_named(slice_of_text(row->result));
    bool repeats;

    duck.aggregate_function_set_name(function, row->name);
    duck.aggregate_function_set_return_type(function, type);
    duck.destroy_logical_type(&type);
    for (const char *rest = row->arguments; (type = take_type(&rest, &repeats)) != NULL;) {
        CHECK(!repeats);
        duck.aggregate_function_add_parameter(function, type);
        duck.destroy_logical_type(&type);
    }
    duck.aggregate_function_set_special_handling(function);
    duck.aggregate_function_set_extra_info(function, (void *)row, NULL);
    duck.aggregate_function_set_functions(function, call_state_size, call_start, call_add,
                                          call_merge, call_finish);
    duck.aggregate_function_set_destructor(function, call_release);
    return function;
}

static bool declare_scalars(duckdb_connection connection, const Function **rows, size_t count)
{
    duckdb_scalar_function_set set = duck.create_scalar_function_set(rows[0]->name);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        duckdb_scalar_function function = make_scalar(rows[i]);

        ok = duck.add_scalar_function_to_set(set, function) == DuckDBSuccess;
        duck.destroy_scalar_function(&function);
    }
    ok = ok && duck.register_scalar_function_set(connection, set) == DuckDBSuccess;
    duck.destroy_scalar_function_set(&set);
    return ok;
}

static bool declare_aggregates(duckdb_connection connection, const Function **rows, size_t count)
{
    duckdb_aggregate_function_set set = duck.create_aggregate_function_set(rows[0]->name);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        duckdb_aggregate_function function = make_aggregate(rows[i]);

        ok = duck.add_aggregate_function_to_set(set, function) == DuckDBSuccess;
        duck.destroy_aggregate_function(&function);
    }
    ok = ok && duck.register_aggregate_function_set(connection, set) == DuckDBSuccess;
    duck.destroy_aggregate_function_set(&set);
    return ok;
}

static void add_table(FunctionList *list, const FunctionTable *table)
{
    for (size_t i = 0; i < table->count; i++)
        LIST_PUSH(list, &table->rows[i]);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Function *const *)a)->name, (*(const Function *const *)b)->name);
}

bool registry_declare(duckdb_connection connection, SqlError *err)
{
    FunctionList list = {0};
    size_t table_count;
    const FunctionTable *const *tables = function_tables(&table_count);
    bool ok = fallible_find_flag(err);

    add_table(&list, &delete_functions);
    add_table(&list, &value_functions);
    for (size_t i = 0; i < table_count; i++)
        add_table(&list, tables[i]);
    CHECK(list.items != NULL);
    qsort(list.items, list.count, sizeof(const Function *), compare_names);
    for (size_t first = 0, end = 0; ok && first < list.count; first = end) {
        const Function **rows = list.items + first;

        while (end < list.count && compare_names(rows, list.items + end) == 0)
            end++;
        ok = (rows[0]->aggregate != NULL ? declare_aggregates : declare_scalars)(connection, rows,
                                                                                 end - first) ||
             sql_fail(err, SQLSTATE_INTERNAL, "DuckDB refused the function %s", rows[0]->name);
    }
    free(list.items);
    return ok;
}
