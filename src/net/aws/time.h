#ifndef WALBERG_NET_AWS_TIME_H
#define WALBERG_NET_AWS_TIME_H

#include <stdbool.h>
#include <stdint.h>

#include "base/check.h"

/* Reads a time such as 2030-01-31T12:00:00.000Z, to the second. The result is above 0. */
MUST_CHECK bool aws_time_parse(const char *text, int64_t *out_ms);

#endif
