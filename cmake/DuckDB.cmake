# DuckDB is optional, and is never linked: the query workers load it when they start. The variable
# WALBERG_DUCKDB may name a folder that holds duckdb.h, libduckdb.so and its LICENSE.

find_path(duckdb_INCLUDE_DIR duckdb.h HINTS ENV WALBERG_DUCKDB)
find_file(duckdb_LIBRARY libduckdb.so HINTS ENV WALBERG_DUCKDB NO_DEFAULT_PATH)

add_library(lib::duckdb INTERFACE IMPORTED GLOBAL)
if(duckdb_INCLUDE_DIR)
    target_include_directories(lib::duckdb INTERFACE "${duckdb_INCLUDE_DIR}")
    string(COMPARE NOTEQUAL "${WALBERG_SANITIZE}" "" is_sanitized)
    target_compile_definitions(lib::duckdb INTERFACE IS_SANITIZED=${is_sanitized})
    target_link_libraries(lib::duckdb INTERFACE ${CMAKE_DL_LIBS})
    set(UNUSED_ENGINE_SOURCES "/src/query/engine/no_worker\\.c$")
    # Nothing links this. It keeps the file compiled and linted.
    add_library(no_worker OBJECT src/query/engine/no_worker.c)
else()
    message(WARNING "duckdb.h is missing, so this walberg cannot run queries: run ./dev build")
    set(UNUSED_ENGINE_SOURCES "/src/query/engine/worker/[^/]*$")
endif()

# A program looks for the library beside itself first.
if(duckdb_LIBRARY)
    foreach(folder "${PROJECT_BINARY_DIR}" "${PROJECT_BINARY_DIR}/tests")
        file(MAKE_DIRECTORY "${folder}")
        file(CREATE_LINK "${duckdb_LIBRARY}" "${folder}/libduckdb.so" SYMBOLIC)
    endforeach()
endif()
