/* Runs DuckDB's own SQL in the engine: engine_shell MEMORY_MIB SCRATCH_FOLDER IDLE_MS
 *
 * Each line of input is a JSON object, and is answered by one. It has "sql", and may have "columns"
 * (how many), "timeout_ms", "take" (closes after so many rows), "quiet" (only counts them), and
 * "deletes" (for each set, for each file, its rows). */
#include <jansson.h>
#include <roaring/roaring.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/reader.h"
#include "query/engine/engine.h"

static int64_t number_or(const json_t *request, const char *key, int64_t usual)
{
    const json_t *value = json_object_get(request, key);

    return value != NULL ? json_integer_value(value) : usual;
}

static Slice bitmap_of(const json_t *rows, Arena *arena)
{
    roaring_bitmap_t *bitmap = roaring_bitmap_create();

    for (size_t i = 0; i < json_array_size(rows); i++)
        roaring_bitmap_add(bitmap, (uint32_t)json_integer_value(json_array_get(rows, i)));
    char *bytes = arena_alloc(arena, roaring_bitmap_portable_size_in_bytes(bitmap), 1);
    size_t size = json_array_size(rows) > 0 ? roaring_bitmap_portable_serialize(bitmap, bytes) : 0;

    roaring_bitmap_free(bitmap);
    return slice_make(bytes, size);
}

static EngineQuery query_of(const json_t *request, Arena *arena)
{
    const json_t *sets = json_object_get(request, "deletes");
    size_t count = (size_t)number_or(request, "columns", 1);
    Output *outputs = ARENA_ARRAY(arena, Output, count);
    DeleteSet *deletes = ARENA_ARRAY(arena, DeleteSet, json_array_size(sets));

    for (size_t i = 0; i < count; i++)
        outputs[i].type = sql_type(OID_TEXT);
    for (size_t i = 0; i < json_array_size(sets); i++) {
        const json_t *set = json_array_get(sets, i);
        Slice *files = ARENA_ARRAY(arena, Slice, json_array_size(set));

        for (size_t j = 0; j < json_array_size(set); j++)
            files[j] = bitmap_of(json_array_get(set, j), arena);
        deletes[i] = (DeleteSet){files, json_array_size(set)};
    }
    return (EngineQuery){.sql = json_string_value(json_object_get(request, "sql")),
                         .outputs = outputs,
                         .output_count = count,
                         .deletes = deletes,
                         .delete_count = json_array_size(sets),
                         .style.extra_float_digits = 1};
}

static json_t *row_of(Slice message)
{
    Reader reader = reader_over(message);
    json_t *row = json_array();

    CHECK(reader_u8(&reader) == 'D' && reader_u32_be(&reader) == message.size - 1);
    for (size_t left = reader_u16_be(&reader); left > 0; left--) {
        uint32_t size = reader_u32_be(&reader);

        json_array_append_new(
            row, size == UINT32_MAX
                     ? json_null()
                     : json_stringn((const char *)reader_slice(&reader, size).data, size));
    }
    CHECK(!reader.failed && reader.left == 0);
    return row;
}

static json_t *answer(Engine *engine, const json_t *request)
{
    Arena arena = {0};
    EngineQuery query = query_of(request, &arena);
    Interrupt interrupt = {.deadline_ms =
                               clock_monotonic_ms() + number_or(request, "timeout_ms", INT32_MAX)};
    bool is_quiet = json_is_true(json_object_get(request, "quiet"));
    int64_t take = number_or(request, "take", INT64_MAX);
    json_t *kept = json_array();
    json_int_t count = 0;
    Rows *rows = NULL;
    Slice message;
    SqlError err;
    bool ok = engine_run(engine, &query, &interrupt, &rows, &err);

    while (ok && count < take && (ok = rows_next(rows, &interrupt, &message, &err)) &&
           message.size > 0) {
        count++;
        if (!is_quiet)
            json_array_append_new(kept, row_of(message));
    }
    rows_close(rows);
    arena_free(&arena);
    return json_pack("{so sI ss ss ss}", "rows", kept, "count", count, "state", ok ? "" : err.state,
                     "message", ok ? "" : err.error.message, "hint", ok ? "" : err.error.hint);
}

int main(int argc, char **argv)
{
    Engine *engine;
    Error err;
    char *line = NULL;
    size_t size = 0;

    engine_serve_if_worker(argc, argv);
    CHECK(argc == 4);
    EngineOptions options = {strtoull(argv[1], NULL, 10) * MIB, argv[2],
                             strtoll(argv[3], NULL, 10)};

    if (!engine_open(&options, &engine, &err)) {
        log_error(LOG_ERROR, &err);
        return 1;
    }
    while (getline(&line, &size, stdin) > 0) {
        json_t *request = json_loads(line, 0, NULL);
        json_t *reply = answer(engine, request);

        CHECK(json_dumpf(reply, stdout, 0) == 0 && puts("") >= 0 && fflush(stdout) == 0);
        json_decref(request);
        json_decref(reply);
    }
    free(line);
    engine_close(engine);
    return 0;
}
