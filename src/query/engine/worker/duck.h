/* DuckDB's C interface, loaded when a worker starts: duckdb_NAME is called as duck.NAME. */
#ifndef WALBERG_QUERY_ENGINE_WORKER_DUCK_H
#define WALBERG_QUERY_ENGINE_WORKER_DUCK_H

#include <duckdb.h>

#include "query/failure.h"

/* clang-format off */
#define DUCK_CALLS(CALL) \
    CALL(add_aggregate_function_to_set) \
    CALL(add_scalar_function_to_set) \
    CALL(aggregate_function_add_parameter) \
    CALL(aggregate_function_get_extra_info) \
    CALL(aggregate_function_set_destructor) \
    CALL(aggregate_function_set_error) \
    CALL(aggregate_function_set_extra_info) \
    CALL(aggregate_function_set_functions) \
    CALL(aggregate_function_set_name) \
    CALL(aggregate_function_set_return_type) \
    CALL(aggregate_function_set_special_handling) \
    CALL(bind_varchar) \
    CALL(column_count) \
    CALL(connect) \
    CALL(create_aggregate_function) \
    CALL(create_aggregate_function_set) \
    CALL(create_config) \
    CALL(create_list_type) \
    CALL(create_logical_type) \
    CALL(create_scalar_function) \
    CALL(create_scalar_function_set) \
    CALL(data_chunk_get_column_count) \
    CALL(data_chunk_get_size) \
    CALL(data_chunk_get_vector) \
    CALL(decimal_internal_type) \
    CALL(decimal_scale) \
    CALL(destroy_aggregate_function) \
    CALL(destroy_aggregate_function_set) \
    CALL(destroy_config) \
    CALL(destroy_data_chunk) \
    CALL(destroy_logical_type) \
    CALL(destroy_result) \
    CALL(destroy_scalar_function) \
    CALL(destroy_scalar_function_set) \
    CALL(execute_prepared_streaming) \
    CALL(fetch_chunk) \
    CALL(free) \
    CALL(get_type_id) \
    CALL(interrupt) \
    CALL(library_version) \
    CALL(list_vector_get_child) \
    CALL(list_vector_get_size) \
    CALL(list_vector_reserve) \
    CALL(list_vector_set_size) \
    CALL(open_ext) \
    CALL(prepare) \
    CALL(prepare_error) \
    CALL(query) \
    CALL(register_aggregate_function_set) \
    CALL(register_scalar_function_set) \
    CALL(result_error) \
    CALL(scalar_function_add_parameter) \
    CALL(scalar_function_get_extra_info) \
    CALL(scalar_function_set_error) \
    CALL(scalar_function_set_extra_info) \
    CALL(scalar_function_set_function) \
    CALL(scalar_function_set_name) \
    CALL(scalar_function_set_return_type) \
    CALL(scalar_function_set_special_handling) \
    CALL(scalar_function_set_varargs) \
    CALL(scalar_function_set_volatile) \
    CALL(set_config) \
    CALL(struct_type_child_count) \
    CALL(struct_vector_get_child) \
    CALL(unsafe_vector_assign_string_element_len) \
    CALL(vector_ensure_validity_writable) \
    CALL(vector_get_column_type) \
    CALL(vector_get_data) \
    CALL(vector_get_validity)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DUCK_MEMBER(name) __typeof__(duckdb_##name) *name;

typedef struct {
    DUCK_CALLS(DUCK_MEMBER)
} DuckCalls;

extern DuckCalls duck;

/* Looks beside the program, then in ../lib/walberg, then where the system keeps libraries. */
MUST_CHECK bool duck_load(SqlError *err);

#endif
