#include "lake/iceberg/driver_expiry.h"

#include "lake/iceberg/driver_types.h"
#include "lake/iceberg/expiry/at_once.h"
#include "lake/iceberg/expiry/trim.h"

static Expirer *expirer_of(const Table *base)
{
    return ((const IcebergTable *)base)->expirer;
}

static bool drop_rows(Table *base, RowFilter filter, Error *err)
{
    return trim_now(&(Trim){.filter = filter}, ((IcebergTable *)base)->rows, false, err);
}

static bool expire(Table *base, const ExpiryRules *rules, bool is_dry_run, ExpiryReport *report,
                   Error *err)
{
    const IcebergTable *table = (IcebergTable *)base;

    return expire_at_once(&table->site, table->rows, rules, is_dry_run, report, err);
}

static bool snapshots_are_due(Table *base, const ExpiryRules *rules)
{
    return expirer_snapshots_are_due(expirer_of(base), rules);
}

static bool expire_snapshots(Table *base, const ExpiryRules *rules, Error *err)
{
    return expirer_expire_snapshots(expirer_of(base), rules, err);
}

static bool removal_is_due(const Table *base, const ExpiryRules *rules)
{
    return expirer_removal_is_due(expirer_of(base), rules);
}

static bool tend_removal(Table *base, const ExpiryRules *rules, Error *err)
{
    return expirer_tend_removal(expirer_of(base), rules, err);
}

static bool removal_is_under_way(const Table *base)
{
    return expirer_removal_is_under_way(expirer_of(base));
}

const ExpiryFormat iceberg_expiry = {
    .drop_rows = drop_rows,
    .expire = expire,
    .snapshots_are_due = snapshots_are_due,
    .expire_snapshots = expire_snapshots,
    .removal_is_due = removal_is_due,
    .tend_removal = tend_removal,
    .removal_is_under_way = removal_is_under_way,
};
