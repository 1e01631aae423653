/* Where a table's replica identity is not FULL, Debezium still sends a whole `before` for a delete
 * from Postgres. Outside the key it has NULL, or if the column forbids that, its default or a zero.
 * Nothing in the message says so. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_OLD_ROW_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_OLD_ROW_H

#include "source/kafka/follower/binding.h"

/* For an event of Debezium's. */
bool old_row_may_be_made_up(const Event *event);

/* Whether a cell of `before` is outside the message's key, and has a value that is not made up. */
bool old_row_cell_is_real(const Event *event, Cell cell);

/* Whether `before` has another value, and not NULL, for a member of the new row. */
bool old_row_differs(const Datum *before, const Datum *member);

#endif
