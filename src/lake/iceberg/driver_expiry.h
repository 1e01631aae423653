#ifndef WALBERG_LAKE_ICEBERG_DRIVER_EXPIRY_H
#define WALBERG_LAKE_ICEBERG_DRIVER_EXPIRY_H

#include "lake/format.h"

extern const ExpiryFormat iceberg_expiry;

#endif
