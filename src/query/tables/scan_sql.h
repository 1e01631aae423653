/* The SELECT that gives a scan's rows: column M as cM, in its stored type. */
#ifndef WALBERG_QUERY_TABLES_SCAN_SQL_H
#define WALBERG_QUERY_TABLES_SCAN_SQL_H

#include "query/sql/translate.h"
#include "query/tables/shelf.h"

/* Zeroed is empty. */
typedef struct {
    Buffer text;
    LIST(DeleteSet) deletes; /* they borrow from the plans */
    Arena arena;
} ScanSql;

/* If not, the number of its rows is all that counts, and no file is needed. */
bool scan_reads_files(const Scan *scan);

/* `places` says where each of the plan's files is on this machine, if the scan reads them. */
MUST_CHECK bool scan_sql_append(ScanSql *sql, Cache *cache, const Scan *scan, const ScanPlan *plan,
                                const UnpackRequest *places, Error *err);

void scan_sql_free(ScanSql *sql);

#endif
