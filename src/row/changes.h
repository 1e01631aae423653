/* Changes to one table, in the order that the source made them. */
#ifndef WALBERG_ROW_CHANGES_H
#define WALBERG_ROW_CHANGES_H

#include "row/batch.h"

/* Rows are named as schema.h says. A multiset sees no CHANGE_UPDATE and no VALUE_UNCHANGED. */
typedef enum {
    CHANGE_INSERT, /* adds a row, and never replaces one */
    CHANGE_UPDATE, /* replaces the row of the same key, and may leave values unchanged */
    CHANGE_DELETE, /* removes one row; values outside the key do not count */
    CHANGE_MOVE,   /* adds the new version of the row that the CHANGE_DELETE just before it removed,
                    * which is always in the same batch; it may leave values unchanged */
    CHANGE_TRUNCATE, /* removes all rows; its values are NULL */

    /* For a source that may send a change twice. In a multiset they only add. Otherwise each
     * replaces any row of its key, and may leave values unchanged. */
    CHANGE_PUT,       /* an insert */
    CHANGE_READ,      /* a row of the source's own snapshot */
    CHANGE_PUT_MOVED, /* a move */
} ChangeKind;

static inline bool change_is_move(ChangeKind kind)
{
    return kind == CHANGE_MOVE || kind == CHANGE_PUT_MOVED;
}

/* How the source knows a transaction. */
typedef struct {
    int64_t id; /* 0 if it has none */
    int64_t time_us;
} ChangeCommit;

/* A mark is the earliest source position that includes a transaction. A batch may start and end in
 * the middle of one. */
typedef struct {
    Batch rows;
    Buffer kinds;       /* a ChangeKind a row, one byte each */
    Column marks;       /* a string for each transaction */
    Buffer mark_starts; /* a uint32_t for each: its first row */
    Buffer commits;     /* a ChangeCommit for each */
    /* Asks for a delete to have all that the source says of its row. Otherwise the values outside
     * the key may be NULL. */
    bool wants_old_values;
} ChangeBatch;

/* Where a value is. */
typedef struct {
    const Column *column;
    size_t row;
} ValueRef;

void changes_init(ChangeBatch *changes, const Schema *schema);

/* Takes a zeroed batch too. */
void changes_free(ChangeBatch *changes);

size_t changes_size(const ChangeBatch *changes);

/* The rows that follow are of this transaction. Naming the current one again does nothing. */
void changes_mark(ChangeBatch *changes, Slice mark, ChangeCommit commit);

/* The rows of transaction `index` run from its start to that of `index + 1`. */
size_t changes_mark_start(const ChangeBatch *changes, size_t index);

ChangeCommit changes_commit(const ChangeBatch *changes, size_t index);

/* The index, and the mark, of the transaction that `row` is of. */
size_t changes_transaction_of(const ChangeBatch *changes, size_t row);
Slice changes_mark_of(const ChangeBatch *changes, size_t row);

/* Whether any of `count` rows from `first` leaves the column unchanged. */
bool changes_leave_column(const Column *column, size_t first, size_t count);

void changes_append_truncate(ChangeBatch *changes);

/* `from` is another batch of the same types. The mark is left to the caller. */
void changes_append_from(ChangeBatch *changes, const ChangeBatch *from, size_t row);

static inline void changes_end_row(ChangeBatch *changes, ChangeKind kind)
{
    buffer_append_byte(&changes->kinds, (uint8_t)kind);
    batch_end_row(&changes->rows);
}

static inline ChangeKind changes_kind(const ChangeBatch *changes, size_t row)
{
    return (ChangeKind)changes->kinds.data[row];
}

#endif
