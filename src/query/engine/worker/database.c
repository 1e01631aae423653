#include "query/engine/worker/database.h"

#include <inttypes.h>

#include "base/property.h"
#include "base/thread.h"
#include "query/engine/worker/registry.h"

/* A query's temporary files may take this many times its memory. */
#define SPILL_FACTOR 32
/* With less for each thread, joins and sorts fail where fewer threads would have spilled. */
#define THREAD_MEMORY_MIN (64 * MIB)

/* Parquet files never change, so their footers are kept. Their pages are in the system's cache.
 * Only paths from the root can be opened, which leaves out every URL. */
static const char session_settings[] = "SET integer_division = true;"
                                       "SET ieee_floating_point_ops = true;"
                                       "SET default_null_order = 'nulls_last_on_asc_first_on_desc';"
                                       "SET TimeZone = 'UTC';"
                                       "SET Calendar = 'gregorian';"
                                       "SET parquet_metadata_cache = true;"
                                       "SET enable_external_file_cache = false;"
                                       "SET allowed_directories = ['/'];"
                                       "SET enable_external_access = false;"
                                       "SET lock_configuration = true";

static bool configure(duckdb_config config, const WorkerSetup *setup, SqlError *err)
{
    Arena arena = {0};
    uint64_t threads = MIN_OF(thread_core_count(), setup->memory_bytes / THREAD_MEMORY_MIN);
    uint64_t spill_bytes = MIN_OF(setup->memory_bytes, INT64_MAX / SPILL_FACTOR) * SPILL_FACTOR;
    const Property settings[] = {
        {"memory_limit", arena_printf(&arena, "%" PRIu64 "B", setup->memory_bytes)},
        {"threads", arena_printf(&arena, "%" PRIu64, MAX_OF(threads, 1))},
        {"temp_directory", setup->spill_folder},
        {"max_temp_directory_size", arena_printf(&arena, "%" PRIu64 "B", spill_bytes)},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"allow_community_extensions", "false"},
        {"allow_persistent_secrets", "false"},
    };
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(settings); i++)
        ok = duck.set_config(config, settings[i].key, settings[i].value) == DuckDBSuccess ||
             sql_fail(err, SQLSTATE_INTERNAL, "DuckDB refused the setting %s", settings[i].key);
    arena_free(&arena);
    return ok;
}

static bool open_empty(const WorkerSetup *setup, duckdb_connection *out, SqlError *err)
{
    static duckdb_database database;
    duckdb_config config;
    char *cause = NULL;

    CHECK(duck.create_config(&config) == DuckDBSuccess);
    bool ok = configure(config, setup, err) &&
              ((duck.open_ext(NULL, &database, config, &cause) == DuckDBSuccess &&
                duck.connect(database, out) == DuckDBSuccess) ||
               sql_fail(err, SQLSTATE_INTERNAL, "DuckDB did not start: %s", cause ? cause : ""));

    duck.free(cause);
    duck.destroy_config(&config);
    return ok;
}

bool database_open(const WorkerSetup *setup, duckdb_connection *out, SqlError *err)
{
    duckdb_result result;

    if (!open_empty(setup, out, err) || !registry_declare(*out, err))
        return false;
    bool ok = duck.query(*out, session_settings, &result) == DuckDBSuccess ||
              engine_fail_for_library(err, duck.result_error(&result));

    duck.destroy_result(&result);
    return ok;
}
