/* Reads a table from its newest commit backwards. */
#ifndef WALBERG_LAKE_ICEBERG_READING_ROW_SEARCH_H
#define WALBERG_LAKE_ICEBERG_READING_ROW_SEARCH_H

#include "lake/reading.h"

/* As lake_reader_search. */
MUST_CHECK bool row_search_run(LakeReader *base, const TableVersion *version,
                               const RowSearch *search, Error *err);

#endif
