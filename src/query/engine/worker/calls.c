#include "query/engine/worker/calls.h"

#include "query/engine/duck_error.h"
#include "query/engine/worker/chunk.h"

Conventions query_conventions;

/* One call of DuckDB's, for many rows. */
typedef struct {
    const Function *function;
    Invocation call;
    Buffer out;
    Arena row_arena;
    Arena arena;
    Vector *columns;
    Datum *arguments;
    size_t row_count;
    SqlError error;
} Batch;

/* DuckDB aligns a state only to 8 bytes, and does not say whose it is when it releases one. */
typedef struct {
    const Aggregate *aggregate;
    void *data; /* NULL until it is first used */
} State;

static void batch_open(Batch *batch, const Function *function)
{
    memset(batch, 0, offsetof(Batch, error));
    batch->function = function;
    batch->call = (Invocation){.style = &query_conventions,
                               .detail = function->detail,
                               .out = &batch->out,
                               .arena = &batch->row_arena};
}

static bool batch_read(Batch *batch, duckdb_data_chunk input)
{
    size_t count = duck.data_chunk_get_column_count(input);

    batch->call.argument_count = count;
    batch->row_count = duck.data_chunk_get_size(input);
    batch->arguments = ARENA_ARRAY(&batch->arena, Datum, count);
    return chunk_view(input, count, &batch->arena, &batch->columns, &batch->error);
}

static void batch_close(Batch *batch, bool ok, duckdb_function_info info)
{
    if (!ok) {
        batch->out.size = 0;
        duck_error_pack(&batch->error, &batch->out);
        if (batch->function->aggregate != NULL)
            duck.aggregate_function_set_error(info, buffer_text(&batch->out));
        else
            duck.scalar_function_set_error(info, buffer_text(&batch->out));
    }
    buffer_free(&batch->out);
    arena_free(&batch->row_arena);
    arena_free(&batch->arena);
}

/* Returns whether the function is to be called for this row. */
static bool start_row(Batch *batch, size_t row)
{
    bool has_null = false;

    batch->out.size = 0;
    if (batch->row_arena.newest != NULL)
        arena_reset(&batch->row_arena);
    for (size_t i = 0; i < batch->call.argument_count; i++) {
        vector_get(&batch->columns[i], row, &batch->row_arena, &batch->arguments[i]);
        has_null |= batch->arguments[i].is_null;
    }
    return !has_null || batch->function->takes_null;
}

static void store(const Batch *batch, Target *target, size_t row, Datum *result)
{
    bool has_bytes = target->view.kind == DATUM_TEXT || target->view.kind == DATUM_BYTES;

    if (has_bytes && result->bytes.data == NULL)
        result->bytes = buffer_slice(&batch->out);
    target_set(target, row, result);
}

static bool run_rows(Batch *batch, Target *target)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        Datum result = {.kind = target->view.kind, .decimal = 0};

        if (!start_row(batch, row))
            result.is_null = true;
        else if (!batch->function->row(&batch->call, batch->arguments, &result, &batch->error))
            return false;
        store(batch, target, row, &result);
    }
    return true;
}

static bool run_vector(Batch *batch, Target *target)
{
    for (size_t i = 0; !batch->function->takes_null && i < batch->call.argument_count; i++)
        for (size_t row = 0; batch->columns[i].validity != NULL && row < batch->row_count; row++)
            if (vector_is_null(&batch->columns[i], row))
                target_set_null(target, row);
    return batch->function->vector(&batch->call, batch->columns, batch->row_count, &target->view,
                                   &batch->error);
}

void call_scalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    Batch batch;
    Target target;

    batch_open(&batch, duck.scalar_function_get_extra_info(info));
    target_open(output, &batch.arena, &target);
    bool ok = batch_read(&batch, input) &&
              (batch.function->row != NULL ? run_rows : run_vector)(&batch, &target);

    batch_close(&batch, ok, info);
}

idx_t call_state_size(duckdb_function_info info)
{
    (void)info;
    return sizeof(State);
}

void call_start(duckdb_function_info info, duckdb_aggregate_state state)
{
    const Function *function = duck.aggregate_function_get_extra_info(info);

    *(State *)state = (State){.aggregate = function->aggregate};
}

static void *data_of(duckdb_aggregate_state handle)
{
    State *state = (State *)handle;

    if (state->data == NULL)
        state->data = memory_zeroed(1, state->aggregate->state_size);
    return state->data;
}

void call_add(duckdb_function_info info, duckdb_data_chunk input, duckdb_aggregate_state *states)
{
    Batch batch;

    batch_open(&batch, duck.aggregate_function_get_extra_info(info));
    bool ok = batch_read(&batch, input);

    for (size_t row = 0; ok && row < batch.row_count; row++)
        ok = !start_row(&batch, row) ||
             batch.function->aggregate->add(&batch.call, data_of(states[row]), batch.arguments,
                                            &batch.error);
    batch_close(&batch, ok, info);
}

void call_merge(duckdb_function_info info, duckdb_aggregate_state *others,
                duckdb_aggregate_state *states, idx_t count)
{
    Batch batch;
    bool ok = true;

    batch_open(&batch, duck.aggregate_function_get_extra_info(info));
    for (size_t i = 0; ok && i < count; i++) {
        const void *other = ((const State *)others[i])->data; /* other threads may read it too */

        (void)start_row(&batch, i);
        ok = other == NULL ||
             batch.function->aggregate->merge(&batch.call, data_of(states[i]), other, &batch.error);
    }
    batch_close(&batch, ok, info);
}

void call_finish(duckdb_function_info info, duckdb_aggregate_state *states, duckdb_vector output,
                 idx_t count, idx_t offset)
{
    Batch batch;
    Target target;
    bool ok = true;

    batch_open(&batch, duck.aggregate_function_get_extra_info(info));
    target_open(output, &batch.arena, &target);
    const Aggregate *aggregate = batch.function->aggregate;
    const void *unused = arena_alloc(&batch.arena, 1, aggregate->state_size);

    for (size_t i = 0; ok && i < count; i++) {
        const void *data = ((const State *)states[i])->data;
        Datum result = {.kind = target.view.kind, .decimal = 0};

        (void)start_row(&batch, i);
        ok = aggregate->finish(&batch.call, data != NULL ? data : unused, &result, &batch.error);
        if (ok)
            store(&batch, &target, offset + i, &result);
    }
    batch_close(&batch, ok, info);
}

void call_release(duckdb_aggregate_state *states, idx_t count)
{
    for (size_t i = 0; i < count; i++) {
        State *state = (State *)states[i];

        if (state->data != NULL && state->aggregate->release != NULL)
            state->aggregate->release(state->data);
        free(state->data);
        state->data = NULL;
    }
}
