#ifndef WALBERG_SOURCE_MYSQL_MYSQL_H
#define WALBERG_SOURCE_MYSQL_MYSQL_H

#include "source/driver.h"

extern const SourceDriver my_driver;

#endif
