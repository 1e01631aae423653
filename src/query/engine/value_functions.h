/* The reading and printing of query/values/, for the engine's SQL to call. */
#ifndef WALBERG_QUERY_ENGINE_VALUE_FUNCTIONS_H
#define WALBERG_QUERY_ENGINE_VALUE_FUNCTIONS_H

#include "query/engine/function.h"

extern const FunctionTable value_functions;

#endif
