cmake_minimum_required(VERSION 3.22)
project(walberg VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "Keeps Apache Iceberg tables equal to Postgres, MySQL or Kafka topics")

option(WALBERG_TESTS "Build the unit tests (needs cmocka)" OFF)
option(WALBERG_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(WALBERG_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
set(WALBERG_SANITIZE_LEVEL 1 CACHE STRING "How far a build with sanitizers is optimised")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)
include(cmake/DuckDB.cmake)

# One static library per layer. Each links only the layers below it, so a call upwards fails to
# link in that layer's tests. tools/check_layers.py checks the same of the includes.
function(walberg_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "src/${name}/*.c" "src/${name}/*.cpp")
    list(REMOVE_ITEM sources "${PROJECT_SOURCE_DIR}/src/cmd/main.c")
    list(FILTER sources EXCLUDE REGEX "${UNUSED_ENGINE_SOURCES}")
    add_library(walberg_${name} STATIC ${sources})
    target_link_libraries(walberg_${name} PUBLIC ${ARGN})
endfunction()

walberg_layer(base Threads::Threads m lib::xxhash lib::jansson)
walberg_layer(row walberg_base)
walberg_layer(net walberg_base lib::curl lib::crypto lib::expat)
walberg_layer(codec walberg_row lib::zstd lib::snappy lib::lz4 lib::zlib lib::brotlidec
    lib::roaring lib::simdjson lib::crypto)
walberg_layer(store walberg_row walberg_net)
walberg_layer(lake walberg_codec walberg_store)
walberg_layer(source walberg_lake lib::pq lib::rdkafka lib::mariadb lib::ssl)
walberg_layer(pipeline walberg_source)
walberg_layer(verify walberg_pipeline)
walberg_layer(maintain walberg_pipeline)
# libpg_query exports an old xxHash and a slow strnlen, so their real libraries must come first.
# The C++ driver would move a plain -lc to the end.
walberg_layer(query walberg_lake lib::xxhash -Wl,-lc lib::pg_query lib::mpfr lib::gmp lib::pcre2
    lib::ssl lib::idn lib::duckdb)
walberg_layer(cmd walberg_maintain walberg_verify walberg_query lib::yaml)

add_executable(walberg src/cmd/main.c)
target_link_libraries(walberg PRIVATE walberg_cmd)
include(cmake/Package.cmake)

enable_testing()
add_subdirectory(tests)
