/* One step into a JSON value. What is not there has an empty `value`. */
#ifndef WALBERG_QUERY_FUNCTIONS_JSON_PATH_H
#define WALBERG_QUERY_FUNCTIONS_JSON_PATH_H

#include "query/functions/json.h"

/* From 0, or from the end if it is negative. */
JsonCursor json_at(Slice array, int64_t index);

MUST_CHECK bool json_read_index(Slice step, Arena *arena, int64_t *index);

/* The step is a key in an object, of which the last counts, and a number in an array. */
MUST_CHECK bool json_find(Slice container, Slice step, Arena *arena, JsonCursor *found,
                          SqlError *err);

#endif
