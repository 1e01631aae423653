#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_ROUND_TRIP_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_ROUND_TRIP_H

#include "row/number_text.h"

/* Whether a finite number can be had back from its nearest double, by printing as many digits. */
bool round_trip_holds(const NumberText *number, double nearest);

#endif
