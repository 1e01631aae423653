/* The row side of a change log. For one thread at a time, unless a call says otherwise.
 *
 * The table is left alone until the round is sealed. Rows wait in loads, since the source may yet
 * void them and nothing is ever taken out of a log. `_seq` counts on from the last commit, so a
 * replay gives each change the number that it had. A copy numbers its rows while changes still
 * come, so it starts a new block of numbers, and the changes after it go on from its last. */
#ifndef WALBERG_PIPELINE_LOG_WRITER_H
#define WALBERG_PIPELINE_LOG_WRITER_H

#include "pipeline/log_load.h"
#include "source/source.h"

typedef struct LogWriter LogWriter;

/* `next_seq` is as the last log_writer_seal gave it, or 0 for a new log. */
LogWriter *log_writer_create(Table *table, int64_t next_seq);

/* Before its table is closed. Takes NULL. */
void log_writer_free(LogWriter *writer);

/* The log has all up to `position` already, which must outlive the writer. Such changes are passed
 * over. NULL is none. */
void log_writer_set_floor(LogWriter *writer, const Source *source, const char *position);

/* Later changes are of `layout`. */
void log_writer_evolve(LogWriter *writer, const Layout *layout, const Selection *selection);

/* Adds a row for each change. Between the first and the last call, which must come whatever has
 * failed, the second may supply the values of those that leave some unchanged. */
void log_writer_begin(LogWriter *writer, const ChangeBatch *changes, size_t slice_bytes);
MUST_CHECK bool log_writer_fill(LogWriter *writer, size_t row, const ValueRef *values, Error *err);
MUST_CHECK bool log_writer_end(LogWriter *writer, bool is_wanted, Error *err);

/* The rows of one copy. Zeroed is none. */
typedef struct {
    const Layout *layout; /* the log's, or NULL for the one that it was opened with; then its own */
    Arena arena;
    LogShape shape;
    int64_t block;                /* the first number; its rows come after that */
    atomic_int_fast64_t next_seq; /* for the workers to take numbers from */
    int64_t time_us;
    bool keeps_changes; /* that are not yet committed when it comes */
    LoadList loads;
} LogCopy;

/* Removes the files that it still has. */
void log_copy_free(LogCopy *copy);

/* Gives a copy that has its layout the rest. Its `next_seq` is by then that of the last copy, which
 * may not have been adopted yet, or 0. Any thread. */
void log_writer_plan_copy(const LogWriter *writer, const Selection *selection, LogCopy *copy);

/* Adds some of its rows to a load. Any thread. */
MUST_CHECK bool log_copy_add(LogCopy *copy, const char *position, const Batch *rows, LogLoad *load,
                             Error *err);

/* For a copy of the whole table: drops the rows of this round unless it keeps them, and marks the
 * cut in the history, unless the log has none. */
MUST_CHECK bool log_writer_cut(LogWriter *writer, const LogCopy *copy, const char *position,
                               Error *err);

/* Takes over its loads. */
MUST_CHECK bool log_writer_adopt(LogWriter *writer, LogCopy *copy, Error *err);

/* As table_seal. `*next_seq` is to be committed with the delta. */
MUST_CHECK bool log_writer_seal(LogWriter *writer, TableDelta **out, int64_t *next_seq, Error *err);

#endif
