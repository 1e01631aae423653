#include "lake/expiry.h"

#include "lake/format.h"

bool table_drop_rows(Table *table, RowFilter filter, Error *err)
{
    CHECK(table->sharing != TABLE_OWNED);
    return table->format->expiry->drop_rows(table, filter, err);
}

bool table_expire(Table *table, const ExpiryRules *rules, bool is_dry_run, ExpiryReport *report,
                  Error *err)
{
    CHECK(table->sharing == TABLE_GUEST);
    return table->format->expiry->expire(table, rules, is_dry_run, report, err);
}

bool table_snapshots_are_due(Table *table, const ExpiryRules *rules)
{
    return table->format->expiry->snapshots_are_due(table, rules);
}

bool table_expire_snapshots(Table *table, const ExpiryRules *rules, Error *err)
{
    CHECK(table->sharing != TABLE_GUEST);
    return table->format->expiry->expire_snapshots(table, rules, err);
}

bool table_removal_is_due(const Table *table, const ExpiryRules *rules)
{
    return table->format->expiry->removal_is_due(table, rules);
}

bool table_tend_removal(Table *table, const ExpiryRules *rules, Error *err)
{
    CHECK(table->sharing != TABLE_GUEST);
    return table->format->expiry->tend_removal(table, rules, err);
}

bool table_removal_is_under_way(const Table *table)
{
    return table->format->expiry->removal_is_under_way(table);
}
