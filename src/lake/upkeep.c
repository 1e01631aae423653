#include "lake/upkeep.h"

#include "lake/format.h"

void table_tend(Table *table)
{
    CHECK(table->sharing != TABLE_GUEST);
    table->format->tend(table);
}

bool table_upkeep_is_under_way(const Table *table)
{
    return table->format->upkeep_is_under_way(table);
}

bool table_upkeep_has_result(const Table *table)
{
    return table->format->upkeep_has_result(table);
}

bool table_seal_upkeep(Table *table, TableDelta **out, Error *err)
{
    CHECK(table->sharing == TABLE_OWNED);
    return table_seal_with(table, table->format->seal_upkeep, out, err);
}

bool table_commit_upkeep(Table *table, Error *err)
{
    CHECK(table->sharing == TABLE_SHARED);
    return table->format->commit_upkeep(table, err);
}

bool table_compact(Table *table, const CompactionOrder *order, CompactionReport *report, Error *err)
{
    CHECK(table->sharing == TABLE_GUEST);
    return table->format->compact(table, order, report, err);
}
