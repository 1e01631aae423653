/* Lines of cells, which a command prints as a table or as JSON. */
#ifndef WALBERG_CMD_REPORT_H
#define WALBERG_CMD_REPORT_H

#include "base/arena.h"

typedef struct {
    const char *name;
    bool is_literal; /* a number, true or false: bare in JSON, and to the right in a table */
} ReportColumn;

typedef struct {
    const ReportColumn *columns;
    size_t column_count;
    const char **cells; /* line by line; NULL where there is no value */
    size_t line_count;
} Report;

/* With every cell NULL. */
Report report_make(const ReportColumn *columns, size_t column_count, size_t line_count,
                   Arena *arena);

static inline const char **report_line(const Report *report, size_t line)
{
    return report->cells + line * report->column_count;
}

/* To standard output. */
void report_print_table(const Report *report);
void report_print_json(const Report *report);

/* As walberg.as_of takes it. NULL if it is out of range. */
const char *report_time(int64_t time_ms, Arena *arena);

#endif
