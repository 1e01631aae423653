/* A table's columns as clients see them: with the source's types where the table records those. */
#ifndef WALBERG_QUERY_TABLES_TABLE_RELATION_H
#define WALBERG_QUERY_TABLES_TABLE_RELATION_H

#include "query/tables/shelf.h"

/* Fills in the relation, from the table's version, snapshot and columns. */
MUST_CHECK bool table_relation_build(MomentTable *table, TableName name, OidRegistry *oids,
                                     Arena *arena, Error *err);

/* Whether a scan gives it as JSON: it is no plain column, and no list of plain values. */
bool table_column_is_json(const TableColumn *column);

/* The type of Postgres that stands for one of the lake. */
uint32_t table_kind_oid(TypeKind kind);

#endif
