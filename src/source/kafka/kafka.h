#ifndef WALBERG_SOURCE_KAFKA_KAFKA_H
#define WALBERG_SOURCE_KAFKA_KAFKA_H

#include "source/driver.h"

extern const SourceDriver kafka_driver;

#endif
