/* Turns the bounds of a query's scans into tests that files can be skipped by. Their values are
 * expressions, so the engine works them out. */
#ifndef WALBERG_QUERY_TABLES_SCAN_TESTS_H
#define WALBERG_QUERY_TABLES_SCAN_TESTS_H

#include "query/sql/translate.h"
#include "query/tables/shelf.h"

/* Fills an item of `out` for each scan. It leaves out what is not worth the asking, or cannot be
 * worked out, and fails only for the interrupt. */
MUST_CHECK bool scan_tests_evaluate(Engine *engine, const Translation *translation,
                                    const ValueStyle *style, const Interrupt *interrupt,
                                    Arena *arena, ColumnTests *out, SqlError *err);

#endif
