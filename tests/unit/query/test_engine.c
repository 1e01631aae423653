/* Many threads share one engine. */

#include "base/pool.h"
#include "base/text.h"
#include "query/engine/engine.h"
#include "support/assertions.h"

enum {
    THREADS = 6,
    QUERIES = 120,
};

/* Every third is closed while it runs. */
static bool run_query(void *engine, size_t number, Error *err)
{
    char *sql =
        text_format("select i + %zu from range(%s) t(i)", number, number % 3 ? "1" : "99999999999");
    char *expected = text_format("%zu", number);
    EngineQuery query = {
        .sql = sql, .outputs = &(Output){sql_type(OID_INT8), false}, .output_count = 1};
    size_t header_size = 1 + 4 + 2 + 4;
    Rows *rows = NULL;
    Slice row;
    SqlError failure;
    bool ok = engine_run(engine, &query, &(Interrupt){0}, &rows, &failure) &&
              rows_next(rows, &(Interrupt){0}, &row, &failure);

    if (!ok)
        *err = failure.error;
    else if (row.size < header_size ||
             !slice_is(slice_make(row.data + header_size, row.size - header_size), expected))
        ok = error_set(err, ERROR_FATAL, "query %zu got another's row", number);
    rows_close(rows);
    free(expected);
    free(sql);
    return ok;
}

static void each_query_gets_its_own_rows(void **state)
{
    Pool *pool = pool_create("test", THREADS);
    Engine *engine;
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(
        engine_open(&(EngineOptions){.memory_bytes = 64 * MIB, .idle_ms = 20}, &engine, &err));
    ASSERT_SUCCEEDS(pool_for_each(pool, QUERIES, run_query, engine, &err));
    engine_close(engine);
    pool_free(pool);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_query_gets_its_own_rows)};

    engine_serve_if_worker(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
