#ifndef WALBERG_SOURCE_KAFKA_CANAL_DDL_INITIAL_H
#define WALBERG_SOURCE_KAFKA_CANAL_DDL_INITIAL_H

#include "source/kafka/canal/field.h"
#include "source/mysql_ddl_column.h"

/* What rows get when the column is added, as its field reads it, or NULL for NULL. False if the
 * statement does not tell that for certain. */
MUST_CHECK bool ddl_column_initial(const MysqlColumn *column, const ShapeField *field, Arena *arena,
                                   const Datum **out);

#endif
