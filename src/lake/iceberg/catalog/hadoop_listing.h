/* The tables of the Hadoop catalog: the folders two levels below the warehouse. */
#ifndef WALBERG_LAKE_ICEBERG_CATALOG_HADOOP_LISTING_H
#define WALBERG_LAKE_ICEBERG_CATALOG_HADOOP_LISTING_H

#include "lake/stamp.h"
#include "store/store.h"

/* As catalog_list. */
MUST_CHECK bool hadoop_listing_read(Store *store, TableNames *out, Error *err);

#endif
