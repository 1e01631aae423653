/* What the manifests say of one timestamp column, in each data file. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_DATES_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_DATES_H

#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/index/key.h"

/* As wide as can be where it is not known. A NULL counts as the latest of dates. */
typedef struct {
    Key file; /* as data_file_id gives it */
    int64_t least_us;
    int64_t most_us;
} DateRange;

/* Zeroed is empty; free `items`. */
typedef LIST(DateRange) FileDates;

/* Of the table as it is now. Any thread. */
MUST_CHECK bool file_dates_read(const Site *site, int32_t field_id, FileDates *out, Error *err);

DateRange file_dates_find(const FileDates *dates, Key file);

#endif
