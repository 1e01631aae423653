/* Runs a translated query over the files of a moment. */
#ifndef WALBERG_QUERY_TABLES_EXECUTION_H
#define WALBERG_QUERY_TABLES_EXECUTION_H

#include "query/sql/translate.h"
#include "query/tables/moment.h"

typedef struct Execution Execution;

/* The moment is the one that gave the translation its tables, and must outlive the execution. */
MUST_CHECK bool execution_start(Engine *engine, Moment *moment, const Translation *translation,
                                const ValueStyle *style, const Interrupt *interrupt,
                                Execution **out, SqlError *err);

/* As rows_next. */
MUST_CHECK bool execution_next(Execution *execution, const Interrupt *interrupt, Slice *message,
                               SqlError *err);

/* Takes NULL. */
void execution_close(Execution *execution);

/* For EXPLAIN: appends a line for each scan, with its snapshot and how many files it would read. */
MUST_CHECK bool execution_explain(Engine *engine, Moment *moment, const Translation *translation,
                                  const ValueStyle *style, const Interrupt *interrupt, Buffer *out,
                                  SqlError *err);

#endif
